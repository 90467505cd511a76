; Two trips or two blocks in one must not change which operations LLVM fuses.
; DEFINE: %{target} = -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; RUN: llc %{target} %s -o %t.stock.s
; LLVM's own code for a convergence token fails the machine verifier.
; RUN: %llc -verify-machineinstrs=false %{target} %s -o %t.s -pass-remarks='tandem-(unroll|overlap)' \
; RUN:   -pass-remarks-missed=tandem-unroll 2>&1 | FileCheck %s --implicit-check-not=remark
; RUN: tandem equiv --strict %t.stock.s %t.s

; Both blocks compute one product, which would have two uses if they were merged.
; CHECK: remark: {{.*}} 'twin', started 1 later load
define amdgpu_kernel void @twin(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n, float %w) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %x, i32 %id
  %a = load float, ptr addrspace(1) %p
  %positive = fcmp ogt float %a, 0.0
  %near = icmp slt i32 %id, %n
  br i1 %near, label %then, label %join
then:
  %q = getelementptr float, ptr addrspace(1) %p, i32 64
  %b = load float, ptr addrspace(1) %q
  %first = fmul contract float %a, %w
  %less = fcmp olt float %first, %b
  br label %join
join:
  %flag = phi i1 [ %less, %then ], [ %positive, %entry ]
  %second = fmul contract float %a, %w
  %square = fmul contract float %a, %a
  %sum = fadd contract float %second, %square
  %to = getelementptr {float, i32}, ptr addrspace(1) %out, i32 %id
  store float %sum, ptr addrspace(1) %to
  %next = getelementptr i8, ptr addrspace(1) %to, i32 4
  %word = zext i1 %flag to i32
  store i32 %word, ptr addrspace(1) %next
  ret void
}

; A later trip loads the same element, and computes the same product.
; CHECK: remark: {{.*}} 'stencil', {{.*}} might fuse other float operations
define amdgpu_kernel void @stencil(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n, float %w) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %p = getelementptr float, ptr addrspace(1) %x, i32 %i
  %a = load float, ptr addrspace(1) %p
  %q = getelementptr float, ptr addrspace(1) %p, i32 128
  %b = load float, ptr addrspace(1) %q
  %first = fmul contract float %a, %w
  %second = fmul contract float %b, %w
  %sum = fadd contract float %first, %second
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  store float %sum, ptr addrspace(1) %to
  %next = add nsw i32 %i, 64
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: remark: {{.*}} 'counter', {{.*}} might fuse other float operations
define amdgpu_kernel void @counter(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n, float %w) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %p = getelementptr float, ptr addrspace(1) %x, i32 %i
  %a = load float, ptr addrspace(1) %p
  %later = add nsw i32 %i, 64
  %here = sitofp i32 %i to float
  %there = sitofp i32 %later to float
  %first = fmul contract float %here, %w
  %second = fmul contract float %there, %w
  %both = fadd contract float %first, %second
  %sum = fmul float %both, %a
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  store float %sum, ptr addrspace(1) %to
  %next = add nsw i32 %i, 64
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; These products are each trip's own.
; CHECK: remark: {{.*}} 'unshared', unrolled a loop 4 times
define amdgpu_kernel void @unshared(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n, float %w) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %p = getelementptr float, ptr addrspace(1) %x, i32 %i
  %a = load float, ptr addrspace(1) %p
  %first = fmul contract float %a, %a
  %second = fmul contract float %a, %w
  %sum = fadd contract float %first, %second
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  store float %sum, ptr addrspace(1) %to
  %next = add nsw i32 %i, 64
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; After one trip the bit is known, and the select would fold.
; CHECK: remark: {{.*}} 'known_bit', {{.*}} might fuse other float operations
define amdgpu_kernel void @known_bit(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n, float %w) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %bits = phi i32 [ 1, %entry ], [ %shifted, %loop ]
  %p = getelementptr float, ptr addrspace(1) %x, i32 %i
  %a = load float, ptr addrspace(1) %p
  %shifted = shl i32 %bits, 1
  %is.first = trunc i32 %bits to i1
  %square = fmul contract float %a, %a
  %term = select i1 %is.first, float %a, float %square
  %sum = fadd contract float %term, %w
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  store float %sum, ptr addrspace(1) %to
  %next = add nsw i32 %i, 64
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Only the last trips need to hand on their square.
; CHECK: remark: {{.*}} 'last_but_one', {{.*}} might fuse other float operations
define amdgpu_kernel void @last_but_one(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n, float %w) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %before = phi float [ 0.0, %entry ], [ %square, %loop ]
  %p = getelementptr float, ptr addrspace(1) %x, i32 %i
  %a = load float, ptr addrspace(1) %p
  %square = fmul contract float %a, %a
  %scaled = fmul contract float %a, %w
  %sum = fadd contract float %square, %scaled
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  store float %sum, ptr addrspace(1) %to
  %next = add nsw i32 %i, 64
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %own = getelementptr float, ptr addrspace(1) %out, i32 %next
  store float %before, ptr addrspace(1) %own
  ret void
}

; The next trip divides by the same element, and the two would share a reciprocal.
; CHECK: remark: {{.*}} 'divides', {{.*}} might fuse other float operations
define amdgpu_kernel void @divides(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n, float %w) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %p = getelementptr float, ptr addrspace(1) %x, i32 %i
  %a = load float, ptr addrspace(1) %p
  %q = getelementptr float, ptr addrspace(1) %p, i32 64
  %b = load float, ptr addrspace(1) %q
  %first = fdiv arcp float %w, %a
  %second = fdiv arcp float 7.0, %b
  %to = getelementptr <2 x float>, ptr addrspace(1) %out, i32 %i
  store float %first, ptr addrspace(1) %to
  %beside = getelementptr i8, ptr addrspace(1) %to, i32 4
  store float %second, ptr addrspace(1) %beside
  %next = add nsw i32 %i, 64
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; So would these two, if the emptied branch between them left one block.
; CHECK: remark: {{.*}} 'divides_around', started 1 later load
define amdgpu_kernel void @divides_around(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n, float %w) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %x, i32 %id
  %to = getelementptr <2 x float>, ptr addrspace(1) %out, i32 %id
  %a = load float, ptr addrspace(1) %p
  %first = fdiv arcp float %a, %w
  store float %first, ptr addrspace(1) %to
  %near = icmp slt i32 %id, %n
  br i1 %near, label %then, label %join
then:
  %q = getelementptr float, ptr addrspace(1) %p, i32 64
  %b = load i32, ptr addrspace(1) %q
  %odd = or i32 %b, 1
  br label %join
join:
  %bits = phi i32 [ %odd, %then ], [ %id, %entry ]
  %c = bitcast i32 %bits to float
  %second = fdiv arcp float %c, %w
  %next = getelementptr i8, ptr addrspace(1) %to, i32 4
  store float %second, ptr addrspace(1) %next
  ret void
}

; These two share one, and a new branch before the load would part them.
define amdgpu_kernel void @divides_twice(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n, float %w) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %x, i32 %id
  %to = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %id
  %own = uitofp i32 %id to float
  %first = fdiv arcp float %own, %w
  store float %first, ptr addrspace(1) %to
  %a = load float, ptr addrspace(1) %p
  %second = fdiv arcp float %a, %w
  %next = getelementptr i8, ptr addrspace(1) %to, i32 8
  store float %second, ptr addrspace(1) %next
  %near = icmp slt i32 %id, %n
  br i1 %near, label %then, label %join
then:
  %q = getelementptr float, ptr addrspace(1) %p, i32 64
  %b = load i32, ptr addrspace(1) %q
  %odd = or i32 %b, 1
  br label %join
join:
  %bits = phi i32 [ %odd, %then ], [ %id, %entry ]
  %last = getelementptr i8, ptr addrspace(1) %to, i32 4
  store i32 %bits, ptr addrspace(1) %last
  ret void
}

; LLVM groups these sums by the order in which it meets them.
; CHECK: remark: {{.*}} 'regrouped', {{.*}} might fuse other float operations
define amdgpu_kernel void @regrouped(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n, float %w) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %before = phi float [ 1.0, %entry ], [ %sum, %loop ]
  %p = getelementptr half, ptr addrspace(1) %x, i32 %i
  %half = load half, ptr addrspace(1) %p
  %a = fpext half %half to float
  %b = sitofp i32 %i to float
  %first = fmul reassoc nsz contract float %b, 0.75
  %second = fmul reassoc nsz contract float %a, %w
  %difference = fsub reassoc nsz contract float %first, %second
  %sum = fadd reassoc nsz contract float %difference, %before
  %next = add nsw i32 %i, 64
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %own = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %sum, ptr addrspace(1) %own
  ret void
}

; A loop with a convergence token cannot be copied.
define amdgpu_kernel void @tokens(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n) convergent {
entry:
  %t = call token @llvm.experimental.convergence.entry()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %h = phi i32 [ 1, %entry ], [ %s, %loop ]
  %l = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ]
  %p = getelementptr i32, ptr addrspace(1) %x, i32 %i
  %a = load i32, ptr addrspace(1) %p
  %f = call i32 @llvm.amdgcn.readfirstlane(i32 %a) [ "convergencectrl"(token %l) ]
  %s = mul i32 %h, %f
  %next = add nsw i32 %i, 64
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %s, ptr addrspace(1) %own
  ret void
}

; No cast takes an aggregate from one copy to the next.
define amdgpu_kernel void @aggregate(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out, i32 %n, float %w) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %pair = phi { float, i32 } [ zeroinitializer, %entry ], [ %parts, %loop ]
  %p = getelementptr float, ptr addrspace(1) %x, i32 %i
  %a = load float, ptr addrspace(1) %p
  %parts = call { float, i32 } @llvm.frexp.f32.i32(float %a)
  %sum = extractvalue { float, i32 } %pair, 0
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  store float %sum, ptr addrspace(1) %to
  %next = add nsw i32 %i, 64
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
