; Any pseudo instruction or call after a trap is at risk, in a kernel or a device function,
; and under optnone too.
; RUN: %llc -mcpu=gfx1100 -O3 -filetype=obj %s -o %t.o -pass-remarks=tandem-repair 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=remark
; RUN: %llc -mcpu=gfx1100 -O0 -filetype=obj %s -o %t.o
; RUN: %llc -mcpu=gfx1100 -global-isel -global-isel-abort=0 -filetype=obj %s -o %t.o
;
; gfx1150 has a trap instruction that works, and so no expansion.
; RUN: %llc -mcpu=gfx1150 -filetype=obj %s -o %t.o -pass-remarks=tandem-repair 2>&1 | count 0
target triple = "amdgcn-amd-amdhsa"

; CHECK-COUNT-3: remark: {{.*}} in 'many', expanded a trap
define amdgpu_kernel void @many(ptr addrspace(1) %out, i32 inreg %n) {
  switch i32 %n, label %done [ i32 1, label %plain
                               i32 2, label %sanitizer
                               i32 3, label %twice ]
plain:
  store volatile i32 1, ptr addrspace(1) %out
  call void @llvm.trap()
  unreachable
sanitizer:
  store volatile i32 2, ptr addrspace(1) %out
  call void @llvm.ubsantrap(i8 7)
  unreachable
twice:
  call void @llvm.debugtrap()
  call void @llvm.trap()
  store volatile i32 3, ptr addrspace(1) %out
  call void @llvm.trap()
  unreachable
done:
  %old = load volatile i64, ptr addrspace(1) %out
  %new = add i64 %old, 5000000000
  store volatile i64 %new, ptr addrspace(1) %out
  ret void
}

declare void @callee()

; CHECK: remark: {{.*}} in 'before_call', expanded a trap
define void @before_call(i32 inreg %n) noinline optnone {
  %bad = icmp eq i32 %n, 0
  br i1 %bad, label %fail, label %go
fail:
  call void @llvm.trap()
  unreachable
go:
  call void @callee()
  ret void
}

define amdgpu_kernel void @nothing_follows(ptr addrspace(1) %out, i32 %n) {
  %bad = icmp eq i32 %n, 0
  br i1 %bad, label %fail, label %go
go:
  store i32 1, ptr addrspace(1) %out
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
