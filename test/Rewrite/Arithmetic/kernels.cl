// What the rules gain in whole kernels, and that the emulator finds the same results.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// RUN: %compare %opencl -mcpu=gfx1151 -mwavefrontsize64 -cl-denorms-are-zero %s
// RUN: %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -mllvm -global-isel -S %s -o %t.gisel.s
#include "kernels.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// EXPECT: stock["scaled_dots"].count("v_mad_u64|v_mul_lo") == 8
// EXPECT: new["scaled_dots"].count("v_mad_u64|v_mul_lo") == 0
KERNEL(64) scaled_dots(__global const int8 *restrict a, __global const int8 *restrict b,
                       __global const char8 *restrict scales, __global int *restrict out) {
  int8 x = a[LID], y = b[LID];
  char8 scale = scales[LID];
  int sum = 0;
  EACH(k, 8) sum += __builtin_amdgcn_sudot4(true, x[k], true, y[k], 0, false) * scale[k];
  out[LID] = sum;
}

typedef struct { float weight; int payload[8]; } Record;

// EXPECT: new["gather"].count("v_mul_u32_u24") == 8 and not new["gather"].count("v_mad_u64|v_add_co")
KERNEL(64) gather(__global const Record *restrict records, __global const ushort8 *restrict links,
                  __global float *restrict out) {
  ushort8 link = links[LID];
  float sum = 0;
  EACH(k, 8) sum += records[link[k]].weight;
  out[LID] = sum;
}

// EXPECT: not new["gather_around"].count("v_mad_i64|v_add_co")
KERNEL(64) gather_around(__global const Record *restrict records, __global const char4 *restrict links,
                         __global int *restrict out) {
  char4 link = links[LID];
  int sum = 0;
  EACH(k, 4) sum += records[32 + (link[k] >> 2)].payload[k];
  out[LID] = sum;
}

// EXPECT: new["halves"].count("v_fma_mix_f32") == 16 and not new["halves"].count("v_cvt|v_lshr")
KERNEL(64) halves(__global const half16 *restrict in, __global float4 *restrict out) {
  half16 v = in[LID];
  float4 total = out[LID];
  EACH(k, 4) {
    total.x += v[k];
    total.y -= v[k + 4];
    total.z = v[k + 8] - total.z;
    total.w *= v[k + 12];
  }
  out[LID] = total;
}

// EXPECT: stock["exponents"].count("_f64") and not new["exponents"].count("_f64")
KERNEL(64) exponents(__global const float *restrict in, __global int *restrict out) {
  int exponent;
  __builtin_frexp(in[LID], &exponent);
  out[LID] = exponent;
}

// EXPECT: not new["cube_roots"].count("v_ldexp")
KERNEL(64) cube_roots(__global const float *restrict in, __global float *restrict out) {
  float x = in[LID];
  float root = __builtin_exp2f(__builtin_log2f(x) * 0.33333f);
  out[LID] = x > 0.008856f ? root : x * 7.787f;
}

// EXPECT: not new["cells"].count("v_mul_lo|v_mad_u64")
KERNEL(64) cells(__global const int *restrict in, __global int4 *restrict out) {
  int x = in[LID];
  out[LID] = (int4)(x % 6, (uint)x % 1000, (x >> 20) / 7, x * 12);
}
