// Register tuples move as a whole: wide accesses, 64-bit arithmetic and indexed arrays.
// RUN: %compare %opencl -mcpu=gfx1100 %s
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include "kernels.h"

// EXPECT: new["wide"].count("_f64") > 0 and new["wide"].count("v_mad_u64_u32") > 0
// EXPECT: new["wide"].loop.pairs >= 4
KERNEL(64) wide(ARGS, __global float *restrict three) {
  float4 v = in[LID];
  double sum = 0;
  ulong hash = LID;
  REPEAT(n) {
    v = mix4(v);
    sum += v.x;
    hash = (hash >> 7) + (ulong)(uint)hash * (uint)trip;
  }
  out[LID] = v.wzyx;
  out[64 + LID] = (float4)(as_float2(sum), as_float2(hash));
  EACH(i, 3) three[3 * LID + i] = v[i];
}

// EXPECT: new["indexed"].count("v_movrel") == stock["indexed"].count("v_movrel") > 0
// EXPECT: new["indexed"].loop.pairs >= 4
KERNEL(64) indexed(ARGS) {
  float16 table = (float16)(in[LID], in[64 + LID], in[128 + LID], in[192 + LID]);
  float4 v = in[256 + LID];
  REPEAT(n) {
    v.x += table[trip * 5 & 15];
    v = mix4(v);
    table[trip & 15] = v.y;
  }
  out[LID] = v + table.lo.lo + table.lo.hi + table.hi.lo + table.hi.hi;
}
