; Conversions of small integers to half.
; RUN: %prove %s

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
