// Results of forms that piglit's OpenCL tests do not reach. The expected values
// are worked out from the ISA guide, apart from those for dot2.

// RUN: grep '^// LAUNCH:' %s | cut -d: -f2- > %t
// RUN: tandem run %s --launches=%t | FileCheck %s --match-full-lines

.include "Inputs/kernel.inc"

// LAUNCH: --kernel=pair --grid=1 --arg=f32[4] --print=0
// CHECK: argument 0: 4 2 -2 12
// CHECK-NEXT: pair (wave32): 1 wave, 15 instructions, 8 VALU slots, 3 pairs, {{[1-9][0-9]*}} modelled SIMD cycles
begin pair
  v_dual_mov_b32 v2, 2.0 :: v_dual_mov_b32 v3, 4.0
  // Both halves read before either writes.
  v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2
  put v2
  put v3
  v_dual_subrev_f32 v3, v2, v3 :: v_dual_fmac_f32 v2, v3, v2
  put v3
  put v2
end pair

// LAUNCH: --kernel=modifiers --grid=1 --arg=f32[3] --print=0
// CHECK: argument 0: -8 1 0
begin modifiers
  v_dual_mov_b32 v2, -2.0 :: v_dual_mov_b32 v3, 4.0
  v_mul_f32 v4, -|v2|, v3
  put v4
  v_add_f32 v4, v2, v3 clamp
  put v4
  v_add_f32 v4, v2, -v3 clamp
  put v4
end modifiers

// 1 + 2^-25 to nearest and upward, then a denormal kept and flushed.
// LAUNCH: --kernel=modes --grid=1 --arg=u32[4] --print=0
// CHECK: argument 0: [[#0x3f800000]] [[#0x3f800001]] 6 0
begin modes
  v_dual_mov_b32 v2, 0x33000000 :: v_dual_mov_b32 v3, 3
  v_add_f32 v4, 1.0, v2
  put v4
  s_round_mode 1
  v_add_f32 v4, 1.0, v2
  put v4
  v_add_f32 v4, v3, v3
  put v4
  s_denorm_mode 0
  v_add_f32 v4, v3, v3
  put v4
end modes

// Every NaN that arithmetic yields is the same one.
// LAUNCH: --kernel=nan --grid=1 --arg=u32[2] --print=0
// CHECK: argument 0: [[#0x7fc00000]] [[#0x7fc00000]]
begin nan
  v_mov_b32 v2, -1
  v_add_f32 v3, v2, v2
  put v3
  v_add_f32 v3, 1.0, v2
  put v3
end nan

// LAUNCH: --kernel=packed --grid=1 --arg=f16[6] --print=0
// CHECK: argument 0: 7 10 21 -10 7 17
begin packed
  v_mov_b32 v2, 0x42004000 // 2, 3
  v_mov_b32 v3, 0x47004500 // 5, 7
  v_pk_add_f16 v4, v2, v3
  put v4
  v_pk_mul_f16 v5, v2, v3 op_sel:[1,1] op_sel_hi:[0,0] neg_hi:[1,0]
  put v5
  v_fma_mixhi_f16 v4, v2, v3, v2 op_sel:[1,0,0] op_sel_hi:[1,1,1]
  put v4
end packed

// On the chip, 1 * 1 + -1 * 1 is -2^-24.
// LAUNCH: --kernel=dots --grid=1 --arg=i32[5] --print=0
// CHECK: argument 0: -[[#0x4c800000]] 1016 -8 2147483647 240
begin dots
  v_mov_b32 v2, 0xbc003c00
  v_mov_b32 v3, 0x3c003c00
  v_dot2_f32_f16 v4, v2, v3, 0
  put v4
  v_mov_b32 v2, 0x0000fffd
  v_mov_b32 v3, 0x00000202
  v_dot4_u32_u8 v4, v2, v3, 0
  put v4
  v_dot4_i32_iu8 v4, v2, v3, 0 neg_lo:[1,0,0]
  put v4
  v_dot4_i32_iu8 v4, v2, v3, 0x7fffff00 clamp
  put v4
  v_dot8_u32_u4 v4, -1, 0x22222222, 0
  put v4
end dots

// Where dot2 differs from IEEE arithmetic, as hellas-ai/rdna3_wmma measured it.
.macro dot2 type, a, b, c
  v_mov_b32 v2, \a
  v_mov_b32 v3, \b
  v_dot2_f32_\type v4, v2, v3, \c
  put v4
.endm
// LAUNCH: --kernel=measured --grid=1 --arg=u32[7] --print=0
// CHECK: argument 0: 872415232 3011510272 876609536 3011510784 1065353215 0 2155872256
begin measured
  dot2 f16, 0x00003c00, 0x00003c00, 0xbf800000 // 1 x 1 - 1 = 2^-23
  dot2 f16, 0x0000bc00, 0x00003c00, 0x3f800000 // -1 x 1 + 1 = -2^-24
  dot2 f16, 0x0c003c00, 0x0c003c00, 0xbf800000 // 1 x 1 + 2^-12 x 2^-12 - 1 = 3 x 2^-24
  dot2 f16, 0x00008001, 0x00003c00, 0 // -2^-24 x 1 = -(2^-24 + 2^-38)
  dot2 bf16, 0x3f808001, 0x3f803f80, 0 // a flushed negative product + 1 x 1 = 1 - 2^-24
  dot2 bf16, 0x80000d80, 0x3f802600, 0x80800000 // 2^-151 - 0 - 2^-126 = +0
  dot2 bf16, 0x80000d80, 0x3f802580, 0x80800000 // 2^-152 - 0 - 2^-126 = -2^-126
end measured

// 16-bit results take the same step, as in AMD's simulator rocjitsu.
.macro short_dot2 type, a, b, c
  v_mov_b32 v2, \a
  v_mov_b32 v3, \b
  v_mov_b32 v4, \c
  v_dot2_\type\()_\type v4.l, v2, v3, v4.l
  put v4
.endm
// LAUNCH: --kernel=narrow --grid=1 --arg=u32[7] --print=0
// CHECK: argument 0: [[#0x3f80]] [[#0xbf80]] [[#0x8001]] [[#0x6402]] [[#0x3c01]] 0 [[#0x7c00]]
begin narrow
  short_dot2 bf16, 0x3f803f80, 0x3b403b40, 0x3f80 // 1 + 3/4 of its last place is cut to 1
  short_dot2 bf16, 0xbf80bf80, 0x3b403b40, 0xbf80 // and toward zero when negative
  short_dot2 f16, 0x3c003c00, 0xbc003c00, 0 // 1 - 1 = -2^-24
  short_dot2 f16, 0x3e006400, 0x3c003c00, 0x8001 // 1024 + 1.5 - 2^-24 = 1026 on a gfx1100
  short_dot2 f16, 0x00011000, 0x38003c00, 0x3c00 // 1 + 2^-11 + 2^-25 is rounded only once
  short_dot2 f16, 0x00008001, 0x00003400, 0 // -2^-26 underflows to +0
  short_dot2 f16, 0x00007bff, 0x00004000, 0 // 65504 x 2 overflows
end narrow

// (2, 3) times an inline constant gives 2 if it fills the low half, and 5 if it
// fills both. The integer 1 is 2^-24 in f16.
.macro from_zero instruction:vararg
  v_mov_b32 v4, 0
  \instruction
  put v4
.endm
// LAUNCH: --kernel=inline --grid=1 --arg=u32[14] --print=0
// CHECK: argument 0: [[#0x40000000]] [[#0x34000000]] [[#0x40000000]] [[#0x34000000]] [[#0x40a00000]] [[#0x34a00000]] [[#0x40a00000]] [[#0x40a00000]] [[#0x40a00000]] [[#0x4500]] 5 [[#0x40a0]] [[#0x4160]] [[#0x40000000]]
begin inline
  v_mov_b32 v2, 0x42004000 // f16
  v_mov_b32 v3, 0x40404000 // bf16
  from_zero v_dot2acc_f32_f16 v4, 1.0, v2
  from_zero v_dot2acc_f32_f16 v4, 1, v2
  from_zero v_dot2_f32_f16 v4, v2, 1.0, 0
  from_zero v_dot2_f32_f16 v4, 1, v2, 0
  from_zero v_dual_dot2acc_f32_f16 v4, 1.0, v2 :: v_dual_mov_b32 v5, 0
  from_zero v_dual_dot2acc_f32_f16 v4, 1, v2 :: v_dual_mov_b32 v5, 0
  from_zero v_dual_dot2acc_f32_bf16 v4, 1.0, v3 :: v_dual_mov_b32 v5, 0
  from_zero v_dot2_f32_bf16 v4, 1.0, v3, 0
  from_zero v_dot2_f32_bf16 v4, v3, 1.0, 0
  from_zero v_dot2_f16_f16 v4.l, 1.0, v2, 0
  from_zero v_dot2_f16_f16 v4.l, v2, 1, 0
  from_zero v_dot2_bf16_bf16 v4.l, 1.0, v3, 0
  from_zero v_dot2_bf16_bf16 v4.l, v3, v3, 1.0 // 4 + 9 + 1
  // A literal is taken as it is, even with the bits of an inline constant.
  from_zero v_dot2_f32_bf16 v4, lit(0x3f80), v3, 0
end inline

// LAUNCH: --kernel=dpp --grid=8 --arg=u32[32] --print=0
// CHECK: argument 0: 9 0 1 2 3 4 5 6 2 3 4 5 6 7 0 0 9 9 9 9 7 6 5 4 7 0 1 2 3 4 5 6
begin dpp
  v_mov_b32 v2, 9
  v_mov_b32_dpp v2, v0 row_shr:1
  put v2, 8
  v_mov_b32_dpp v2, v0 row_shl:2 bound_ctrl:1
  put v2, 8
  v_mov_b32 v2, 9
  v_mov_b32_dpp v2, v0 quad_perm:[3,2,1,0] bank_mask:2
  put v2, 8
  v_mov_b32_dpp v2, v0 dpp8:[7,0,1,2,3,4,5,6]
  put v2, 8
end dpp

// DPP on other operations. Lane 2 is off, so lane 3 has no neighbour to read.
// LAUNCH: --kernel=dpp_users --grid=4 --arg=i32[32] --print=0
// CHECK: argument 0: 9 11 0 9 10 11 0 13 9 11 0 15 9 -1 0 9 0 9 0 0 9 14 0 9 9 9 0 9 2 2 0 2
begin dpp_users
  v_add_nc_u32 v3, 10, v0
  v_mov_b32 v4, 3
  v_cvt_f32_u32 v5, v0
  s_mov_b32 exec_lo, 0b1011
  .macro from_nine instruction:vararg
    v_mov_b32 v2, 9
    \instruction
    put v2, 4
  .endm
  from_nine v_add_nc_u32_dpp v2, v0, v3 row_shr:1
  from_nine v_add_nc_u32_dpp v2, v0, v3 row_shr:1 bound_ctrl:1
  from_nine v_add_nc_u32_dpp v2, v0, v3 row_shr:1 fi:1
  // A reversed integer subtraction shuffles its second source.
  from_nine v_subrev_nc_u32_dpp v2, v0, v0 row_shr:1
  v_cmp_lt_u32_dpp vcc_lo, v0, v3 row_shr:1
  from_nine v_cndmask_b32 v2, 0, v2, vcc_lo
  from_nine v_add3_u32_e64_dpp v2, v0, v3, v4 row_shr:1
  v_mov_b32 v2, 0x41100000
  v_fmac_f32_dpp v2, v5, v5 row_xmask:1
  v_cvt_i32_f32 v2, v2
  put v2, 4
  from_nine v_mov_b32_dpp v2, v0 row_share:2 fi:1
end dpp_users

// Lane 0 reads lane 16, which is off: plainly, with fi, and with bound_ctrl.
// LAUNCH: --kernel=other_row --grid=32 --arg=u32[3] --print=0
// CHECK: argument 0: 9 16 0
begin other_row
  s_setprio 3
  s_mov_b32 exec_lo, 1
  .irp fi, 0, 1
    v_mov_b32 v2, 9
    v_permlanex16_b32 v2, v0, 0, 0 op_sel:[\fi,0]
    put v2
  .endr
  v_permlanex16_b32 v2, v0, 0, 0 op_sel:[0,1]
  put v2
end other_row

// Selectors 8 to 11 give the signs of halves, 12 zeros, and the rest ones.
// LAUNCH: --kernel=bytes --grid=1 --arg=u32[4] --print=0
// CHECK: argument 0: [[#0x87045511]] [[#0xff00ff00]] [[#0xffffff00]] 4294967288
begin bytes
  v_mov_b32 v2, 0x87066655
  v_mov_b32 v3, 0x84043311
  .irp selectors, 0x07020400, 0x0b0a0908, 0xff800d0c
    v_perm_b32 v4, v2, v3, \selectors
    put v4
  .endr
  v_dot8_i32_iu4 v4, -1, 0x11111111, 0 neg_lo:[1,1,0]
  put v4
end bytes

// The offset beside an SGPR base is unsigned, and does not wrap when the
// instruction's own is added.
// LAUNCH: --kernel=scalar_base --grid=1 --arg=u32[2] --print=0
// CHECK: argument 0: 0 7
begin scalar_base
  s_sub_u32 s1, s1, 1
  v_dual_mov_b32 v2, -4 :: v_dual_mov_b32 v3, 7
  global_store_b32 v2, v3, s[0:1] offset:8
end scalar_base

.macro put_lane lane
  v_readlane_b32 s2, v2, \lane
  v_mov_b32 v3, s2
  v_mov_b32 v1, .Loffset
  global_store_b32 v1, v3, s[0:1]
  .set .Loffset, .Loffset + 4
.endm
.set .Loffset, 0

// Only v_permlane64 crosses between the halves of a wave64.
// LAUNCH: --kernel=lanes --grid=64 --arg=u32[5] --print=0
// CHECK: argument 0: 8 53 35 41 63
begin lanes
  v_permlane64_b32 v2, v0
  put_lane 40
  v_permlanex16_b32 v2, v0, 0x50, 0
  put_lane 33
  v_mov_b32 v4, 12
  ds_bpermute_b32 v2, v4, v0
  s_waitcnt lgkmcnt(0)
  put_lane 40
  ds_swizzle_b32 v2, v0 offset:swizzle(SWAP,1)
  s_waitcnt lgkmcnt(0)
  put_lane 40
  v_mbcnt_lo_u32_b32 v2, -1, 0
  v_mbcnt_hi_u32_b32 v2, -1, v2
  put_lane 63
end lanes, wave32=0

// Past the descriptor's range, a buffer reads zero and drops writes.
// LAUNCH: --kernel=buffer --grid=4 --arg=u32[8]:5 --print=0
// CHECK: argument 0: 0 1 5 5 5 5 0 0
begin buffer
  s_mov_b32 s2, 8
  s_mov_b32 s3, 0x30000000
  buffer_load_b32 v2, v1, s[0:3], 0 offen
  buffer_store_b32 v0, v1, s[0:3], 0 offen
  s_waitcnt vmcnt(0)
  global_store_b32 v1, v2, s[0:1] offset:16
end buffer

// A wave that has ended does not hold up a barrier.
// LAUNCH: --kernel=barrier --grid=96 --arg=u32[1] --print=0
// CHECK: argument 0: [[#div(mul(95, 96), 2)]]
begin barrier
  v_mov_b32 v1, 0
  ds_add_u32 v1, v0
  s_waitcnt lgkmcnt(0)
  v_cmpx_gt_u32 64, v0
  s_cbranch_execz .Ldone
  s_barrier
  ds_load_b32 v2, v1
  s_waitcnt lgkmcnt(0)
  put v2
.Ldone:
end barrier, lds=4
