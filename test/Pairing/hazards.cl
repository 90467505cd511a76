// Stock's hazardous pairs never reach the output, however little Tandem may do.
// RUN: %compare %opencl -mcpu=gfx1100 -O1 %s
// RUN: %compare %opencl -mcpu=gfx1100 -O2 %s
// RUN: %compare %opencl -mcpu=gfx1100 -Os %s
// RUN: %compare %opencl -mcpu=gfx1100 -Oz %s
// EXPECT: stock.hazards > 0 and new.loop.pairs >= 4

// pair=safe splits those pairs and leaves the others.
// RUN: env TANDEM_OPTIONS=wave=keep,pair=safe %compare --prefix=SPLIT %opencl -mcpu=gfx1100 %s
// SPLIT: stock.hazards > 0 and new.pairs == stock.pairs - stock.hazards > 0
// SPLIT: new.slots == stock.slots + stock.hazards and new.vgprs == stock.vgprs

// Where LLVM forms no pairs, neither does Tandem.
// RUN: %compare --prefix=NONE %opencl -mcpu=gfx1100 -O0 %s
// RUN: %compare --prefix=NONE %opencl -mcpu=gfx1100 -mllvm -amdgpu-enable-vopd=0 %s
// RUN: %opencl -mcpu=gfx1100 -emit-llvm -S %s -o %t.ll
// RUN: %compare --prefix=NONE llc -mcpu=gfx1100 -O0 %t.ll
// RUN: sed -E 's/^(attributes #0 = \{)/\1 noinline optnone/' %t.ll > %t.optnone.ll
// RUN: %compare --prefix=NONE llc -mcpu=gfx1100 %t.optnone.ll
// NONE: new.pairs == 0 and new.lines == stock.lines

// A bisection that stops right after LLVM's pairing still gets the repair.
// RUN: %llc -mcpu=gfx1100 -opt-bisect-limit=9999 %t.ll -o /dev/null 2> %t.log
// RUN: sed -nE 's/.*pass .([0-9]+). gcn-create-vopd.*/-opt-bisect-limit=\1/p' %t.log > %t.limit
// RUN: %llc -mcpu=gfx1100 @%t.limit -pass-remarks=tandem-pair %t.ll -o %t.s 2>&1 | FileCheck %s
// RUN: tandem check %t.s
// CHECK: running pass {{.*}} gcn-create-vopd
// CHECK: NOT running pass {{.*}} tandem-pair
// CHECK: split {{[1-9]}} of {{[0-9]+}} pairs in 'mixes' as hazardous
#include "kernels.h"

KERNEL(64) mixes(ARGS) {
  float4 v = in[LID];
  REPEAT(n) v = mix4(v);
  out[LID] = v;
  out[64 + LID] = (float4)(1, 2, 4, 0);
}
