// A 4x4 tile of bf16 dot products, whose pairable form exists only inside a pair.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: stock.loop.pairs == 0
// EXPECT: new.loop.count("v_dual_dot2acc_f32_bf16") == 16
// EXPECT: len(new.loop.matching("v_dual_dot2acc_f32_bf16")) == 8
// EXPECT: new.loop.slots <= 12
#include "kernels.h"

KERNEL(64) dot2_bf16(__global const short2 *restrict a, __global const short2 *restrict b,
                     __global float *restrict out, int n) {
  unsigned t = LID;
  float s[4][4] = {};
#pragma nounroll
  for (int k = 0; k < n; ++k) {
    short2 x[4], y[4];
    for (int i = 0; i < 4; ++i) x[i] = a[(k * 64 + t) * 4ul + i], y[i] = b[(k * 64 + t) * 4ul + i];
#pragma unroll
    for (int i = 0; i < 16; ++i)
      s[i / 4][i % 4] = __builtin_amdgcn_fdot2_f32_bf16(x[i / 4], y[i % 4], s[i / 4][i % 4], false);
  }
  for (int i = 0; i < 16; ++i) out[i * 64 + t] = s[i / 4][i % 4];
}
