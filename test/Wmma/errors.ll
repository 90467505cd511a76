; Whatever cannot be lowered is one error, and never "Cannot select".
; RUN: split-file %s %t
; DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --implicit-check-not=select
; DEFINE: %{llc} = not %llc -mtriple=amdgcn-amd-amdhsa -filetype=null

; RUN: %{llc} -mcpu=gfx1100 %t/mixed.ll 2>&1 | %{check} --check-prefix=MIXED
; MIXED: error: {{.*}} 'kernel' runs WMMAs of both the wave32 and the wave64 shape; use one shape in each kernel

; RUN: %{llc} -mcpu=gfx1100 %t/caller.ll 2>&1 | %{check} --check-prefix=CALLER
; CALLER: error: {{.*}} this WMMA has the wave64 shape, but 'kernel' is compiled for wave32

; RUN: %{llc} -mcpu=gfx1100 %t/gfx12.ll 2>&1 | %{check} --check-prefix=GFX12
; RUN: %{llc} -mcpu=gfx1030 %t/gfx12.ll 2>&1 | %{check} --check-prefix=GFX12
; GFX12: error: {{.*}}f16.v8f32.v8f16 is not one of gfx11's WMMAs and cannot run on gfx1{{.*}}; use gfx11's types
; GFX12: error: {{.*}}fp8.fp8{{.*}} is not one of gfx11's WMMAs

; RUN: %{llc} -mcpu=gfx1010 %t/located.ll 2>&1 | %{check} --check-prefix=NODOT
; RUN: %{llc} -mcpu=gfx942 -O0 %t/located.ll 2>&1 | %{check} --check-prefix=NODOT
; RUN: %{llc} %t/located.ll 2>&1 | %{check} --check-prefix=NODOT
; NODOT: error: gemm.cl:7:3: {{.*}} has no WMMA and lacks the dot or cross-lane instructions that replace it; compile for gfx11 or gfx10.3

; RUN: %{llc} -mcpu=gfx1030 -tandem=wmma=keep %t/located.ll 2>&1 | %{check} --check-prefix=KEEP
; KEEP: error: gemm.cl:7:3: {{.*}} gfx1030 has no WMMA, and wmma=keep forbids its expansion; use wmma=auto

; RUN: %{llc} -mcpu=gfx1030 -tandem=wmma=fast %t/located.ll 2>&1 | %{check} --check-prefix=OPTION
; OPTION: error: {{.*}}unknown option 'wmma=fast'

; RUN: rm -f %t/out.ll
; RUN: not %opt -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250 -passes=tandem-lower-wmma %t/located.ll \
; RUN:   -o %t/out.ll 2>&1 | %{check} --check-prefix=LAYOUT
; RUN: not ls %t/out.ll
; LAYOUT: error: gemm.cl:7:3: {{.*}} has gfx11's matrix layout, and gfx1250 has another

; gfx12's own WMMAs are none of Tandem's business.
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 %t/gfx12.ll -o %t/stock.s
; RUN: %llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 %t/gfx12.ll -o - | diff - %t/stock.s

;--- mixed.ll
define internal <4 x i32> @wide(<2 x i32> %a) noinline {
  %d = call <4 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <4 x i32> zeroinitializer, i1 0)
  ret <4 x i32> %d
}
define amdgpu_kernel void @kernel(ptr addrspace(1) %out, <2 x i32> %a) {
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  %e = call <4 x i32> @wide(<2 x i32> %a)
  store <4 x i32> %e, ptr addrspace(1) %out
  ret void
}

;--- caller.ll
define internal <4 x i32> @wide(<2 x i32> %a) noinline {
  %d = call <4 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <4 x i32> zeroinitializer, i1 0)
  ret <4 x i32> %d
}
define amdgpu_kernel void @kernel(ptr addrspace(1) %out, <2 x i32> %a) "target-features"="+wavefrontsize32" {
  %d = call <4 x i32> @wide(<2 x i32> %a)
  store <4 x i32> %d, ptr addrspace(1) %out
  ret void
}

;--- gfx12.ll
define <8 x float> @short_inputs(<8 x half> %a, <8 x float> %c) {
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<8 x half> %a, <8 x half> %a, <8 x float> %c)
  ret <8 x float> %d
}
define <8 x float> @fp8(<2 x i32> %a) {
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.fp8.fp8(<2 x i32> %a, <2 x i32> %a, <8 x float> zeroinitializer)
  ret <8 x float> %d
}

;--- located.ll
define <8 x float> @twice(<16 x half> %a, <8 x float> %c) !dbg !3 {
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %a, <16 x half> %a, <8 x float> %c), !dbg !4
  %e = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %a, <16 x half> %a, <8 x float> %d), !dbg !4
  ret <8 x float> %e
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "gemm.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "twice", file: !1, line: 5, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 7, column: 3, scope: !3)
