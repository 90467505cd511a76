// The arithmetic of a fully unrolled loop sinks past a barrier, and what it reads spills.
// DEFINE: %{clang} = %opencl -I %S/Inputs -mcpu=gfx1100 -w %s
// RUN: %compare %{clang}
// RUN: %{clang} -DTUNED -S -o %t.tuned.s
// RUN: %python %S/Inputs/near_tuned.py %t.tuned.s %t.s
// EXPECT: min(stock.facts("ScratchSize")) > 500 and new.scratch == 0

// It also works on IR that another compiler has optimised, and memory=off leaves the spills.
// RUN: %{clang} -DFIRST_ONLY -emit-llvm -c -o %t.bc
// RUN: tandem compile %t.bc -o %t.compiled.s --mllvm=-pass-remarks=tandem-unsink 2>&1 | FileCheck %s
// RUN: grep 'ScratchSize: 0$' %t.compiled.s
// RUN: tandem compile %t.bc -o %t.compiled.s --options=memory=off
// RUN: not grep 'ScratchSize: 0$' %t.compiled.s
// CHECK: in 'filter', moved 384 instructions up to their operands, which frees {{[0-9]+}} VGPRs

#include "filter.h"

FILTER(filter, float8, TAPS(48) sum = __builtin_elementwise_fma(window[t + k], tap[k], sum))

#ifndef FIRST_ONLY
FILTER(scaled, float4, TAPS(56) sum += window[t + k] * tap[k] * scale)
FILTER(global_taps, float8, TAPS(48) sum += window[t + k] * taps[k])
FILTER(largest, float4, TAPS(48) {
  float4 difference = window[t + k] - tap[k];
  sum = difference > sum ? difference : sum;
})

// Here the arithmetic sinks within a loop, past a barrier that the last trip skips.
KERNEL(256) tiles(__global const float *restrict a, __global const float *restrict b,
                  __global float *restrict c, int count) {
  __local float left[64][32], right[64][64];
  unsigned t = LID, x = t % 16, y = t / 16;
  float sums[2][4] = {};
  for (int tile = 0; tile < count; ++tile, a += 64 * 32, b += 64 * 64) {
    EACH(i, 8) left[i * 8 + t / 32][t % 32] = a[i * 256 + t];
    EACH(i, 16) right[i * 4 + t / 64][t % 64] = b[i * 256 + t];
    barrier_lds();
    TAPS(64) EACH(i, 2) EACH(j, 4)
      sums[i][j] = __builtin_fmaf(left[k][y + 16 * i], right[k][x + 16 * j], sums[i][j]);
    if (tile + 1 < count)
      barrier_lds();
  }
  EACH(i, 8) c[i * 256 + t] = sums[i / 4][i % 4];
}
#endif
