; Conversions of small integers to half, and stores that LLVM has merged.
; RUN: %prove --passes=tandem-rewrite-late %s

target triple = "amdgcn-amd-amdhsa"

; RULE: byte-to-half
; WRONG: 0xHE400 => 0xHE401
define <2 x half> @unsigned(i32 %a) {
  %v = bitcast i32 %a to <4 x i8>
  %b = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 1, i32 2>
  %r = uitofp <2 x i8> %b to <2 x half>
  ret <2 x half> %r
}

; RULE: byte-to-half
; WRONG: -2139062144 => 0
define <2 x half> @signed(i32 %a) {
  %v = bitcast i32 %a to <4 x i8>
  %b = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 1, i32 2>
  %r = sitofp <2 x i8> %b to <2 x half>
  ret <2 x half> %r
}

; RULE: byte-to-half
; WRONG: 0xHE408 => 0xHE400
define <2 x half> @centred_nibbles(i32 %a) {
  %one = insertelement <2 x i32> poison, i32 %a, i32 0
  %both = shufflevector <2 x i32> %one, <2 x i32> poison, <2 x i32> zeroinitializer
  %s = lshr <2 x i32> %both, <i32 0, i32 4>
  %n = and <2 x i32> %s, splat (i32 15)
  %b = add <2 x i32> %n, splat (i32 -8)
  %r = sitofp <2 x i32> %b to <2 x half>
  ret <2 x half> %r
}

; RULE: byte-to-half
define <2 x half> @signed_nibbles(i32 %a) {
  %one = insertelement <2 x i32> poison, i32 %a, i32 0
  %both = shufflevector <2 x i32> %one, <2 x i32> poison, <2 x i32> zeroinitializer
  %s = shl <2 x i32> %both, <i32 28, i32 24>
  %b = ashr <2 x i32> %s, splat (i32 28)
  %r = sitofp <2 x i32> %b to <2 x half>
  ret <2 x half> %r
}

; The addition wraps, so it is no part of the bias, and nothing is gained.
; STAYS
define <2 x half> @wrapping_offset(i32 %a) {
  %v = bitcast i32 %a to <4 x i8>
  %c = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 1, i32 2>
  %b = add <2 x i8> %c, splat (i8 -8)
  %r = uitofp <2 x i8> %b to <2 x half>
  ret <2 x half> %r
}

; Negative bytes are large when they are read as unsigned words.
; STAYS
define <2 x half> @sign_extended(i32 %a) {
  %v = bitcast i32 %a to <4 x i8>
  %c = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 1, i32 2>
  %b = sext <2 x i8> %c to <2 x i32>
  %r = uitofp <2 x i32> %b to <2 x half>
  ret <2 x half> %r
}

; RULE: byte-to-half
; WRONG: 0xHE408 => 0xHE400
define <2 x half> @subtracted_as_half(i32 %a) {
  %v = bitcast i32 %a to <4 x i8>
  %b = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 1, i32 2>
  %h = uitofp <2 x i8> %b to <2 x half>
  %r = fsub <2 x half> %h, splat (half 8.0)
  ret <2 x half> %r
}

; A fraction stays an addition of its own.
; RULE: byte-to-half
; WRONG: fadd <2 x half> {{(\S+), splat .half 0xH34CD.}} => fsub <2 x half> \1, splat (half 0xH34CD)
define <2 x half> @fraction(i32 %a) {
  %v = bitcast i32 %a to <4 x i8>
  %b = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 1, i32 2>
  %h = uitofp <2 x i8> %b to <2 x half>
  %r = fadd <2 x half> %h, splat (half 0xH34CD)
  ret <2 x half> %r
}

; So does a sum that LLVM may regroup.
; RULE: byte-to-half
; WRONG: fadd reassoc => fsub reassoc
define <2 x half> @loose_sum(i32 %a) {
  %v = bitcast i32 %a to <4 x i8>
  %b = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 1, i32 2>
  %h = uitofp <2 x i8> %b to <2 x half>
  %r = fadd reassoc <2 x half> %h, splat (half 8.0)
  ret <2 x half> %r
}

; STAYS
define <2 x half> @just_over_a_byte(<2 x i32> range(i32 0, 257) %a) {
  %low = call <2 x i32> @llvm.umin(<2 x i32> %a, <2 x i32> splat (i32 256))
  %r = uitofp <2 x i32> %low to <2 x half>
  ret <2 x half> %r
}

; STAYS
define <2 x half> @wide_integers(i32 %a) {
  %b = bitcast i32 %a to <2 x i16>
  %r = uitofp <2 x i16> %b to <2 x half>
  ret <2 x half> %r
}

; STAYS
define <2 x half> @uniform(i32 inreg %a) {
  %v = bitcast i32 %a to <4 x i8>
  %b = shufflevector <4 x i8> %v, <4 x i8> poison, <2 x i32> <i32 1, i32 2>
  %r = uitofp <2 x i8> %b to <2 x half>
  ret <2 x half> %r
}

; RULE: byte-to-half
; WRONG: {{(extractelement <2 x half> \S+ i\d+) 1}} => \1 0
define void @single_halves(i32 noundef %a, i32 noundef %b, ptr addrspace(1) %out) {
  %x = and i32 %a, 255
  %wide = uitofp i32 %x to float
  %first = fptrunc float %wide to half
  store volatile half %first, ptr addrspace(1) %out
  %y = lshr i32 %a, 24
  %second = sitofp i32 %y to half
  store volatile half %second, ptr addrspace(1) %out
  ret void
}

; STAYS
define void @of_two_words(i32 noundef %a, i32 noundef %b, ptr addrspace(1) %out) {
  %x = and i32 %a, 255
  %wide = uitofp i32 %x to float
  %first = fptrunc float %wide to half
  store volatile half %first, ptr addrspace(1) %out
  %y = lshr i32 %b, 24
  %second = sitofp i32 %y to half
  store volatile half %second, ptr addrspace(1) %out
  ret void
}

; The difference is no partner of its own operand.
; STAYS
define half @own_user(i16 %a) {
  %x = lshr i16 %a, 8
  %h = uitofp i16 %x to half
  %r = fsub half %h, 8.0
  ret half %r
}

; RULE: byte-stores
; WRONG: -16711936 => -1
define void @stores(i32 %a, i32 %b, ptr addrspace(1) %out) {
  %a.v = bitcast i32 %a to <4 x i8>
  %b.v = bitcast i32 %b to <4 x i8>
  %x0 = extractelement <4 x i8> %a.v, i32 0
  %y0 = extractelement <4 x i8> %b.v, i32 0
  %d0 = sub i8 %x0, %y0
  %r0 = insertelement <4 x i8> poison, i8 %d0, i32 0
  %x1 = extractelement <4 x i8> %a.v, i32 1
  %y1 = extractelement <4 x i8> %b.v, i32 1
  %d1 = sub i8 %x1, %y1
  %r1 = insertelement <4 x i8> %r0, i8 %d1, i32 1
  %x2 = extractelement <4 x i8> %a.v, i32 2
  %y2 = extractelement <4 x i8> %b.v, i32 2
  %d2 = sub i8 %x2, %y2
  %r2 = insertelement <4 x i8> %r1, i8 %d2, i32 2
  %x3 = extractelement <4 x i8> %a.v, i32 3
  %y3 = extractelement <4 x i8> %b.v, i32 3
  %d3 = sub i8 %x3, %y3
  %r3 = insertelement <4 x i8> %r2, i8 %d3, i32 3
  store <4 x i8> %r3, ptr addrspace(1) %out
  ret void
}
