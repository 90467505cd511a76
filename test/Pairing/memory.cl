// Clauses stay whole, loads still overlap, and accesses that may alias keep their order.
// RUN: %compare %opencl -mcpu=gfx1100 %s
#include "kernels.h"

// EXPECT: new["gathers"].matching("s_clause") == stock["gathers"].matching("s_clause") != []
// No wait for a vector load comes before the last one has started.
// EXPECT: "vmcnt" not in new["gathers"].text.rpartition("global_load")[0]
// EXPECT: new["gathers"].slots < stock["gathers"].slots
KERNEL(64) gathers(ARGS, __global const float4 *restrict other) {
  float4 a = in[LID], b = in[64 + LID], c = other[LID], d = other[64 + LID];
  out[LID] = mix4(a) * mix4(b) + mix4(c) * mix4(d);
}

// EXPECT: [line.split()[0] for line in new["aliases"].matching("^(ds|global)_")] == [line.split()[0] for line in stock["aliases"].matching("^(ds|global)_")]
// EXPECT: new["aliases"].pairs >= 8
KERNEL(64) aliases(ARGS) {
  __local float4 rows[128];
  __local float4 *mine = rows + 2 * LID;
  mine[0] = mine[1] = in[LID];
  mine[n & 1] = mix4(mine[0]);
  mine[n >> 1 & 1] = mix4(mine[0]);
  out[LID] = mine[0] + mine[1];
}
