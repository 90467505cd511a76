// Instructions that LLVM spells in a form that cannot pair get an exact twin that can.
// RUN: %compare %opencl -mcpu=gfx1100 %s
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "kernels.h"

#define TEST(name, step)                                                       \
  KERNEL(64) name(ARGS, float s) {                                             \
    float4 v = in[LID], a = in[64 + LID];                                      \
    REPEAT(n) EACH(i, 4) { step; }                                             \
    out[LID] = v, out[64 + LID] = a;                                           \
  }

// In memory, so that a result need not take the register of its source.
#define CELL ((__global float *)(out + 128 + trip * 64))[i * 64 + LID]

// Every second subtraction turns round, so that the shared operand changes port.
// EXPECT: stock["reversed"].count("v_dual_sub") == 0
// EXPECT: new["reversed"].count("v_dual_sub_") > 0 and new["reversed"].count("v_dual_subrev_") > 0
TEST(reversed, CELL -= a.x)

// The same for the factors of a product.
// EXPECT: stock["swapped"].count("v_dual_mul") == 0 and new["swapped"].matching("mul_f32.*mul_f32")
TEST(swapped, CELL *= a.x)

// An FMA with a small constant is VOP3 for LLVM, and fmaak or fmamk in a pair.
// EXPECT: stock["addend"].loop.count("v_fma_f32") == 4 and new["addend"].loop.pairs == 2
TEST(addend, v[i] = __builtin_fmaf(v[i], a[i], 0.5f))

// EXPECT: stock["factor"].loop.count("v_fma_f32") == 4 and new["factor"].loop.pairs == 2
TEST(factor, v[i] = __builtin_fmaf(v[i], 4.0f, a[i]))

// An inline constant fills the high half of a source differently in a pair.
// EXPECT: new["dot_constant"].loop.count("dot2") == 4
// EXPECT: not new["dot_constant"].matching(r"v_dual_dot2acc\w+ v\d+, -?[\d.]+,")
TEST(dot_constant, v[i] = __builtin_amdgcn_fdot2((half2)(1, 1), as_half2(a[i]), v[i], false))

// A pair has no clamp, so these stay alone.
// EXPECT: new["clamped"].loop.count("clamp") == 4 and new["clamped"].loop.pairs == 0
TEST(clamped, v[i] = __builtin_amdgcn_fdot2(as_half2(a[i]), as_half2(a[i]), v[i], true))
