// Full LTO on four threads and ThinLTO pair each kernel as one thread does.
// RUN: %opencl -mcpu=gfx1100 -emit-llvm -c %s -o %t.bc
// DEFINE: %{link} = ld.lld -shared -plugin-opt=mcpu=gfx1100 --lto-O3
// RUN: %{link} %t.bc -o %t.stock
// RUN: not tandem check %t.stock
// RUN: %{link} --load-pass-plugin=%plugin --threads=1 %t.bc -o %t.one
// RUN: %{link} --load-pass-plugin=%plugin --threads=4 --lto-partitions=4 %t.bc -o %t.four
// RUN: tandem check %t.one %t.four
// RUN: tandem equiv --strict %t.stock %t.four
// RUN: tandem diff --threshold=0 %t.one %t.four
// RUN: tandem report --json %t.four | FileCheck %s
// CHECK-COUNT-8: "options": "wave=keep,pair=on

// RUN: opt -module-summary %t.bc -o %t.thin.bc
// RUN: %{link} --load-pass-plugin=%plugin --thinlto-jobs=4 %t.thin.bc -o %t.thin
// RUN: tandem check %t.thin
// RUN: tandem equiv --strict %t.stock %t.thin
#include "kernels.h"

#define MIXES(count)                                                           \
  KERNEL(64) mixes##count(ARGS) {                                              \
    float4 v = in[LID];                                                        \
    REPEAT(n) EACH(i, count) v = mix4(v);                                      \
    out[LID] = v;                                                              \
  }
MIXES(1) MIXES(2) MIXES(3) MIXES(4) MIXES(5) MIXES(6) MIXES(7) MIXES(8)
