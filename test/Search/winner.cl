// With one wave in a group and much LDS, few waves hide each other's loads, so more copies of the loop win.
// DEFINE: %{clang} = %opencl -mcpu=gfx1100 -w %s
// DEFINE: %{full} = env TANDEM_OPTIONS=wave=keep,search=full
// DEFINE: %{remarks} = -fpass-plugin=%plugin -S -Rpass=tandem-search -Rpass-missed=tandem-search
// RUN: %{full} %compare %{clang}
// EXPECT: stock.loop.count("global_load") == 1 and new.loop.count("global_load") == 8 + 1
// RUN: tandem report %t.s | not grep 'memory latency.* 64 trips'
// RUN: %{full} %{clang} %{remarks} -o %t.first.s 2>&1 | FileCheck %s
// CHECK: remark: squares is faster with {{.*}}up to 8 copies of a loop, of {{[0-9]+}} candidates: {{[0-9.]+}} to {{[0-9.]+}} modelled cycles per work-item, {{[0-9]+}} to {{[0-9]+}} round trips

// The choice is the same each time, and under -g.
// RUN: %{full} %{clang} %{remarks} -o %t.second.s 2> %t.remarks && cmp %t.first.s %t.second.s
// RUN: %{full} %{clang} %{remarks} -o %t.debug.s -g 2>&1 | FileCheck %s

// These make no trial of it.
// DEFINE: %{silent} = %{clang} %{remarks} -o %t.s
// RUN: %{silent} 2>&1 | count 0
// RUN: env TANDEM_OPTIONS=search=none %{silent} 2>&1 | count 0
// RUN: %{full} %{silent} -O0 2>&1 | count 0
// RUN: %{full} %{silent} -mllvm -opt-disable=tandem-search 2>&1 | count 0

// The author's choices stand.
// DEFINE: %{tried} = %{full} %{silent} -mllvm -tandem-debug-only=tandem-search
// RUN: %{full} %compare --prefix=PRAGMA %{clang} '-DHINT=_Pragma("nounroll")'
// PRAGMA: new.loop.count("global_load") == 1
// RUN: %if assertions %{ %{tried} 2>&1 | grep 'the scheduler max-ilp' %}
// RUN: %if assertions %{ %{tried} '-DHINT=__builtin_amdgcn_sched_barrier(0);' 2>&1 | not grep scheduler %}
// RUN: %if assertions %{ %{tried} -mllvm -amdgpu-sched-strategy=max-ilp 2>&1 | not grep scheduler %}

#include "kernels.h"

#ifndef HINT
#define HINT
#endif

KERNEL(32) squares(__global const float *restrict x, __global float *restrict out) {
  __local volatile float scratchpad[4096];
  float sum = 0;
  HINT for (int i = LID; i < 2048; i += 32) sum = __builtin_fmaf(x[i], x[i], sum);
  scratchpad[LID] = sum;
  out[LID] = scratchpad[LID];
}
