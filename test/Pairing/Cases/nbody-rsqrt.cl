// A force loop on two bodies. All but the two v_rsq_f32 pair, and those share one wait.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: stock.loop.count("va_vdst") == 2
// EXPECT: new.loop.slots == 14 and new.loop.pairs == 12
// EXPECT: new.loop.count("va_vdst") == 1
#include "kernels.h"

KERNEL(64) nbody_rsqrt(__global const float4 *restrict body, __global float4 *restrict acc, int n) {
  unsigned t = LID;
  float4 me[2] = {body[t], body[64 + t]};
  float ax[2] = {}, ay[2] = {}, az[2] = {};
#pragma nounroll
  for (int j = 0; j < n; ++j) {
    float4 o = body[j];
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      float dx = o.x - me[i].x, dy = o.y - me[i].y, dz = o.z - me[i].z;
      float d2 = __builtin_fmaf(dz, dz, __builtin_fmaf(dy, dy, __builtin_fmaf(dx, dx, 0.01f)));
      float r = __builtin_amdgcn_rsqf(d2), f = (o.w * r) * (r * r);
      ax[i] = __builtin_fmaf(dx, f, ax[i]);
      ay[i] = __builtin_fmaf(dy, f, ay[i]);
      az[i] = __builtin_fmaf(dz, f, az[i]);
    }
  }
  for (int i = 0; i < 2; ++i) acc[i * 64 + t] = (float4)(ax[i], ay[i], az[i], 0.0f);
}
