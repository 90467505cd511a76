; A call of llvm.amdgcn.mul.u24 ignores the top bytes, with no mask in the input.
; DEFINE: %{run} = tandem run %t.s --grid=1 --arg='u32[2]:0x01000003,0x02000005' --arg='u64[1]:100' --print=1
; RUN: llc -mcpu=gfx1100 %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
; RUN: %llc -mcpu=gfx1100 %s -o %t.s -pass-remarks=tandem-repair 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: %{run} | FileCheck %s
; RUN: %llc -mcpu=gfx1100 -O0 %s -o %t.s && %{run} | FileCheck %s
; RUN: %llc -mcpu=gfx1100 -global-isel %s -o %t.s && %{run} | FileCheck %s
; STOCK: 562950137970803
; CHECK: {{(^| )115$}}
; REMARK: in 'called', masked the factors of a 24-bit multiply
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @called(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <2 x i32>, ptr addrspace(1) %in, i32 %t
  %factors = load <2 x i32>, ptr addrspace(1) %at
  %a = extractelement <2 x i32> %factors, i32 0
  %b = extractelement <2 x i32> %factors, i32 1
  %product = call i64 @llvm.amdgcn.mul.u24.i64(i32 %a, i32 %b)
  %old = load i64, ptr addrspace(1) %out
  %sum = add i64 %product, %old
  store i64 %sum, ptr addrspace(1) %out
  ret void
}
