// Addresses that are a uniform base plus a 32-bit offset use SGPRs; others do not.
// RUN: %compare %opencl -mcpu=gfx1100 %s \
// RUN:   | FileCheck %s --implicit-check-not='only the second' --implicit-check-not='never entered'
// RUN: %opencl -mcpu=gfx1100 -emit-llvm -c %s -o %t.bc
// RUN: %compare llc -mcpu=gfx1100 -O3 %t.bc
// RUN: %llc -mcpu=gfx1100 -global-isel %t.bc -o %t.isel.s
// CHECK: 12 same, 0 different
#include "kernels.h"
#define WG __builtin_amdgcn_workgroup_id_x()

// Tuned by hand: 5 VALU instructions a trip, 26 VGPRs and 88 instructions.
// EXPECT: stock["rows"].loop.slots > 20 and new["rows"].loop.slots <= 5
// EXPECT: new["rows"].vgprs <= 26 and len(new["rows"].lines) <= 88
// EXPECT: all(new[k].count(r"global_.*off\b|v_add_co") == 0 < stock[k].count("v_add_co") for k in ("rows", "signed_index", "some_rows", "backwards", "whole_rows"))
KERNEL(256) rows(__global const float *restrict m, __global const float *restrict x,
                 __global float *restrict out, ulong pitch, int blocks) {
  __global const float *top = m + WG * 8 * pitch;
  float acc[8] = {};
  REPEAT(blocks) {
    __global const float *row = top;
    EACH(r, 8) acc[r] = __builtin_fmaf(row[LID], x[LID], acc[r]), row += pitch;
    top += 256, x += 256;
  }
  EACH(r, 8) out[r * 256 + LID] = acc[r];
}

// A signed sum cannot overflow, so its parts may be widened one by one.
KERNEL(64) signed_index(__global const float *restrict x, __global float *restrict out, int n, int s) {
  float sum = 0;
  REPEAT(n) sum += x[trip * s + (int)LID];
  out[LID] = sum;
}

// Loop strength reduction would lose that, if it came first.
KERNEL(64) some_rows(__global const float *restrict x, __global float *restrict out, int n, int first) {
  float sum = 0;
  REPEAT(n) if (trip & 5) sum += x[(first + trip) * n + (int)LID];
  out[LID] = sum;
}

// An offset that may need 64 bits is at least computed only once.
// EXPECT: stock["any_column"].loop.count("b64") == 1 and new["any_column"].loop.count("b64") == 0
KERNEL(64) any_column(__global const float *restrict x, __global float *restrict out, int n, uint first) {
  float sum = 0;
  int column = first + LID;
  REPEAT(n) sum += x[trip * n + column];
  out[LID] = sum;
}

// The base takes the least offset, so that none is negative.
KERNEL(64) backwards(__global const int *restrict x, __global int *restrict out, int n) {
  int hash = 0;
  REPEAT(n) hash = hash * 31 + x[100L + trip * 64L - LID];
  out[LID] = hash;
}

// The row of a work-item is 0, though its id does not show that by itself.
KERNEL(128) whole_rows(__global const int *restrict x, __global int *restrict out, int n, int pitch) {
  int hash = 0, row = LID / 128;
  REPEAT(n) hash = hash * 31 + x[(row + trip) * pitch + (int)LID];
  out[LID] = hash;
}

// An unsigned sum can wrap between two lanes, and four times any index needs 34 bits.
// EXPECT: all(new[k].count(r"global_load.*off\b") == stock[k].count(r"global_load.*off\b") > 0 for k in ("wraps", "gathers"))
KERNEL(64) wraps(__global const int *restrict x, __global int *restrict out, uint first) {
  out[LID] = x[first + LID];
}
KERNEL(64) gathers(__global const int *restrict x, __global int *restrict out) {
  out[LID] = x[x[LID]];
}

// Lanes leave in different trips, so the base differs by lane after the loop.
// EXPECT: new["after_loop"].count(r"global_store.*off\b") == 1
KERNEL(64) after_loop(__global int *p, int n) {
  p += LID;
  int hash = 0;
  REPEAT(n + (int)LID % 5) hash = hash * 31 + *p, p += 64;
  *p = hash;
}

// No join follows this loop.
// EXPECT: new["after_do_loop"].count(r"global_store.*off\b") == 1
KERNEL(64) after_do_loop(__global int *p, uint n) {
  p += LID;
  int hash = 0;
#pragma nounroll
  do
    p += 64, hash = hash * 31 + *p;
  while (hash & 3 && --n);
  *p = hash;
}

// A signed sum may pass from -1 to 0, which is far as an unsigned index. An `or` is no sum.
// EXPECT: all(new[k].count(r"global_load.*off\b") == 1 for k in ("signed_as_unsigned", "shared_bits"))
KERNEL(64) signed_as_unsigned(__global const int *restrict x, __global int *restrict out, int n, int s) {
  int hash = 0;
  REPEAT(n) hash = hash * 31 + x[(uint)(trip * s + (int)LID)];
  out[LID] = hash;
}
KERNEL(64) shared_bits(__global const int *restrict x, __global int *restrict out, int n, int s) {
  int hash = 0;
  REPEAT(n) hash = hash * 31 + x[trip * s | (int)LID];
  out[LID] = hash;
}
