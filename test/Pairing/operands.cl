// Operands that no pair can read move into VGPRs or VCC, where that saves slots.
// RUN: %compare %opencl -mcpu=gfx1100 %s
#include "kernels.h"

#define TEST(name, step)                                                       \
  KERNEL(64) name(ARGS, float s) {                                             \
    float4 v = in[LID], a = in[64 + LID];                                      \
    REPEAT(n) EACH(i, 4) { step; }                                             \
    out[LID] = v, out[64 + LID] = a;                                           \
  }

// Invariant operands are prepared before the loop.
// EXPECT: stock["negated"].loop.slots == 4 and new["negated"].loop.slots == 2
TEST(negated, v[i] = __builtin_fmaf(-a[i], v[i], v[i]))

// EXPECT: stock["absolute"].loop.slots == 4 and new["absolute"].loop.slots == 2
TEST(absolute, v[i] *= __builtin_fabsf(a[i]))

// EXPECT: stock["scalar"].loop.slots == 4 and new["scalar"].loop.slots == 2
TEST(scalar, v[i] *= __builtin_fabsf(s))

// EXPECT: stock["literals"].loop.slots == 4 and new["literals"].loop.slots == 2
TEST(literals, v[i] *= 1.1f + i)

// An operand that changes is prepared in the loop, once for many readers.
// EXPECT: stock["shared"].loop.count("-v") == 12 and new["shared"].loop.count("-v") == 0
// EXPECT: 1 <= new["shared"].loop.count("0x80000000") <= 2
// EXPECT: new["shared"].loop.slots < stock["shared"].loop.slots
KERNEL(64) shared(ARGS) {
  float4 v = in[LID];
  REPEAT(n) {
    float x = __builtin_floorf(v.x);
    EACH(j, 3) EACH(i, 4) v[i] = __builtin_fmaf(-x, v[i], v[i]);
  }
  out[LID] = v;
}

// A factor of both parities reaches all of a tuple.
// EXPECT: stock["twin"].loop.slots >= 3 and new["twin"].loop.slots == 2
TEST(twin, v[i] *= a.x)

// With no partner in sight, nothing is gained and nothing is added.
// EXPECT: new["chain"].slots == stock["chain"].slots and new["chain"].count("0x7fffffff") == 0
KERNEL(64) chain(ARGS) {
  float4 v = in[LID];
  REPEAT(n) EACH(i, 4) v.x = __builtin_fabsf(v.x) * v.y;
  out[LID] = v;
}

// Lanes leave this loop at different times, and each needs the hoisted value.
// EXPECT: new["divergent"].loop.count("v_dual_fmac") == 4
KERNEL(64) divergent(ARGS) {
  float4 v = in[LID], a = in[64 + LID];
  if (LID % 3)
    REPEAT(LID % 7) EACH(i, 4) v[i] = __builtin_fmaf(-a[i], v[i], v[i]);
  out[LID] = v;
}

// With 1.0 as a literal too, this FMA would need two.
// EXPECT: new["two_constants"].count("v_fma_f32 .*0x40400000.*1.0") == 1
KERNEL(64) two_constants(ARGS) {
  float4 v = in[LID], a = in[64 + LID];
  float m = __builtin_fabsf(a.x);
  out[LID] = v * m;
  out[64 + LID] = (float4)(a.yzw * m, __builtin_fmaf(m, 3.0f, 1.0f));
  out[128 + LID] = v + m;
}
