// One source for gfx11 and gfx10.3, and an error for the other layout.
// DEFINE: %{cl} = %cl -I %root/include -S %s -o -
// RUN: %{cl} -mcpu=gfx1100 > %t.s
// RUN: FileCheck %s --check-prefix=NATIVE --implicit-check-not=mov_b32 < %t.s
// RUN: %python %S/Inputs/count.py < %t.s | FileCheck %s
// RUN: %python %S/Inputs/matrices.py portable %t.s
// RUN: %{cl} -mcpu=gfx1030 -emit-llvm | %opt -passes=tandem-lower-wmma -S \
// RUN:   | sed -E -f %S/Inputs/as-gfx11.sed | %llc -mcpu=gfx1100 -o %t.gfx1030.s
// RUN: %python %S/Inputs/matrices.py portable %t.gfx1030.s
// RUN: %{cl} -mcpu=gfx1030 -Rpass=tandem 2> %t.remarks | FileCheck %s --check-prefix=DOT
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: not %{cl} -mcpu=gfx1201 -gline-tables-only 2>&1 | FileCheck %s --check-prefix=GFX12
// RUN: not %{cl} -mcpu=gfx1100 -mwavefrontsize64 2>&1 | FileCheck %s --check-prefix=WAVE64

// NATIVE: v_wmma_f32_16x16x16_f16 {{.*}}, 0{{$}}
// CHECK: wmmas 1
// CHECK: bank clashes 0
// DOT-COUNT-64: v_dot2c_f32_f16_dpp
// DOT-NOT: v_dot2c
// DOT: s_endpgm
// REMARK: remark: expanded v_wmma_f32_16x16x16_f16 into 64 arithmetic instructions and 72 cross-lane reads [-Rpass=tandem-lower-wmma]
// WAVE64: error: tandem: this WMMA has the wave32 shape, but 'wmma_portable' is compiled for wave64; compile with -mno-wavefrontsize64
// WAVE64: 1 error generated

#include <tandem/wmma.h>
#define LID __builtin_amdgcn_workitem_id_x()
#define KERNEL(n) __kernel __attribute__((reqd_work_group_size(n, 1, 1))) void
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
KERNEL(32) wmma_portable(__global const half16 *restrict A, __global const half16 *restrict Bt,
                         __global float *restrict C) {
  unsigned t = LID, r = t & 15;
  // GFX12: portable.cl:[[@LINE+2]]:14: error: tandem: {{.*}} has gfx11's matrix layout, and gfx1201 has another; use
  // GFX12: 1 error generated
  float8 c = tandem_wmma_f32_16x16x16_f16_w32(A[r], Bt[r], (float8)0.0f);
  for (int e = 0; e < 8; ++e) C[(2 * e + (t >> 4)) * 16 + r] = c[e];
}
