// The ISA guide allows a half one SGPR or literal. LLVM forms halves with two, and Tandem adds none.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: stock["fused"].two_scalar_halves == 2 and new["fused"].two_scalar_halves <= 2
// EXPECT: new["selects"].two_scalar_halves <= stock["selects"].two_scalar_halves

// In a loop, a VGPR holds the scalar, and every operation still pairs.
// EXPECT: new["looped"].loop.pairs == new["looped"].loop.slots == 4
// EXPECT: new["looped"].two_scalar_halves <= stock["looped"].two_scalar_halves < 8
#include "kernels.h"

KERNEL(32) fused(global float4 *p, float g, float h) {
  float4 v = p[LID], w = p[32 + LID];
  p[LID] = __builtin_elementwise_fma(v, (float4)g, (float4)0.3f);
  p[32 + LID] = w.x > 0 ? w : (float4)h;
}

KERNEL(32) selects(global float8 *p) {
  float8 w = p[LID];
  p[LID] = w.s0 > 0 ? w : (float8)0.3f;
}

KERNEL(32) looped(global float8 *p, float g, int n) {
  float8 v = p[LID];
  REPEAT(n) v = __builtin_elementwise_fma(v, (float8)g, (float8)1);
  p[LID] = v;
}
