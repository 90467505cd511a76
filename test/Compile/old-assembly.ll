; LLVM 19's assembler reads this constant as (1, 1), and LLVM 22's as (1, 0).
; RUN: %status 2 tandem compile %s -o %t.s --mcpu=gfx1100 --ir-version=19 | FileCheck %s
; RUN: tandem compile %s -o %t.s --mcpu=gfx1100 --ir-version=22
; CHECK: LLVM 22 and LLVM 19 may assemble v_pk_fmac_f16 differently
define amdgpu_kernel void @k() {
  call void asm sideeffect "v_pk_fmac_f16 v0, 1.0, v1", "~{v0}"()
  ret void
}
