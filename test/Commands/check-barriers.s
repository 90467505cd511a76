; A barrier gets a warning if a write to LDS can still be in flight. The status stays 0.
; RUN: %status 0 tandem check %s | FileCheck %s --implicit-check-not=warning
; RUN: %status 0 tandem check --json %s | FileCheck %s --check-prefix=JSON

.macro function name
  s_endpgm
.type \name,@function
\name:
.endm

function bare
  ds_store_b32 v0, v1
; CHECK: :[[@LINE+1]]: warning: barrier in bare (gfx1100): the LDS write at line [[@LINE-1]] can
  s_barrier

function atomic_and_other_counter
  ds_add_u32 v0, v1
  s_waitcnt vmcnt(0)
; CHECK: :[[@LINE+1]]: warning: barrier
  s_barrier

function too_high_a_count
  ds_store_b32 v0, v1
  ds_load_b32 v2, v0
  s_waitcnt lgkmcnt(2)
; CHECK: :[[@LINE+1]]: warning: barrier
  s_barrier

function scalar_loads_overtake
  ds_store_b32 v0, v1
  s_load_b32 s0, s[2:3]
  s_waitcnt lgkmcnt(1)
; CHECK: :[[@LINE+1]]: warning: barrier
  s_barrier

function one_path_skips_the_wait
  ds_store_b32 v0, v1
  s_cbranch_scc1 1f
  s_waitcnt lgkmcnt(0)
; CHECK: :[[@LINE+1]]: warning: barrier
1: s_barrier

function loop
; CHECK: :[[@LINE+1]]: warning: barrier in loop (gfx1100): the LDS write at line [[@LINE+2]] can
1: s_barrier
  ds_store_b32 v0, v1
  s_cbranch_scc1 1b

function fenced
  ds_store_b32 v0, v1
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_store_b32 v0, v1
  ds_load_b32 v2, v0
  s_waitcnt lgkmcnt(1)
  s_barrier
  ds_store_b32 v0, v1
  s_waitcnt_lgkmcnt null, 0
  s_barrier
  ds_store_b32 v0, v1
  s_swappc_b64 s[30:31], s[0:1]
  s_barrier

function no_write
  ds_load_b32 v2, v0
  ds_bpermute_b32 v2, v0, v1
  ds_add_u32 v0, v1 gds
  s_barrier
  ds_store_b32 v0, v1
  s_endpgm

; CHECK: 0 hazardous, 0 illegal
; CHECK-NEXT: 6 warnings about barriers

; JSON:      "findings": [],
; JSON:      "warnings": [
; JSON:      "instruction": "s_barrier",
; JSON-NEXT: "kernel": "bare",
; JSON-NEXT: "kind": "warning",
; JSON-NEXT: "line": 14,
; JSON:      "rule": "barrier"
