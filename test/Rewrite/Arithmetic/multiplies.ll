; RUN: %prove --passes=tandem-rewrite-late %s

; RULE: multiply-24
; LEMMAS
; WRONG: mul.i24 => mul.u24
define i32 @signed_limit(i32 range(i32 -8388608, 8388608) %a, i16 %b) {
  %wide = sext i16 %b to i32
  %r = mul i32 %a, %wide
  ret i32 %r
}

; RULE: multiply-24
; LEMMAS
define <2 x i32> @unsigned_limit(<2 x i32> %a, <2 x i32> %b) {
  %masked = and <2 x i32> %a, splat (i32 16777215)
  %shifted = lshr <2 x i32> %b, splat (i32 8)
  %r = mul <2 x i32> %masked, %shifted
  ret <2 x i32> %r
}

; STAYS
define i32 @one_too_many(i32 range(i32 -8388608, 8388609) %a, i32 range(i32 0, 4) %b) {
  %r = mul i32 %a, %b
  ret i32 %r
}

; STAYS
define i32 @mixed_signs(i32 range(i32 0, 16777216) %a, i32 range(i32 -1, 4) %b) {
  %r = mul i32 %a, %b
  ret i32 %r
}

; The scalar unit multiplies at the full rate.
; STAYS
define i32 @uniform(i32 inreg range(i32 0, 9) %a, i32 inreg range(i32 0, 9) %b) {
  %r = mul i32 %a, %b
  ret i32 %r
}

; RULE: multiply-24
; LEMMAS
define i32 @dot_product(i32 %x, i32 %y, i8 %scale, i16 %start) {
  %masked = and i32 %x, u0x0f0f0f0f
  %from = sext i16 %start to i32
  %dot = call i32 @llvm.amdgcn.sudot4(i1 false, i32 %masked, i1 true, i32 %y, i32 %from, i1 false)
  %wide = sext i8 %scale to i32
  %r = mul i32 %dot, %wide
  ret i32 %r
}

; The dot product reaches 4 * 128 * 128, which makes 2 ^ 23 here.
; STAYS
define i32 @dot_product_too_large(i32 %x, i32 %y, i32 range(i32 -1, 2) %scale) {
  %dot = call i32 @llvm.amdgcn.sudot4(i1 true, i32 %x, i1 true, i32 %y, i32 8323072, i1 false)
  %r = mul i32 %dot, %scale
  ret i32 %r
}

; STAYS
define i32 @dot_product_saturates(i32 %x, i32 range(i32 -1, 2) %scale) {
  %dot = call i32 @llvm.amdgcn.udot4(i32 %x, i32 %x, i32 -5, i1 true)
  %r = mul i32 %dot, %scale
  ret i32 %r
}

; RULE: multiply-24
; LEMMAS
define i32 @wmma(<2 x i32> %a, <2 x i32> %b, i8 %scale) {
  %tile = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 false, <2 x i32> %a, i1 false, <2 x i32> %b, <8 x i32> splat (i32 0), i1 true)
  %sum = extractelement <8 x i32> %tile, i32 3
  %wide = sext i8 %scale to i32
  %r = mul i32 %sum, %wide
  ret i32 %r
}

; 16 * 15 * 15 more makes 2 ^ 23.
; STAYS
define i32 @wmma_too_large(<2 x i32> %a, <2 x i32> %b, i8 %scale) {
  %tile = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 false, <2 x i32> %a, i1 false, <2 x i32> %b, <8 x i32> splat (i32 8385008), i1 true)
  %sum = extractelement <8 x i32> %tile, i32 3
  %wide = sext i8 %scale to i32
  %r = mul i32 %sum, %wide
  ret i32 %r
}

; RULE: multiply-24
; LEMMAS
define i32 @work_item(i32 %x) !reqd_work_group_size !{i32 64, i32 4, i32 1} {
  %id = call i32 @llvm.amdgcn.workitem.id.y()
  %row = shl i32 %id, 22
  %field = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 3, i32 24)
  %r = mul i32 %row, %field
  ret i32 %r
}

; STAYS
define i32 @larger_work_group(i32 range(i32 0, 9) %x) !reqd_work_group_size !{i32 64, i32 5, i32 1} {
  %id = call i32 @llvm.amdgcn.workitem.id.y()
  %row = shl i32 %id, 22
  %r = mul i32 %row, %x
  ret i32 %r
}

; RULE: multiply-24
; LEMMAS
define i32 @guarded(i32 noundef %a, i32 %b) {
entry:
  %small = icmp ult i32 %a, 5000
  br i1 %small, label %then, label %end
then:
  %low = call i32 @llvm.smax.i32(i32 %b, i32 -7)
  %clamped = call i32 @llvm.smin.i32(i32 %low, i32 7)
  %product = mul i32 %a, %clamped
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ %product, %then ]
  ret i32 %r
}

; STAYS
define i32 @after_the_guard(i32 noundef %a, i32 range(i32 0, 9) %b) {
entry:
  %small = icmp ult i32 %a, 5000
  br i1 %small, label %then, label %end
then:
  br label %end
end:
  %r = mul i32 %a, %b
  ret i32 %r
}

; RULE: constant-factor
; WRONG: i32 786432 => i32 786433
define i32 @small_times_constant(i16 %a) {
  %wide = sext i16 %a to i32
  %r = mul i32 %wide, 786432
  ret i32 %r
}

; RULE: constant-factor
; WRONG: shl i32 => shl nuw i32
define <2 x i32> @two_shifts(<2 x i32> %a, i32 %b) {
  %first = extractelement <2 x i32> %a, i32 0
  %product = mul i32 %first, 36
  %r = insertelement <2 x i32> %a, i32 %product, i32 1
  ret <2 x i32> %r
}

; RULE: constant-factor
define i32 @difference_of_shifts(i32 %a) {
  %r = mul i32 %a, 28
  ret i32 %r
}

; RULE: constant-factor
define i32 @three_terms(i32 %a) {
  %r = mul i32 %a, 11
  ret i32 %r
}

; STAYS
define i32 @too_many_shifts(i32 %a) {
  %r = mul i32 %a, 85
  ret i32 %r
}

; RULE: constant-factor
; WRONG: , 18 => , 3
define i32 @shared_product(i32 %a) {
  %next = add i32 %a, 3
  %product = mul i32 %next, 6
  %r = xor i32 %product, %a
  ret i32 %r
}

; STAYS
define i32 @one_wide_arm(i1 %c, i32 range(i32 0, 256) %a, i32 %wide, i32 range(i32 0, 256) %b) {
  %either = select i1 %c, i32 %a, i32 %wide
  %r = mul i32 %either, %b
  ret i32 %r
}
