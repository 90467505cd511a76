// Each fault stops the run with status 2, and names the kernel, the instruction
// and the lane.

// DEFINE: %{run} = %status 2 tandem run %s --arg=u32[64]
// RUN: rm -f %t.out
// RUN: %{run} --kernel=write_past_end --grid=40 --out=0=%t.out > %t
// RUN: not ls %t.out
// RUN: %{run} --kernel=read_before_start --grid=1 >> %t
// RUN: %{run} --kernel=null_pointer --grid=1 >> %t
// RUN: %{run} --kernel=write_constant --grid=1 >> %t
// RUN: %{run} --kernel=past_lds --grid=8 >> %t
// RUN: %{run} --kernel=load_past_lds --grid=8 >> %t
// RUN: %{run} --kernel=past_scratch --grid=1 >> %t
// RUN: %{run} --kernel=past_vgprs --grid=1 >> %t
// RUN: %{run} --kernel=indexed_past_vgprs --grid=1 >> %t
// RUN: %{run} --kernel=vector_wait --grid=1 >> %t
// RUN: %{run} --kernel=lds_wait --grid=1 >> %t
// RUN: %{run} --kernel=scalar_wait --grid=1 >> %t
// RUN: %{run} --kernel=overwrite_load --grid=1 >> %t
// RUN: %{run} --kernel=unsupported --grid=1 >> %t
// RUN: %{run} --kernel=image --grid=1 >> %t
// RUN: %{run} --kernel=pair_in_wave64 --grid=1 >> %t
// RUN: %{run} --kernel=wmma_copies --grid=32 >> %t
// RUN: %{run} --kernel=bad_jump --grid=1 >> %t
// RUN: %{run} --kernel=trap >> %t
// RUN: %{run} --kernel=trap_saves_m0 >> %t
// RUN: %{run} --kernel=read_trap_temporary >> %t
// RUN: %{run} --kernel=deadlock --grid=64 --max-steps=100000 >> %t
// RUN: %{run} --kernel=endless --grid=1 --max-steps=1000 >> %t
// RUN: %{run} --kernel=endless --grid=4000000000,4000000000 >> %t
// RUN: %{run} --kernel=large_stack --grid=256 --max-memory=1 >> %t
// RUN: %{run} --kernel=trap --dynamic-lds=65537 >> %t
// RUN: %{run} --kernel=trap --group=64,32 >> %t
// RUN: FileCheck %s < %t

.include "Inputs/kernel.inc"

begin write_past_end
  global_store_b32 v1, v0, s[0:1] offset:112
// CHECK: kernel write_past_end: out-of-bounds write of 4 bytes at offset 256 of argument 0 (256 bytes):
// CHECK-SAME: `global_store_b32 v1, v0, s[0:1] offset:112` at 0x{{[0-9a-f]+}} (line [[@LINE-2]]), group (0,0,0), wave 1, lane 4
end write_past_end

begin read_before_start
  global_load_b64 v[2:3], v1, s[0:1] offset:-4
// CHECK: kernel read_before_start: out-of-bounds read of 8 bytes at offset -4 of argument 0
end read_before_start

begin null_pointer
  v_dual_mov_b32 v2, 0 :: v_dual_mov_b32 v3, 0
  flat_load_b32 v2, v[2:3]
// CHECK: kernel null_pointer: out-of-bounds read of 4 bytes at address 0x0, which is in no buffer
end null_pointer

begin write_constant
  s_getpc_b64 s[0:1]
  put v0
// CHECK: kernel write_constant: out-of-bounds write {{.*}} of section .text ({{[0-9]+}} bytes, read-only)
end write_constant

begin past_lds
  ds_store_b32 v1, v0
// CHECK: kernel past_lds: out-of-bounds write of 4 bytes at offset 16 of LDS (16 bytes): {{.*}} lane 4
end past_lds, lds=16

begin load_past_lds
  ds_load_b64 v[2:3], v1 offset:4
// CHECK: kernel load_past_lds: out-of-bounds read of 8 bytes at offset 12 of LDS (16 bytes): {{.*}} lane 2
end load_past_lds, lds=16

begin past_scratch
  scratch_load_b32 v2, off, off offset:8
// CHECK: kernel past_scratch: out-of-bounds read of 4 bytes at offset 8 of scratch memory (8 bytes)
end past_scratch, scratch=8

begin past_vgprs
  v_mov_b32 v7, 0
  v_lshlrev_b64 v[7:8], 1, v[0:1]
// CHECK: kernel past_vgprs: v8 is past the 8 VGPRs of the descriptor: `v_lshlrev_b64
end past_vgprs

begin indexed_past_vgprs
  s_mov_b32 m0, 6
  v_movreld_b32 v2, v0
// CHECK: kernel indexed_past_vgprs: M0 selects v8, past the descriptor's VGPRs
end indexed_past_vgprs

// Vector loads return in order, so the first one is ready.
begin vector_wait
  global_load_b32 v2, v1, s[0:1]
  global_load_b32 v3, v1, s[0:1]
  s_waitcnt vmcnt(1) lgkmcnt(0)
  v_mov_b32 v4, v2
  v_dual_mov_b32 v4, v2 :: v_dual_mov_b32 v5, v3
// CHECK: kernel vector_wait: no wait for the result of `global_load_b32 v3, {{.*}} before its register is used: `v_dual_mov_b32
end vector_wait

begin lds_wait
  ds_load_b32 v2, v1
  s_waitcnt vmcnt(0)
  put v2
// CHECK: kernel lds_wait: no wait for the result of `ds_load_b32 v2, v1`
end lds_wait, lds=4

// Scalar loads do not.
begin scalar_wait
  s_load_b32 s4, s[0:1]
  s_load_b32 s5, s[0:1]
  s_waitcnt lgkmcnt(1)
  v_mov_b32 v2, s4
// CHECK: kernel scalar_wait: no wait for the result of `s_load_b32 s4,
end scalar_wait

begin overwrite_load
  global_load_b32 v2, v1, s[0:1]
  v_mov_b32 v2, 0
// CHECK: kernel overwrite_load: no wait for the result of `global_load_b32 v2, {{.*}}: `v_mov_b32_e32 v2, 0`
end overwrite_load

begin unsupported
  s_getreg_b32 s2, hwreg(HW_REG_HW_ID1)
// CHECK: kernel unsupported: unsupported instruction: `s_getreg_b32 s2, hwreg(HW_REG_HW_ID1)` at 0x
end unsupported

begin image
  image_load v2, v0, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D
// CHECK: kernel image: unsupported image instruction: `image_load
end image

begin pair_in_wave64
  v_dual_mov_b32 v2, 0 :: v_dual_mov_b32 v3, 0
// CHECK: kernel pair_in_wave64: a VOPD pair does not execute in wave64
end pair_in_wave64, wave32=0

begin wmma_copies
  v_wmma_i32_16x16x16_iu4 v[8:15], v[0:1], v[2:3], 0
// CHECK: kernel wmma_copies: WMMA needs v0 to repeat its first 16 lanes in the others: {{.*}} lane 16
end wmma_copies, vgprs=16

begin bad_jump
  s_setpc_b64 s[0:1]
// CHECK: kernel bad_jump: control reaches an address with no instruction: `s_setpc_b64
end bad_jump

begin trap
  s_trap 2
// CHECK: kernel trap: the kernel trapped: `s_trap 2`
end trap

// On gfx11.0, LLVM may schedule this move before the trap that it belongs to.
begin trap_saves_m0
  s_mov_b32 ttmp2, m0
  s_trap 2
// CHECK: kernel trap_saves_m0: the kernel trapped: `s_trap 2`
end trap_saves_m0

begin read_trap_temporary
  s_mov_b32 m0, ttmp2
// CHECK: kernel read_trap_temporary: unsupported instruction: `s_mov_b32 m0, ttmp2`
end read_trap_temporary

begin deadlock
  v_readfirstlane_b32 s2, v0
  s_cmp_eq_u32 s2, 0
.Lspin:
  s_cbranch_scc0 .Lspin
  s_barrier
// CHECK: kernel deadlock: barrier deadlock: wave 1 has not arrived after {{[0-9]+}} steps: `s_barrier` {{.*}} wave 0
end deadlock

begin endless
.Lagain:
  s_branch .Lagain
// CHECK: kernel endless: step limit of 1000 reached: `s_branch
// CHECK: kernel endless: the grid has more waves than the limit of 1000000000 steps
end endless

begin large_stack
// CHECK: kernel large_stack: scratch memory exceeds the memory limit
end large_stack, scratch=8192

// CHECK: kernel trap: the launch needs 65537 bytes of LDS, and a group has 65536
// CHECK: kernel trap: the kernel allows at most 1024 work-items in a group
