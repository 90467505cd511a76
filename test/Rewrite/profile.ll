; The listing gives each instruction's cycles, and the profile adds them up by opcode.
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %s -o %t.o
; RUN: tandem report --json --listing %t.o | FileCheck %s --check-prefix=LISTING
; RUN: %status 2 tandem report --listing %t.o 2>&1 | FileCheck %s --check-prefix=ERROR
; RUN: %python -B %root/utils/bench/valu_profile.py --build=%build --llvm=. %t.o | FileCheck %s
; LISTING:      "cycles": 4,
; LISTING-NEXT: "executions": 1,
; LISTING-NEXT: "text": "v_mul_lo_u32 v0, v0, v0",
; LISTING-NEXT: "unit": "VALU"
; ERROR: --listing needs --json
; CHECK:      v_mul_lo_u32 80.0%
; CHECK-NEXT: v_not_b32 20.0%

define i32 @square(i32 %x) {
  %square = mul i32 %x, %x
  %r = xor i32 %square, -1
  ret i32 %r
}
