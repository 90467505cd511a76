; RUN: %prove --passes=tandem-rewrite-late %s

; RULE: constant-remainder
; WRONG: , 16777215 => , -1
define i32 @remainder(i32 %x) {
  %r = urem i32 %x, 6
  ret i32 %r
}

; RULE: constant-remainder
define i32 @signed_remainder(i32 %x) {
  %r = srem i32 %x, 6
  ret i32 %r
}

; RULE: constant-remainder constant-divisor
define i32 @remainder_from_quotient(i32 range(i32 0, 1024) %x) {
  %quotient = udiv i32 %x, 24
  %product = mul i32 %quotient, 24
  %r = sub i32 %x, %product
  ret i32 %r
}

; RULE: constant-divisor
; WRONG: i32 2341 => i32 2340
define i32 @quotient(i32 range(i32 0, 4096) %x) {
  %r = udiv i32 %x, 7
  ret i32 %r
}

; RULE: constant-divisor
; WRONG: ashr => lshr
define i32 @signed_quotient(i32 range(i32 -512, 512) %x) {
  %r = sdiv i32 %x, 6
  ret i32 %r
}

; RULE: constant-divisor
define i32 @high_word(i32 range(i32 0, 1048576) %x) {
  %r = udiv i32 %x, 65537
  ret i32 %r
}

; STAYS
define i32 @large_dividend(i32 range(i32 0, 16777217) %x) {
  %r = udiv i32 %x, 1000
  ret i32 %r
}

; STAYS
define i32 @large_divisor(i32 %x) {
  %r = srem i32 %x, 8388609
  ret i32 %r
}

; The product would need 32 bits and a sign.
; STAYS
define i32 @no_room_for_sign(i32 range(i32 -65536, 65536) %x) {
  %r = sdiv i32 %x, 3
  ret i32 %r
}

; The quotient needs 25 bits, so the remainder must be cut.
; RULE: constant-remainder
define i32 @long_quotient(i32 range(i32 0, 100000000) %x) {
  %r = urem i32 %x, 7
  ret i32 %r
}
