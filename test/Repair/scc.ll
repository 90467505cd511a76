; 2 + 1 is not above 2 * (2 + 1), so the select gives n. LLVM deletes the s_and that sets SCC for it,
; and it reads the overflow of n + m instead.
; DEFINE: %{run} = tandem run %t.s --kernel=faulty --grid=1 --arg='u32[1]' --arg=u32:2147483647 \
; DEFINE:   --arg=u32:5 --arg=f32:2 --print=0
; RUN: llc -mcpu=gfx1100 %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
; RUN: %llc -mcpu=gfx1100 -tandem=pair=safe,wave=keep %s -o %t.s -pass-remarks=tandem-repair 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
; RUN: %{run} | FileCheck %s
; RUN: %llc -mcpu=gfx1100 -mattr=+wavefrontsize64 %s -o %t.s && %{run} | FileCheck %s
; STOCK: 2147483652
; REMARK: in 'faulty', kept an s_and that sets the condition of a scalar select
; CHECK: 2147483647
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @faulty(ptr addrspace(1) %out, i32 %n, i32 %m, float %x) {
  %next = fadd float %x, 1.0
  %product = fmul float %x, %next
  %above = fcmp ogt float %next, %product
  %sum = add i32 %n, %m
  %chosen = select i1 %above, i32 %sum, i32 %n
  %pinned = call i32 asm sideeffect "", "=s,0"(i32 %chosen)
  br i1 %above, label %end, label %below
below:
  store volatile i32 %m, ptr addrspace(1) %out
  br label %end
end:
  store volatile i32 %pinned, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @sound(ptr addrspace(1) %out, float %x) {
  %next = fadd float %x, 1.0
  %product = fmul float %x, %next
  %above = fcmp ogt float %next, %product
  br i1 %above, label %end, label %below
below:
  store volatile i32 1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
