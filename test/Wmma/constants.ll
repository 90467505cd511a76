; A constant accumulator is an inline operand wherever that gives the same D.
; RUN: %llc -mcpu=gfx1100 %s -o - | FileCheck %s
; RUN: %llc -mcpu=gfx1151 -global-isel %s -o - | FileCheck %s
; RUN: llc -mcpu=gfx1100 %s -o %t.stock.s
; RUN: %llc -mcpu=gfx1100 -tandem=off %s -o - | diff - %t.stock.s
; RUN: %llc -mcpu=gfx1100 -tandem=wmma=keep %s -o - | not grep -E 'v_wmma.*, -?[0-9]'
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: f32_two:
; CHECK: v_wmma_f32_16x16x16_f16 {{.*}}, -2.0{{$}}
define <8 x float> @f32_two(<16 x half> %a) {
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %a, <16 x half> %a, <8 x float> splat (float -2.0))
  ret <8 x float> %d
}

; CHECK-LABEL: f32_minus_zero:
; CHECK: v_wmma_f32_16x16x16_f16 {{.*}}]{{$}}
define <8 x float> @f32_minus_zero(<16 x half> %a) {
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %a, <16 x half> %a, <8 x float> splat (float -0.0))
  ret <8 x float> %d
}

; CHECK-LABEL: i32_negative:
; CHECK: v_wmma_i32_16x16x16_iu4 {{.*}}, -16 neg_lo:[1,0,0] clamp
define <4 x i32> @i32_negative(<2 x i32> %a) "target-features"="+wavefrontsize64" {
  %d = call <4 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 1, <2 x i32> %a, i1 0, <2 x i32> %a, <4 x i32> splat (i32 -16), i1 1)
  ret <4 x i32> %d
}

; CHECK-LABEL: i32_uneven:
; CHECK: v_wmma_i32_16x16x16_iu4 {{.*}}]{{$}}
define <8 x i32> @i32_uneven(<2 x i32> %a) {
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> <i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 2>, i1 0)
  ret <8 x i32> %d
}

; CHECK-LABEL: f16_high_one:
; CHECK: v_wmma_f16_16x16x16_f16 {{.*}}, 1.0 op_sel:[0,0,1]
define half @f16_high_one(<16 x half> %a) {
  %d = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<16 x half> %a, <16 x half> %a, <16 x half> splat (half 1.0), i1 1)
  %x = extractelement <16 x half> %d, i32 3
  ret half %x
}

; CHECK-LABEL: tied_spare:
; CHECK: v_wmma_bf16_16x16x16_bf16 {{.*}}, 0{{$}}
define i16 @tied_spare(<16 x i16> %a) {
  %d = call <16 x i16> @llvm.amdgcn.wmma.bf16.16x16x16.bf16.tied(<16 x i16> %a, <16 x i16> %a, <16 x i16> zeroinitializer, i1 0)
  %x = extractelement <16 x i16> %d, i32 2
  ret i16 %x
}

; CHECK-LABEL: tied_read:
; CHECK: v_wmma_bf16_16x16x16_bf16 {{.*}}]{{$}}
define <16 x i16> @tied_read(<16 x i16> %a) {
  %d = call <16 x i16> @llvm.amdgcn.wmma.bf16.16x16x16.bf16.tied(<16 x i16> %a, <16 x i16> %a, <16 x i16> zeroinitializer, i1 0)
  ret <16 x i16> %d
}

; The second WMMA counts on the zeros that the first one happens to keep.
; CHECK-LABEL: untied_both_halves:
; CHECK: v_wmma_f16_16x16x16_f16 [[SUM:v.[0-9]+:[0-9]+.]], {{.*}}, [[SUM]]{{$}}
define half @untied_both_halves(<16 x half> %a) {
  %d = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<16 x half> %a, <16 x half> %a, <16 x half> zeroinitializer, i1 0)
  %e = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<16 x half> %a, <16 x half> %a, <16 x half> %d, i1 1)
  %x = extractelement <16 x half> %e, i32 1
  ret half %x
}

; CHECK-LABEL: f32_half_wave64:
; CHECK: v_wmma_f32_16x16x16_bf16 {{.*}}, 0.5{{$}}
define <4 x float> @f32_half_wave64(<16 x i16> %a) "target-features"="+wavefrontsize64" {
  %d = call <4 x float> @llvm.amdgcn.wmma.f32.16x16x16.bf16(<16 x i16> %a, <16 x i16> %a, <4 x float> splat (float 0.5))
  ret <4 x float> %d
}
