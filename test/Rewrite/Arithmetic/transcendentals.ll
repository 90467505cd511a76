; RUN: %prove --passes=tandem-rewrite-late %s

; RULE: unscaled-log unscaled-exp
; WRONG: fcmp ogt => fcmp olt
define float @square_root_if_large(float noundef %x, float %y) {
  %is_large = fcmp ogt float %x, 0x3F80000000000000
  %log = call float @llvm.log2.f32(float %x)
  %half = fmul float %log, 0.5
  %root = call float @llvm.exp2.f32(float %half)
  %r = select i1 %is_large, float %root, float %y
  ret float %r
}

; STAYS
define float @log_if_positive(float %x, float %y) {
  %is_positive = fcmp ogt float %x, 0.0
  %log = call float @llvm.log2.f32(float %x)
  %r = select i1 %is_positive, float %log, float %y
  ret float %r
}

; STAYS
define float @log_if_small(float %x, float %y) {
  %is_large = fcmp ogt float %x, 1.0
  %log = call float @llvm.log2.f32(float %x)
  %r = select i1 %is_large, float %y, float %log
  ret float %r
}

; STAYS
define float @log_has_another_use(float %x, float %y, ptr %out) {
  %is_large = fcmp ogt float %x, 1.0
  %log = call float @llvm.log2.f32(float %x)
  store float %log, ptr %out
  %r = select i1 %is_large, float %log, float %y
  ret float %r
}

; The select guards the other element.
; STAYS
define <2 x float> @swapped(<2 x float> %x, <2 x float> %y) {
  %is_large = fcmp ogt <2 x float> %x, splat (float 1.0)
  %first = extractelement <2 x float> %x, i32 0
  %copies = insertelement <2 x float> %x, float %first, i32 1
  %log = call <2 x float> @llvm.log2.v2f32(<2 x float> %copies)
  %r = select <2 x i1> %is_large, <2 x float> %log, <2 x float> %y
  ret <2 x float> %r
}

; RULE: unscaled-log
define <2 x float> @clamped(<2 x float> %x) {
  %least = call <2 x float> @llvm.maxnum.v2f32(<2 x float> %x, <2 x float> <float 0x3810000000000000, float 2.0>)
  %r = call <2 x float> @llvm.log2.v2f32(<2 x float> %least)
  ret <2 x float> %r
}

; RULE: unscaled-exp
define float @branch(float noundef %x) {
entry:
  %is_low = fcmp ult float %x, -126.0
  br i1 %is_low, label %low, label %high
low:
  ret float 0.0
high:
  %r = call float @llvm.exp2.f32(float %x)
  ret float %r
}

; STAYS
define float @just_too_low(float %x) {
  %least = call float @llvm.maxnum.f32(float %x, float -126.5)
  %r = call float @llvm.exp2.f32(float %least)
  ret float %r
}

; RULE: unscaled-exp
define float @sigmoid(float %x) {
  %exp = call float @llvm.exp2.f32(float %x)
  %r = fadd float %exp, 1.0
  ret float %r
}

; A denormal still counts beside 2^-110.
; STAYS
define float @tiny_addend(float %x) {
  %exp = call float @llvm.exp2.f32(float %x)
  %r = fadd float %exp, 0x3910000000000000
  ret float %r
}
