; A product of bytes chooses a pointer. That pointer is no term of the sum, and cannot be hidden.
; RUN: %llc -mcpu=gfx1100 %s -o %t.s -pass-remarks=tandem-repair 2>&1 | count 0
; RUN: FileCheck %s --implicit-check-not=v_dot4 < %t.s
; CHECK: global_load_b32
target triple = "amdgcn-amd-amdhsa"

define i32 @pointer_lane(i8 %a, i8 %b, i8 %c, i8 %d, <2 x ptr addrspace(1)> %tables) {
  %wa = zext i8 %a to i32
  %wb = zext i8 %b to i32
  %wc = zext i8 %c to i32
  %wd = zext i8 %d to i32
  %ab = mul i32 %wa, %wb
  %cd = mul i32 %wc, %wd
  %table = extractelement <2 x ptr addrspace(1)> %tables, i32 %ab
  %entry = load i32, ptr addrspace(1) %table
  %sum = add i32 %entry, %cd
  ret i32 %sum
}
