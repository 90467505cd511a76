; The shape sets the wave size of a kernel that names none, but never overrides
; a size that was asked for.
; RUN: %llc -mcpu=gfx1100 %s -o %t.s -pass-remarks=tandem 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: FileCheck %s --check-prefixes=NATIVE,WAVE64 < %t.s
; RUN: %python %S/Inputs/count.py < %t.s | FileCheck %s
; RUN: %python %S/Inputs/matrices.py wrong_shape %t.s
; RUN: %llc -mcpu=gfx1100 -O0 %s -o - | FileCheck %s --check-prefixes=NATIVE,WAVE64
; RUN: %llc -mcpu=gfx1100 -tandem=wave=keep %s -o - | FileCheck %s --check-prefixes=NATIVE,WAVE64
; RUN: %llc -mcpu=gfx1030 %s -o - | FileCheck %s --check-prefixes=DOT,WAVE64
; RUN: %llc -mcpu=gfx1036 %s -o - | FileCheck %s --check-prefixes=DOT,WAVE64
; RUN: %llc -mcpu=gfx1012 %s -o - | FileCheck %s --check-prefixes=DOT,WAVE64
; RUN: not %llc -mcpu=gfx1100 -mattr=+wavefrontsize32 %s -o - 2>&1 | FileCheck %s --check-prefix=FEATURE
; RUN: not %llc -mcpu=gfx1100 -tandem=wave=32 %s -o - 2>&1 | FileCheck %s --check-prefix=OPTION

; REMARK: wmma_wrong_shape is wave64, the shape of its WMMAs
; CHECK: wmmas 1
; CHECK: bank clashes 0
; NATIVE: v_wmma_f32_16x16x16_f16
; DOT-COUNT-32: v_dot2c_f32_f16_dpp
; WAVE64: .wavefront_size: 64
; FEATURE: error: {{.*}} this WMMA has the wave64 shape, but 'wmma_wrong_shape' is compiled for wave32; compile with -mwavefrontsize64
; OPTION: error: {{.*}} this WMMA has the wave64 shape, but 'wmma_wrong_shape' is under wave=32; remove that option

target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @wmma_wrong_shape(ptr addrspace(1) %A, ptr addrspace(1) %Bt, ptr addrspace(1) %C) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %r = and i32 %t, 15
  %pa = getelementptr <16 x half>, ptr addrspace(1) %A, i32 %r
  %pb = getelementptr <16 x half>, ptr addrspace(1) %Bt, i32 %r
  %pc = getelementptr <4 x float>, ptr addrspace(1) %C, i32 %t
  %a = load <16 x half>, ptr addrspace(1) %pa
  %b = load <16 x half>, ptr addrspace(1) %pb
  %c = load <4 x float>, ptr addrspace(1) %pc
  %d = call <4 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v4f32.v16f16(<16 x half> %a, <16 x half> %b, <4 x float> %c)
  store <4 x float> %d, ptr addrspace(1) %pc
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
