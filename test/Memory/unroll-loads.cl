// Loops with few loads get a main loop that has four trips in flight.
// RUN: %compare %opencl -mcpu=gfx1100 %s \
// RUN:   | FileCheck %s --implicit-check-not='only the second' --implicit-check-not='never entered'
// RUN: %opencl -mcpu=gfx1100 -mwavefrontsize64 -emit-llvm -c %s -o %t.bc
// RUN: llc -mcpu=gfx1100 -fp-contract=fast %t.bc -o %t.64.stock.s
// RUN: %llc -mcpu=gfx1100 -fp-contract=fast %t.bc -o %t.64.s -pass-remarks=tandem-unroll 2>&1 \
// RUN:   | grep 'unrolled a loop 4 times' | count 8
// RUN: tandem equiv --strict %t.64.stock.s %t.64.s
// CHECK: 8 same, 0 different

// EXPECT: all(k.loop.count("global_load") == 1 for k in (stock[k] for k in ("squares", "grid_stride", "down", "scale", "in_place", "carried_product", "guarded", "shuffled")))
// EXPECT: all(k.loop.count("global_load") == 5 for k in (new[k] for k in ("squares", "grid_stride", "down", "scale", "in_place", "carried_product", "guarded", "shuffled")))
// EXPECT: all(new[k].loop.text.partition("vmcnt")[0].count("global_load") == 4 for k in ("squares", "grid_stride", "down", "scale", "in_place", "carried_product", "shuffled"))
#include "kernels.h"
#define WG __builtin_amdgcn_workgroup_id_x()

// Tuned by hand, the main loop takes 22 instructions.
// RUN: tandem report --json --kernel=squares %t.s | FileCheck %s --check-prefix=MAIN
// MAIN:      "loops": [
// MAIN:      "instructions": {{1[0-9]|2[0-2]}},
// MAIN:      "round_trips": 1,
// MAIN:      "trips_from": "unrolled"
KERNEL(256) squares(__global const float *restrict x, __global float *restrict out, int n) {
  __global const float *row = x + (long)WG * n;
  float sum = 0;
  for (int i = LID; i < n; i += 256)
    sum = __builtin_fmaf(row[i], row[i], sum);
  out[WG * 256 + LID] = sum;
}

// A 64-bit stride that is known only at run time, added to an int.
KERNEL(64) grid_stride(__global const int *restrict x, __global int *restrict out, int n, uint s) {
  int hash = 0;
  for (int i = LID; i < n; i += (ulong)(s % 64 + 1))
    hash = hash * 31 + x[i];
  out[LID] = hash;
}

KERNEL(64) down(__global const ushort *restrict x, __global int *restrict out, int n) {
  int hash = 0;
  for (long i = (long)n - LID; i >= 0; i -= 48)
    hash = hash * 31 + x[i];
  out[LID] = hash;
}

// The arrays may overlap, so a check at run time picks the loop. Here they do, by 0 to 7 trips.
KERNEL(64) scale(__global float *x, uint n, uint shift) {
  __global float *y = x + shift % 8 * 64;
  for (uint i = LID; i < n % 2048; i += 64)
    y[i] = x[i] * 3;
}

KERNEL(64) in_place(__global float *x, int n) {
  for (int i = LID; i < n; i += 64)
    x[i] = x[i] * 3;
}

// One trip's product goes into the next one's sum, and is rounded on the way.
// EXPECT: new["carried_product"].count("fma") == 0
KERNEL(64) carried_product(__global const float *restrict x, __global float *restrict out, int n) {
#pragma clang fp contract(fast)
  float y = 1;
  for (int i = LID; i < n; i += 64)
    y = (y + x[i]) * 0.7f;
  out[LID] = y;
}

KERNEL(64) guarded(__global const float *restrict x, __global float *restrict out, int n, int m) {
  float sum = 0;
  for (int i = LID; i < n; i += 64)
    if ((i ^ m) & 80)
      sum += x[i];
  out[LID] = sum;
}

// Each trip must keep its lanes.
KERNEL(64) shuffled(__global const int *restrict x, __global int *restrict out, int n) {
  int hash = 0;
  for (int i = LID; i < n; i += 64)
    hash = hash * 31 + x[i] + (int)__builtin_amdgcn_ballot_w64(i % 3 == 0);
  out[LID] = hash;
}
