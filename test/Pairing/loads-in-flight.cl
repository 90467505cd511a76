// Independent loads start before the first wait, and others stay where they are.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// RUN: env TANDEM_OPTIONS=wave=keep,memory=off %compare --prefix=OFF --no-run %opencl -mcpu=gfx1100 %s
// RUN: env TANDEM_OPTIONS=wave=keep,pair=safe %compare --prefix=OFF --no-run %opencl -mcpu=gfx1100 %s
// RUN: env TANDEM_OPTIONS=wave=keep,pair=safe,memory=on %compare --prefix=ALONE %opencl -mcpu=gfx1100 %s
// RUN: env TANDEM_OPTIONS=wave=keep,pair=off %compare --prefix=ALONE --no-run %opencl -mcpu=gfx1100 %s
// RUN: %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -Rpass=tandem-pair -S %s -o %t.s 2>&1 | FileCheck %s
#include "kernels.h"

#define INPUTS __global const float *a, __global const float *b, __global const float *c
#define INDICES uint ia, uint ib, uint ic
#define AT(i) ((LID + i) & 1023)

// To form a pair, LLVM puts a user of one load ahead of another load's address.
// EXPECT: (stock["split_by_pair"].round_trips, new["split_by_pair"].round_trips) == (2, 1)
// OFF: new["split_by_pair"].round_trips == 2
// ALONE: new["split_by_pair"].round_trips == 1 and new.pairs <= stock.pairs
// CHECK: 'split_by_pair' starts loads earlier; round trips to memory saved: 1
KERNEL(64) split_by_pair(INPUTS, __global float *out, INDICES, float decay) {
  float x = a[AT(ia)], y = b[AT(ib)], z = c[AT(ic)];
  out[LID] = (((decay + x) * decay + y) * decay + z) * decay;
}

// The author's scheduling barrier holds.
// EXPECT: new["held_back"].round_trips == 2
KERNEL(64) held_back(INPUTS, __global float *out, INDICES) {
  float x = a[AT(ia)] * 3;
  __builtin_amdgcn_sched_barrier(0);
  out[LID] = x + b[AT(ib)];
}

// The second load may read what the first store wrote.
// EXPECT: new["may_alias"].round_trips == 2
KERNEL(64) may_alias(__global float *a, __global float *b) {
  b[LID] = a[LID] * 3;
  b[64 + LID] = a[64 + LID] * 5;
}
