// Each of the 17 operations reaches a pair from source, with stock's results.
// RUN: %compare %opencl -mcpu=gfx1100 %s
#include "kernels.h"

float mul_dx9(float, float) __asm("llvm.amdgcn.fmul.legacy");

// Each trip applies an operation to all of v, so that each has a partner.
#define TEST(name, step)                                                       \
  KERNEL(64) name(ARGS, float s) {                                             \
    float4 v = in[LID], a = in[64 + LID], b = in[128 + LID];                   \
    REPEAT(n) EACH(i, 4) { step; }                                             \
    out[LID] = v, out[64 + LID] = a, out[128 + LID] = b;                       \
  }
// Two operations of side Y cannot pair, so each gets a multiply beside it.
#define TEST_Y(name, value)                                                    \
  TEST(name, v[i] = as_float(value); a[i] *= s)

// EXPECT: new["fmac"].loop.count("v_dual_fmac_f32") >= 2
TEST(fmac, v[i] = __builtin_fmaf(a[i], b[i], v[i]))
// EXPECT: new["fmaak"].loop.count("v_dual_fmaak_f32") >= 2
TEST(fmaak, v[i] = __builtin_fmaf(v[i], a[i], 0.3f))
// EXPECT: new["fmamk"].loop.count("v_dual_fmamk_f32") >= 2
TEST(fmamk, v[i] = __builtin_fmaf(v[i], 0.3f, a[i]))
// EXPECT: new["mul"].loop.count("v_dual_mul_f32") >= 2
TEST(mul, v[i] *= a[i])
// EXPECT: new["add"].loop.count("v_dual_add_f32") >= 2
TEST(add, v[i] += a[i])
// EXPECT: new["sub"].loop.count("v_dual_sub_f32") >= 2
TEST(sub, v[i] = s - v[i])
// EXPECT: new["subrev"].loop.count("v_dual_subrev_f32") >= 2
TEST(subrev, v[i] -= s)
// EXPECT: new["dx9"].loop.count("v_dual_mul_dx9_zero_f32") >= 2
TEST(dx9, v[i] = mul_dx9(v[i], a[i]))
// EXPECT: new["mov"].count("v_dual_mov_b32") >= 2
TEST(mov, out[192 + (trip * 4 + i) * 64 + LID] = (float4)(a[i], b[i], v[i], a[i]))
// EXPECT: new["cndmask"].loop.count("v_dual_cndmask_b32") >= 2
TEST(cndmask, v[i] = a.x < trip ? v[i] * s : b[i])
// EXPECT: new["maximum"].loop.count("v_dual_max_f32") >= 2
TEST(maximum, v[i] = __builtin_fmaxf(v[i] * s, a[i]))
// EXPECT: new["minimum"].loop.count("v_dual_min_f32") >= 2
TEST(minimum, v[i] = __builtin_fminf(v[i] * s, a[i]))
// EXPECT: new["dot_f16"].loop.count("v_dual_dot2acc_f32_f16") >= 2
TEST(dot_f16, v[i] = __builtin_amdgcn_fdot2(as_half2(a[i]), as_half2(b[i]), v[i], false))
// EXPECT: new["dot_bf16"].loop.count("v_dual_dot2acc_f32_bf16") >= 2
TEST(dot_bf16, v[i] = __builtin_amdgcn_fdot2_f32_bf16(as_short2(a[i]), as_short2(b[i]), v[i], false))
// EXPECT: new["add_u32"].loop.count("v_dual_add_nc_u32") >= 2
TEST_Y(add_u32, as_uint(v[i]) + as_uint(a[i]))
// EXPECT: new["shift"].loop.count("v_dual_lshlrev_b32") >= 2
TEST_Y(shift, as_uint(a[i]) << 3 ^ as_uint(v[i]))
// EXPECT: new["and"].loop.count("v_dual_and_b32") >= 2
TEST_Y(and, as_uint(v[i]) & as_uint(a[i]))
