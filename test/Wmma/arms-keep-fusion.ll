; Putting the arms of a uniform branch in sequence would let the subtraction sink away from its product,
; which LLVM then no longer fuses with it.
; RUN: llc -mcpu=gfx1100 %s -o %t.stock.s
; RUN: %llc -mcpu=gfx1100 -tandem=wave=keep %s -o %t.s
; RUN: FileCheck %s < %t.s
; RUN: tandem equiv --strict %t.stock.s %t.s

; CHECK-NOT: v_sub_f32
; CHECK: v_fma_f32
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out,
                             ptr addrspace(1) noalias %tiles, i32 %n) !reqd_work_group_size !{i32 32, i32 1, i32 1} {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr float, ptr addrspace(1) %in, i32 %id
  %to = getelementptr [16 x float], ptr addrspace(1) %out, i32 %id
  %x = load float, ptr addrspace(1) %from
  %product = fmul contract float %x, 8.125e-01
  store float %product, ptr addrspace(1) %to
  %difference = fsub contract float %product, %x
  %skips = icmp eq i32 %n, 0
  br i1 %skips, label %first, label %second

first:
  %mark = getelementptr float, ptr addrspace(1) %to, i32 2
  store float 1.0, ptr addrspace(1) %mark
  br label %join

second:
  %a = load <16 x half>, ptr addrspace(1) %tiles
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %a, <16 x half> %a, <8 x float> zeroinitializer)
  %tile = getelementptr float, ptr addrspace(1) %to, i32 8
  store <8 x float> %d, ptr addrspace(1) %tile
  %square = fmul float %difference, %difference
  br label %join

join:
  %result = phi float [%difference, %first], [%square, %second]
  %last = getelementptr float, ptr addrspace(1) %to, i32 1
  store float %result, ptr addrspace(1) %last
  ret void
}
