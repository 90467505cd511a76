; As in sign-bytes.cl, but the packed word is used in another block.
; DEFINE: %{run} = tandem run %t.s --grid=1 --arg='i32[2]:-2130706432,0x123456' --print=0
; RUN: llc -mcpu=gfx1100 %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
; RUN: %llc -mcpu=gfx1100 %s -o %t.s && %{run} | FileCheck %s
; STOCK: 305419905 0{{$}}
; CHECK: -127 0{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @through_phi(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %second = getelementptr i32, ptr addrspace(1) %first, i32 1
  %x = load i32, ptr addrspace(1) %first
  %y = load i32, ptr addrspace(1) %second
  %is_zero = icmp eq i32 %y, 0
  br i1 %is_zero, label %end, label %pack
pack:
  %low = ashr i32 %x, 24
  %high = shl i32 %y, 8
  %word = or i32 %low, %high
  store i32 0, ptr addrspace(1) %second
  br label %end
end:
  %result = phi i32 [ 1, %entry ], [ %word, %pack ]
  store i32 %result, ptr addrspace(1) %first
  ret void
}
