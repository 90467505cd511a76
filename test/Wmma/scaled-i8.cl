// int8 WMMAs that start from zero on each trip keep no tile of zeros.
// RUN: %cl -mcpu=gfx1100 -S %s -o %t.s
// RUN: %python %S/Inputs/matrices.py scaled_i8 %t.s
// RUN: %python %S/Inputs/count.py < %t.s | FileCheck %s
// RUN: %stock_cl -mcpu=gfx1100 -S %s -o - | %python %S/Inputs/count.py \
// RUN:   | FileCheck %s --check-prefix=STOCK

// CHECK: wmmas 4
// CHECK: bank clashes 0
// CHECK: inline accumulators 2
// CHECK: copies in loops 0
// STOCK: bank clashes 4
// STOCK: inline accumulators 0

#define LID __builtin_amdgcn_workitem_id_x()
#define KERNEL(n) __kernel __attribute__((reqd_work_group_size(n, 1, 1))) void
KERNEL(32) wmma_scaled_i8(__global const int4 *restrict A, __global const int4 *restrict Bt,
                          __global const float *restrict scale, __global float8 *restrict C, int kt) {
  unsigned t = LID, r = t & 15;
  float8 s[2] = {};
#pragma nounroll
  for (int k = 0; k < kt; ++k) {
    int4 a0 = A[k * 32 + r], a1 = A[k * 32 + 16 + r];
#pragma unroll
    for (int j = 0; j < 2; ++j) {
      int8 d = 0;
      d = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, a0, true, Bt[k * 64 + j * 32 + r], d, false);
      d = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, a1, true, Bt[k * 64 + j * 32 + 16 + r], d, false);
      float f = scale[k * 32 + j * 16 + r];
#pragma unroll
      for (int e = 0; e < 8; ++e) s[j][e] = __builtin_fmaf((float)d[e], f, s[j][e]);
    }
  }
  C[t] = s[0], C[32 + t] = s[1];
}
