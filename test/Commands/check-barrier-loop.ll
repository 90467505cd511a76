; LLVM 22 deletes the wait of the fence at the loop's top, where nothing is pending on entry. The
; other two barriers keep theirs.
; RUN: llc -mcpu=gfx1100 -O3 %s -filetype=obj -o %t.o
; RUN: %status 0 tandem check %t.o | FileCheck %s
; CHECK: warning: barrier in relay (gfx1100): the LDS write at 0x{{[0-9a-f]+}} can reach it
; CHECK: 1 warning about barriers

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
