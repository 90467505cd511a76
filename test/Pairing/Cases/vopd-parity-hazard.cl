// Stock's two pairs read fresh results of one parity through one port: the interlock hazard.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: stock.loop.hazards == 2
// EXPECT: new.loop.slots == new.loop.pairs == 4
#include "kernels.h"

KERNEL(64) vopd_parity_hazard(__global const float4 *restrict in, __global float4 *restrict out, int n) {
  unsigned t = LID;
  float a = in[t].x, b = in[t].y, c = in[t].z, d = in[t].w;
#pragma nounroll
  for (int it = 0; it < n; ++it) {
    float p = a * b, q = c * d, r = a * d, s = b * c; a = p - q; b = r + s; c = p + q; d = r - s;
  }
  out[t] = (float4)(a, b, c, d);
}
