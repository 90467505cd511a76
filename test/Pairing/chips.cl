// Every gfx11 chip gets the pairs. Wave64 skips a pair, so it gets none.
// RUN: %compare %opencl -mcpu=gfx1101 %s
// RUN: %compare %opencl -mcpu=gfx1102 %s
// RUN: %compare %opencl -mcpu=gfx1103 %s
// RUN: %compare %opencl -mcpu=gfx1150 %s
// RUN: %compare %opencl -mcpu=gfx1151 %s
// RUN: %compare %opencl -mcpu=gfx1152 %s
// RUN: %compare %opencl -mcpu=gfx1153 %s
// RUN: %compare %opencl -mcpu=gfx11-generic %s
// EXPECT: stock.hazards > 0 and new.loop.slots == new.loop.pairs == 4
// RUN: %compare --prefix=WAVE64 %opencl -mcpu=gfx1100 -mwavefrontsize64 %s
// WAVE64: new.pairs == 0 and new.loop.slots == 8
#include "kernels.h"

KERNEL(64) mixes(ARGS) {
  float4 v = in[LID];
  REPEAT(n) v = mix4(v);
  out[LID] = v;
}
