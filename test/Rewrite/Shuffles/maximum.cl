// A shuffled float needs no quieting before a maximum if it comes from arithmetic.
// RUN: %compare %opencl -mcpu=gfx1100 -cl-denorms-are-zero %s
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: new["reduce"].count("v_max_f32_dpp") == 4 and new["reduce"].count("v_mov_b32_dpp") == 0
// EXPECT: new["quiet"].count("v_min_f32_dpp") == 1 and new["loaded"].count("v_mov_b32_dpp") == 1
// EXPECT: new["keeps_old"].count(r"v_max_f32_e32 v\d+, (v\d+), \1") == 1
//
// Each ordered pair of eight kinds of float meets in two neighbouring lanes.
// DEFINE: %{run} = --grid=128 --arg='u32[128]' --print=0 \
// DEFINE:   --arg='u32[8]:0,0x80000000,1,0x80000001,0x3f800000,0xff800000,0x7fc00000,0x7f800001'
// RUN: tandem run %t.stock.s --kernel=quiet %{run} | grep -v cycles > %t.expected
// RUN: tandem run %t.s --kernel=quiet %{run} | grep -v cycles | diff %t.expected -
// RUN: tandem run %t.stock.s --kernel=loaded %{run} | grep -v cycles > %t.expected
// RUN: tandem run %t.s --kernel=loaded %{run} | grep -v cycles | diff %t.expected -
//
// It would be wrong to drop the quieting of a value that was loaded.
// RUN: sed -E 's/v_(dual_)?max_f32(_e32)? (v[0-9]+), (v[0-9]+), \4/v_\1mov_b32 \3, \4/g' %t.s > %t.wrong.s
// RUN: tandem run %t.wrong.s --kernel=loaded %{run} | grep -v cycles | not diff %t.expected -
#include "Inputs/shuffles.h"

#define ARGS global float *restrict out, global const float *restrict kinds
#define KIND kinds[(ITEM >> (ITEM % 2 ? 1 : 4)) % 8]

KERNEL(128) quiet(ARGS) {
  float v = __builtin_fmaxf(KIND, kinds[7]);
  out[ITEM] = __builtin_fminf(v, FLOAT(shuffle_xor, v, 1, 32));
}

KERNEL(128) loaded(ARGS) {
  float v = KIND;
  out[ITEM] = __builtin_fminf(v, FLOAT(shuffle_xor, v, 1, 32));
}

// The first lane of each row keeps a value that was loaded.
KERNEL(128) keeps_old(ARGS) {
  float v = KIND * 3;
  int shifted = __builtin_amdgcn_update_dpp(as_int(out[ITEM]), as_int(v), 0x111, 15, 15, false);
  out[ITEM] = __builtin_fminf(v, as_float(shifted));
}

KERNEL(128) reduce(ARGS) {
  float v = kinds[ITEM];
  if (out[ITEM] > 0)
    return;
#pragma unroll
  for (int mask = 16; mask; mask /= 2)
    v = __builtin_fmaxf(v, FLOAT(shuffle_xor, v, mask, 32));
  out[ITEM] = v;
}
