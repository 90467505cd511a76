// SGEMM with 8x8 sums per work-item and tiles in LDS: a pair for every two FMAs.
// utils/bench/check_targets.py times its FMAs, and utils/bench/emulator_speed.py runs it.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: new.loop.count("_fma") == 512 and new.loop.pairs >= 256
// LDS is its limit, so the loads stay whole, and a quarter of the pairs meet a bank conflict.
// EXPECT: new.loop.count("ds_load_b128") == 32 and new.loop.cycles_per_pair <= 1.1
// EXPECT: new.vgprs <= 96
#include "kernels.h"

#define SYNC() (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
                __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
KERNEL(64) sgemm_8x8_lds(__global const float *restrict At, __global const float *restrict B,
                         __global float *restrict C, int K) {
  __local float4 sa[8 * 16], sb[8 * 16];
  unsigned t = LID, tx = t & 7, ty = t >> 3;
  float c[8][8] = {};
  for (int k0 = 0; k0 < K; k0 += 8) {
    for (int h = 0; h < 128; h += 64) {
      sa[h + t] = ((__global const float4 *)At)[k0 * 16 + h + t];
      sb[h + t] = ((__global const float4 *)B)[k0 * 16 + h + t];
    }
    SYNC();
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      float8 a = (float8)(sa[k * 16 + ty * 2], sa[k * 16 + ty * 2 + 1]);
      float8 b = (float8)(sb[k * 16 + tx * 2], sb[k * 16 + tx * 2 + 1]);
#pragma unroll
      for (int i = 0; i < 8; ++i)
#pragma unroll
        for (int j = 0; j < 8; ++j) c[i][j] = __builtin_fmaf(a[i], b[j], c[i][j]);
    }
    SYNC();
  }
#pragma unroll
  for (int i = 0; i < 8; ++i)
#pragma unroll
    for (int j = 0; j < 8; ++j) C[(ty * 8 + i) * 64 + tx * 8 + j] = c[i][j];
}
