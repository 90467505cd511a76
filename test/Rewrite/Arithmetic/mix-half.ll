; RUN: %prove --passes=tandem-rewrite-late %s

; RULE: mix-half
; NARROW: 32
; WRONG: float 1.000000e+00 => float -1.000000e+00
define float @sum(half %h, float %y) {
  %wide = fpext half %h to float
  %r = fadd contract float %y, %wide
  ret float %r
}

; RULE: mix-half
; NARROW: 32
define float @difference(half %h, float %y) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %wide = fpext half %h to float
  %r = fsub float %y, %wide
  ret float %r
}

; Without `contract`, the sum after a product does not matter.
; RULE: mix-half
; NARROW: 32
; WRONG: float -0.000000e+00 => float 0.000000e+00
define <2 x float> @product(<2 x half> %h, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %both = fpext <2 x half> %h to <2 x float>
  %wide = extractelement <2 x float> %both, i32 1
  %size = call float @llvm.fabs.f32(float %wide)
  %product = fmul float %size, %y
  %sum = fadd float %product, 1.0
  %first = insertelement <2 x float> poison, float %product, i32 0
  %r = insertelement <2 x float> %first, float %sum, i32 1
  ret <2 x float> %r
}

; LLVM may fuse each of these three, so that it rounds once.
; STAYS
define float @product_is_added(half %h, float %y, float %z) {
  %wide = fpext half %h to float
  %product = fmul contract float %wide, %y
  %r = fadd contract float %product, %z
  ret float %r
}

; STAYS
define float @added_to_product(half %h, float %y, float %z) {
  %wide = fpext half %h to float
  %product = fmul contract float %y, %z
  %r = fadd contract float %product, %wide
  ret float %r
}

; STAYS
define half @narrowed(half %h, float %y) {
  %wide = fpext half %h to float
  %sum = fadd float %wide, %y
  %r = fptrunc float %sum to half
  ret half %r
}

; STAYS
define float @conversion_is_needed(half %h, float %y, ptr %out) {
  %wide = fpext half %h to float
  store float %wide, ptr %out
  %r = fadd float %wide, %y
  ret float %r
}
