// Sixteen f16 accumulators share eight register tuples.
// RUN: %cl -mcpu=gfx1100 -S %s -o %t.s
// RUN: %python %S/Inputs/matrices.py f16_opsel %t.s
// RUN: %python %S/Inputs/count.py < %t.s | FileCheck %s
// RUN: %stock_cl -mcpu=gfx1100 -S %s -o - | %python %S/Inputs/count.py \
// RUN:   | FileCheck %s --check-prefix=STOCK

// CHECK: wmmas 16
// CHECK: bank clashes 0
// CHECK: copies in loops 0
// CHECK: Occupancy 12
// STOCK: Occupancy 8

#define LID __builtin_amdgcn_workitem_id_x()
#define KERNEL(n) __kernel __attribute__((reqd_work_group_size(n, 1, 1))) void
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
KERNEL(32) wmma_f16_opsel(__global const half16 *restrict A, __global const half16 *restrict Bt,
                          __global half *restrict C, int kt) {
  unsigned t = LID, r = t & 15;
  half16 c[16] = {};
#pragma nounroll
  for (int k = 0; k < kt; ++k) {
    half16 a[4], b[4];
    for (int i = 0; i < 4; ++i) a[i] = A[k * 64 + i * 16 + r], b[i] = Bt[k * 64 + i * 16 + r];
#pragma unroll
    for (int i = 0; i < 16; ++i) c[i] = __builtin_amdgcn_wmma_f16_16x16x16_f16_w32(a[i / 4], b[i % 4], c[i], false);
  }
#pragma unroll
  for (int i = 0; i < 16; ++i)
#pragma unroll
    for (int e = 0; e < 8; ++e) C[(i / 4 * 16 + 2 * e + (t >> 4)) * 64 + i % 4 * 16 + r] = c[i][2 * e];
}
