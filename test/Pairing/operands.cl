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

// An operand that changes is prepared in the loop, once for all of its readers.
// EXPECT: new["shared"].loop.count("0x80000000") == 1
// EXPECT: new["shared"].loop.slots < stock["shared"].loop.slots
KERNEL(64) shared(ARGS) {
  float4 v = in[LID], w = in[64 + LID], a = in[128 + LID], b = in[192 + LID];
  REPEAT(n) {
    float x = ((__global const float *)in)[1024 + trip * 64 + LID];
    EACH(i, 4) v[i] = __builtin_fmaf(-x, a[i], v[i]), w[i] = __builtin_fmaf(-x, b[i], w[i]);
  }
  out[LID] = v, out[64 + LID] = w;
}

// With no partner in sight, nothing is gained and nothing is added.
// EXPECT: new["chain"].slots == stock["chain"].slots and new["chain"].count("0x7fffffff") == 0
KERNEL(64) chain(ARGS) {
  float4 v = in[LID];
  REPEAT(n) EACH(i, 4) v.x = __builtin_fabsf(v.x) * v.y;
  out[LID] = v;
}

// Each compare writes VCC in its turn, so that every select can pair.
// EXPECT: stock["selects"].loop.count("v_cndmask_b32_e64") >= 2
// EXPECT: new["selects"].loop.count("v_dual_cndmask") > stock["selects"].loop.count("v_dual_cndmask")
// EXPECT: new["selects"].loop.slots < stock["selects"].loop.slots
KERNEL(64) selects(ARGS) {
  float4 v = in[LID], a = in[64 + LID], b = in[128 + LID];
  REPEAT(n) {
    v = v < a ? b : a;
    a.x = ((a.x * b.x + 1) * b.y + 2) * b.z * b.w * b.x;
  }
  out[LID] = v, out[64 + LID] = a;
}

// Lanes leave this loop at different times, and each needs the hoisted value.
// EXPECT: new["divergent"].loop.count("v_dual_fmac") == 4
KERNEL(64) divergent(ARGS) {
  float4 v = in[LID], a = in[64 + LID];
  if (LID % 3)
    REPEAT(LID % 7) EACH(i, 4) v[i] = __builtin_fmaf(-a[i], v[i], v[i]);
  out[LID] = v;
}
