// On gfx1150, a DPP result stays out of pairs however far it is from its reader.
// RUN: %compare %opencl -mcpu=gfx1150 %s
// RUN: %compare %opencl -mcpu=gfx1150 -O1 %s
// RUN: %compare %opencl -mcpu=gfx11-generic -Os %s
// RUN: env TANDEM_OPTIONS=wave=keep,pair=safe %compare %opencl -mcpu=gfx1150 %s
// RUN: not tandem check %t.stock.s | FileCheck %s
// CHECK: DPP
// RUN: %compare --prefix=OTHER %opencl -mcpu=gfx1152 %s
#include "kernels.h"

INLINE float4 neighbour(float4 v) {
  EACH(i, 4) v[i] = as_float(__builtin_amdgcn_mov_dpp8(as_uint(v[i]), 0x53977));
  return v;
}

// EXPECT: stock["other_block"].loop.pairs > 0 and new["other_block"].loop.pairs == 0
// OTHER: new["other_block"].loop.pairs == 2
KERNEL(32) other_block(ARGS) {
  float4 v = in[LID], d = neighbour(in[32 + LID]);
  out[32 + LID] = d;
  REPEAT(n) v *= d;
  out[LID] = v;
}

// The result reaches the multiplies only along the back edge.
// EXPECT: new["back_edge"].loop.count("v_dual_mul") == 0
KERNEL(32) back_edge(ARGS) {
  float4 v = in[LID], g = in[32 + LID];
  REPEAT(n) v = neighbour(v * g);
  out[LID] = v;
}

// A plain instruction in between makes a new value, which may pair.
// EXPECT: new["laundered"].loop.pairs > 0
KERNEL(32) laundered(ARGS) {
  float4 v = in[LID], d = neighbour(in[32 + LID]) + 1;
  REPEAT(n) v *= d;
  out[LID] = v;
}
