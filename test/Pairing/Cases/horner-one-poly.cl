// Stock's code for one polynomial on a float4 is ideal already, and must stay so.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: stock.loop.slots == stock.loop.pairs == 14
// EXPECT: new.loop.slots == new.loop.pairs == 14
#include "kernels.h"

KERNEL(64) horner_literals(__global const float4 *restrict in, __global float4 *restrict out, int n) {
  const float k[8] = {0.0011f, -0.0072f, 0.0313f, -0.0934f, 0.2155f, -0.3876f, 0.7197f, 0.1238f};
  unsigned t = LID;
  float4 x = in[t];
#pragma nounroll
  for (int it = 0; it < n; ++it) {
#pragma unroll
    for (int e = 0; e < 4; ++e) {
      float p = k[0];
#pragma unroll
      for (int i = 1; i < 8; ++i) p = __builtin_fmaf(p, x[e], k[i]);
      x[e] = p;
    }
  }
  out[t] = x;
}
