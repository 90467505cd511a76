; Code for other targets is byte-identical to stock's.
; DEFINE: %{flags} =
; DEFINE: %{same} = llc %{flags} -filetype=obj %s -o %t.stock && \
; DEFINE:   %llc %{flags} -filetype=obj %s -o %t.tandem && cmp %t.stock %t.tandem
; REDEFINE: %{flags} = -mtriple=x86_64-linux-gnu
; RUN: %{same}
; REDEFINE: %{flags} = -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; RUN: %{same}
; REDEFINE: %{flags} = -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201
; RUN: %{same}
; REDEFINE: %{flags} = -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; RUN: %{same}

define <4 x float> @madd(<4 x float> %a, <4 x float> %b) {
  %product = fmul <4 x float> %a, %b
  %sum = fadd <4 x float> %product, %a
  ret <4 x float> %sum
}
