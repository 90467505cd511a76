; A loop ends with a write to LDS and begins with a fenced barrier, as Triton's pipelined matmul does.
; LLVM deletes the fence's wait, because nothing is pending when the loop is entered. At -O0 it
; deletes no wait, so that build is the reference.
; RUN: llc -mcpu=gfx1100 -O0 %s -o %t.right.s
; RUN: llc -mcpu=gfx1100 -O3 %s -o %t.stock.s
; RUN: not tandem equiv %t.right.s %t.stock.s | FileCheck %s --check-prefix=STOCK
; RUN: %llc -mcpu=gfx1100 -O3 %s -o %t.s -pass-remarks=tandem-repair 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: tandem equiv --strict %t.right.s %t.s
; RUN: %llc -mcpu=gfx1100 -O1 -tandem=wave=64 -global-isel %s -o %t.s
; RUN: tandem equiv --strict %t.right.s %t.s
; STOCK: different (missing-wait)
; REMARK: in 'relay', restored a fence's wait for lgkmcnt that LLVM deleted
; REMARK-NOT: remark
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [128 x i32] poison, align 4
define amdgpu_kernel void @relay(ptr addrspace(1) %out, i32 %rounds) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %t, 64
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %t, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %theirs
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %sum = add i32 %got, %i
  store i32 %sum, ptr addrspace(3) %mine
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %rounds
  br i1 %more, label %loop, label %done
done:
  store i32 %sum, ptr addrspace(1) %at
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="128,128" }
