; The low half of a product comes from the 64-bit product that gives the high half.
; RUN: %prove --passes=tandem-rewrite-late %s
; RUN: %llc -mcpu=gfx1100 %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; A round of Philox. The constants are the same in their low 32 bits.
; RULE: product-halves
; WRONG: i64 {{%\w+}}, 3449720151 => i64 0, 3449720151
; CHECK-LABEL: by_constant:
; CHECK-NOT: v_mul
; CHECK: v_mad_u64_u32
; CHECK-NOT: v_{{mul|mad}}
; CHECK: s_setpc
define i32 @by_constant(i32 %x) {
  %low = mul i32 %x, -845247145
  %wide = zext i32 %x to i64
  %product = mul nuw i64 %wide, 3449720151
  %shifted = lshr i64 %product, 32
  %high = trunc i64 %shifted to i32
  %mixed = xor i32 %low, %high
  ret i32 %mixed
}

; RULE: product-halves
; CHECK-LABEL: signed_and_swapped:
; CHECK-NOT: v_mul
; CHECK: v_mad_i64_i32
; CHECK-NOT: v_{{mul|mad}}
; CHECK: s_setpc
define i32 @signed_and_swapped(i32 %x, i32 %y) {
  %wide.x = sext i32 %x to i64
  %wide.y = sext i32 %y to i64
  %product = mul nsw i64 %wide.y, %wide.x
  %shifted = lshr i64 %product, 32
  %high = trunc i64 %shifted to i32
  %low = mul i32 %x, %y
  %mixed = xor i32 %low, %high
  ret i32 %mixed
}

; STAYS
define i32 @other_constant(i32 %x) {
  %low = mul i32 %x, -845247143
  %wide = zext i32 %x to i64
  %product = mul nuw i64 %wide, 3449720151
  %shifted = lshr i64 %product, 32
  %high = trunc i64 %shifted to i32
  %mixed = xor i32 %low, %high
  ret i32 %mixed
}

; STAYS
define i32 @uniform(i32 inreg %x) {
  %low = mul i32 %x, -845247145
  %wide = zext i32 %x to i64
  %product = mul nuw i64 %wide, 3449720151
  %shifted = lshr i64 %product, 32
  %high = trunc i64 %shifted to i32
  %mixed = xor i32 %low, %high
  ret i32 %mixed
}

; Instruction selection would not merge the products of two blocks.
; STAYS
define i32 @other_block(i32 %x, i1 %more) {
  %low = mul i32 %x, -845247145
  %wide = zext i32 %x to i64
  br i1 %more, label %then, label %else
then:
  %product = mul nuw i64 %wide, 3449720151
  %shifted = lshr i64 %product, 32
  %high = trunc i64 %shifted to i32
  %mixed = xor i32 %low, %high
  ret i32 %mixed
else:
  ret i32 %low
}
