; Kernels of both sizes call one helper. No call may cross sizes, even under wave=keep.
; RUN: %llc -mcpu=gfx1100 -tandem=wave=keep %s -o - | FileCheck %s
; RUN: %llc -mcpu=gfx1100 -tandem=off %s -o %t.off && llc -mcpu=gfx1100 %s -o - | cmp - %t.off
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: {{^}}bump:
; CHECK: v_cmp{{.*}} vcc_lo,
define internal float @bump(float %x) noinline "target-features"="+wavefrontsize32" {
  %big = fcmp ogt float %x, 1.0
  %half = fmul float %x, 0.5
  %result = select i1 %big, float %half, float 7.0
  ret float %result
}

; CHECK-LABEL: {{^}}k32:
; CHECK: bump@rel32@lo
; CHECK: .amdhsa_wavefront_size32 1
define amdgpu_kernel void @k32(ptr addrspace(1) %p, float %x) "target-features"="+wavefrontsize32" {
  %y = call float @bump(float %x)
  store float %y, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: {{^}}bump.wave64:
; CHECK: v_cmp{{.*}} vcc,
; CHECK-LABEL: {{^}}k64:
; CHECK: bump.wave64@rel32@lo
; CHECK: .amdhsa_wavefront_size32 0
define amdgpu_kernel void @k64(ptr addrspace(1) %p, float %x) "target-features"="+wavefrontsize64" {
  %y = call float @bump(float %x)
  store float %y, ptr addrspace(1) %p
  ret void
}
