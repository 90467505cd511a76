; Rules can be turned off all at once, by name and by bisection.
; DEFINE: %{llc} = %llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o -
; RUN: %{llc} | FileCheck %s --check-prefix=ON
; RUN: %{llc} -tandem=rewrite=off | FileCheck %s --check-prefix=OFF
; RUN: %{llc} -tandem-disable-rule=multiply-24 | FileCheck %s --check-prefix=OFF
; RUN: %{llc} -opt-disable=tandem-rewrite-multiply-24 | FileCheck %s --check-prefix=OFF
; RUN: %{llc} -opt-bisect-limit=-1 2>&1 | FileCheck %s --check-prefix=BISECT
; RUN: not %{llc} -tandem-disable-rule=nothing 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; ON: v_mul_i32_i24
; OFF: v_mul_lo_u32
; BISECT: running pass ({{[0-9]+}}) tandem-rewrite-multiply-24 on function (scaled)
; UNKNOWN: no rule is called 'nothing'

; The prover fails a rule that does not fire, a harmless variant, and a function that changes.
; RUN: not %prove --passes=tandem-rewrite-late %s -tandem-disable-rule=multiply-24 2>&1 \
; RUN:   | FileCheck %s --check-prefix=IDLE
; RUN: not %prove --passes=tandem-rewrite-late %s 2>&1 | FileCheck %s --check-prefix=PROVER
; IDLE: scaled: multiply-24 did not fire
; PROVER: scaled: the wrong variant 'ret => ret' was proved too
; PROVER: changes: it must stay, but has changed

; RULE: multiply-24
; LEMMAS
; WRONG: ret => ret
define i32 @scaled(i32 %x, i1 %negate) {
  %dot = call i32 @llvm.amdgcn.sudot4(i1 true, i32 %x, i1 false, i32 1, i32 0, i1 false)
  %scale = select i1 %negate, i32 -1, i32 2
  %r = mul i32 %dot, %scale
  ret i32 %r
}

; STAYS
define i32 @changes(i32 %x) {
  %r = mul i32 %x, 6
  ret i32 %r
}
