// With VGPRs spilled to scratch and SGPRs to lanes, pairs still form and nothing more spills.
// RUN: %compare %opencl -mcpu=gfx1100 %s
#include "kernels.h"

// EXPECT: 0 < new["vgprs"].count("scratch_") <= stock["vgprs"].count("scratch_")
// EXPECT: new["vgprs"].vgprs <= 24
// EXPECT: new["vgprs"].pairs >= 40 and new["vgprs"].slots <= stock["vgprs"].slots - 16
__attribute__((amdgpu_num_vgpr(24))) KERNEL(64) vgprs(ARGS) {
  float4 v[8];
  EACH(i, 8) v[i] = in[64 * i + LID];
  REPEAT(n) EACH(i, 8) v[i] = mix4(v[i]) + v[(i + 1) % 8];
  EACH(i, 8) out[64 * i + LID] = v[i];
}

// EXPECT: new["sgprs"].count("v_writelane") == stock["sgprs"].count("v_writelane") > 0
// EXPECT: new["sgprs"].pairs >= 79 and new["sgprs"].slots <= stock["sgprs"].slots - 6
KERNEL(64) sgprs(ARGS) {
  float4 v = in[64 + LID], uniform[32];
  EACH(i, 32) uniform[i] = in[i];
  REPEAT(n) EACH(i, 32) v = i % 8 ? v + uniform[i] : mix4(v) * uniform[i];
  out[LID] = v;
}
