; Triton gives its back end a contraction mode and a feature that its IR does not record.
;
; RUN: llc -mcpu=gfx1100 -O3 -fp-contract=fast -mattr=-real-true16 %s -o %t.fused.s
; RUN: tandem compile %s -o %t.s --mcpu=gfx1100 --fp-contract=fast --mattr=-real-true16
; RUN: FileCheck %s --check-prefix=FUSED --implicit-check-not='v{{[0-9]+\.[lh]}}' < %t.s
; RUN: tandem equiv --strict %t.fused.s %t.s | grep '2 same'
; FUSED: v_fma_f32
;
; With enable_fp_fusion=False the IR is the same, and must stay unfused.
; RUN: llc -mcpu=gfx1100 -O3 -mattr=-real-true16 %s -o %t.unfused.s
; RUN: tandem compile %s -o %t.s --mcpu=gfx1100 --mattr=-real-true16
; RUN: FileCheck %s --check-prefix=APART < %t.s
; RUN: tandem equiv --strict %t.unfused.s %t.s | grep '2 same'
; APART: v_mul_f32
; APART: v_add_f32
;
; Register halves are the default from LLVM 22 on.
; RUN: tandem compile %s -o - --emit=asm --mcpu=gfx1100 | grep 'v1\.h'
; RUN: tandem compile %s -o - --emit=asm --mcpu=gfx1100 --ir-version=21 | not grep 'v1\.h'

source_filename = "LLVMDialectModule"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @affine(ptr addrspace(1) inreg %p, float inreg %gain, float inreg %shift) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %g = call i32 @llvm.amdgcn.workgroup.id.x()
  %a = getelementptr [128 x float], ptr addrspace(1) %p, i32 %g, i32 %t
  %x = load float, ptr addrspace(1) %a
  %m = fmul float %x, %gain
  %y = fadd float %m, %shift
  store float %y, ptr addrspace(1) %a
  ret void
}

define amdgpu_kernel void @narrow(ptr addrspace(1) inreg %in, ptr addrspace(1) inreg %out, float inreg %gain) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr <2 x half>, ptr addrspace(1) %in, i32 %t
  %b = getelementptr <2 x half>, ptr addrspace(1) %out, i32 %t
  %pair = load <2 x half>, ptr addrspace(1) %a
  %lo = extractelement <2 x half> %pair, i32 0
  %hi = extractelement <2 x half> %pair, i32 1
  %sum = fadd half %lo, %hi
  %gap = fsub half %lo, %hi
  %half = insertelement <2 x half> poison, half %sum, i32 0
  %both = insertelement <2 x half> %half, half %gap, i32 1
  store <2 x half> %both, ptr addrspace(1) %b
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,128" "denormal-fp-math-f32"="ieee" "uniform-work-group-size"="true" }
