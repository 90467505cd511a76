// Whole-wave code writes inactive lanes, which may hold the other side's live values.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: new.count(r"s_or_saveexec_b32 s\d+, -1") == stock.count(r"s_or_saveexec_b32 s\d+, -1") > 0
// EXPECT: new.pairs >= 19 and new.slots <= stock.slots - 4
#include "kernels.h"

float set_inactive(float, float) __asm("llvm.amdgcn.set.inactive.f32");
float whole_wave(float) __asm("llvm.amdgcn.strict.wwm.f32");

INLINE float sum_of_four(float x) {
  x = set_inactive(x, 0);
  x += as_float(__builtin_amdgcn_update_dpp(0, as_int(x), 0xb1, 15, 15, true));
  x += as_float(__builtin_amdgcn_update_dpp(0, as_int(x), 0x4e, 15, 15, true));
  return whole_wave(x);
}

KERNEL(32) sums(ARGS) {
  float4 v = in[LID], w = mix4(in[32 + LID]);
  REPEAT(n & 3) {
    if (LID % 3) {
      v = mix4(v);
      v.x = sum_of_four(v.x), v.y = sum_of_four(v.y);
      v = mix4(v);
    } else {
      v += mix4(w);
    }
  }
  out[LID] = v + w;
}
