// What the model sees of addresses, trips and paths must not depend on registers, order or encoding.
// An LDS load shows its address: v1 takes 1 pass through the banks, v2 takes 2, and v3 takes 32.
// RUN: tandem report %s --json | %python %S/Inputs/show.py | FileCheck %s
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.macro begin name
  .type \name,@function
\name:
  v_mbcnt_lo_u32_b32 v0, -1, 0
  v_lshlrev_b32 v1, 2, v0
  v_lshlrev_b32 v2, 3, v0
  v_lshlrev_b32 v3, 7, v0
.endm
.macro show address
  ds_load_b32 v31, \address
.endm
// Nothing ever writes v30.
.macro if_unknown saved
  v_cmp_lt_f32 vcc_lo, 0, v30
  s_and_saveexec_b32 \saved, vcc_lo
.endm
.macro else_of saved
  s_and_not1_saveexec_b32 \saved, \saved
.endm

// CHECK-LABEL: kernel other_side_reuses_register
// CHECK-NEXT: lds: known, 32 passes, 1 times
// CHECK-NEXT: lds: known, 2 passes, 1 times
// CHECK-NEXT: lds: guessed, 1 passes, 1 times
begin other_side_reuses_register
  if_unknown s0
  s_xor_b32 s0, exec_lo, s0
  v_mov_b32 v2, v3
  show v2
  else_of s0
  show v2
  v_mov_b32 v2, v1
  s_or_b32 exec_lo, exec_lo, s0
  show v2
  s_endpgm

// The second side is chosen by a flag, and its input is copied and spilled between the two.
// CHECK-LABEL: kernel sides_joined_by_flag
// CHECK: lds: known, 2 passes, 1 times
begin sides_joined_by_flag
  s_mov_b32 s1, -1
  if_unknown s0
  v_exp_f32 v2, v30
  s_xor_b32 s1, exec_lo, -1
  s_or_b32 exec_lo, exec_lo, s0
  v_dual_mov_b32 v5, v30 :: v_dual_add_nc_u32 v4, 0, v2
  scratch_store_b32 off, v4, s32 offset:8
  scratch_load_b32 v6, off, s32 offset:8
  s_and_saveexec_b32 s0, s1
  show v6
  s_endpgm

// The flag has more conditions than the model keeps apart.
// CHECK-LABEL: kernel long_condition
// CHECK-NEXT: lds: {{known|guessed}}, 2 passes, 1 times
begin long_condition
  s_mov_b32 s1, 0
  .rept 40
    v_cmp_lt_f32 vcc_lo, 0, v30
    s_or_b32 s1, s1, vcc_lo
  .endr
  s_and_saveexec_b32 s0, s1
  v_exp_f32 v2, v30
  s_or_b32 exec_lo, exec_lo, s0
  s_and_not1_b32 exec_lo, exec_lo, s1
  show v2
  s_endpgm

// CHECK-LABEL: kernel lanes_keep_their_values
// CHECK-NEXT: lds: known, 16 passes
// CHECK-NEXT: lds: assumed
begin lanes_keep_their_values
  s_mov_b32 exec_lo, 0xffff
  v_exp_f32 v3, v30
  v_exp_f32 v2, v30
  s_not_b32 exec_lo, exec_lo
  show v3
  v_mov_b32 v2, v1
  s_mov_b32 exec_lo, -1
  show v2
  s_endpgm

// CHECK-LABEL: kernel halves_keep_their_values
// CHECK-NEXT: lds: known, 32 passes
// CHECK-NEXT: lds: known, 2 passes
begin halves_keep_their_values
  v_add_f16 v3.h, v30.l, v30.l
  v_cvt_u32_u16 v4, v3.l
  show v4
  v_mov_b16 v5.h, v2.l
  v_add_f16 v5.l, v30.l, v30.l
  v_cvt_u32_u16 v4, v5.h
  show v4
  s_endpgm

// CHECK-LABEL: kernel callee_leaves_register
// CHECK-NEXT: lds: known, 32 passes
// CHECK-NEXT: lds: assumed
begin callee_leaves_register
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, writes_v2@rel32@lo+4
  s_addc_u32 s5, s5, writes_v2@rel32@hi+12
  s_swappc_b64 s[30:31], s[4:5]
  show v3
  show v2
  s_endpgm
.type writes_v2,@function
writes_v2:
  v_mov_b32 v2, 0
  s_setpc_b64 s[30:31]

// A store at an unknown index may have changed the element, but not the spill.
// CHECK-LABEL: kernel array_beside_spill
// CHECK: lds: known, 32 passes
// CHECK-NEXT: lds: assumed
begin array_beside_spill
  v_mov_b32 v4, 0
  scratch_store_b64 off, v[3:4], s32
  scratch_store_b32 v30, v30, s32
  scratch_load_b64 v[5:6], off, s32
  show v5
  show v6
  s_endpgm

// The counter lives in a lane of a VGPR, which is itself spilled.
// CHECK-LABEL: kernel spilled_counter
// CHECK-NEXT: loop: 1000 trips, code
begin spilled_counter
  v_writelane_b32 v8, 0, 5
  scratch_store_b32 off, v8, s32
  scratch_load_b32 v9, off, s32
1:
  v_readlane_b32 s0, v9, 5
  s_add_i32 s0, s0, 1
  v_writelane_b32 v9, s0, 5
  s_cmp_lt_u32 s0, 1000
  s_cbranch_scc1 1b
  s_endpgm

// The flag starts as whatever its register held.
// CHECK-LABEL: kernel stale_flag
// CHECK-NEXT: loop: 100 trips, code
begin stale_flag
  s_mov_b32 exec_lo, 0xff
  s_mov_b32 s0, 0
  v_mov_b32 v4, 0
1:
  v_add_nc_u32 v4, 1, v4
  v_cmp_le_u32 vcc_lo, 100, v4
  s_and_not1_b32 s9, s9, exec_lo
  s_or_b32 s9, s9, vcc_lo
  s_and_b32 s1, exec_lo, s9
  s_or_b32 s0, s1, s0
  s_and_not1_b32 exec_lo, exec_lo, s0
  s_cbranch_execnz 1b
  s_endpgm

// Only the eight lanes that entered come out, and the bound holds in spite of the `break`.
.macro loop_with_break bound
  s_mov_b32 exec_lo, 0xff
  s_mov_b32 s0, 0
  v_mov_b32 v4, 0
1:
  v_add_nc_u32 v4, 1, v4
  v_cmp_le_u32 vcc_lo, \bound, v4
  v_cmp_lt_f32 s1, 0, v30
  s_or_b32 s1, s1, vcc_lo
  s_or_b32 s0, s1, s0
  s_and_not1_b32 exec_lo, exec_lo, s0
  s_cbranch_execnz 1b
  s_or_b32 exec_lo, exec_lo, s0
  show v3
  s_endpgm
.endm
// CHECK-LABEL: kernel break_before_bound
// CHECK-NEXT: loop: 8 trips, default
// CHECK-NEXT: lds: known, 8 passes
begin break_before_bound
  loop_with_break 60
// CHECK-LABEL: kernel bound_before_break
// CHECK-NEXT: loop: 5 trips, code
// CHECK-NEXT: lds: known, 8 passes
begin bound_before_break
  loop_with_break 5

// Four pairs are more work than six operations with their delays.
// CHECK-LABEL: kernel longer_side_in_pairs
// CHECK-NEXT: lds: known, 2 passes, 1 times
begin longer_side_in_pairs
  s_cbranch_scc1 1f
  show v2
  .rept 4
    v_dual_add_f32 v4, v4, v4 :: v_dual_add_f32 v5, v5, v5
  .endr
  s_endpgm
1:
  show v3
  .rept 6
    s_delay_alu instid0(VALU_DEP_1)
    v_add_f32 v4, v4, v4
  .endr
  s_endpgm

// The first side always jumps over the second, so it is the shorter one.
// CHECK-LABEL: kernel longer_side_is_possible
// CHECK-NEXT: lds: assumed, 1 passes, 0 times
// CHECK-NEXT: lds: known, 32 passes, 1 times
begin longer_side_is_possible
  s_cbranch_scc1 3f
  .rept 10
    s_cbranch_vccz 1f
    v_add_f32 v4, v4, v4
1:
  .endr
  show v2
  s_cbranch_execnz 4f
3:
  show v3
  .rept 40
    v_add_f32 v4, v4, v4
  .endr
4:
  s_endpgm

// Loaded data belong to their address, so each difference is zero.
// CHECK-LABEL: kernel split_load
// CHECK: lds: guessed, 32 passes
begin split_load
  ds_load_2addr_b32 v[4:5], v1 offset0:1 offset1:70
  ds_load_b32 v6, v1 offset:280
  v_sub_nc_u32 v4, v5, v6
  v_lshl_add_u32 v4, v4, 2, v3
  show v4
  s_endpgm

// Each form computes the same, so that the loop ends after three trips.
.macro same_as first, second
  v_xor_b32 v20, \first, \second
  v_add_nc_u32 v20, 3, v20
  s_mov_b32 s0, 0
1:
  v_subrev_nc_u32 v20, 1, v20
  v_cmp_ne_u32 vcc_lo, 0, v20
  s_cbranch_vccnz 1b
.endm
// CHECK-LABEL: kernel equal_forms
// CHECK-COUNT-10: loop: 3 trips, code
// CHECK-NOT: loop
begin equal_forms
  v_mul_lo_u32 v4, v0, 0x9e3779b9
  v_xor_b32 v5, 12, v1
  ds_bpermute_b32 v6, v5, v4
  v_mov_b32_dpp v7, v4 row_xmask:3
  same_as v6, v7
  ds_swizzle_b32 v7, v4 offset:swizzle(BITMASK_PERM, "pppii")
  same_as v6, v7
  v_add_nc_u32 v6, v6, v1
  v_add_nc_u32_dpp v7, v4, v1 quad_perm:[3,2,1,0]
  same_as v6, v7
  ds_swizzle_b32 v6, v4 offset:swizzle(SWAP, 16)
  s_mov_b32 s1, 0x76543210
  v_permlanex16_b32 v7, v4, s1, 0xfedcba98
  same_as v6, v7

  v_bfe_i32 v6, v4, 8, 8
  v_perm_b32 v7, v1, v4, 0x08080801
  same_as v6, v7
  v_dot4_i32_iu8 v7, v4, 0x100, 0 neg_lo:[1,0,0]
  same_as v6, v7
  v_max_u32 v6, 9, v0
  v_subrev_nc_u32 v6, 9, v6
  v_sub_nc_u32 v7, v0, 9 clamp
  same_as v6, v7
  v_cmp_gt_u32 vcc_lo, 32, v0
  v_cndmask_b32 v7, v30, v4, vcc_lo
  same_as v4, v7

  v_cvt_f32_u32 v5, v0
  v_fma_f32 v6, v5, v5, 3.0
  v_fmaak_f32 v7, v5, v5, 3.0
  same_as v6, v7
  v_add_f32 v6, v7, -v5
  v_subrev_f32 v7, v5, v7
  same_as v6, v7
  s_endpgm

// What stands in for a variable's value does not change with the size of the code before it.
// RUN: cat %S/Inputs/variable.s > %t.long.s && echo '.text; .fill 5000, 4, 0xbf800000' | tr ';' '\n' >> %t.long.s
// RUN: tandem report --json %S/Inputs/variable.s | %python %S/Inputs/show.py > %t.short
// RUN: tandem report --json %t.long.s --kernel=f | %python %S/Inputs/show.py | diff - %t.short

// The wave runs out of steps within this nest. Where that happens must not decide the counts.
// CHECK-LABEL: kernel deep_nest
// CHECK-COUNT-5: loop: 3 trips, code
begin deep_nest
  .irp counter, 1, 2, 3, 4, 5
    s_mov_b32 s\counter, 0
\counter:
  .endr
  .rept 260
    v_add_f32 v30, v30, v30
  .endr
  .irp counter, 5, 4, 3, 2, 1
    s_add_i32 s\counter, s\counter, 1
    s_cmp_lt_u32 s\counter, 3
    s_cbranch_scc1 \counter\()b
  .endr
  s_endpgm

// The first side reuses the register in more branches than the model keeps writes.
// CHECK-LABEL: kernel many_reuses
// CHECK-NEXT: lds: known, 32 passes
begin many_reuses
  if_unknown s2
  v_mov_b32 v4, v3
  if_unknown s0
  s_xor_b32 s0, exec_lo, s0
  .rept 60
    if_unknown s1
    v_exp_f32 v4, v30
    s_or_b32 exec_lo, exec_lo, s1
  .endr
  else_of s0
  show v4
  s_endpgm

// The side that skips the loop has more work up to the join. Its flag is tested far on, and through a VGPR.
// CHECK-LABEL: kernel distant_flag
// CHECK: lds: known, 1 passes, 8 times
begin distant_flag
  s_mov_b32 s4, -1
  s_cbranch_scc1 1f
  v_add_f32 v4, v4, v4
  s_mov_b32 s4, 0
1:
  .rept 30
    s_cbranch_scc1 2f
    v_add_f32 v4, v4, v4
2:
  .endr
  v_cndmask_b32 v4, 0, 1, s4
  v_cmp_ne_u32 vcc_lo, 1, v4
  s_cbranch_vccnz 4f
3:
  show v1
  s_cbranch_scc1 3b
4:
  s_endpgm
