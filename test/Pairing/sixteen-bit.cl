// Writes to half of a VGPR keep the other half, and short encodings keep to v0 to v127.
// RUN: %compare %opencl -mcpu=gfx1100 -Xclang -target-feature -Xclang -real-true16 %s
// RUN: %compare %opencl -mcpu=gfx1100 -Xclang -target-feature -Xclang +real-true16 %s
// RUN: grep -E 'v[0-9]+\.h' %t.s
// EXPECT: new.count("_f16") > 0 and new.count("d16") > 0 and new["crowded"].vgprs > 128
// EXPECT: new.pairs >= 95 and new.slots <= 0.85 * stock.slots
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "kernels.h"

KERNEL(64) halves(ARGS, __global half *restrict h) {
  float4 v = in[LID];
  half2 packed = (half2)(h[LID], h[64 + 2 * LID]);
  REPEAT(n) {
    v = mix4(v);
    packed.x = packed.x * (half)v.x + packed.y;
    packed = packed * packed;
    packed.y -= (half)v.y;
    v.z += packed.y;
  }
  out[LID] = v;
  h[LID] = packed.x, h[256 + LID] = packed.y;
}

KERNEL(64) crowded(ARGS) {
  float4 v[33];
  EACH(i, 33) v[i] = in[64 * i + LID];
  REPEAT(n) EACH(i, 33) {
    v[i] *= v[(i + 1) % 33].x;
    if (i % 4 == 0)
      v[i].y = (half)v[i].y * (half)v[i].z + (half)1;
  }
  EACH(i, 33) out[64 * i + LID] = v[i];
}
