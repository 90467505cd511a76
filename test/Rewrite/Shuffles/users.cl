// LLVM folds a DPP move into whatever uses it, and gets some of that wrong.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// RUN: %compare %opencl -mcpu=gfx1150 -Xclang -target-feature -Xclang +real-true16 %s
// RUN: %compare %opencl -mcpu=gfx1151 -mwavefrontsize64 -Xclang -target-feature -Xclang -real-true16 %s
// RUN: %cl -mcpu=gfx1100 -mllvm -amdgpu-internalize-symbols -mllvm -global-isel -c %s -o %t.o
// EXPECT: new.count("ds_bpermute") == 0 and new["floats"].count("v_add_f32_dpp") > 0
#include "Inputs/shuffles.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define OF_INT(v) shuffle_xor(v, 5, 32)
#define OF_FLOAT(v) FLOAT(shuffle_xor, v, 5, 32)
#define OF_SHORT(v) (short)OF_INT(v)
#define OF_HALF(v) as_half(OF_SHORT(as_short(v)))
#define OF_HALF2(v) as_half2(OF_INT(as_int(v)))
#define OF_LONG(v) WIDE(shuffle_xor, v, 5, 32)
#define OF_DOUBLE(v) as_double(OF_LONG(v))

// Each use has a shuffle `s` of its own, and stores its result as a `Result`.
#define USE_AS(Result, use)                                                    \
  {                                                                            \
    T v = *in++, s = OF(v);                                                    \
    *(global Result *)out++ = use;                                             \
  }
#define USE(use) USE_AS(T, use)
#define USERS(name, Type, uses)                                                \
  KERNEL(64) name(global const Type *restrict in, global long2 *restrict out,  \
                  Type uniform) {                                              \
    typedef Type T;                                                            \
    in += 64 * ITEM, out += 64 * ITEM;                                         \
    T a = *in++, b = *in++;                                                    \
    if (((global const char *)in)[61 * sizeof(T)] & 3) {                       \
      uses                                                                     \
    }                                                                          \
  }
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define FMA __builtin_elementwise_fma
#define COMMON                                                                 \
  USE(s + a) USE(s - a) USE(a - s) USE(s * a) USE(s * s) USE(s * a + b)        \
  USE(a * b + s) USE(s - uniform) USE(uniform - s) USE((T)3 - s)               \
  USE(s + (T)99) USE(s < a ? s : b) USE(a < s ? a : b) USE(a < b ? s : a)
#define INTEGER                                                                \
  COMMON USE(s << a) USE(a << s) USE(s >> a) USE(a >> s) USE(s >> 3)           \
  USE(~s & a) USE(s ^ a ^ b) USE(s + a + b) USE(MIN(s, a))                     \
  USE(MAX(MAX(s, a), b)) USE_AS(float, s) USE_AS(long, s)                      \
  USE(__builtin_elementwise_sub_sat(a, s))
#define FLOATING                                                               \
  COMMON USE(-s * a) USE(__builtin_elementwise_abs(s) - a) USE(FMA(s, a, b))   \
  USE(MIN(s, a)) USE(MAX(MAX(s, a), b)) USE(__builtin_elementwise_floor(s))

#define OF OF_INT
USERS(ints, int,
      INTEGER USE_AS(double, s) USE_AS(long, (long)a << s)
      USE_AS(ulong, (ulong)as_uint(a) >> s) USE_AS(long, (long)s * a + b)
      USE_AS(double, __builtin_ldexp(a, s)) USE((long)s * a >> 32)
      USE((s & 0xffff) * (a & 0xffff)) USE((char)s) USE(__builtin_popcount(s))
      USE(__builtin_amdgcn_perm(s, a, b)) USE(__builtin_rotateright32(s, a))
      USE(__builtin_amdgcn_sudot4(1, s, 1, a, b, 0))
      USE_AS(int2, (int2)(s, s + a)) USE_AS(int4, (int4)(s - a, s, s, a)))
#undef OF
#define OF OF_SHORT
USERS(shorts, short, INTEGER)
#undef OF
#define OF OF_LONG
USERS(longs, long, INTEGER USE_AS(long2, (long2)(s + a, s)))
#undef OF
#define OF OF_FLOAT
USERS(floats, float,
      FLOATING USE(s / a) USE(a / s) USE_AS(double, s) USE_AS(half, s * a + b)
      USE(__builtin_amdgcn_rcpf(s)) USE(__builtin_amdgcn_fmed3f(s + a, 0, 1))
      USE_AS(int, __builtin_isnan(s)) USE(FMA(s, (float)(half)a, b)))
#undef OF
#define OF OF_HALF
USERS(halves, half, FLOATING USE_AS(float, (float)s * a))
#undef OF
#define OF OF_HALF2
USERS(half_pairs, half2,
      FLOATING USE_AS(half, s.y + a.x) USE_AS(float, FMA((float)s.y, (float)a.x, 2.0f))
      USE_AS(float, __builtin_amdgcn_fdot2(s, a, b.x, 0)))
#undef OF
#define OF OF_DOUBLE
USERS(doubles, double, FLOATING USE_AS(float, s))
