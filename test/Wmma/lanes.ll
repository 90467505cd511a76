; The expansion goes without whole-wave mode only where all lanes are proven on.
; RUN: %opt -mcpu=gfx1030 -passes=tandem-lower-wmma -S %s | FileCheck %s
; RUN: %llc -mcpu=gfx1030 %s -filetype=null
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @uniform_loop_after_divergent_branch
; CHECK-NOT: wwm
define amdgpu_kernel void @uniform_loop_after_divergent_branch(ptr addrspace(1) %p, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <8 x i32>, ptr addrspace(1) %p, i32 %lane
  %first = icmp eq i32 %lane, 0
  br i1 %first, label %once, label %before
once:
  store i32 0, ptr addrspace(1) %p
  br label %before
before:
  %a = load <2 x i32>, ptr addrspace(1) %own
  br label %loop
loop:
  %i = phi i32 [ 0, %before ], [ %next, %loop ]
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %own
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; A is taken while its lanes are on, even through a bitcast in the loop.
; CHECK-LABEL: @divergent_loop
; CHECK: set.inactive
; CHECK: loop:
; CHECK: strict.wwm
define amdgpu_kernel void @divergent_loop(ptr addrspace(1) %p) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <8 x i32>, ptr addrspace(1) %p, i32 %lane
  %bits = load i64, ptr addrspace(1) %own
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = bitcast i64 %bits to <2 x i32>
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %own
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %lane
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @callee
; CHECK: strict.wwm
define <8 x i32> @callee(<2 x i32> %a, <8 x i32> %c) {
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> %c, i1 0)
  ret <8 x i32> %d
}

; CHECK-LABEL: @constant_a
; CHECK-NOT: {{dpp|wwm}}
; CHECK: ret
define <8 x i32> @constant_a(<2 x i32> %b, <8 x i32> %c) {
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> splat (i32 286331153), i1 0, <2 x i32> %b, <8 x i32> %c, i1 0)
  ret <8 x i32> %d
}
