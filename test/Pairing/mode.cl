// Arithmetic stays on its side of a write to MODE.
// RUN: %compare %opencl -mcpu=gfx1100 -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt %s
// EXPECT: new.count("s_denorm_mode") == stock.count("s_denorm_mode") >= 2
// EXPECT: new.pairs >= 18 and new.slots <= stock.slots - 4
#include "kernels.h"

// With denormals flushed, each division switches them on for its middle steps.
KERNEL(64) divides(ARGS) {
  float4 v = mix4(in[LID]), tiny = in[64 + LID] * 0x1p-120f;
  out[LID] = mix4(v / tiny.x);
  out[64 + LID] = tiny * 0x1p-10f;
}

// The products between the two writes round towards zero, and the others to nearest.
// EXPECT: [part.count("mul_f32") for part in new["rounds"].text.split("s_round_mode")] == [4, 4, 4]
KERNEL(64) rounds(ARGS) {
  float4 v = in[LID], w = in[64 + LID], near = v * w;
  __asm volatile("s_round_mode 3" : "+v"(v), "+v"(near));
  float4 cut = v * w;
  __asm volatile("s_round_mode 0" : "+v"(w), "+v"(cut));
  out[LID] = near, out[64 + LID] = cut, out[128 + LID] = v * w;
}
