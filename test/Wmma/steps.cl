// Where a WMMA saturates and rounds. The values follow the rules of AMD's
// simulator rocjitsu.
// RUN: grep '^// LAUNCH:' %s | cut -d: -f2- > %t.launches
// RUN: %cl -mcpu=gfx1100 -S %s -o %t.s
// RUN: tandem run %t.s --launches=%t.launches | FileCheck %s --check-prefixes=CHECK,NATIVE
// RUN: env TANDEM_OPTIONS=wmma=dot %cl -mcpu=gfx1100 -S %s -o %t.dot.s
// RUN: tandem run %t.dot.s --launches=%t.launches | FileCheck %s --check-prefixes=CHECK,DOT

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define KERNEL kernel __attribute__((reqd_work_group_size(32, 1, 1))) void
#define LANE __builtin_amdgcn_workitem_id_x()

// From INT_MAX, the products 1 and 1 are lost before -1 and -1 are added.
// LAUNCH: --kernel=iu8 --arg=i8[16]:1,1,-1,-1 --arg=i8[16]:1 --arg=i32[32] --arg=i32:2147483647 --print=2
// CHECK: argument 2: 2147483645 2147483645
KERNEL iu8(global const int4 *a, global const int4 *b, global int *out, int c) {
  out[LANE] = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, *a, true, *b, (int8)c, true)[0];
}

// The same with four products of 1 and four of -1.
// LAUNCH: --kernel=iu4 --arg=u32[2]:0xffff1111 --arg=u32[2]:0x11111111 --arg=i32[32] --arg=i32:2147483647 --print=2
// CHECK: argument 2: 2147483643 2147483643
KERNEL iu4(global const int2 *a, global const int2 *b, global int *out, int c) {
  out[LANE] = __builtin_amdgcn_wmma_i32_16x16x16_iu4_w32(true, *a, true, *b, (int8)c, true)[0];
}

// Each step adds 3/4 of the last place of 1, which the instruction cuts off.
// The expansion sums in f32.
// LAUNCH: --kernel=bf16 --arg=bf16[16]:1 --arg=bf16[16]:0.0029296875 --arg=bf16[32] --arg=u16:0x3f80 --print=2
// NATIVE: argument 2: 1 1
// DOT: argument 2: 1.0469 1.0469
KERNEL bf16(global const short16 *a, global const short16 *b, global short *out, short c) {
  out[LANE] = __builtin_amdgcn_wmma_bf16_16x16x16_bf16_w32(*a, *b, (short16)c, false)[0];
}

// 2^12 - 2^12 is -2^-12, as for an f32 result.
// LAUNCH: --kernel=f16 --arg=f16[16]:64 --arg=f16[16]:64,-64,0,0,0,0,0,0,0,0,0,0,0,0,0,0 --arg=u16[32] --arg=u16:0 --print=2
// CHECK: argument 2: [[#0x8c00]] [[#0x8c00]]
KERNEL f16(global const half16 *a, global const half16 *b, global half *out, short c) {
  out[LANE] = __builtin_amdgcn_wmma_f16_16x16x16_f16_w32(*a, *b, (half16)as_half(c), false)[0];
}
