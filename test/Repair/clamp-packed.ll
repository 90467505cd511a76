; The clamp of max(y, -y) on two halves at once, where y is (-0.75, 0.25).
; DEFINE: %{run} = tandem run %t.s --grid=1 --arg='f16[4]:-0.25,0.125,3,2' --print=0
; RUN: llc -mcpu=gfx1100 %s -o %t.s && %{run} | not grep '0.75 0.25 3 2'
; RUN: %llc -mcpu=gfx1100 %s -o %t.s && %{run} | grep '0.75 0.25 3 2'
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @packed(ptr addrspace(1) %x) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <2 x half>, ptr addrspace(1) %x, i32 %id
  %q = getelementptr <2 x half>, ptr addrspace(1) %p, i32 1
  %a = load <2 x half>, ptr addrspace(1) %p
  %b = load <2 x half>, ptr addrspace(1) %q
  %y = fmul <2 x half> %a, %b
  %negated = fneg <2 x half> %y
  %size = call <2 x half> @llvm.maxnum(<2 x half> %y, <2 x half> %negated)
  %above = call <2 x half> @llvm.maxnum(<2 x half> %size, <2 x half> zeroinitializer)
  %clamped = call <2 x half> @llvm.minnum(<2 x half> %above, <2 x half> splat (half 1.0))
  store <2 x half> %clamped, ptr addrspace(1) %p
  ret void
}
