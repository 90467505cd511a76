; An illegal pair is found however its operands are spelled, and whatever came before it.
; RUN: %status 1 tandem check %s | FileCheck %s --implicit-check-not='pair in'
; RUN: %status 1 tandem check --json %s | grep -c '"rule": "dot2"' | grep -x 3

.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.set base, 2
f:
  v_dual_mul_f32 v0, 1<<3, v2 :: v_dual_mul_f32 v1, v5, v3
; CHECK: :[[@LINE+2]]: illegal pair in {{.*}} the destinations have the same parity
; CHECK-NEXT: v_dual_mul_f32 v0, 1<<3, v2 :: v_dual_mul_f32 v6, v5, v3{{$}}
  v_dual_mul_f32 v0, 1<<3, v2 :: v_dual_mul_f32 v6, v5, v3 ; a comment
; CHECK: :[[@LINE+1]]: illegal pair in {{.*}} the destinations have the same parity
  v_dual_mul_f32 v[base*2], -0.5, v2 :: v_dual_mul_f32 v[6:6], base - 1, /* y */ v3
; CHECK: :[[@LINE+1]]: illegal pair in {{.*}} more than two SGPRs and literals
  v_dual_cndmask_b32 v0, ttmp0, v2 :: v_dual_mul_f32 v1, s[base], v3

; CHECK: :[[@LINE+1]]: hazardous pair in {{.*}} an inline constant fills both halves
  v_dual_dot2acc_f32_f16 v0, 1.0, v2 :: v_dual_mov_b32 v1, v3
; CHECK: :[[@LINE+1]]: hazardous pair in {{.*}} an inline constant fills both halves
  v_dual_mov_b32 v1, v3 :: v_dual_dot2acc_f32_f16 v0, 5, v2
; The other half's literal has the bits of this inline constant.
; CHECK: :[[@LINE+1]]: hazardous pair in {{.*}} an inline constant fills both halves
  v_dual_dot2acc_f32_f16 v0, 1.0, v2 :: v_dual_mov_b32 v1, 0x3c00
  v_dual_dot2acc_f32_f16 v0, 0x3c003c00, v2 :: v_dual_mov_b32 v1, 1.0
  s_endpgm
; CHECK: 8 pairs in 1 function: 3 hazardous, 3 illegal
