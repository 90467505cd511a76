// Inline assembly keeps its text, its order and the registers that it names or clobbers.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: new.loop.pairs >= 8
// EXPECT: new.matching("v_(not|bfrev)_b32 ") == stock.matching("v_(not|bfrev)_b32 ")
// EXPECT: new.count("v_(not|bfrev)_b32 ") == 4
#include "kernels.h"

KERNEL(64) named(ARGS) {
  float4 v = in[LID];
  REPEAT(n) {
    float x, y = v.y;
    v = mix4(v);
    __asm volatile("v_not_b32 v9, v7\n\tv_not_b32 v8, v9" : "={v8}"(x) : "{v7}"(v.x) : "v9");
    v = mix4(v);
    __asm volatile("v_bfrev_b32 v11, v10\n\tv_bfrev_b32 v10, v11" : "+{v10}"(y) : : "v11");
    v.x += x, v.y += y;
  }
  out[LID] = v;
}

// The compiler chooses these: an early clobber, a tied operand and a tuple.
KERNEL(64) chosen(ARGS) {
  float4 v = in[LID];
  REPEAT(n) {
    float x;
    v = mix4(v);
    __asm("v_mov_b32 %0, 1.0\n\tv_sub_f32 %0, %0, %1" : "=&v"(x) : "v"(v.x));
    __asm("v_add_f32 %0, %0, %1" : "+v"(v.y) : "v"(x));
    ulong wide = as_ulong(v.zw);
    __asm("v_lshrrev_b64 %0, 1, %0" : "+v"(wide));
    v.zw = as_float2(wide);
  }
  out[LID] = v;
}
