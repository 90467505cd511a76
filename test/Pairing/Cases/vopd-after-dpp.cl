// On gfx1150, and in generic code that may run there, no pair reads a DPP result.
// RUN: %compare --prefix=SPLIT %opencl -mcpu=gfx1150 %s
// RUN: %compare --prefix=SPLIT %opencl -mcpu=gfx11-generic %s
// SPLIT: stock.loop.pairs == 2 and new.loop.count("_dpp") == 4
// SPLIT: new.loop.pairs == 0

// RUN: %compare %opencl -mcpu=gfx1151 %s
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: new.loop.pairs == 2
#include "kernels.h"

#define DPP(x, c) as_float(__builtin_amdgcn_update_dpp(0, as_int(x), c, 15, 15, true))
KERNEL(32) vopd_after_dpp(__global const float4 *restrict in, __global float4 *restrict out, int n) {
  unsigned t = LID;
  float4 s = in[t], g = in[32 + t];
#pragma nounroll
  for (int it = 0; it < n; ++it) {
    float4 r;
#pragma unroll
    for (int e = 0; e < 4; ++e) r[e] = s[e] + DPP(s[e], 0x161);
    s = r * g;
  }
  out[t] = s;
}
