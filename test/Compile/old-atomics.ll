; Atomics as clang 19 writes them get the instructions that LLVM 19 picks, from text and from
; bitcode. The kernel unsafe_floats is as under -munsafe-fp-atomics.
;
; DEFINE: %{compile} = tandem compile --emit=asm -o -
; RUN: %{compile} %s | FileCheck %s --check-prefixes=CHECK,V19 --implicit-check-not=_atomic_
; RUN: opt %s | %{compile} - | FileCheck %s --check-prefixes=CHECK,V19 --implicit-check-not=_atomic_
; RUN: %{compile} %s --passes='default<O2>' \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V19 --implicit-check-not=_atomic_
;
; LLVM 20 and 21 ignore the attribute for floats, and 22 wants metadata for integers too.
; RUN: %{compile} %s --ir-version=20 | FileCheck %s --check-prefixes=CHECK,V20 --implicit-check-not=_atomic_
; RUN: sed 's/version 19.1/version 21.1/' %s | %{compile} - \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V20 --implicit-check-not=_atomic_
; RUN: %{compile} %s --ir-version=22 | grep _atomic_cmpswap | count 9
;
; Triton's only entry in llvm.ident is that of a library.
; RUN: sed '1i source_filename = "LLVMDialectModule"' %s | %{compile} - | grep _atomic_cmpswap | count 9
;
; CHECK-LABEL: {{^}}integers:
; CHECK: global_atomic_sub_u32
; CHECK: global_atomic_or_b32
; CHECK: global_atomic_and_b32
; CHECK: global_atomic_max_i32
; CHECK-LABEL: {{^}}unsafe_floats:
; V19: global_atomic_add_f32
; V19: global_atomic_min_f32
; V19: global_atomic_max_f32
; V20-COUNT-3: global_atomic_cmpswap_b32
; CHECK-LABEL: {{^}}must_stay_loops:
; CHECK-COUNT-2: global_atomic_cmpswap_b32

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @integers(ptr addrspace(1) %p, i32 %v) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr [4 x i32], ptr addrspace(1) %p, i32 %t, i32 0
  %b = getelementptr i32, ptr addrspace(1) %a, i32 1
  %c = getelementptr i32, ptr addrspace(1) %a, i32 2
  %d = getelementptr i32, ptr addrspace(1) %a, i32 3
  %r0 = atomicrmw sub ptr addrspace(1) %a, i32 %v syncscope("agent-one-as") monotonic
  %r1 = atomicrmw or ptr addrspace(1) %b, i32 %v syncscope("agent-one-as") monotonic
  %r2 = atomicrmw and ptr addrspace(1) %c, i32 %v syncscope("agent-one-as") monotonic
  %r3 = atomicrmw max ptr addrspace(1) %d, i32 %v syncscope("agent-one-as") monotonic
  ret void
}

define amdgpu_kernel void @unsafe_floats(ptr addrspace(1) %p, float %v) #1 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr [3 x float], ptr addrspace(1) %p, i32 %t, i32 0
  %b = getelementptr float, ptr addrspace(1) %a, i32 1
  %c = getelementptr float, ptr addrspace(1) %a, i32 2
  %r0 = atomicrmw fadd ptr addrspace(1) %a, float %v syncscope("agent-one-as") monotonic
  %r1 = atomicrmw fmin ptr addrspace(1) %b, float %v syncscope("agent-one-as") monotonic
  %r2 = atomicrmw fmax ptr addrspace(1) %c, float %v syncscope("agent-one-as") monotonic
  ret void
}

define amdgpu_kernel void @must_stay_loops(ptr addrspace(1) %p, ptr addrspace(1) %q, float %v, i32 %n) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr float, ptr addrspace(1) %p, i32 %t
  %b = getelementptr i32, ptr addrspace(1) %q, i32 %t
  %r0 = atomicrmw fadd ptr addrspace(1) %a, float %v syncscope("agent-one-as") monotonic
  %r1 = atomicrmw max ptr addrspace(1) %b, i32 %n syncscope("one-as") monotonic
  ret void
}

attributes #0 = { "target-cpu"="gfx1100" }
attributes #1 = { "target-cpu"="gfx1100" "amdgpu-unsafe-fp-atomics"="true" }
!llvm.ident = !{!0}
!0 = !{!"clang version 19.1.7"}
