// Callers and callees are both paired. A callee takes no register that it did not have,
// so what its callers keep across the call survives.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// RUN: %compare %opencl -mcpu=gfx1100 -mllvm -enable-ipra=0 %s
// EXPECT: stock.hazards > 0 and stock.count("s_swappc") == new.count("s_swappc") >= 3
// EXPECT: new["leaf"].pairs >= 9 and new["leaf"].slots <= stock["leaf"].slots - 2
// EXPECT: new["leaf"].vgprs <= stock["leaf"].vgprs
// EXPECT: new["middle"].count("scratch_") == stock["middle"].count("scratch_") > 0
// EXPECT: new["caller"].loop.pairs >= 4
#include "kernels.h"

static __attribute__((noinline)) float4 leaf(float4 v, float4 w) {
  return mix4(mix4(v) + w);
}

// It holds values in callee-saved registers, and its return address in the lanes of a VGPR.
static __attribute__((noinline)) float4 middle(float4 v) {
  float4 kept = mix4(v);
  return mix4(leaf(v, kept)) + kept;
}

KERNEL(64) caller(ARGS) {
  float4 v = in[LID], kept = in[64 + LID];
  REPEAT(n & 3) {
    kept = mix4(kept);
    v = leaf(middle(v), kept);
  }
  out[LID] = v + kept;
}
