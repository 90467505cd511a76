; Look-ups in small tables.
; RUN: %prove %s

target triple = "amdgcn-amd-amdhsa"

@four = addrspace(4) constant [4 x i8] c"\03\4D\C8\09"
@six = addrspace(4) constant [6 x i8] c"\01\02\03\05\08\0D"
@sixteen = addrspace(4) constant [16 x i8] c"\82\02\CC\E0\3E\E6\D8\14\9A\6A\84\E8\96\8E\D0\5C"
@thirty_two = addrspace(4) constant [32 x i8] c"\07\4D\02\21\AA\A2\09\D5\15\BA\CE\51\3E\95\5B\8B\2A\33\A6\88\D4\8F\B4\48\46\AE\85\C6\76\90\19\0C"
@signed = addrspace(4) constant [4 x i32] [i32 -3, i32 77, i32 -128, i32 9]
@unknown = external addrspace(4) global [8 x i8], align 4
@written = addrspace(1) global [8 x i8] zeroinitializer

; RULE: byte-words
; WRONG: 50529027 => 16843009
define i32 @two_bit_indices(i32 noundef %a) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 3
  %p0 = getelementptr i8, ptr addrspace(4) @four, i32 %i0
  %e0 = load i8, ptr addrspace(4) %p0
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %s1 = lshr i32 %a, 2
  %i1 = and i32 %s1, 3
  %p1 = getelementptr i8, ptr addrspace(4) @four, i32 %i1
  %e1 = load i8, ptr addrspace(4) %p1
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %s2 = lshr i32 %a, 4
  %i2 = and i32 %s2, 3
  %p2 = getelementptr i8, ptr addrspace(4) @four, i32 %i2
  %e2 = load i8, ptr addrspace(4) %p2
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %s3 = lshr i32 %a, 6
  %i3 = and i32 %s3, 3
  %p3 = getelementptr i8, ptr addrspace(4) @four, i32 %i3
  %e3 = load i8, ptr addrspace(4) %p3
  %r = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: 134744072 => 0
define i32 @nibble_indices(i32 noundef %a) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 15
  %p0 = getelementptr i8, ptr addrspace(4) @sixteen, i32 %i0
  %e0 = load i8, ptr addrspace(4) %p0
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %s1 = lshr i32 %a, 4
  %i1 = and i32 %s1, 15
  %p1 = getelementptr i8, ptr addrspace(4) @sixteen, i32 %i1
  %e1 = load i8, ptr addrspace(4) %p1
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %s2 = lshr i32 %a, 8
  %i2 = and i32 %s2, 15
  %p2 = getelementptr i8, ptr addrspace(4) @sixteen, i32 %i2
  %e2 = load i8, ptr addrspace(4) %p2
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %s3 = lshr i32 %a, 12
  %i3 = and i32 %s3, 15
  %p3 = getelementptr i8, ptr addrspace(4) @sixteen, i32 %i3
  %e3 = load i8, ptr addrspace(4) %p3
  %r = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @five_bit_indices(i32 noundef %a) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 31
  %p0 = getelementptr i8, ptr addrspace(4) @thirty_two, i32 %i0
  %e0 = load i8, ptr addrspace(4) %p0
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 31
  %p1 = getelementptr i8, ptr addrspace(4) @thirty_two, i32 %i1
  %e1 = load i8, ptr addrspace(4) %p1
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %s2 = lshr i32 %a, 16
  %i2 = and i32 %s2, 31
  %p2 = getelementptr i8, ptr addrspace(4) @thirty_two, i32 %i2
  %e2 = load i8, ptr addrspace(4) %p2
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %s3 = lshr i32 %a, 24
  %i3 = and i32 %s3, 31
  %p3 = getelementptr i8, ptr addrspace(4) @thirty_two, i32 %i3
  %e3 = load i8, ptr addrspace(4) %p3
  %r = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @unknown_contents(i32 noundef %a) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 7
  %p0 = getelementptr i8, ptr addrspace(4) @unknown, i32 %i0
  %e0 = load i8, ptr addrspace(4) %p0
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 7
  %p1 = getelementptr i8, ptr addrspace(4) @unknown, i32 %i1
  %e1 = load i8, ptr addrspace(4) %p1
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %s2 = lshr i32 %a, 16
  %i2 = and i32 %s2, 7
  %p2 = getelementptr i8, ptr addrspace(4) @unknown, i32 %i2
  %e2 = load i8, ptr addrspace(4) %p2
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %s3 = lshr i32 %a, 24
  %i3 = and i32 %s3, 7
  %p3 = getelementptr i8, ptr addrspace(4) @unknown, i32 %i3
  %e3 = load i8, ptr addrspace(4) %p3
  %r = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; STAYS
define i32 @index_may_leave_table(i32 noundef %a) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 7
  %p0 = getelementptr i8, ptr addrspace(4) @six, i32 %i0
  %e0 = load i8, ptr addrspace(4) %p0
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 7
  %p1 = getelementptr i8, ptr addrspace(4) @six, i32 %i1
  %e1 = load i8, ptr addrspace(4) %p1
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %s2 = lshr i32 %a, 16
  %i2 = and i32 %s2, 7
  %p2 = getelementptr i8, ptr addrspace(4) @six, i32 %i2
  %e2 = load i8, ptr addrspace(4) %p2
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %s3 = lshr i32 %a, 24
  %i3 = and i32 %s3, 7
  %p3 = getelementptr i8, ptr addrspace(4) @six, i32 %i3
  %e3 = load i8, ptr addrspace(4) %p3
  %r = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; STAYS
define i32 @table_may_change(i32 noundef %a) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 7
  %p0 = getelementptr i8, ptr addrspace(1) @written, i32 %i0
  %e0 = load i8, ptr addrspace(1) %p0
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 7
  %p1 = getelementptr i8, ptr addrspace(1) @written, i32 %i1
  %e1 = load i8, ptr addrspace(1) %p1
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %s2 = lshr i32 %a, 16
  %i2 = and i32 %s2, 7
  %p2 = getelementptr i8, ptr addrspace(1) @written, i32 %i2
  %e2 = load i8, ptr addrspace(1) %p2
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %s3 = lshr i32 %a, 24
  %i3 = and i32 %s3, 7
  %p3 = getelementptr i8, ptr addrspace(1) @written, i32 %i3
  %e3 = load i8, ptr addrspace(1) %p3
  %r = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @aligned_block(i32 noundef %a, ptr addrspace(1) noundef noalias readonly align 8 %table) {
  %address = ptrtoint ptr addrspace(1) %table to i64
  %low = and i64 %address, 7
  %aligned = icmp eq i64 %low, 0
  call void @llvm.assume(i1 %aligned)
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 7
  %p0 = getelementptr i8, ptr addrspace(1) %table, i32 %i0
  %e0 = load i8, ptr addrspace(1) %p0
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 7
  %p1 = getelementptr i8, ptr addrspace(1) %table, i32 %i1
  %e1 = load i8, ptr addrspace(1) %p1
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %s2 = lshr i32 %a, 16
  %i2 = and i32 %s2, 7
  %p2 = getelementptr i8, ptr addrspace(1) %table, i32 %i2
  %e2 = load i8, ptr addrspace(1) %p2
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %s3 = lshr i32 %a, 24
  %i3 = and i32 %s3, 7
  %p3 = getelementptr i8, ptr addrspace(1) %table, i32 %i3
  %e3 = load i8, ptr addrspace(1) %p3
  %r = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; The last entries may lie in a page that does not exist.
; STAYS
define i32 @unaligned_block(i32 noundef %a, ptr addrspace(1) noundef noalias readonly align 4 %table) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 7
  %p0 = getelementptr i8, ptr addrspace(1) %table, i32 %i0
  %e0 = load i8, ptr addrspace(1) %p0
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 7
  %p1 = getelementptr i8, ptr addrspace(1) %table, i32 %i1
  %e1 = load i8, ptr addrspace(1) %p1
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %s2 = lshr i32 %a, 16
  %i2 = and i32 %s2, 7
  %p2 = getelementptr i8, ptr addrspace(1) %table, i32 %i2
  %e2 = load i8, ptr addrspace(1) %p2
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %s3 = lshr i32 %a, 24
  %i3 = and i32 %s3, 7
  %p3 = getelementptr i8, ptr addrspace(1) %table, i32 %i3
  %e3 = load i8, ptr addrspace(1) %p3
  %r = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: 117901063 => 252645135
define i32 @shifted_register(i32 noundef %a, i64 noundef %table) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 7
  %n0 = shl i32 %i0, 3
  %w0 = zext i32 %n0 to i64
  %t0 = lshr i64 %table, %w0
  %e0 = trunc i64 %t0 to i8
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 7
  %n1 = shl i32 %i1, 3
  %w1 = zext i32 %n1 to i64
  %t1 = lshr i64 %table, %w1
  %e1 = trunc i64 %t1 to i8
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %s2 = lshr i32 %a, 16
  %i2 = and i32 %s2, 7
  %n2 = shl i32 %i2, 3
  %w2 = zext i32 %n2 to i64
  %t2 = lshr i64 %table, %w2
  %e2 = trunc i64 %t2 to i8
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %s3 = lshr i32 %a, 24
  %i3 = and i32 %s3, 7
  %n3 = shl i32 %i3, 3
  %w3 = zext i32 %n3 to i64
  %t3 = lshr i64 %table, %w3
  %e3 = trunc i64 %t3 to i8
  %r = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: 67372036 => 0
define i32 @two_registers(i32 noundef %a, i64 noundef %low, i64 noundef %high) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 7
  %b0 = and i32 %s0, 8
  %c0 = icmp eq i32 %b0, 0
  %h0 = select i1 %c0, i64 %low, i64 %high
  %n0 = shl i32 %i0, 3
  %w0 = zext i32 %n0 to i64
  %t0 = lshr i64 %h0, %w0
  %e0 = trunc i64 %t0 to i8
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 7
  %b1 = and i32 %s1, 8
  %c1 = icmp eq i32 %b1, 0
  %h1 = select i1 %c1, i64 %low, i64 %high
  %n1 = shl i32 %i1, 3
  %w1 = zext i32 %n1 to i64
  %t1 = lshr i64 %h1, %w1
  %e1 = trunc i64 %t1 to i8
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %s2 = lshr i32 %a, 16
  %i2 = and i32 %s2, 7
  %b2 = and i32 %s2, 8
  %c2 = icmp eq i32 %b2, 0
  %h2 = select i1 %c2, i64 %low, i64 %high
  %n2 = shl i32 %i2, 3
  %w2 = zext i32 %n2 to i64
  %t2 = lshr i64 %h2, %w2
  %e2 = trunc i64 %t2 to i8
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %s3 = lshr i32 %a, 24
  %i3 = and i32 %s3, 7
  %b3 = and i32 %s3, 8
  %c3 = icmp eq i32 %b3, 0
  %h3 = select i1 %c3, i64 %low, i64 %high
  %n3 = shl i32 %i3, 3
  %w3 = zext i32 %n3 to i64
  %t3 = lshr i64 %h3, %w3
  %e3 = trunc i64 %t3 to i8
  %r = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @vector(i32 noundef %a, <16 x i8> noundef %table) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 15
  %e0 = extractelement <16 x i8> %table, i32 %i0
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 15
  %e1 = extractelement <16 x i8> %table, i32 %i1
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %s2 = lshr i32 %a, 16
  %i2 = and i32 %s2, 15
  %e2 = extractelement <16 x i8> %table, i32 %i2
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %s3 = lshr i32 %a, 24
  %i3 = and i32 %s3, 15
  %e3 = extractelement <16 x i8> %table, i32 %i3
  %r = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @three_permutes(i32 %a) {
  %i = and i32 %a, u0x07070707
  %low = call i32 @llvm.amdgcn.perm(i32 u0xf6eaddcf, i32 u0x3fad1881, i32 %i)
  %high = call i32 @llvm.amdgcn.perm(i32 u0x71d94535, i32 u0x26198d01, i32 %i)
  %s = lshr i32 %a, 1
  %m = and i32 %s, u0x04040404
  %c = or i32 %m, u0x03020100
  %r = call i32 @llvm.amdgcn.perm(i32 %high, i32 %low, i32 %c)
  ret i32 %r
}

; RULE: byte-look-ups
; WRONG: {{, 16\b}} => , 8
define void @used_one_by_one(i32 noundef %a, ptr addrspace(1) %out) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 15
  %p0 = getelementptr i8, ptr addrspace(4) @sixteen, i32 %i0
  %e0 = load i8, ptr addrspace(4) %p0
  store volatile i8 %e0, ptr addrspace(1) %out
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 15
  %p1 = getelementptr i8, ptr addrspace(4) @sixteen, i32 %i1
  %e1 = load i8, ptr addrspace(4) %p1
  store volatile i8 %e1, ptr addrspace(1) %out
  %s2 = lshr i32 %a, 16
  %i2 = and i32 %s2, 15
  %p2 = getelementptr i8, ptr addrspace(4) @sixteen, i32 %i2
  %e2 = load i8, ptr addrspace(4) %p2
  store volatile i8 %e2, ptr addrspace(1) %out
  %s3 = lshr i32 %a, 24
  %i3 = and i32 %s3, 15
  %p3 = getelementptr i8, ptr addrspace(4) @sixteen, i32 %i3
  %e3 = load i8, ptr addrspace(4) %p3
  store volatile i8 %e3, ptr addrspace(1) %out
  ret void
}

; STAYS
define void @too_few(i32 noundef %a, ptr addrspace(1) %out) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 15
  %p0 = getelementptr i8, ptr addrspace(4) @sixteen, i32 %i0
  %e0 = load i8, ptr addrspace(4) %p0
  store volatile i8 %e0, ptr addrspace(1) %out
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 15
  %p1 = getelementptr i8, ptr addrspace(4) @sixteen, i32 %i1
  %e1 = load i8, ptr addrspace(4) %p1
  store volatile i8 %e1, ptr addrspace(1) %out
  ret void
}

; RULE: byte-look-ups
; WRONG: sext => zext
define void @signed_entries(i32 noundef %a, ptr addrspace(1) %out) {
  %s0 = lshr i32 %a, 0
  %i0 = and i32 %s0, 3
  %p0 = getelementptr i32, ptr addrspace(4) @signed, i32 %i0
  %e0 = load i32, ptr addrspace(4) %p0
  store volatile i32 %e0, ptr addrspace(1) %out
  %s1 = lshr i32 %a, 8
  %i1 = and i32 %s1, 3
  %p1 = getelementptr i32, ptr addrspace(4) @signed, i32 %i1
  %e1 = load i32, ptr addrspace(4) %p1
  store volatile i32 %e1, ptr addrspace(1) %out
  %s2 = lshr i32 %a, 16
  %i2 = and i32 %s2, 3
  %p2 = getelementptr i32, ptr addrspace(4) @signed, i32 %i2
  %e2 = load i32, ptr addrspace(4) %p2
  store volatile i32 %e2, ptr addrspace(1) %out
  %s3 = lshr i32 %a, 24
  %i3 = and i32 %s3, 3
  %p3 = getelementptr i32, ptr addrspace(4) @signed, i32 %i3
  %e3 = load i32, ptr addrspace(4) %p3
  store volatile i32 %e3, ptr addrspace(1) %out
  ret void
}

; The two sides have different indices, so they are not halves of one table.
; RULE: byte-words
define i32 @two_indices(i32 noundef %a, i32 noundef %b) {
  %a0 = lshr i32 %a, 0
  %b0 = lshr i32 %b, 0
  %i0 = and i32 %a0, 3
  %j0 = and i32 %b0, 3
  %x0 = extractelement <4 x i8> <i8 3, i8 77, i8 200, i8 9>, i32 %i0
  %y0 = extractelement <4 x i8> <i8 1, i8 2, i8 5, i8 13>, i32 %j0
  %bit0 = and i32 %a0, 4
  %c0 = icmp eq i32 %bit0, 0
  %e0 = select i1 %c0, i8 %x0, i8 %y0
  %r0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %a1 = lshr i32 %a, 8
  %b1 = lshr i32 %b, 8
  %i1 = and i32 %a1, 3
  %j1 = and i32 %b1, 3
  %x1 = extractelement <4 x i8> <i8 3, i8 77, i8 200, i8 9>, i32 %i1
  %y1 = extractelement <4 x i8> <i8 1, i8 2, i8 5, i8 13>, i32 %j1
  %bit1 = and i32 %a1, 4
  %c1 = icmp eq i32 %bit1, 0
  %e1 = select i1 %c1, i8 %x1, i8 %y1
  %r1 = insertelement <4 x i8> %r0, i8 %e1, i32 1
  %a2 = lshr i32 %a, 16
  %b2 = lshr i32 %b, 16
  %i2 = and i32 %a2, 3
  %j2 = and i32 %b2, 3
  %x2 = extractelement <4 x i8> <i8 3, i8 77, i8 200, i8 9>, i32 %i2
  %y2 = extractelement <4 x i8> <i8 1, i8 2, i8 5, i8 13>, i32 %j2
  %bit2 = and i32 %a2, 4
  %c2 = icmp eq i32 %bit2, 0
  %e2 = select i1 %c2, i8 %x2, i8 %y2
  %r2 = insertelement <4 x i8> %r1, i8 %e2, i32 2
  %a3 = lshr i32 %a, 24
  %b3 = lshr i32 %b, 24
  %i3 = and i32 %a3, 3
  %j3 = and i32 %b3, 3
  %x3 = extractelement <4 x i8> <i8 3, i8 77, i8 200, i8 9>, i32 %i3
  %y3 = extractelement <4 x i8> <i8 1, i8 2, i8 5, i8 13>, i32 %j3
  %bit3 = and i32 %a3, 4
  %c3 = icmp eq i32 %bit3, 0
  %e3 = select i1 %c3, i8 %x3, i8 %y3
  %r3 = insertelement <4 x i8> %r2, i8 %e3, i32 3
  %word = bitcast <4 x i8> %r3 to i32
  ret i32 %word
}
