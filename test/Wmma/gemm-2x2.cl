// A GEMM loop with four f32 accumulators.
// RUN: %cl -mcpu=gfx1100 -S %s -o %t.s
// RUN: %python %S/Inputs/matrices.py gemm_2x2 %t.s
// RUN: %python %S/Inputs/count.py < %t.s | FileCheck %s
// RUN: %stock_cl -mcpu=gfx1100 -S %s -o - | %python %S/Inputs/count.py \
// RUN:   | FileCheck %s --check-prefix=STOCK

// CHECK: wmmas 4
// CHECK: bank clashes 0
// CHECK: copies in loops 0
// CHECK: NumVgprs {{6[0-9]|7[0-2]$}}
// STOCK: bank clashes 4

#define LID __builtin_amdgcn_workitem_id_x()
#define KERNEL(n) __kernel __attribute__((reqd_work_group_size(n, 1, 1))) void
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
KERNEL(32) wmma_gemm_2x2(__global const half16 *restrict A, __global const half16 *restrict Bt,
                         __global float *restrict C, int kt) {
  unsigned t = LID, r = t & 15;
  float8 c[2][2] = {};
#pragma nounroll
  for (int k = 0; k < kt; ++k) {
    half16 a[2], b[2];
    for (int i = 0; i < 2; ++i) a[i] = A[k * 32 + i * 16 + r], b[i] = Bt[k * 32 + i * 16 + r];
#pragma unroll
    for (int i = 0; i < 4; ++i)
      c[i / 2][i % 2] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a[i / 2], b[i % 2], c[i / 2][i % 2]);
  }
#pragma unroll
  for (int i = 0; i < 4; ++i)
#pragma unroll
    for (int e = 0; e < 8; ++e) C[(i / 2 * 16 + 2 * e + (t >> 4)) * 32 + i % 2 * 16 + r] = c[i / 2][i % 2][e];
}
