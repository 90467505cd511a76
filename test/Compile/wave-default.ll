; Triton launches num_warps * 32 threads, so its kernels keep their size unless the user asks.
; The same goes for any IR that comes through tandem compile.
;
; RUN: %llc -mcpu=gfx1100 -O3 %s -o - | FileCheck %s -DSIZE=32
; RUN: %llc -mcpu=gfx1100 -O3 %s -o - -tandem=wave=auto | FileCheck %s -DSIZE=64
; RUN: grep -v ^source_filename %s > %t.ll
; RUN: %llc -mcpu=gfx1100 -O3 %t.ll -o - | FileCheck %s -DSIZE=64
; DEFINE: %{compile} = tandem compile %t.ll --mcpu=gfx1100 --emit=asm -o -
; RUN: %{compile} | FileCheck %s -DSIZE=32
; RUN: %{compile} --options=wave=auto | FileCheck %s -DSIZE=64
; RUN: env TANDEM_OPTIONS=wave=auto %{compile} | FileCheck %s -DSIZE=64
; RUN: env TANDEM_OPTIONS=wave=auto %{compile} --options=wave=keep | FileCheck %s -DSIZE=32
; CHECK: .wavefront_size: [[SIZE]]
;
; The launch reaches the wave choice and the cost remark.
; RUN: %{compile} --options=wave=auto --group=32 --mllvm=-pass-remarks-missed=tandem-wave 2>&1 \
; RUN:   | FileCheck %s --check-prefix=GROUP
; GROUP: keeps wave32: {{.*}}a workgroup of 32 leaves lanes empty
; RUN: %{compile} --mllvm=-pass-remarks-analysis=tandem 2>&1 | grep ' 16 waves per SIMD'
; RUN: %{compile} --mllvm=-pass-remarks-analysis=tandem --dynamic-lds=32768 2>&1 | grep ' 4 waves per SIMD'
; RUN: %llc -mcpu=gfx1100 %s -o %t.s -pass-remarks-analysis=tandem -tandem=group=64,dynamic-lds=32768 2>&1 \
; RUN:   | grep ' 2 waves per SIMD'

source_filename = "LLVMDialectModule"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @tent_map(ptr addrspace(1) inreg %p, float inreg %slope) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr float, ptr addrspace(1) %p, i32 %t
  %start = load float, ptr addrspace(1) %a
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x0 = phi float [ %start, %entry ], [ %x8, %loop ]
  %a1 = call float @llvm.fabs.f32(float %x0)
  %m1 = fmul float %a1, %slope
  %x1 = fsub float 1.0, %m1
  %a2 = call float @llvm.fabs.f32(float %x1)
  %m2 = fmul float %a2, %slope
  %x2 = fsub float 1.0, %m2
  %a3 = call float @llvm.fabs.f32(float %x2)
  %m3 = fmul float %a3, %slope
  %x3 = fsub float 1.0, %m3
  %a4 = call float @llvm.fabs.f32(float %x3)
  %m4 = fmul float %a4, %slope
  %x4 = fsub float 1.0, %m4
  %a5 = call float @llvm.fabs.f32(float %x4)
  %m5 = fmul float %a5, %slope
  %x5 = fsub float 1.0, %m5
  %a6 = call float @llvm.fabs.f32(float %x5)
  %m6 = fmul float %a6, %slope
  %x6 = fsub float 1.0, %m6
  %a7 = call float @llvm.fabs.f32(float %x6)
  %m7 = fmul float %a7, %slope
  %x7 = fsub float 1.0, %m7
  %a8 = call float @llvm.fabs.f32(float %x7)
  %m8 = fmul float %a8, %slope
  %x8 = fsub float 1.0, %m8
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %done
done:
  store float %x8, ptr addrspace(1) %a
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,128" "denormal-fp-math-f32"="ieee" "uniform-work-group-size"="true" }
