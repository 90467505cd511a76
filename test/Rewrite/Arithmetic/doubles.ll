; RUN: %prove %s

; RULE: float-itself
define i32 @exponent(float %x) {
  %wide = fpext float %x to double
  %parts = call { double, i32 } @llvm.frexp.f64.i32(double %wide)
  %r = extractvalue { double, i32 } %parts, 1
  ret i32 %r
}

; RULE: float-itself
; WRONG: llvm.canonicalize => llvm.fabs
define i32 @flushed_exponent(float %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %wide = fpext float %x to double
  %r = call i32 @llvm.amdgcn.frexp.exp.i32.f64(double %wide)
  ret i32 %r
}

; RULE: float-itself
; WRONG: fptoui => fptosi
define i32 @integer_part(float %x) {
  %wide = fpext float %x to double
  %r = fptoui double %wide to i32
  ret i32 %r
}

; STAYS
define double @fraction(float %x) {
  %wide = fpext float %x to double
  %parts = call { double, i32 } @llvm.frexp.f64.i32(double %wide)
  %r = extractvalue { double, i32 } %parts, 0
  ret double %r
}
