; Operations on the four bytes of a word.
; RUN: %prove %s

target triple = "amdgcn-amd-amdhsa"

; RULE: byte-words
; WRONG: -16711936 => -1
define i32 @add(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %r = add <4 x i8> %a.v, %b.v
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: -16711936 => -1
define i32 @subtract(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %r = sub <4 x i8> %a.v, %b.v
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: 2139062143 => 2139062271
define i32 @add_without_carries(i32 %a, i32 %b) {
  %a.m = and i32 %a, u0x7f7f7f7f
  %a.v = bitcast i32 %a.m to <4 x i8>
  %b.m = and i32 %b, u0x7f7f7f7f
  %b.v = bitcast i32 %b.m to <4 x i8>
  %r = add <4 x i8> %a.v, %b.v
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: -2139062144 => 0
define i32 @subtract_small(i32 %a, i32 %b) {
  %a.m = and i32 %a, u0x7f7f7f7f
  %a.v = bitcast i32 %a.m to <4 x i8>
  %b.m = and i32 %b, u0x7f7f7f7f
  %b.v = bitcast i32 %b.m to <4 x i8>
  %r = sub <4 x i8> %a.v, %b.v
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @subtract_from_small(i32 %a, i32 %b) {
  %a.m = and i32 %a, u0x7f7f7f7f
  %a.v = bitcast i32 %a.m to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %r = sub <4 x i8> %a.v, %b.v
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; The mask shows that nothing saturates.
; RULE: byte-words
; WRONG: 1616928864 => -522133280
define i32 @centre(i32 %a) {
  %a.m = and i32 %a, u0x3f3f3f3f
  %a.v = bitcast i32 %a.m to <4 x i8>
  %r = call <4 x i8> @llvm.sadd.sat(<4 x i8> %a.v, <4 x i8> splat (i8 -32))
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: sadd.sat => uadd.sat
define i32 @barely_saturates(i32 %a) {
  %a.m = and i32 %a, u0x3f3f3f3f
  %a.v = bitcast i32 %a.m to <4 x i8>
  %r = call <4 x i8> @llvm.sadd.sat(<4 x i8> %a.v, <4 x i8> splat (i8 65))
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @uadd_saturated(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %r = call <4 x i8> @llvm.uadd.sat(<4 x i8> %a.v, <4 x i8> %b.v)
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @sadd_saturated(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %r = call <4 x i8> @llvm.sadd.sat(<4 x i8> %a.v, <4 x i8> %b.v)
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: -16711936 => -1
define i32 @usub_saturated(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %r = call <4 x i8> @llvm.usub.sat(<4 x i8> %a.v, <4 x i8> %b.v)
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @ssub_saturated(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %r = call <4 x i8> @llvm.ssub.sat(<4 x i8> %a.v, <4 x i8> %b.v)
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: i32 117638401 => i32 117572864
define i32 @umin(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %r = call <4 x i8> @llvm.umin(<4 x i8> %a.v, <4 x i8> %b.v)
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @smax(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %r = call <4 x i8> @llvm.smax(<4 x i8> %a.v, <4 x i8> %b.v)
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: add i32 => or i32
define i32 @bits_to_masks(i32 %a) {
  %a.m = and i32 %a, u0x08040201
  %a.v = bitcast i32 %a.m to <4 x i8>
  %c = icmp ne <4 x i8> %a.v, zeroinitializer
  %r = sext <4 x i1> %c to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @small_equal(i32 %a, i32 %b) {
  %a.m = and i32 %a, u0x7f7f7f7f
  %a.v = bitcast i32 %a.m to <4 x i8>
  %b.m = and i32 %b, u0x7f7f7f7f
  %b.v = bitcast i32 %b.m to <4 x i8>
  %c = icmp eq <4 x i8> %a.v, %b.v
  %r = sext <4 x i1> %c to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @compare_eq(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %c = icmp eq <4 x i8> %a.v, %b.v
  %r = sext <4 x i1> %c to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @compare_ne(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %c = icmp ne <4 x i8> %a.v, %b.v
  %r = sext <4 x i1> %c to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @compare_ugt(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %c = icmp ugt <4 x i8> %a.v, %b.v
  %r = sext <4 x i1> %c to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: i32 16843009 => i32 0
define i32 @compare_ule(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %c = icmp ule <4 x i8> %a.v, %b.v
  %r = sext <4 x i1> %c to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @compare_slt(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %c = icmp slt <4 x i8> %a.v, %b.v
  %r = sext <4 x i1> %c to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @compare_sge(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %c = icmp sge <4 x i8> %a.v, %b.v
  %r = sext <4 x i1> %c to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @choose(i32 noundef %a, i32 noundef %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %c = icmp ult <4 x i8> %a.v, %b.v
  %d = sub <4 x i8> %a.v, %b.v
  %r = select <4 x i1> %c, <4 x i8> %a.v, <4 x i8> %d
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @clamped_sum(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %x = zext <4 x i8> %a.v to <4 x i16>
  %y = zext <4 x i8> %b.v to <4 x i16>
  %s = add <4 x i16> %x, %y
  %t = call <4 x i16> @llvm.umin(<4 x i16> %s, <4 x i16> splat (i16 255))
  %r = trunc <4 x i16> %t to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @clamped_difference(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %x = sext <4 x i8> %a.v to <4 x i16>
  %y = sext <4 x i8> %b.v to <4 x i16>
  %s = sub <4 x i16> %x, %y
  %m = call <4 x i16> @llvm.smin(<4 x i16> %s, <4 x i16> splat (i16 127))
  %t = call <4 x i16> @llvm.smax(<4 x i16> %m, <4 x i16> splat (i16 -128))
  %r = trunc <4 x i16> %t to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; This is no saturation. Only the packing gets shorter.
; RULE: byte-words
define i32 @other_clamp(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %x = zext <4 x i8> %a.v to <4 x i16>
  %y = zext <4 x i8> %b.v to <4 x i16>
  %s = add <4 x i16> %x, %y
  %t = call <4 x i16> @llvm.umin(<4 x i16> %s, <4 x i16> splat (i16 254))
  %r = trunc <4 x i16> %t to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: i32 16843009 => i32 0
define i32 @average(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %x = zext <4 x i8> %a.v to <4 x i16>
  %y = zext <4 x i8> %b.v to <4 x i16>
  %s = add <4 x i16> %x, %y
  %u = add <4 x i16> %s, splat (i16 1)
  %t = lshr <4 x i16> %u, splat (i16 1)
  %r = trunc <4 x i16> %t to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @distance(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %x = zext <4 x i8> %a.v to <4 x i16>
  %y = zext <4 x i8> %b.v to <4 x i16>
  %s = sub <4 x i16> %x, %y
  %t = call <4 x i16> @llvm.abs(<4 x i16> %s, i1 false)
  %r = trunc <4 x i16> %t to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @absolute(i32 %a) {
  %a.v = bitcast i32 %a to <4 x i8>
  %r = call <4 x i8> @llvm.abs(<4 x i8> %a.v, i1 false)
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
define i32 @multiply(i32 %a) {
  %a.v = bitcast i32 %a to <4 x i8>
  %r = mul <4 x i8> %a.v, <i8 3, i8 5, i8 -7, i8 9>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; RULE: byte-words
; WRONG: 2021161080 => 2021161081
define i32 @signed_shift(i32 %a) {
  %a.v = bitcast i32 %a to <4 x i8>
  %r = ashr <4 x i8> %a.v, splat (i8 4)
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

@magnitudes = addrspace(4) constant [2 x i32] [i32 u0x08192b08, i32 u0x2b2b0819]
@with_zero = addrspace(4) constant [2 x i32] [i32 u0x08190008, i32 u0x2b2b0819]

; No byte of the table is 0, so a plain addition negates.
; RULE: byte-words
; WRONG: 16843009 => 16843008
define i32 @negate(i32 noundef %a, i32 noundef %n) {
  %i = and i32 %n, 1
  %p = getelementptr i32, ptr addrspace(4) @magnitudes, i32 %i
  %x = load i32, ptr addrspace(4) %p
  %a.m = and i32 %a, u0x08040201
  %a.v = bitcast i32 %a.m to <4 x i8>
  %c = icmp ne <4 x i8> %a.v, zeroinitializer
  %m = sext <4 x i1> %c to <4 x i8>
  %m.w = bitcast <4 x i8> %m to i32
  %f = xor i32 %x, %m.w
  %f.v = bitcast i32 %f to <4 x i8>
  %r = call <4 x i8> @llvm.ssub.sat(<4 x i8> %f.v, <4 x i8> %m)
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; Here it would carry.
; RULE: byte-words
define i32 @negate_zero(i32 noundef %a, i32 noundef %n) {
  %i = and i32 %n, 1
  %p = getelementptr i32, ptr addrspace(4) @with_zero, i32 %i
  %x = load i32, ptr addrspace(4) %p
  %a.m = and i32 %a, u0x08040201
  %a.v = bitcast i32 %a.m to <4 x i8>
  %c = icmp ne <4 x i8> %a.v, zeroinitializer
  %m = sext <4 x i1> %c to <4 x i8>
  %m.w = bitcast <4 x i8> %m to i32
  %f = xor i32 %x, %m.w
  %f.v = bitcast i32 %f to <4 x i8>
  %r = call <4 x i8> @llvm.ssub.sat(<4 x i8> %f.v, <4 x i8> %m)
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; What LLVM makes of shifts and masks.
; RULE: byte-words
define i32 @masked_differences(i32 %a, i32 %b) {
  %b0 = and i32 %b, u0xff
  %d0 = sub i32 %a, %b0
  %r0 = and i32 %d0, u0xff
  %b1 = and i32 %b, u0xff00
  %d1 = sub i32 %a, %b1
  %r1 = and i32 %d1, u0xff00
  %b2 = and i32 %b, u0xff0000
  %d2 = sub i32 %a, %b2
  %r2 = and i32 %d2, u0xff0000
  %b3 = and i32 %b, u0xff000000
  %d3 = sub i32 %a, %b3
  %r3 = and i32 %d3, u0xff000000
  %o1 = or disjoint i32 %r0, %r1
  %o2 = or disjoint i32 %o1, %r2
  %o3 = or disjoint i32 %o2, %r3
  ret i32 %o3
}

; With the other operand masked, lower bytes can borrow.
; STAYS
define i32 @borrowing_differences(i32 %a, i32 %b) {
  %a0 = and i32 %a, u0xff
  %d0 = sub i32 %a0, %b
  %r0 = and i32 %d0, u0xff
  %a1 = and i32 %a, u0xff00
  %d1 = sub i32 %a1, %b
  %r1 = and i32 %d1, u0xff00
  %a2 = and i32 %a, u0xff0000
  %d2 = sub i32 %a2, %b
  %r2 = and i32 %d2, u0xff0000
  %a3 = and i32 %a, u0xff000000
  %d3 = sub i32 %a3, %b
  %r3 = and i32 %d3, u0xff000000
  %o1 = or disjoint i32 %r0, %r1
  %o2 = or disjoint i32 %o1, %r2
  %o3 = or disjoint i32 %o2, %r3
  ret i32 %o3
}

; RULE: byte-words
define i32 @scalar_masks(i32 noundef %a) {
  %a0 = and i32 %a, u0xff
  %c0 = icmp eq i32 %a0, 0
  %r0 = select i1 %c0, i32 0, i32 u0xff
  %a1 = and i32 %a, u0xff00
  %c1 = icmp eq i32 %a1, 0
  %r1 = select i1 %c1, i32 0, i32 u0xff00
  %a2 = and i32 %a, u0xff0000
  %c2 = icmp eq i32 %a2, 0
  %r2 = select i1 %c2, i32 0, i32 u0xff0000
  %c3 = icmp ult i32 %a, u0x1000000
  %r3 = select i1 %c3, i32 0, i32 u0xff000000
  %o1 = or disjoint i32 %r0, %r1
  %o2 = or disjoint i32 %o1, %r2
  %o3 = or disjoint i32 %o2, %r3
  ret i32 %o3
}

; RULE: byte-words
; WRONG: 2113665 => 2113793
define i32 @spread_bits(i32 %a) {
  %s0 = shl i32 %a, 4
  %r0 = and i32 %s0, u0x10
  %s1 = shl i32 %a, 11
  %r1 = and i32 %s1, u0x1000
  %s2 = shl i32 %a, 18
  %r2 = and i32 %s2, u0x100000
  %s3 = shl i32 %a, 25
  %r3 = and i32 %s3, u0x10000000
  %o1 = or disjoint i32 %r0, %r1
  %o2 = or disjoint i32 %o1, %r2
  %o3 = or disjoint i32 %o2, %r3
  ret i32 %o3
}

; Copies of these fields would overlap, and carry.
; STAYS
define i32 @spread_pairs(i32 %a) {
  %s0 = shl i32 %a, 0
  %r0 = and i32 %s0, u0x3
  %s1 = shl i32 %a, 6
  %r1 = and i32 %s1, u0x300
  %s2 = shl i32 %a, 12
  %r2 = and i32 %s2, u0x30000
  %s3 = shl i32 %a, 18
  %r3 = and i32 %s3, u0x3000000
  %o1 = or disjoint i32 %r0, %r1
  %o2 = or disjoint i32 %o1, %r2
  %o3 = or disjoint i32 %o2, %r3
  ret i32 %o3
}

; RULE: byte-words
define i32 @copy_byte(i32 %a) {
  %s = lshr i32 %a, 24
  %r = mul i32 %s, u0x01010101
  ret i32 %r
}

; RULE: byte-words
define <2 x i32> @extend_fields(i32 %a) {
  %v = bitcast i32 %a to <2 x i16>
  %s = lshr <2 x i16> %v, splat (i16 8)
  %r = zext <2 x i16> %s to <2 x i32>
  ret <2 x i32> %r
}

; A poison element does not spread.
; RULE: byte-words
define void @vector_arguments(<4 x i8> %a, <4 x i8> %b, ptr addrspace(1) %out) {
  %r = call <4 x i8> @llvm.uadd.sat(<4 x i8> %a, <4 x i8> %b)
  store <4 x i8> %r, ptr addrspace(1) %out
  ret void
}

; The scalar unit does this.
; STAYS
define i32 @uniform(i32 inreg %a, i32 inreg %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %r = add <4 x i8> %a.v, %b.v
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; LLVM finds this v_perm_b32 itself.
; STAYS
define i32 @plain_moves(i32 %a, i32 %b) {
  %x = shl i32 %a, 8
  %y = lshr i32 %b, 24
  %r = or disjoint i32 %x, %y
  ret i32 %r
}

; These bytes get a carry from below.
; STAYS
define i32 @high_bytes_of_sums(i64 %a, i64 %b) {
  %a.v = bitcast i64 %a to <4 x i16>
  %b.v = bitcast i64 %b to <4 x i16>
  %sum = add <4 x i16> %a.v, %b.v
  %high = lshr <4 x i16> %sum, splat (i16 8)
  %r = trunc <4 x i16> %high to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}

; The low bytes are constant, and carry all the same.
; STAYS
define i32 @certain_carry(i32 %a, i32 %b) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %x = shufflevector <4 x i8> %a.v, <4 x i8> splat (i8 128), <8 x i32> <i32 4, i32 0, i32 4, i32 1, i32 4, i32 2, i32 4, i32 3>
  %y = shufflevector <4 x i8> %b.v, <4 x i8> splat (i8 128), <8 x i32> <i32 4, i32 0, i32 4, i32 1, i32 4, i32 2, i32 4, i32 3>
  %x.v = bitcast <8 x i8> %x to <4 x i16>
  %y.v = bitcast <8 x i8> %y to <4 x i16>
  %sum = add <4 x i16> %x.v, %y.v
  %high = lshr <4 x i16> %sum, splat (i16 8)
  %r = trunc <4 x i16> %high to <4 x i8>
  %word = bitcast <4 x i8> %r to i32
  ret i32 %word
}
