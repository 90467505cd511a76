; LLVM writes the factor (1, 0) as an inline constant, which these forms read as (1, 1).
; The other factor is (2, 3), and the sums start from 1.
; DEFINE: %{run} = tandem run %t.s --kernel=misread --grid=1 --arg='f16[2]:2,3' \
; DEFINE:   --arg='bf16[2]:2,3' --arg='f32[5]' --print=2
; RUN: llc -mcpu=gfx1100 %s -o %t.stock.s && cp %t.stock.s %t.s
; RUN: %{run} | FileCheck %s --check-prefix=STOCK
; RUN: %llc -mcpu=gfx1100 %s -o %t.s -pass-remarks=tandem-repair 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark
; RUN: %{run} | FileCheck %s
; RUN: FileCheck %s --check-prefix=KEPT < %t.s
; RUN: %llc -mcpu=gfx1151 -mattr=+wavefrontsize64 -tandem=pair=safe %s -o %t.s && %{run} | FileCheck %s
; RUN: %llc -mcpu=gfx1100 -mattr=-real-true16 -O1 %s -o %t.s && %{run} | FileCheck %s
; RUN: %llc -mcpu=gfx1100 -O0 %s -o %t.s && %{run} | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; STOCK: argument 2: 6 11 6 6 5{{$}}
; CHECK: argument 2: 3 5 3 3 2{{$}}
; REMARK-COUNT-5: remark: {{.*}}in 'misread', moved a dot2 factor to a register
define amdgpu_kernel void @misread(ptr addrspace(1) %halves, ptr addrspace(1) %bfloats, ptr addrspace(1) %out) {
  %h = load <2 x half>, ptr addrspace(1) %halves
  %b = load <2 x bfloat>, ptr addrspace(1) %bfloats
  %first = call float @llvm.amdgcn.fdot2.f32.bf16(<2 x bfloat> <bfloat 1.0, bfloat 0.0>, <2 x bfloat> %b, float 1.0, i1 false)
  %second = call float @llvm.amdgcn.fdot2.f32.bf16(<2 x bfloat> %b, <2 x bfloat> <bfloat 2.0, bfloat 0.0>, float 1.0, i1 false)
  %bf16 = call bfloat @llvm.amdgcn.fdot2.bf16.bf16(<2 x bfloat> <bfloat 1.0, bfloat 0.0>, <2 x bfloat> %b, bfloat 1.0)
  %f16 = call half @llvm.amdgcn.fdot2.f16.f16(<2 x half> %h, <2 x half> <half 1.0, half 0.0>, half 1.0)
  ; The inline integer 1 is 2^-24.
  %tiny = call half @llvm.amdgcn.fdot2.f16.f16(<2 x half> <half 0xH0001, half 0.0>, <2 x half> %h, half 0.0)
  %wide.bf16 = fpext bfloat %bf16 to float
  %wide.f16 = fpext half %f16 to float
  %wide.tiny = fpext half %tiny to float
  %units = fmul float %wide.tiny, 16777216.0
  %r0 = insertelement <5 x float> poison, float %first, i32 0
  %r1 = insertelement <5 x float> %r0, float %second, i32 1
  %r2 = insertelement <5 x float> %r1, float %wide.bf16, i32 2
  %r3 = insertelement <5 x float> %r2, float %wide.f16, i32 3
  %r4 = insertelement <5 x float> %r3, float %units, i32 4
  store <5 x float> %r4, ptr addrspace(1) %out, align 4
  ret void
}

; Literals, zero, an addend, and the form that leaves the high half zero are right as they are.
; KEPT-LABEL: near_misses:
; KEPT: v_dot2_f32_bf16 {{v[0-9]+}}, 0x3f803f80, {{v[0-9]+}}, 1.0
; KEPT: v_dot2_f32_bf16 {{v[0-9]+}}, 0x4040,
; KEPT: v_dot2_f32_bf16 {{v[0-9]+}}, 0,
; KEPT: v_dot2_f32_f16 {{v[0-9]+}}, 1.0,
define float @near_misses(<2 x bfloat> %b, <2 x half> %h) {
  %both = call float @llvm.amdgcn.fdot2.f32.bf16(<2 x bfloat> splat (bfloat 1.0), <2 x bfloat> %b, float 1.0, i1 false)
  %three = call float @llvm.amdgcn.fdot2.f32.bf16(<2 x bfloat> <bfloat 3.0, bfloat 0.0>, <2 x bfloat> %b, float %both, i1 false)
  %zero = call float @llvm.amdgcn.fdot2.f32.bf16(<2 x bfloat> zeroinitializer, <2 x bfloat> %b, float %three, i1 false)
  %low = call float @llvm.amdgcn.fdot2(<2 x half> <half 1.0, half 0.0>, <2 x half> %h, float %zero, i1 true)
  ret float %low
}
