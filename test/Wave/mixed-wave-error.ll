; A callee of the other size whose body is elsewhere cannot be cloned.
; RUN: rm -f %t.s && not %llc -mcpu=gfx1100 %s -o %t.s 2>&1 | FileCheck %s --implicit-check-not=error:
; RUN: not ls %t.s
; CHECK: error: {{.*}} tandem: wave64 code calls 'narrow', which is wave32 and cannot be cloned
target triple = "amdgcn-amd-amdhsa"

declare void @narrow() "target-features"="+wavefrontsize32"
declare void @unspecified()

define amdgpu_kernel void @wide() "target-features"="+wavefrontsize64" {
  call void @narrow()
  call void @unspecified()
  ret void
}
