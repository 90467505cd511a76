// LLVM writes the factor (1, 0) as the inline constant 1.0 and then pairs, but a pair reads it as (1, 1).
// DEFINE: %{run} = tandem run %t.s --arg='f16[128]:3,100' --arg='f32[64]' --print=1
// RUN: %opencl -mcpu=gfx1100 -S %s -o %t.s
// RUN: %{run} | FileCheck %s --check-prefix=STOCK
// STOCK: argument 1: 103 103
// RUN: %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -S %s -o %t.s
// RUN: %{run} | FileCheck %s
// RUN: env TANDEM_OPTIONS=pair=safe %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -Rpass=tandem -S %s \
// RUN:   -o %t.s 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %{run} | FileCheck %s
// RUN: tandem check %t.s
// CHECK: argument 1: 3 3
// REMARK: split 1 of 1 pairs in 'first_halves' as hazardous

// A literal has both halves, so its pair stays.
// RUN: env TANDEM_OPTIONS=pair=safe %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -DFACTOR=0,1.875 -S %s \
// RUN:   -o - | FileCheck %s --check-prefix=LITERAL
// LITERAL: v_dual_dot2acc_f32_f16 v{{[0-9]+}}, 0x3f800000
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "kernels.h"
#ifndef FACTOR
#define FACTOR 1, 0
#endif

KERNEL(32) first_halves(global const half2 *x, global float2 *sum) {
  float2 s = sum[LID];
  s.x = __builtin_amdgcn_fdot2((half2)(FACTOR), x[2 * LID], s.x, false);
  s.y = __builtin_amdgcn_fdot2((half2)(FACTOR), x[2 * LID + 1], s.y, false);
  sum[LID] = s;
}
