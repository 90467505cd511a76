; LLVM's branch around a 64-bit division keeps the product before it from fusing with the sum after it.
; RUN: llc -mcpu=gfx1100 %s -o %t.stock.s
; RUN: %llc -mcpu=gfx1100 -tandem=wave=keep,search=none -pass-remarks-missed=tandem-rewrite %s -o %t.s 2>&1 \
; RUN:   | FileCheck %s
; RUN: tandem equiv --strict %t.stock.s %t.s
; CHECK: a 64-bit division stays

; With a sum that takes in no product, the rule fires.
; RUN: sed 's/fadd contract float %%product/fadd contract float %%x/' %s \
; RUN:   | %llc -mcpu=gfx1100 -tandem=wave=keep,search=none -pass-remarks=tandem-rewrite -o %t.fired.s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=FIRES
; FIRES: (uniform-divisor)
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %q, i64 %d0, i32 %n, float %s) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %d = or i64 %d0, 1
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi float [1.0, %entry], [%sum2, %loop]
  %acc = phi i64 [0, %entry], [%acc2, %loop]
  %at = add i32 %i, %id
  %p = getelementptr float, ptr addrspace(1) %in, i32 %at
  %x = load float, ptr addrspace(1) %p
  %product = fmul contract float %x, %s
  %bits = bitcast float %product to i32
  %w = sext i32 %bits to i64
  %w2 = add i64 %w, %acc
  %quot = udiv i64 %w2, %d
  %acc2 = add i64 %acc, %quot
  %sum2 = fadd contract float %product, %sum
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %o = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %sum2, ptr addrspace(1) %o
  %o2 = getelementptr i64, ptr addrspace(1) %q, i32 %id
  store i64 %acc2, ptr addrspace(1) %o2
  ret void
}
