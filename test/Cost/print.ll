; RUN: %opt -mcpu=gfx1100 -passes='print<tandem-cost>' -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='print<tandem-cost>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=NONE
; RUN: %llc -mcpu=gfx1100 -pass-remarks-analysis=tandem-cost %s -o %t.remarks.s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark:
; RUN: %llc -mcpu=gfx1100 -pass-remarks-output=%t.yaml %s -o %t.s
; RUN: FileCheck %s --check-prefix=RECORD < %t.yaml
; RUN: %llc -mcpu=gfx1100 %s -o - | cmp - %t.remarks.s
target triple = "amdgcn-amd-amdhsa"

; CHECK: Modelled cost of kernel 'power':
; CHECK-NEXT: wave32, {{[0-9]+}} VGPRs, {{[0-9]+}} SGPRs, 0 bytes of LDS, 0 bytes of scratch
; CHECK-NEXT: occupancy: 16 waves per SIMD
; CHECK-NEXT: total: {{[0-9.]+}} cycles per work-item, limited by {{.*}}FP64
; One FP64 instruction takes 32 cycles for 32 work-items.
; CHECK-NEXT: loop 1 ({{[0-9]+}}% of the total), per trip: 1.0{{[0-9]}} cycles per work-item
; NONE: No gfx11 kernel to cost
; REMARK: remark: {{.*}} power: {{[0-9.]+}} modelled cycles per work-item, limited by {{.*}}FP64{{.*}}; wave32
; RECORD: Pass: tandem-cost
; RECORD: CyclesPerWorkItem:
define amdgpu_kernel void @power(ptr addrspace(1) %p, double %start, i32 %n) {
entry:
  br label %loop
loop:
  %x = phi double [%start, %entry], [%square, %loop]
  %i = phi i32 [0, %entry], [%next, %loop]
  %square = fmul double %x, %x
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  store double %square, ptr addrspace(1) %p
  ret void
}
