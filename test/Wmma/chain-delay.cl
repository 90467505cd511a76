// Eight WMMAs that chain on one accumulator do not wait for each other.
// RUN: %cl -mcpu=gfx1100 -S %s -o %t.s
// RUN: %python %S/Inputs/matrices.py chain_delay %t.s
// RUN: %python %S/Inputs/count.py < %t.s | FileCheck %s
// RUN: %stock_cl -mcpu=gfx1100 -S %s -o - | %python %S/Inputs/count.py \
// RUN:   | FileCheck %s --check-prefix=STOCK

// CHECK: wmmas 8
// CHECK: bank clashes 0
// CHECK: delays in runs 0
// STOCK: bank clashes 8
// STOCK: delays in runs 7

#define LID __builtin_amdgcn_workitem_id_x()
#define KERNEL(n) __kernel __attribute__((reqd_work_group_size(n, 1, 1))) void
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
KERNEL(32) wmma_chain_delay(__global const half16 *restrict A, __global const half16 *restrict Bt,
                            __global float8 *restrict C, int n) {
  unsigned t = LID;
  half16 a = A[t & 15], b = Bt[t & 15];
  float8 c = C[t];
#pragma nounroll
  for (int k = 0; k < n; ++k)
#pragma unroll
    for (int i = 0; i < 8; ++i) c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c);
  C[t] = c;
}
