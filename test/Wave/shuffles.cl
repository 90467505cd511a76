// Kernels with shuffles give the same results in wave64, whether or not the shuffles are then rewritten.
// Groups of 80 end in a partial wave in both sizes.
// DEFINE: %{build} = %cl -mcpu=gfx1100 -mllvm -amdgpu-internalize-symbols -Rpass=tandem-wave -c %s -o %t.o 2>&1 \
// DEFINE:   | FileCheck %s
// RUN: %stock_cl -mcpu=gfx1100 -c %s -o %t.stock.o
// RUN: env TANDEM_OPTIONS=wave=64 %{build}
// RUN: tandem equiv --strict %t.stock.o %t.o
// RUN: env TANDEM_OPTIONS=wave=64,rewrite=off %{build}
// RUN: tandem equiv --strict %t.stock.o %t.o
// CHECK-COUNT-6: switches to wave64
//
// Plain wave64 has other lane numbers, which these kernels can tell.
// RUN: %stock_cl -mcpu=gfx1100 -mwavefrontsize64 -c %s -o %t.o
// RUN: not tandem equiv %t.stock.o %t.o | FileCheck %s --check-prefix=PLAIN
// PLAIN: lane_numbers: different
//
// Wave32 has no way to keep the lane numbers of wave64.
// RUN: env TANDEM_OPTIONS=wave=32 %cl -mcpu=gfx1100 -mwavefrontsize64 -Rpass-missed=tandem-wave -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BACK
// BACK: lane_numbers keeps wave64: llvm.amdgcn.mbcnt.lo reads the lane or wave number
#include "../Rewrite/Shuffles/Inputs/shuffles.h"

INLINE int sum(int v) {
#pragma unroll
  for (int mask = 16; mask; mask /= 2)
    v += shuffle_xor(v, mask, 32);
  return v;
}

KERNEL(80) lane_numbers(global int4 *x) {
  int v = x[ITEM].x;
  x[ITEM] = (int4)(LANE, __builtin_amdgcn_mbcnt_lo(-1, v), __builtin_amdgcn_mbcnt_hi(-1, v), 0);
}

KERNEL(80) any_index(global int4 *x) {
  int4 v = x[ITEM];
  x[ITEM] = (int4)(from_lane(v.x, v.y + ITEM), shuffle_down(v.x, 3, 32), shuffle_index(v.x, 17, 16),
                   __builtin_amdgcn_ds_permute(4 * (LANE + 37), v.x));
}

KERNEL(80) fixed_patterns(global int4 *x) {
  int4 v = x[ITEM];
  if (v.z > v.w)
    x[ITEM] = (int4)(__builtin_amdgcn_update_dpp(v.y, v.x, 0x113, 0xa, 0x7, false),
                     __builtin_amdgcn_mov_dpp8(v.x, 0x53977), __builtin_amdgcn_ds_swizzle(v.x, 0xc0a0),
                     __builtin_amdgcn_permlanex16(v.y, v.x, 0x13579bdf, 0x02468ace, false, false));
}

KERNEL(80) divergent_exits(global int4 *x) {
  int4 v = x[ITEM];
  if (v.y > v.z)
    return;
  x[ITEM].x = sum(v.x);
  if (v.z > v.w)
    return;
  x[ITEM].y = shuffle_up(v.x, 5, 32);
}

// These branches are uniform in wave32 and divergent in wave64.
KERNEL(80) branches_by_wave(global int *restrict x, global const int *restrict plan) {
  int v = x[ITEM], wave = ITEM >> 5;
#pragma nounroll
  for (int trip = 0; trip < 2 * wave + 1; ++trip) {
    if (plan[4 * trip + wave] & 1) {
      v = sum(v);
      continue;
    }
    v ^= shuffle_down(v, 7, 32);
    if ((v & 7) == 0 && wave) {
      x[ITEM] = shuffle_xor(v, 1, 32);
      return;
    }
  }
  x[ITEM] = wave == 1 ? shuffle_up(v, 1, 32) : sum(v);
}

// The lanes leave in different trips, and meet again.
KERNEL(80) divergent_loop(global int *x) {
  int v = x[ITEM];
#pragma nounroll
  for (int trips = (v ^ ITEM) & 7; trips; --trips)
    v += shuffle_xor(v, 17, 32);
  x[ITEM] = sum(v);
}

// The upper half reads an inactive lane. In wave64, LLVM would use the lower
// half's result for both. CHECK-NOT: uniform_value switches
KERNEL(64) uniform_value(global int *x, constant int *table) {
  if (ITEM != 37)
    x[ITEM] = table[1 + (shuffle_index(*table | 1, 5, 32) & 1)];
}
