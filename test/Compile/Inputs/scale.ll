; The loop makes it much slower at -O0, where its values live in scratch memory.
define amdgpu_kernel void @scale(ptr addrspace(1) %p, float %g) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr float, ptr addrspace(1) %p, i32 %t
  %start = load float, ptr addrspace(1) %a
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi float [ %start, %entry ], [ %y, %loop ]
  %y = call float @llvm.fmuladd.f32(float %x, float %g, float %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  store float %y, ptr addrspace(1) %a
  ret void
}
