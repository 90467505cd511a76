// Eight FMA chains share both factors. Stock pairs none, because both halves
// would read one register through one port. Swapping every second FMA's factors pairs all.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: stock.loop.pairs == 0
// EXPECT: new.loop.slots == new.loop.pairs == 4
#include "kernels.h"

KERNEL(64) fma_chains_shared(__global const float *restrict in, __global float *restrict out, int n) {
  unsigned t = LID;
  float p = in[t], q = in[64 + t], s[8];
  for (int i = 0; i < 8; ++i) s[i] = in[128 + i * 64 + t];
#pragma nounroll
  for (int it = 0; it < n; ++it)
#pragma unroll
    for (int i = 0; i < 8; ++i) s[i] = __builtin_fmaf(p, q, s[i]);
  for (int i = 0; i < 8; ++i) out[i * 64 + t] = s[i];
}
