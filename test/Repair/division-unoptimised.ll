; At -O0 the DAG divides 0xffffffff, which has many sign bits, as a 24-bit number.
; DEFINE: %{run} = tandem run %t.s --grid=1 --arg='u32[1]' --arg=i32:-1 --arg=i32:0x70000 --print=0
; RUN: llc -O0 -mcpu=gfx1100 %s -o %t.s && %{run} | not FileCheck %s
; RUN: %llc -O0 -mcpu=gfx1100 %s -o %t.s -pass-remarks=tandem-repair 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: %{run} | FileCheck %s
; RUN: %llc -mcpu=gfx1100 %s -o %t.s -pass-remarks=tandem-repair 2>&1 | count 0
; RUN: %{run} | FileCheck %s
; REMARK: in 'divide', kept LLVM from doing an unsigned division as a signed one
; CHECK: 613566756
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @divide(ptr addrspace(1) %out, i32 %x, i32 %y) {
  %dividend = ashr i32 %x, 16
  %divisor = ashr i32 %y, 16
  %quotient = udiv i32 %dividend, %divisor
  store i32 %quotient, ptr addrspace(1) %out
  ret void
}
