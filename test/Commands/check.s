; Each rule has a pair that breaks it. Findings name the line of the file.
; RUN: %status 1 tandem check %s | FileCheck %s
; RUN: %status 1 tandem check --json %s | FileCheck %s --check-prefix=JSON
; RUN: %status 1 tandem check --mcpu=gfx1150 %s | FileCheck %s --check-prefix=DPP
; RUN: %status 1 tandem check --wave=64 %s | FileCheck %s --check-prefix=WAVE64

.macro products a, b
  v_dual_mul_f32 v0, v\a, v3 :: v_dual_mul_f32 v1, v\b, v4
.endm
.set base, 8

rules:
.globl rules
  v_dual_mul_f32 v0, v2, v3 :: v_dual_add_f32 v1, v5, v4
; CHECK-NOT: pair in
; CHECK: check.s:[[@LINE+2]]: hazardous pair in rules (gfx1100): both src0 have the same parity
; CHECK-NEXT: v_dual_mul_f32 v0, v2, v3 :: v_dual_add_f32 v1, v4, v6
  v_dual_mul_f32 v0, v2, v3 :: v_dual_add_f32 v1, v4, v6
; CHECK-NEXT: :[[@LINE+1]]: hazardous {{.*}} both src1 have the same parity
  v_dual_mul_f32 v0, v2, v3 :: v_dual_add_f32 v1, v7, v5
; CHECK: :[[@LINE+1]]: illegal {{.*}} the destinations have the same parity
  v_dual_mul_f32 v0, v2, v3 :: v_dual_add_f32 v6, v5, v4
; CHECK: :[[@LINE+1]]: illegal {{.*}} both src0 are in one bank
  v_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v2
; CHECK: :[[@LINE+1]]: illegal {{.*}} both src1 are in one bank
  v_dual_mul_f32 v0, v2, v3 :: v_dual_add_f32 v1, v5, v7
; CHECK: :[[@LINE+1]]: illegal {{.*}} both src2 have the same parity
  v_dual_fmac_f32 v0, v2, v3 :: v_dual_fmamk_f32 v1, v5, 0x41200000, v6
; CHECK: :[[@LINE+1]]: illegal {{.*}} two different literals
  v_dual_mov_b32 v0, 0x1234 :: v_dual_mov_b32 v1, 0x5678
; CHECK: :[[@LINE+1]]: illegal {{.*}} more than two SGPRs and literals
  v_dual_cndmask_b32 v0, s0, v2 :: v_dual_mul_f32 v1, s1, v3
; CHECK: :[[@LINE+1]]: illegal {{.*}} src1 is not a VGPR
  v_dual_mul_f32 v0, v2, s0 :: v_dual_mov_b32 v1, v3
; CHECK: :[[@LINE+1]]: illegal {{.*}} side Y only
  v_dual_and_b32 v0, v2, v3 :: v_dual_mov_b32 v1, v5

; The constant of fmamk fills src1, so v4 and v6 are in different slots.
  v_dual_fmamk_f32 v0, v2, 0x41200000, v4 :: v_dual_add_f32 v1, v3, v6
  products 2, 5
; CHECK-NOT: pair in
; CHECK: :[[@LINE+1]]: hazardous {{.*}} both src0
  products 2, 4
; CHECK: :[[@LINE+1]]: illegal {{.*}} both src0 are in one bank
  products 2, 6
; CHECK: :[[@LINE+1]]: illegal {{.*}} both src0 are in one bank
  v_dual_mov_b32 v0, v[base] :: v_dual_mov_b32 v1, v[base+4]

  v_mov_b32_dpp v20, v21 row_shr:1
; DPP: :[[@LINE+1]]: hazardous pair in rules (gfx1150): it reads the result of a DPP
  v_dual_mov_b32 v0, v20 :: v_dual_mov_b32 v1, v3
  s_endpgm

; CHECK-NOT: pair in
; CHECK: 17 pairs in 1 function: 3 hazardous, 10 illegal
; WAVE64: wave64 code skips pairs
; WAVE64: 0 hazardous, 17 illegal

; JSON:      "findings": [
; JSON:      "kernel": "rules",
; JSON-NEXT: "kind": "hazardous",
; JSON-NEXT: "line": 18,
; JSON:      "rule": "interlock"
; JSON:      "hazardous": 3,
; JSON-NEXT: "illegal": 10,
; JSON-NEXT: "pairs": 17,
