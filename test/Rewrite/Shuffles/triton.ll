; Triton launches groups of one dimension, so its work-item id holds the lane number.
; RUN: %opt -mcpu=gfx1100 -passes=tandem-rewrite -S %s | FileCheck %s
; RUN: sed s/LLVMDialectModule/other/ %s | %opt -mcpu=gfx1100 -passes=tandem-rewrite -S | FileCheck %s --check-prefix=STAYS
; RUN: sed 's/^;Y//' %s | %opt -mcpu=gfx1100 -passes=tandem-rewrite -S | FileCheck %s --check-prefix=STAYS
; CHECK: call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %id, i32 360, i32 15, i32 15, i1 true)
; STAYS: call i32 @llvm.amdgcn.ds.bpermute
source_filename = "LLVMDialectModule"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @flip(ptr addrspace(1) inreg %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
;Y %y = call i32 @llvm.amdgcn.workitem.id.y()
  %scaled = shl i32 %id, 2
  %lane = and i32 %scaled, 124
  %address = xor i32 %lane, 32
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %id)
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %r, ptr addrspace(1) %at
  ret void
}
