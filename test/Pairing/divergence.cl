// Lanes that are switched off keep their values through renaming and pairing.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: new.count("saveexec|v_cmpx") == stock.count("saveexec|v_cmpx") >= 4
// EXPECT: stock.hazards > 0 and new.slots < stock.slots
#include "kernels.h"

KERNEL(64) both_sides(ARGS) {
  float4 v = in[LID], w = in[64 + LID];
  if (LID & 4) {
    v = mix4(mix4(v));
    out[64 + LID] = v;
  } else {
    w = mix4(mix4(w) + v);
    if (LID & 1)
      out[128 + LID] = mix4(w);
  }
  out[LID] = v + w;
}

// Lanes leave at different trips, and their last values are used after the loop.
KERNEL(64) ragged_loop(ARGS) {
  float4 v = in[LID], last = 0;
  REPEAT(LID % 5) {
    last = v * v;
    if (last.x > 100)
      break;
    v = mix4(v) + last;
  }
  out[LID] = v - last;
}
