; Which loads are held in their block, when the arithmetic around them sinks into a branch.
; RUN: %opt -mcpu=gfx1100 -passes=tandem-hold-loads -S %s | FileCheck %s --implicit-check-not='call {{.*}}fake.use'
; RUN: llc -O3 -mcpu=gfx1100 %s -o %t.stock.s
; RUN: env TANDEM_OPTIONS=wave=keep,search=none %llc -O3 -mcpu=gfx1100 %s -o %t.s
; RUN: tandem equiv --strict --grid=64 %t.stock.s %t.s
; RUN: not grep fake_use %t.s
target triple = "amdgcn-amd-amdhsa"

@lds = addrspace(3) global [128 x i32] poison

; The address of %entry comes from a product. If that stayed behind, LLVM would no longer
; fuse it with the subtraction.
; CHECK: call void (...) @llvm.fake.use(<3 x float> %terms)
; CHECK: call void (...) @llvm.fake.use(float %plain)
define amdgpu_kernel void @interpolate(ptr addrspace(1) noalias %table, ptr addrspace(1) noalias %out) !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr [4 x float], ptr addrspace(1) %out, i32 %id
  %terms = load <3 x float>, ptr addrspace(1) %own
  %slot = getelementptr i64, ptr addrspace(3) @lds, i32 %id
  store i64 1, ptr addrspace(3) %slot
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %window = load <128 x i32>, ptr addrspace(3) @lds
  %x = extractelement <3 x float> %terms, i32 0
  %scale = extractelement <3 x float> %terms, i32 1
  %position = fmul contract float %x, %scale
  %whole = call i32 @llvm.fptoui.sat.i32.f32(float %position)
  %index = and i32 %whole, 63
  %at = getelementptr float, ptr addrspace(1) %table, i32 %index
  %entry = load float, ptr addrspace(1) %at, !invariant.load !{}
  %fixed = getelementptr float, ptr addrspace(1) %table, i32 %id
  %plain = load float, ptr addrspace(1) %fixed, !invariant.load !{}
  call void @llvm.amdgcn.s.barrier()
  %inside = icmp ult i32 %id, 60
  br i1 %inside, label %store, label %done
store:
  %start = extractelement <3 x float> %terms, i32 2
  %fraction = fsub contract float %position, %start
  %one = insertelement <3 x float> poison, float %fraction, i32 0
  %two = insertelement <3 x float> %one, float %entry, i32 1
  %three = insertelement <3 x float> %two, float %plain, i32 2
  %bits = call i32 @llvm.vector.reduce.or.v128i32(<128 x i32> %window)
  %last = getelementptr float, ptr addrspace(1) %own, i32 3
  store <3 x float> %three, ptr addrspace(1) %own
  store i32 %bits, ptr addrspace(1) %last
  br label %done
done:
  ret void
}
