// LLVM can write a back edge that is always taken as s_cbranch_execnz. Only the counter ends this loop,
// although a guessed bounds check has narrowed EXEC and the exit goes through a flag.
// RUN: tandem report %s --json | FileCheck %s
// CHECK: "trips": 3,
// CHECK: "trips_from": "code"
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.type f,@function
f:
  v_cmpx_gt_u32 s4, v0
  s_mov_b32 s0, 0
  s_branch .Lloop
.Llast:
  s_mov_b32 s2, -1
  s_and_not1_b32 vcc_lo, exec_lo, s2
  s_cbranch_vccz .Ldone
.Lloop:
  v_add_f32 v1, v1, v1
  s_cmp_eq_u32 s0, 2
  s_cbranch_scc1 .Llast
  s_add_u32 s0, s0, 1
  s_cbranch_execnz .Lloop
.Ldone:
  s_endpgm
