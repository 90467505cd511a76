; RUN: %opt -mcpu=gfx1100 -passes=tandem-wave-select -S %s | FileCheck %s --implicit-check-not=define
target triple = "amdgcn-amd-amdhsa"

; An exported function stays for its other callers. wavefrontsize() keeps its value.
; CHECK: define i32 @exported() [[NARROW:#[0-9]+]]
; CHECK-NEXT: ret i32 32
define i32 @exported() {
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %size
}

; Only the clone of this one is left.
define internal i32 @recursive(i1 %deeper) {
  br i1 %deeper, label %again, label %done
again:
  %inner = call i32 @recursive(i1 false)
  ret i32 %inner
done:
  %size = call i32 @exported()
  ret i32 %size
}

; CHECK: define amdgpu_kernel void @switched({{.*}}) [[SWITCHED:#[0-9]+]]
; CHECK-NEXT: call i32 @recursive.wave64(
define amdgpu_kernel void @switched(ptr addrspace(1) %p) "tandem"="wave=64" {
  %size = call i32 @recursive(i1 true)
  store i32 %size, ptr addrspace(1) %p
  ret void
}

; CHECK: define amdgpu_kernel void @kept(
; CHECK-NEXT: call i32 @exported()
define amdgpu_kernel void @kept() "tandem"="wave=keep" {
  %size = call i32 @exported()
  ret void
}

; CHECK: define internal i32 @recursive.wave64({{.*}}) [[WIDE:#[0-9]+]]
; CHECK: call i32 @recursive.wave64(
; CHECK: call i32 @exported.wave64()
; CHECK: define internal i32 @exported.wave64() [[WIDE]]
; CHECK-NEXT: ret i32 32

; CHECK-DAG: attributes [[NARROW]] = { "target-cpu"="gfx1100" }
; CHECK-DAG: attributes [[SWITCHED]] = {{.*}}"-wavefrontsize32,+wavefrontsize64"
; CHECK-DAG: attributes [[WIDE]] = {{.*}}"-wavefrontsize32,+wavefrontsize64"
