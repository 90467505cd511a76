// pair=off leaves no pair, whether or not the function is scheduled.
// DEFINE: %{off} = env TANDEM_OPTIONS=wave=keep,pair=off %compare
// RUN: %{off} %opencl -mcpu=gfx1100 %s
// RUN: %{off} --no-run %opencl -mcpu=gfx1100 -O1 -mllvm -amdgpu-enable-vopd %s
// EXPECT: stock.pairs > 0 and new.pairs == 0
// RUN: %{off} --prefix=NONE --no-run %opencl -mcpu=gfx1100 -O0 %s
// NONE: new.pairs == 0

// RUN: %opencl -mcpu=gfx1100 -emit-llvm -c %s -o %t.bc
// RUN: %llc -mcpu=gfx1100 -tandem=pair=off -tandem-print-after=smooth-issue %t.bc -o %t.s 2>&1 | FileCheck %s
// CHECK: *** mixes after smooth-issue
// CHECK-NOT: ::
#include "kernels.h"

KERNEL(64) mixes(ARGS) { out[LID] = mix4(mix4(in[LID])); }
