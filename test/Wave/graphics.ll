; Graphics shaders are left alone: their driver programs the wave size.
; RUN: %opt -mcpu=gfx1100 -tandem=wave=64 -passes=tandem-wave-select -S %s | FileCheck %s --implicit-check-not=wavefrontsize
; CHECK: define amdgpu_ps float @pixel
; CHECK: define amdgpu_cs void @compute
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps float @pixel(float %x) {
  ret float %x
}

define amdgpu_cs void @compute() {
  ret void
}
