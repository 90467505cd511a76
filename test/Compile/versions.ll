; IR of LLVM 23 is carried over in full, or refused with both versions named.
;
; DEFINE: %{compile} = tandem compile - --mcpu=gfx1100 --emit=asm -o -
; RUN: %{compile} < %s 2>&1 | FileCheck %s --implicit-check-not=feature
; CHECK: .uniform_work_group_size: 1
;
; DEFINE: %{refused} = %status 2 %{compile} | FileCheck %s --check-prefix=NEWER
; RUN: sed 's/amdgpu-no-novelty/amdgpu-novelty/' %s | %{refused} -DWHY="attribute 'amdgpu-novelty' on 'k'"
; RUN: sed 's/"novel.flag/"amdgpu.flag/' %s | %{refused} -DWHY="module flag 'amdgpu.flag'"
; RUN: sed 's/novel-insts/novel-mode/' %s | %{refused} -DWHY="feature '+novel-mode'"
; RUN: sed 's/amdgcn.s.barrier/amdgcn.novel/' %s | %{refused} -DWHY="intrinsic 'llvm.amdgcn.novel'"
; RUN: sed 's/nounwind/denormal_fpenv(float: preservesign)/' %s | %{refused} -DWHY=line
; NEWER: this IR is from LLVM 23, and Tandem's LLVM 22 cannot take all of it ({{.*}}[[WHY]]{{.*}}). Compile with clang 22 or older
;
; RUN: %status 2 %{compile} --ir-version=24 < %s | grep "from LLVM 24, and Tandem's LLVM 22"
; RUN: %status 2 %{compile} --ir-version=18 < %s | grep "from LLVM 18, .* LLVM 19 or later"
;
; Before LLVM 22, one attribute was enough to go without a work-group ID.
; RUN: %{compile} --ir-version=21 < %s | grep 'workgroup_id_y 0'

declare void @llvm.amdgcn.s.barrier()

define amdgpu_kernel void @k() #0 {
  call void @llvm.amdgcn.s.barrier()
  ret void
}

attributes #0 = { nounwind "uniform-work-group-size" "amdgpu-no-novelty" "amdgpu-no-workgroup-id-y"
                  "amdgpu-flat-work-group-size"="1,64" "target-features"="+novel-insts" }
!llvm.ident = !{!0}
!llvm.module.flags = !{!1}
!0 = !{!"clang version 23.1.3"}
!1 = !{i32 1, !"novel.flag", i32 1}
