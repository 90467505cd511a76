; The low byte of -1 is 255. The low byte of the 16-bit field 0x1234 is 0x34, and the hardware reads
; the width 48 as 16. LLVM drops both of the byte extracts.
; DEFINE: %{run} = tandem run %t.s --kernel=faulty --grid=1 --arg='i32[2]' --arg=i32:-1 --arg=i32:0x1234 \
; DEFINE:   --arg=i32:0 --print=0
; RUN: llc -mcpu=gfx1100 %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
; RUN: %llc -mcpu=gfx1100 %s -o %t.s -pass-remarks=tandem-repair 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
; RUN: %{run} | FileCheck %s
; STOCK: -1 4660
; REMARK: in 'faulty', kept LLVM from dropping the mask of a bit field
; REMARK: in 'faulty', cut the width of a bit field to the five bits that count
; CHECK: 255 52
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @faulty(ptr addrspace(1) %out, i32 %x, i32 %y, i32 %offset) {
  %small = ashr i32 %x, 28
  %unsigned = call i32 @llvm.amdgcn.ubfe.i32(i32 %small, i32 0, i32 8)
  store i32 %unsigned, ptr addrspace(1) %out
  %field = call i32 @llvm.amdgcn.sbfe.i32(i32 %y, i32 %offset, i32 48)
  %signed = call i32 @llvm.amdgcn.sbfe.i32(i32 %field, i32 0, i32 8)
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %signed, ptr addrspace(1) %second
  ret void
}

define amdgpu_kernel void @sound(ptr addrspace(1) %out, i32 %x, i32 %offset) {
  %field = call i32 @llvm.amdgcn.sbfe.i32(i32 %x, i32 %offset, i32 16)
  %unsigned = call i32 @llvm.amdgcn.ubfe.i32(i32 %field, i32 0, i32 8)
  store i32 %unsigned, ptr addrspace(1) %out
  ret void
}

; RUN: %llc -mcpu=gfx1100 %s -o %t.s
; RUN: tandem run %t.s --kernel=whole --grid=1 --arg='i32[1]' --arg=i32:0x18234 --arg=i32:0 --print=0 \
; RUN:   | FileCheck %s --check-prefix=WHOLE
; WHOLE: -32204{{$}}
define amdgpu_kernel void @whole(ptr addrspace(1) %out, i32 %x, i32 %offset) {
  %field = call i32 @llvm.amdgcn.sbfe.i32(i32 %x, i32 %offset, i32 48)
  store i32 %field, ptr addrspace(1) %out
  ret void
}
