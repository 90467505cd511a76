// Safe kernels that stay wave32 on cost, next to the one they are variants of.
// RUN: %cl -mcpu=gfx1100 -mllvm -amdgpu-internalize-symbols -Rpass=tandem-wave \
// RUN:   -Rpass-missed=tandem-wave -c %s -o %t.o 2>&1 | FileCheck %s
#include "Inputs/kernels.h"

// CHECK: plain switches to wave64 and gains {{.*}} (estimated from the wave32 code)
KERNEL(64) plain(ARGS) { out[LID] = CHURN; }

// CHECK: group_of_32 keeps wave32: a workgroup of 32 leaves lanes empty in wave64
KERNEL(32) group_of_32(ARGS) { out[LID] = CHURN; }

// Wave64 holds twice as many of these loads in flight, which counts for nothing.
// CHECK: chase keeps wave32: wave64 does not gain 10% (it is {{limited by memory latency|memory-bound}})
KERNEL(64) chase(__global const unsigned *next, __global unsigned *out) {
  unsigned at = 0;
#pragma unroll
  for (int i = 0; i < 16; ++i)
    at = next[at + LID];
  out[LID] = at;
}

// Integer instructions take two passes in wave64.
// CHECK: hashes keeps wave32: wave64 does not gain 10% (it saves too few issue cycles)
KERNEL(64) hashes(__global unsigned *data) {
  unsigned x = data[LID];
#pragma unroll
  for (int i = 0; i < 100; ++i)
    x = (x ^ x >> 15) * 0x846ca68b;
  data[LID] = x;
}

// CHECK: divergent_loop keeps wave32: wave64 does not gain 10% (it has a divergent loop)
KERNEL(64) divergent_loop(ARGS) { out[LID] = churn(in[LID], in[64 + LID], in[128 + LID]); }

// LLVM adds up the operands in a scalar loop, which wave64 runs twice as long.
// CHECK: totals keeps wave32: wave64 does not gain 10%
KERNEL(64) totals(__global const int *in, __global int *sums) {
  for (int i = 0; i < 4; ++i)
    __atomic_fetch_add(sums + i, in[LID] >> i, __ATOMIC_RELAXED);
}

// CHECK: copy keeps wave32: wave64 does not gain 10% (it is memory-bound)
KERNEL(64) copy(__global const float4 *in, __global float4 *out) {
  unsigned i = __builtin_amdgcn_workgroup_id_x() * 64 + LID;
  out[i] = -in[i] * in[i] + in[i];
}

// CHECK: many_registers keeps wave32: {{2[0-9][0-9]}} VGPRs leave room for only {{[23]}} waves in wave64
KERNEL(64) many_registers(ARGS) {
  float s[244];
#pragma unroll
  for (int i = 0; i < 244; ++i)
    s[i] = in[LID] + i;
#pragma nounroll
  for (int trip = 0; trip < n; ++trip)
#pragma unroll
    for (int i = 0; i < 244; ++i)
      s[i] = __builtin_fmaf(-__builtin_fabsf(s[i]), s[(i + 243) % 244], 1.0f);
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 244; ++i)
    sum += s[i];
  out[LID] = sum;
}

// Ten waves leave 144 VGPRs each in wave32, and 72 in wave64.
// CHECK: would_spill keeps wave32: wave64 would raise scratch from 0 to
__attribute__((amdgpu_waves_per_eu(10))) KERNEL(64) would_spill(ARGS) {
  float s[80];
#pragma unroll
  for (int i = 0; i < 80; ++i)
    s[i] = in[LID] + i;
#pragma nounroll
  for (int trip = 0; trip < n; ++trip)
#pragma unroll
    for (int i = 0; i < 80; ++i)
      s[i] = __builtin_fmaf(-__builtin_fabsf(s[i]), s[i], 1.0f);
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 80; ++i)
    sum += s[i];
  out[LID] = sum;
}

// Few registers and a clear gain, but LLVM moves the array to LDS in wave32 alone.
// CHECK: small_array keeps wave32: wave64 would raise scratch from 0 to
__kernel void small_array(ARGS) {
  float2 a[6];
  float *middle = (float *)a + n;
  for (int i = 0; i < 6; ++i)
    a[i] = in[LID] + i;
  out[LID] = churn(middle[LID & 1], ((__private char *)a)[n], 64);
}
