// Normalises each run of 32 values. The plain source must give the code of the one tuned by hand.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// RUN: %compare %opencl -mcpu=gfx1150 %s
// EXPECT: stock["plain"].count("ds_bpermute") == 10 and new["plain"].count("ds_bpermute") == 0
// EXPECT: new["plain"].slots <= new["tuned"].slots and new["plain"].count("v_add_f32_dpp") == 8
// EXPECT: new["plain"].count("v_permlanex16") == 2 and new["plain"].count("mbcnt") == 0
// EXPECT: new["first_lane"].count("ds_bpermute|v_cndmask") == 0 and new["first_lane"].count("_dpp") == 4
// RUN: env TANDEM_OPTIONS=wave=keep,rewrite=off %cl -mcpu=gfx1100 -S %s -o - | FileCheck %s
// CHECK-COUNT-10: ds_bpermute
#include "Inputs/shuffles.h"

INLINE float plain_sum(float v) {
#pragma unroll
  for (int mask = 16; mask; mask /= 2)
    v += FLOAT(shuffle_xor, v, mask, 32);
  return v;
}

#define ROW_XOR(v, mask) as_float(__builtin_amdgcn_update_dpp(0, as_int(v), 0x160 + mask, 15, 15, true))
INLINE float tuned_sum(float v) {
  v += as_float(__builtin_amdgcn_permlanex16(as_int(v), as_int(v), 0x76543210, 0xfedcba98, false, true));
  v += ROW_XOR(v, 8), v += ROW_XOR(v, 4), v += ROW_XOR(v, 2), v += ROW_XOR(v, 1);
  return v;
}

#define NORMALISE(name, sum)                                                   \
  KERNEL(64) name(global const float *restrict x, global float *restrict y) {  \
    float centred = x[ITEM] - sum(x[ITEM]) / 32;                               \
    y[ITEM] = centred * __builtin_amdgcn_rsqf(sum(centred * centred) / 32 + 1e-5f); \
  }
NORMALISE(plain, plain_sum)
NORMALISE(tuned, tuned_sum)

// Only lane 0 keeps its sum, so the lanes at the end of a row may read anything.
KERNEL(64) first_lane(global const float *restrict x, global float *restrict y) {
  float v = x[ITEM];
#pragma unroll
  for (int distance = 16; distance; distance /= 2)
    v += FLOAT(shuffle_down, v, distance, 32);
  if (ITEM % 32 == 0)
    y[ITEM / 32] = v;
}
