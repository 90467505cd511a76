// LLVM keeps what an unrolled loop loaded from LDS for a later use, and it spills.
// DEFINE: %{clang} = %opencl -I %S/Inputs -mcpu=gfx1100 -w %s
// RUN: %compare %{clang}
// RUN: %{clang} -DTUNED -S -o %t.tuned.s
// RUN: %python %S/Inputs/near_tuned.py %t.tuned.s %t.s
// EXPECT: min(stock.facts("ScratchSize")) > 500 and new.scratch == 0

// RUN: %compare --prefix=BARRED %{clang} -DBARRED
// BARRED: stock.scratch > 500 and new.count("ds_load") == stock.count("ds_load")

#include "filter.h"

#ifndef BARRED
FILTER(hoisted, float4, REPEAT(n) TAPS(48) sum = sum * window[t + k] + tap[k]; out[t + 64] = sum)
FILTER(two_passes, float8, float8 mean = 0; TAPS(24) mean += window[t + k] * tap[k];
       TAPS(24) sum += (window[t + k] - mean) * tap[k]; out[t + 64] = sum)
#else
// The values are gone from LDS by the time that they are used.
FILTER(overwritten, float8, float8 old[48]; EACH(k, 48) old[k] = window[t + k]; barrier_lds();
       REPEAT(n) {
         window[t] = sum;
         EACH(k, 48) sum = sum * sum + old[k];
       } barrier_lds();
       out[t + 64] = sum + window[t ^ 1])
FILTER(in_one_block, float8, float8 old[48]; EACH(k, 48) old[k] = window[t + k]; barrier_lds();
       window[t] = tap[t]; barrier_lds(); sum = window[t ^ 1];
       EACH(k, 48) sum = sum * sum + old[k]; out[t + 64] = sum)
FILTER(in_a_branch, float8, float8 old[48]; EACH(k, 48) old[k] = window[t + k];
       if (n & 1) { barrier_lds(); window[t] = tap[t]; barrier_lds(); }
       sum = window[t ^ 1]; EACH(k, 48) sum = sum * sum + old[k]; out[t + 64] = sum)
// Lanes that stay in the loop write again after others have left.
FILTER(after_loop, float8, float8 old[48]; unsigned left = t % 3; if (t >= 32) return;
       _Pragma("nounroll") do {
         window[t] = tap[left];
         __builtin_amdgcn_wave_barrier();
         EACH(k, 48) old[k] = window[t + k + left];
       } while (left--);
       EACH(k, 48) sum = sum * sum + old[k]; out[t + 64] = sum)
#endif
