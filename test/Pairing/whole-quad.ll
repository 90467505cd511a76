; Coordinates are computed for whole quads, and the rest after EXEC is restored.
; No pair joins the two sides. Shaders cannot be launched, so the validator is the proof.
; RUN: %llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 %s -o %t.s && FileCheck %s < %t.s
; RUN: tandem check %t.s

; CHECK:      s_wqm_b32 exec_lo, exec_lo
; CHECK-NOT:  exec_lo
; CHECK:      v_dual_mul_f32 {{.*}} :: v_dual_mul_f32
; CHECK:      s_and_b32 exec_lo, exec_lo
; CHECK-NOT:  mul_f32
; CHECK:      image_sample
; CHECK-COUNT-2: v_dual_add_f32 {{.*}} :: v_dual_add_f32
define amdgpu_ps <4 x float> @shade(<8 x i32> inreg %image, <4 x i32> inreg %sampler,
                                    <2 x float> %at, <2 x float> %scale, <4 x float> %tint) {
  %scaled = fmul <2 x float> %at, %scale
  %s = extractelement <2 x float> %scaled, i32 0
  %t = extractelement <2 x float> %scaled, i32 1
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(
      i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %colour = fadd <4 x float> %texel, %tint
  ret <4 x float> %colour
}
