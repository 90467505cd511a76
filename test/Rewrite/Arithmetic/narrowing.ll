; RUN: %prove --passes=tandem-rewrite-late %s

%Record = type { float, [8 x i32] }

; RULE: narrow-offset
; WRONG: i32 36 => i32 32
define ptr addrspace(1) @record(ptr addrspace(1) inreg %base, i16 %index) {
  %wide = zext i16 %index to i64
  %r = getelementptr inbounds nuw %Record, ptr addrspace(1) %base, i64 %wide, i32 1, i64 2
  ret ptr addrspace(1) %r
}

; RULE: narrow-offset
; WRONG: i64 -1536 => i64 0
define ptr addrspace(1) @signed_index(ptr addrspace(1) inreg %base, i8 %index) {
  %wide = sext i8 %index to i64
  %r = getelementptr inbounds [3 x float], ptr addrspace(1) %base, i64 %wide
  ret ptr addrspace(1) %r
}

; RULE: narrow-offset
define ptr @last_offset(ptr %base, i32 range(i32 -1, 1073741823) %index) {
  %next = add i32 %index, 1
  %wide = sext i32 %next to i64
  %before = add i64 %wide, -2
  %r = getelementptr inbounds float, ptr %base, i64 %before
  ret ptr %r
}

; STAYS
define ptr @offset_too_large(ptr %base, i32 range(i32 -1, 1073741824) %index) {
  %next = add i32 %index, 1
  %wide = sext i32 %next to i64
  %r = getelementptr inbounds float, ptr %base, i64 %wide
  ret ptr %r
}

; RULE: narrow-offset
define ptr addrspace(3) @lds(ptr addrspace(3) %base, i32 %index) {
  %r = getelementptr inbounds [33 x float], ptr addrspace(3) %base, i32 %index, i32 1
  ret ptr addrspace(3) %r
}

; RULE: narrow-64 multiply-24
; LEMMAS
; WRONG: sext i32 => zext i32
define i64 @product(i16 %a, i8 %b) {
  %x = sext i16 %a to i64
  %y = zext i8 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}

; RULE: narrow-64
; LEMMAS
define i64 @wide_product(i32 %a, i64 %b) {
  %x = sext i32 %a to i64
  %low = call i64 @llvm.smax.i64(i64 %b, i64 -2147483647)
  %high = call i64 @llvm.smin.i64(i64 %low, i64 2147483646)
  %y = add i64 %high, 1
  %r = mul i64 %x, %y
  ret i64 %r
}

; RULE: narrow-64
define i64 @sum_and_shift(i16 %a, i64 range(i64 0, 16) %b) {
  %x = zext i16 %a to i64
  %shifted = shl i64 %x, %b
  %r = sub i64 %b, %shifted
  ret i64 %r
}

; STAYS
define i64 @sum_carries(i32 %a, i1 %b) {
  %x = zext i32 %a to i64
  %y = zext i1 %b to i64
  %r = add i64 %x, %y
  ret i64 %r
}

; RULE: narrow-64
; WRONG: icmp ult => icmp slt
define i1 @signed_order_of_unsigned(i32 %a, i64 range(i64 0, 4294967296) %b) {
  %x = zext i32 %a to i64
  %r = icmp slt i64 %x, %b
  ret i1 %r
}

; RULE: narrow-64
define i64 @unsigned_order_of_signed(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %r = call i64 @llvm.umin.i64(i64 %x, i64 %y)
  ret i64 %r
}

; RULE: narrow-64
define i64 @signed_shift_of_unsigned(i32 %a, i64 range(i64 0, 32) %b) {
  %x = zext i32 %a to i64
  %r = ashr i64 %x, %b
  ret i64 %r
}

; STAYS
define i64 @unsigned_shift_of_signed(i32 %a, i64 range(i64 0, 32) %b) {
  %x = sext i32 %a to i64
  %r = lshr i64 %x, %b
  ret i64 %r
}

; STAYS
define i64 @long_shift(i32 %a, i64 range(i64 0, 33) %b) {
  %x = zext i32 %a to i64
  %r = lshr i64 %x, %b
  ret i64 %r
}

; RULE: narrow-64
define i64 @division(i32 range(i32 -256, 0) %a) {
  %x = zext i32 %a to i64
  %r = sdiv i64 %x, 3
  ret i64 %r
}

; RULE: narrow-64
; WRONG: uitofp => sitofp
define float @conversion(i64 range(i64 0, 4294967296) %a) {
  %r = sitofp i64 %a to float
  ret float %r
}

; RULE: signed-word-factor
; NARROW: 4
; WRONG: , 31 => , 1
define i64 @word_times_long(i32 %a, i64 %b) {
  %x = sext i32 %a to i64
  %r = mul i64 %b, %x
  ret i64 %r
}

; The result fits a word, but the distance does not.
; STAYS
define i64 @far_shift(i64 range(i64 0, 1) %a, i64 range(i64 0, 64) %n) {
  %r = shl i64 %a, %n
  ret i64 %r
}
