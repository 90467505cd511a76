; A wave64 WMMA in a callee moves its callers. What they share with wave32 code
; is cloned.
; RUN: %opt -mcpu=gfx1100 -passes=tandem-lower-wmma -S %s | FileCheck %s
; RUN: %llc -mcpu=gfx1100 -tandem=wave=keep %s -filetype=null
; RUN: not %opt -mcpu=gfx1030 -passes=tandem-lower-wmma -S %s 2>&1 | FileCheck %s --check-prefix=GFX10
; GFX10: error: {{.*}} 'matrix' calls wave32 functions; compile all of them with the target feature +wavefrontsize64
target triple = "amdgcn-amd-amdhsa"

; CHECK: define internal <4 x i32> @product({{.*}}) [[WAVE64:#[0-9]+]]
define internal <4 x i32> @product(<2 x i32> %a) {
  %d = call <4 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <4 x i32> zeroinitializer, i1 0)
  ret <4 x i32> %d
}

; CHECK: define internal void @save({{.*}}) [[WAVE32:#[0-9]+]]
define internal void @save(ptr addrspace(1) %out, <4 x i32> %value) {
  store <4 x i32> %value, ptr addrspace(1) %out
  ret void
}

; CHECK: define amdgpu_kernel void @matrix({{.*}}) [[WAVE64]]
; CHECK: call void @save.wave64(
define amdgpu_kernel void @matrix(ptr addrspace(1) %out, <2 x i32> %a) {
  %d = call <4 x i32> @product(<2 x i32> %a)
  call void @save(ptr addrspace(1) %out, <4 x i32> %d)
  ret void
}

; CHECK: define amdgpu_kernel void @plain({{.*}}) [[WAVE32]]
; CHECK: call void @save(
define amdgpu_kernel void @plain(ptr addrspace(1) %out) {
  call void @save(ptr addrspace(1) %out, <4 x i32> zeroinitializer)
  ret void
}

; CHECK: attributes [[WAVE64]] = {{.*}}+wavefrontsize64
; CHECK: attributes [[WAVE32]] = { "target-cpu"="gfx1100" }
