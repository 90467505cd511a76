; Like tinygrad's modules, this names no triple or chip. llc would write them into the module;
; through LLVM's C API only the target machine has them.
;
; DEFINE: %{host} = %python %S/Inputs/llvm_host.py %plugin %s
; RUN: env TANDEM_OPTIONS=wave=64 %{host} | FileCheck %s
; RUN: env TANDEM_OPTIONS=wave=16 not %{host} 2>&1 | grep "unknown option 'wave=16'"
; RUN: tandem compile %s --mcpu=gfx1100 --options=wave=64 --emit=asm -o - | FileCheck %s
; CHECK: .amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
; CHECK: .ident "Tandem {{.*}} wave=64
; CHECK: .wavefront_size: 64

define amdgpu_kernel void @bare(ptr addrspace(1) %p, float %g) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr float, ptr addrspace(1) %p, i32 %t
  %x = load float, ptr addrspace(1) %a
  %y = fmul float %x, %g
  store float %y, ptr addrspace(1) %a
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }
