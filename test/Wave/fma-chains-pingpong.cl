// Each addend stays live, so no FMA can pair, while wave64 takes each in one pass.
// RUN: %cl -mcpu=gfx1100 -mllvm -amdgpu-internalize-symbols -S %s -o - \
// RUN:   | FileCheck %s --implicit-check-not=v_dual
// CHECK: Inner Loop Header
// CHECK-COUNT-32: v_fma{{c?}}_f32
// CHECK-NOT: v_fma
// CHECK: .amdhsa_wavefront_size32 0
#include "Inputs/kernels.h"

KERNEL(64) fma_chains_pingpong(ARGS) {
  unsigned t = LID;
  float u[4], v[4];
  for (int i = 0; i < 4; ++i)
    u[i] = in[i * 64 + t], v[i] = in[256 + i * 64 + t];
#pragma nounroll
  for (int trip = 0; trip < n; ++trip)
#pragma unroll
    for (int r = 0; r < 4; ++r) {
#pragma unroll
      for (int i = 0; i < 4; ++i)
        u[i] = __builtin_fmaf(v[i], u[i], v[i]);
#pragma unroll
      for (int i = 0; i < 4; ++i)
        v[i] = __builtin_fmaf(u[i], v[i], u[i]);
    }
  for (int i = 0; i < 4; ++i)
    out[i * 64 + t] = u[i], out[256 + i * 64 + t] = v[i];
}
