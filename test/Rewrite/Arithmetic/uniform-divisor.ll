; The code is the same at each width, and is proved at a small one. uniform-divisor.cl runs it at
; the real widths.
; RUN: %prove %s

; The divisor may be 0 or poison where the division is not wanted.
; RULE: uniform-divisor
; NARROW: 6
; WRONG: freeze i32 %d => add i32 %d, 0
; WRONG: @llvm.umax => @llvm.umin
; WRONG: icmp eq => icmp ne
define void @not_always_reached(i32 %x, i32 inreg %d, i1 %wanted, i1 %again) {
entry:
  br label %loop
loop:
  %old = phi i32 [ %x, %entry ], [ %new, %latch ]
  br i1 %wanted, label %divide, label %latch
divide:
  %result = udiv i32 %old, %d
  br label %latch
latch:
  %new = phi i32 [ %old, %loop ], [ %result, %divide ]
  br i1 %again, label %loop, label %end
end:
  ret void
}

; RULE: uniform-divisor
; NARROW: 5
define void @unsigned(i32 %x, i32 inreg %d, ptr %out, i1 %again) {
entry:
  br label %loop
loop:
  %udiv = udiv i32 %x, %d
  store i32 %udiv, ptr %out
  %urem = urem i32 %x, %d
  store i32 %urem, ptr %out
  br i1 %again, label %loop, label %end
end:
  ret void
}

; RULE: uniform-divisor
; NARROW: 6
; WRONG: sext i32 => zext i32
define void @signed(i32 %x, i32 inreg %d, ptr %out, i1 %again) {
entry:
  br label %loop
loop:
  %sdiv = sdiv i32 %x, %d
  store i32 %sdiv, ptr %out
  %srem = srem i32 %x, %d
  store i32 %srem, ptr %out
  br i1 %again, label %loop, label %end
end:
  ret void
}

; RULE: uniform-divisor
; NARROW: 10
define void @short(i16 %x, i16 inreg %d, ptr %out, i1 %again) {
entry:
  br label %loop
loop:
  %udiv = udiv i16 %x, %d
  store i16 %udiv, ptr %out
  %urem = urem i16 %x, %d
  store i16 %urem, ptr %out
  br i1 %again, label %loop, label %end
end:
  ret void
}

; -32768 / -1 is defined here.
; RULE: uniform-divisor
; NARROW: 8
define void @signed_short_in_word(i16 %a, i16 inreg %b, ptr %out, i1 %again) {
entry:
  %x = sext i16 %a to i32
  %d = sext i16 %b to i32
  br label %loop
loop:
  %sdiv = sdiv i32 %x, %d
  store i32 %sdiv, ptr %out
  %srem = srem i32 %x, %d
  store i32 %srem, ptr %out
  br i1 %again, label %loop, label %end
end:
  ret void
}

; RULE: uniform-divisor
; NARROW: 3
; WRONG: icmp uge => icmp ugt
define void @long(i64 %x, i64 inreg %d, ptr %out, i1 %again) {
entry:
  br label %loop
loop:
  %udiv = udiv i64 %x, %d
  store i64 %udiv, ptr %out
  %urem = urem i64 %x, %d
  store i64 %urem, ptr %out
  br i1 %again, label %loop, label %end
end:
  ret void
}

; RULE: uniform-divisor
; NARROW: 2
define void @signed_long(i64 %x, i64 inreg %d, ptr %out, i1 %again) {
entry:
  br label %loop
loop:
  %sdiv = sdiv i64 %x, %d
  store i64 %sdiv, ptr %out
  %srem = srem i64 %x, %d
  store i64 %srem, ptr %out
  br i1 %again, label %loop, label %end
end:
  ret void
}

; RULE: uniform-divisor
; NARROW: 4
define void @splat(<2 x i32> %x, i32 inreg %one, ptr %out, i1 %again) {
entry:
  %first = insertelement <2 x i32> poison, i32 %one, i64 0
  %d = shufflevector <2 x i32> %first, <2 x i32> poison, <2 x i32> zeroinitializer
  br label %loop
loop:
  %udiv = udiv <2 x i32> %x, %d
  store <2 x i32> %udiv, ptr %out
  br i1 %again, label %loop, label %end
end:
  ret void
}

; STAYS
define void @divergent(i32 %x, i32 %d, ptr %out, i1 %again) {
entry:
  br label %loop
loop:
  %udiv = udiv i32 %x, %d
  store i32 %udiv, ptr %out
  br i1 %again, label %loop, label %end
end:
  ret void
}

; Each sign needs its own reciprocal.
; RULE: uniform-divisor
; NARROW: 6
define void @both_signs(i32 %x, i32 inreg %d, ptr %out, i1 %again) {
entry:
  br label %loop
loop:
  %udiv = udiv i32 %x, %d
  store volatile i32 %udiv, ptr %out
  %sdiv = sdiv i32 %x, %d
  store volatile i32 %sdiv, ptr %out
  br i1 %again, label %loop, label %end
end:
  ret void
}

; STAYS
define void @changing(i32 %x, ptr addrspace(4) inreg %in, ptr %out, i1 %again) {
entry:
  br label %loop
loop:
  %d = load volatile i32, ptr addrspace(4) %in
  %udiv = udiv i32 %x, %d
  store i32 %udiv, ptr %out
  br i1 %again, label %loop, label %end
end:
  ret void
}

; STAYS
define i32 @once(i32 %x, i32 inreg %d) {
  %r = udiv i32 %x, %d
  ret i32 %r
}
