; Pairs are illegal in just the functions that run in wave64, with symbols and without.
; RUN: rm -rf %t && mkdir %t && cd %t
; DEFINE: %{mc} = llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %s \
; DEFINE:   -mattr=+wavefrontsize32,+wavefrontsize64
; RUN: %{mc} -o k.o && ld.lld -shared k.o -o k.hsaco && llvm-strip k.hsaco
; RUN: %status 1 tandem check %s | FileCheck %s
; RUN: %status 1 tandem check k.hsaco | FileCheck %s
; CHECK:      illegal pair
; CHECK-NEXT: v_dual_mov_b32 v0, 1
; CHECK-NEXT: illegal pair
; CHECK-NEXT: v_dual_mov_b32 v0, 2
; CHECK-NEXT: illegal pair
; CHECK-NEXT: v_dual_mov_b32 v0, 4
; CHECK-NEXT: 4 pairs in 4 functions: 0 hazardous, 3 illegal

; A call through a pointer may reach any function.
; RUN: %{mc} --defsym=pointer=1 -o pointer.o
; RUN: %status 1 tandem check pointer.o | grep '4 illegal'

; A wave32 caller does not excuse the pair that a wave64 kernel reaches too.
; RUN: %{mc} --defsym=both=1 -o both.o
; RUN: %status 1 tandem check both.o | grep 'illegal pair in called'

.macro function name, number
.type \name,@function
\name:
.if \number
  v_dual_mov_b32 v0, \number :: v_dual_mov_b32 v1, v3
.endif
.endm

.macro kernel name, wave32, number
.text
.globl \name
.protected \name
.p2align 8
function \name, \number
  s_call_b64 s[30:31], called
.ifdef pointer
  s_swappc_b64 s[30:31], s[0:1]
.endif
  s_endpgm
.size \name, . - \name
.rodata
.p2align 6
.amdhsa_kernel \name
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 32
  .amdhsa_wavefront_size32 \wave32
.end_amdhsa_kernel
.text
.endm

.ifdef both
kernel narrow, 1, 0
.endif
kernel wide, 0, 1

function called, 2
  s_setpc_b64 s[30:31]

function uncalled, 3
  s_setpc_b64 s[30:31]

function uses_wide_exec, 4
  s_and_saveexec_b64 s[0:1], vcc
  s_setpc_b64 s[30:31]
