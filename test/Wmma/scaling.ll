; A 16-bit accumulator whose elements are scaled in pairs is scaled as a whole.
; RUN: %opt -mcpu=gfx1100 -passes=tandem-lower-wmma -S %s \
; RUN:   | FileCheck %s --implicit-check-not='fmul <8 x half>'
; RUN: llc -mcpu=gfx1100 %s -o %t.stock.s && %llc -mcpu=gfx1100 %s -o %t.s
; RUN: tandem equiv --strict --grid=64 %t.stock.s %t.s
; RUN: FileCheck %s --check-prefix=CODE < %t.s
target triple = "amdgcn-amd-amdhsa"

; No half is moved.
; CHECK-LABEL: @low(
; CHECK: [[WHOLE:%.*]] = fmul <8 x half> %c,
; CHECK-NEXT: wmma{{.*}} [[WHOLE]], i1
; CODE-LABEL: low:
; CODE-NOT: v_{{mov_b16|perm|bfi}}
; CODE: v_wmma
define amdgpu_kernel void @low(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x half>, ptr addrspace(1) %in, i32 %x
  %to = getelementptr <16 x half>, ptr addrspace(1) %out, i32 %x
  %a = load <16 x half>, ptr addrspace(1) %in
  %c = load <8 x half>, ptr addrspace(1) %at
  %f = getelementptr i8, ptr addrspace(1) %at, i32 2048
  %s = load half, ptr addrspace(1) %f
  %one = insertelement <2 x half> poison, half %s, i32 0
  %both = insertelement <2 x half> %one, half %s, i32 1
  %c0 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 0, i32 2>
  %c1 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 4, i32 6>
  %p0 = fmul <2 x half> %c0, %both
  %p1 = fmul <2 x half> %both, %c1
  %p = shufflevector <2 x half> %p0, <2 x half> %p1, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 0, i32 0, i32 0>
  %scaled = shufflevector <8 x half> %c, <8 x half> %p, <8 x i32> <i32 8, i32 1, i32 9, i32 3, i32 10, i32 5, i32 11, i32 7>
  %d = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> %a, <16 x half> %a, <8 x half> %scaled, i1 0)
  %used = shufflevector <8 x half> %d, <8 x half> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  store <4 x half> %used, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @factor_in_vector(
; CHECK: extractelement <2 x half> %s, i64 1
; CHECK: fmul <8 x half> %c,
define amdgpu_kernel void @factor_in_vector(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x half>, ptr addrspace(1) %in, i32 %x
  %to = getelementptr <16 x half>, ptr addrspace(1) %out, i32 %x
  %a = load <16 x half>, ptr addrspace(1) %in
  %c = load <8 x half>, ptr addrspace(1) %at
  %f = getelementptr i8, ptr addrspace(1) %at, i32 2048
  %s = load <2 x half>, ptr addrspace(1) %f
  %both = shufflevector <2 x half> %s, <2 x half> poison, <2 x i32> <i32 1, i32 1>
  %c0 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 0, i32 2>
  %c1 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 4, i32 6>
  %p0 = fmul <2 x half> %c0, %both
  %p1 = fmul <2 x half> %both, %c1
  %p = shufflevector <2 x half> %p0, <2 x half> %p1, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 0, i32 0, i32 0>
  %scaled = shufflevector <8 x half> %c, <8 x half> %p, <8 x i32> <i32 8, i32 1, i32 9, i32 3, i32 10, i32 5, i32 11, i32 7>
  %d = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> %a, <16 x half> %a, <8 x half> %scaled, i1 0)
  %used = shufflevector <8 x half> %d, <8 x half> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  store <4 x half> %used, ptr addrspace(1) %to
  ret void
}

; The sums are in the high halves.
; CHECK-LABEL: @high(
; CHECK: [[WHOLE:%.*]] = fmul <8 x half> %c,
; CHECK-NEXT: wmma{{.*}} [[WHOLE]], i1
define amdgpu_kernel void @high(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x half>, ptr addrspace(1) %in, i32 %x
  %to = getelementptr <16 x half>, ptr addrspace(1) %out, i32 %x
  %a = load <16 x half>, ptr addrspace(1) %in
  %c = load <8 x half>, ptr addrspace(1) %at
  %f = getelementptr i8, ptr addrspace(1) %at, i32 2048
  %s = load half, ptr addrspace(1) %f
  %one = insertelement <2 x half> poison, half %s, i32 0
  %both = insertelement <2 x half> %one, half %s, i32 1
  %c0 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 1, i32 3>
  %c1 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 5, i32 7>
  %p0 = fmul <2 x half> %c0, %both
  %p1 = fmul <2 x half> %both, %c1
  %p = shufflevector <2 x half> %p0, <2 x half> %p1, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 0, i32 0, i32 0>
  %scaled = shufflevector <8 x half> %c, <8 x half> %p, <8 x i32> <i32 0, i32 8, i32 2, i32 9, i32 4, i32 10, i32 6, i32 11>
  %d = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> %a, <16 x half> %a, <8 x half> %scaled, i1 1)
  %used = shufflevector <8 x half> %d, <8 x half> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  store <4 x half> %used, ptr addrspace(1) %to
  ret void
}

; Two elements change places.
; CHECK-LABEL: @swapped(
define amdgpu_kernel void @swapped(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x half>, ptr addrspace(1) %in, i32 %x
  %to = getelementptr <16 x half>, ptr addrspace(1) %out, i32 %x
  %a = load <16 x half>, ptr addrspace(1) %in
  %c = load <8 x half>, ptr addrspace(1) %at
  %f = getelementptr i8, ptr addrspace(1) %at, i32 2048
  %s = load half, ptr addrspace(1) %f
  %one = insertelement <2 x half> poison, half %s, i32 0
  %both = insertelement <2 x half> %one, half %s, i32 1
  %c0 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 0, i32 2>
  %c1 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 6, i32 4>
  %p0 = fmul <2 x half> %c0, %both
  %p1 = fmul <2 x half> %both, %c1
  %p = shufflevector <2 x half> %p0, <2 x half> %p1, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 0, i32 0, i32 0>
  %scaled = shufflevector <8 x half> %c, <8 x half> %p, <8 x i32> <i32 8, i32 1, i32 9, i32 3, i32 10, i32 5, i32 11, i32 7>
  %d = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> %a, <16 x half> %a, <8 x half> %scaled, i1 0)
  %used = shufflevector <8 x half> %d, <8 x half> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  store <4 x half> %used, ptr addrspace(1) %to
  ret void
}

; The factors differ.
; CHECK-LABEL: @two_factors(
define amdgpu_kernel void @two_factors(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x half>, ptr addrspace(1) %in, i32 %x
  %to = getelementptr <16 x half>, ptr addrspace(1) %out, i32 %x
  %a = load <16 x half>, ptr addrspace(1) %in
  %c = load <8 x half>, ptr addrspace(1) %at
  %f = getelementptr i8, ptr addrspace(1) %at, i32 2048
  %s = load half, ptr addrspace(1) %f
  %one = insertelement <2 x half> poison, half %s, i32 0
  %both = insertelement <2 x half> %one, half 3.0, i32 1
  %c0 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 0, i32 2>
  %c1 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 4, i32 6>
  %p0 = fmul <2 x half> %c0, %both
  %p1 = fmul <2 x half> %both, %c1
  %p = shufflevector <2 x half> %p0, <2 x half> %p1, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 0, i32 0, i32 0>
  %scaled = shufflevector <8 x half> %c, <8 x half> %p, <8 x i32> <i32 8, i32 1, i32 9, i32 3, i32 10, i32 5, i32 11, i32 7>
  %d = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> %a, <16 x half> %a, <8 x half> %scaled, i1 0)
  %used = shufflevector <8 x half> %d, <8 x half> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  store <4 x half> %used, ptr addrspace(1) %to
  ret void
}

; The other halves are stored, and must not be scaled.
; CHECK-LABEL: @others_read(
define amdgpu_kernel void @others_read(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x half>, ptr addrspace(1) %in, i32 %x
  %to = getelementptr <16 x half>, ptr addrspace(1) %out, i32 %x
  %a = load <16 x half>, ptr addrspace(1) %in
  %c = load <8 x half>, ptr addrspace(1) %at
  %f = getelementptr i8, ptr addrspace(1) %at, i32 2048
  %s = load half, ptr addrspace(1) %f
  %one = insertelement <2 x half> poison, half %s, i32 0
  %both = insertelement <2 x half> %one, half %s, i32 1
  %c0 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 0, i32 2>
  %c1 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 4, i32 6>
  %p0 = fmul <2 x half> %c0, %both
  %p1 = fmul <2 x half> %both, %c1
  %p = shufflevector <2 x half> %p0, <2 x half> %p1, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 0, i32 0, i32 0>
  %scaled = shufflevector <8 x half> %c, <8 x half> %p, <8 x i32> <i32 8, i32 1, i32 9, i32 3, i32 10, i32 5, i32 11, i32 7>
  %d = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> %a, <16 x half> %a, <8 x half> %scaled, i1 0)
  store <8 x half> %d, ptr addrspace(1) %to
  ret void
}

; LLVM may regroup this product.
; CHECK-LABEL: @reassociated(
define amdgpu_kernel void @reassociated(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x half>, ptr addrspace(1) %in, i32 %x
  %to = getelementptr <16 x half>, ptr addrspace(1) %out, i32 %x
  %a = load <16 x half>, ptr addrspace(1) %in
  %c = load <8 x half>, ptr addrspace(1) %at
  %f = getelementptr i8, ptr addrspace(1) %at, i32 2048
  %s = load half, ptr addrspace(1) %f
  %one = insertelement <2 x half> poison, half %s, i32 0
  %both = insertelement <2 x half> %one, half %s, i32 1
  %c0 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 0, i32 2>
  %c1 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 4, i32 6>
  %p0 = fmul reassoc <2 x half> %c0, %both
  %p1 = fmul <2 x half> %both, %c1
  %p = shufflevector <2 x half> %p0, <2 x half> %p1, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 0, i32 0, i32 0>
  %scaled = shufflevector <8 x half> %c, <8 x half> %p, <8 x i32> <i32 8, i32 1, i32 9, i32 3, i32 10, i32 5, i32 11, i32 7>
  %d = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> %a, <16 x half> %a, <8 x half> %scaled, i1 0)
  %used = shufflevector <8 x half> %d, <8 x half> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  store <4 x half> %used, ptr addrspace(1) %to
  ret void
}

; With one use less, LLVM might fuse the product with this sum.
; CHECK-LABEL: @fused(
define amdgpu_kernel void @fused(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x half>, ptr addrspace(1) %in, i32 %x
  %to = getelementptr <16 x half>, ptr addrspace(1) %out, i32 %x
  %a = load <16 x half>, ptr addrspace(1) %in
  %c = load <8 x half>, ptr addrspace(1) %at
  %f = getelementptr i8, ptr addrspace(1) %at, i32 2048
  %s = load half, ptr addrspace(1) %f
  %one = insertelement <2 x half> poison, half %s, i32 0
  %both = insertelement <2 x half> %one, half %s, i32 1
  %c0 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 0, i32 2>
  %c1 = shufflevector <8 x half> %c, <8 x half> poison, <2 x i32> <i32 4, i32 6>
  %p0 = fmul contract <2 x half> %c0, %both
  %p1 = fmul <2 x half> %both, %c1
  %p = shufflevector <2 x half> %p0, <2 x half> %p1, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 0, i32 0, i32 0>
  %scaled = shufflevector <8 x half> %c, <8 x half> %p, <8 x i32> <i32 8, i32 1, i32 9, i32 3, i32 10, i32 5, i32 11, i32 7>
  %d = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> %a, <16 x half> %a, <8 x half> %scaled, i1 0)
  %used = shufflevector <8 x half> %d, <8 x half> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  store <4 x half> %used, ptr addrspace(1) %to
  %sum = fadd contract <2 x half> %p0, %c1
  %next = getelementptr i8, ptr addrspace(1) %to, i32 16
  store <2 x half> %sum, ptr addrspace(1) %next
  ret void
}

attributes #0 = { "target-features"="+wavefrontsize64" }
