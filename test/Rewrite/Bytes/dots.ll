; Sums of bytes and of their products.
; RUN: %prove %s

target triple = "amdgcn-amd-amdhsa"

; RULE: byte-dot
; WRONG: i1 true => i1 false
define i32 @signed(i32 %a, i32 %b, i32 %start) {
  %a.v = bitcast i32 %a to <4 x i8>
  %x = sext <4 x i8> %a.v to <4 x i32>
  %b.v = bitcast i32 %b to <4 x i8>
  %y = sext <4 x i8> %b.v to <4 x i32>
  %p = mul <4 x i32> %x, %y
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  %r = add i32 %sum, %start
  ret i32 %r
}

; RULE: byte-dot
define i32 @unsigned(i32 %a, i32 %b, i32 %start) {
  %a.v = bitcast i32 %a to <4 x i8>
  %x = zext <4 x i8> %a.v to <4 x i32>
  %b.v = bitcast i32 %b to <4 x i8>
  %y = zext <4 x i8> %b.v to <4 x i32>
  %p = mul <4 x i32> %x, %y
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  %r = add i32 %sum, %start
  ret i32 %r
}

; RULE: byte-dot
; WRONG: i1 false => i1 true
define i32 @mixed(i32 %a, i32 %b, i32 %start) {
  %a.v = bitcast i32 %a to <4 x i8>
  %x = zext <4 x i8> %a.v to <4 x i32>
  %b.v = bitcast i32 %b to <4 x i8>
  %y = sext <4 x i8> %b.v to <4 x i32>
  %p = mul <4 x i32> %x, %y
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  %r = add i32 %sum, %start
  ret i32 %r
}

; RULE: byte-dot
; WRONG: sub i32 => add i32
define i32 @subtracted(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %x = sext <4 x i8> %a.v to <4 x i32>
  %b.v = bitcast i32 %b to <4 x i8>
  %y = sext <4 x i8> %b.v to <4 x i32>
  %p = mul <4 x i32> %x, %y
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  %r = sub i32 7, %sum
  ret i32 %r
}

; RULE: byte-dot
define i32 @two_words(i64 %a, i64 %b, i32 %start) {
  %a.v = bitcast i64 %a to <8 x i8>
  %x = sext <8 x i8> %a.v to <8 x i32>
  %b.v = bitcast i64 %b to <8 x i8>
  %y = zext <8 x i8> %b.v to <8 x i32>
  %p = mul <8 x i32> %x, %y
  %sum = call i32 @llvm.vector.reduce.add(<8 x i32> %p)
  %r = add i32 %sum, %start
  ret i32 %r
}

; RULE: byte-dot
; WRONG: i1 true => i1 false
define i32 @nibbles(i32 %a, i32 %b, i32 %start) {
  %a.v = bitcast i32 %a to <8 x i4>
  %x = sext <8 x i4> %a.v to <8 x i32>
  %b.v = bitcast i32 %b to <8 x i4>
  %y = zext <8 x i4> %b.v to <8 x i32>
  %p = mul <8 x i32> %x, %y
  %sum = call i32 @llvm.vector.reduce.add(<8 x i32> %p)
  %r = add i32 %sum, %start
  ret i32 %r
}

; RULE: byte-dot
; WRONG: 16843009 => 16843008
define i32 @signed_bytes(i32 %a, i32 %start) {
  %a.v = bitcast i32 %a to <4 x i8>
  %x = sext <4 x i8> %a.v to <4 x i32>
  %p = mul <4 x i32> %x, splat (i32 1)
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  %r = add i32 %sum, %start
  ret i32 %r
}

; RULE: byte-dot
; WRONG: i32 0 => i32 1
define i32 @unsigned_bytes(i32 %a, i32 %start) {
  %a.v = bitcast i32 %a to <4 x i8>
  %x = zext <4 x i8> %a.v to <4 x i32>
  %p = mul <4 x i32> %x, splat (i32 1)
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  %r = add i32 %sum, %start
  ret i32 %r
}

; RULE: byte-dot
define i32 @weights(i32 %a, i32 %start) {
  %a.v = bitcast i32 %a to <4 x i8>
  %x = zext <4 x i8> %a.v to <4 x i32>
  %p = mul <4 x i32> %x, <i32 77, i32 150, i32 29, i32 0>
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  %r = add i32 %sum, %start
  ret i32 %r
}

; RULE: byte-dot
define i32 @distances(i32 %a, i32 %b, i32 %start) {
  %a.v = bitcast i32 %a to <4 x i8>
  %x = zext <4 x i8> %a.v to <4 x i32>
  %b.v = bitcast i32 %b to <4 x i8>
  %y = zext <4 x i8> %b.v to <4 x i32>
  %d = sub <4 x i32> %x, %y
  %p = call <4 x i32> @llvm.abs(<4 x i32> %d, i1 false)
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  %r = add i32 %sum, %start
  ret i32 %r
}

; These products need 16 bits.
; STAYS
define i32 @wide_factors(i64 %a, i64 %b, i32 %start) {
  %a.v = bitcast i64 %a to <4 x i16>
  %x = sext <4 x i16> %a.v to <4 x i32>
  %b.v = bitcast i64 %b to <4 x i16>
  %y = sext <4 x i16> %b.v to <4 x i32>
  %p = mul <4 x i32> %x, %y
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  %r = add i32 %sum, %start
  ret i32 %r
}

; No one sign suits these weights.
; STAYS
define i32 @mixed_weights(i32 %a, i32 %start) {
  %a.v = bitcast i32 %a to <4 x i8>
  %x = zext <4 x i8> %a.v to <4 x i32>
  %p = mul <4 x i32> %x, <i32 200, i32 -1, i32 201, i32 -2>
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  %r = add i32 %sum, %start
  ret i32 %r
}

; The sum wraps before it is extended.
; RULE: byte-dot
define i32 @narrow_sum(i32 %a) {
  %a.v = bitcast i32 %a to <4 x i8>
  %x = zext <4 x i8> %a.v to <4 x i16>
  %p = mul <4 x i16> %x, splat (i16 255)
  %sum = call i16 @llvm.vector.reduce.add(<4 x i16> %p)
  %r = zext i16 %sum to i32
  ret i32 %r
}

; Three products, with the operands in any order, and a term that is none.
; RULE: byte-dot
define i32 @three_of_four(i32 %a, i32 %b, i32 %other) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %a0.b = extractelement <4 x i8> %a.v, i32 0
  %a0 = sext i8 %a0.b to i32
  %b0.b = extractelement <4 x i8> %b.v, i32 0
  %b0 = zext i8 %b0.b to i32
  %a1.b = extractelement <4 x i8> %a.v, i32 1
  %a1 = sext i8 %a1.b to i32
  %b1.b = extractelement <4 x i8> %b.v, i32 1
  %b1 = zext i8 %b1.b to i32
  %a3.b = extractelement <4 x i8> %a.v, i32 3
  %a3 = sext i8 %a3.b to i32
  %b3.b = extractelement <4 x i8> %b.v, i32 3
  %b3 = zext i8 %b3.b to i32
  %p0 = mul i32 %a0, %b0
  %p1 = mul i32 %b1, %a1
  %p3 = mul i32 %a3, %b3
  %s = add i32 %p3, %p0
  %t = sub i32 %s, %other
  %r = add i32 %p1, %t
  ret i32 %r
}

; RULE: byte-dot
define i32 @byte_loads(ptr addrspace(1) noundef %p, i32 %start) {
  %p0 = getelementptr i8, ptr addrspace(1) %p, i64 0
  %e0 = load i8, ptr addrspace(1) %p0
  %x0 = sext i8 %e0 to i32
  %s0 = add i32 %start, %x0
  %p1 = getelementptr i8, ptr addrspace(1) %p, i64 1
  %e1 = load i8, ptr addrspace(1) %p1
  %x1 = sext i8 %e1 to i32
  %s1 = add i32 %s0, %x1
  %p2 = getelementptr i8, ptr addrspace(1) %p, i64 2
  %e2 = load i8, ptr addrspace(1) %p2
  %x2 = sext i8 %e2 to i32
  %s2 = add i32 %s1, %x2
  %p3 = getelementptr i8, ptr addrspace(1) %p, i64 3
  %e3 = load i8, ptr addrspace(1) %p3
  %x3 = sext i8 %e3 to i32
  %s3 = add i32 %s2, %x3
  ret i32 %s3
}

; The loads cannot be merged, and gathering their bytes gains nothing.
; STAYS
define i32 @loads_among_stores(ptr addrspace(1) noundef %p, i32 %start) {
  %p0 = getelementptr i8, ptr addrspace(1) %p, i64 0
  %e0 = load i8, ptr addrspace(1) %p0
  %x0 = sext i8 %e0 to i32
  %s0 = add i32 %start, %x0
  store i8 0, ptr addrspace(1) %p
  %p1 = getelementptr i8, ptr addrspace(1) %p, i64 1
  %e1 = load i8, ptr addrspace(1) %p1
  %x1 = sext i8 %e1 to i32
  %s1 = add i32 %s0, %x1
  store i8 0, ptr addrspace(1) %p
  %p2 = getelementptr i8, ptr addrspace(1) %p, i64 2
  %e2 = load i8, ptr addrspace(1) %p2
  %x2 = sext i8 %e2 to i32
  %s2 = add i32 %s1, %x2
  store i8 0, ptr addrspace(1) %p
  %p3 = getelementptr i8, ptr addrspace(1) %p, i64 3
  %e3 = load i8, ptr addrspace(1) %p3
  %x3 = sext i8 %e3 to i32
  %s3 = add i32 %s2, %x3
  ret i32 %s3
}

; One word would hold other bytes than these.
; STAYS
define i32 @loads_with_gaps(ptr addrspace(1) noundef %p, i32 %start) {
  %p0 = getelementptr i8, ptr addrspace(1) %p, i64 0
  %e0 = load i8, ptr addrspace(1) %p0
  %x0 = sext i8 %e0 to i32
  %s0 = add i32 %start, %x0
  %p1 = getelementptr i8, ptr addrspace(1) %p, i64 2
  %e1 = load i8, ptr addrspace(1) %p1
  %x1 = sext i8 %e1 to i32
  %s1 = add i32 %s0, %x1
  %p2 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %e2 = load i8, ptr addrspace(1) %p2
  %x2 = sext i8 %e2 to i32
  %s2 = add i32 %s1, %x2
  %p3 = getelementptr i8, ptr addrspace(1) %p, i64 6
  %e3 = load i8, ptr addrspace(1) %p3
  %x3 = sext i8 %e3 to i32
  %s3 = add i32 %s2, %x3
  ret i32 %s3
}
