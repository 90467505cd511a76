; A DPP result stays in a register until all of it is overwritten.
; RUN: %status 1 tandem check %s | FileCheck %s --implicit-check-not='pair in'

.amdgcn_target "amdgcn-amd-amdhsa--gfx1150"
.macro after_dpp first, second
  v_mov_b32_dpp v2, v8 row_xmask:1 row_mask:0xf bank_mask:0xf
  \first
  \second
  v_dual_mul_f32 v0, v2, v4 :: v_dual_mul_f32 v1, v3, v5
.endm
f:
; CHECK: :[[@LINE+1]]: hazardous pair in {{.*}} result of a DPP
  after_dpp "v_mov_b16 v2.l, v9.l"
; CHECK: :[[@LINE+1]]: hazardous pair in {{.*}} result of a DPP
  after_dpp "v_add_f16 v2.h, v9.l, v9.h"
; CHECK: :[[@LINE+1]]: hazardous pair in {{.*}} result of a DPP
  after_dpp "v_fma_mixlo_f16 v2, v9, v9, v9"
; CHECK: :[[@LINE+1]]: hazardous pair in {{.*}} result of a DPP
  after_dpp "ds_load_u16_d16_hi v2, v9"
; CHECK: :[[@LINE+1]]: hazardous pair in {{.*}} result of a DPP
  after_dpp "v_writelane_b32 v2, s0, 1"
  after_dpp "v_mov_b16 v2.l, v9.l", "v_mov_b16 v2.h, v9.l"
  after_dpp "v_mov_b32 v2, v9"
  s_endpgm
; CHECK: 7 pairs in 1 function: 5 hazardous
