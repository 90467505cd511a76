; LLVM copies the end of the first `if` into its `then` block. The lanes of the `else` come back on
; in that copy, and their value of the phi must be in the register that it reads.
; RUN: env TANDEM_OPTIONS=wave=keep,memory=off %compare llc -mcpu=gfx1100 -O3 %s
; EXPECT: stock.count("s_or_b32 exec_lo") == 2 and new.pairs > stock.pairs
; RUN: FileCheck %s < %t.s

; CHECK:       ; %join44
; CHECK:       s_or_b32 exec_lo
; CHECK:       v_mul_f32_e32 v{{[0-9]+}}, 0x3f400000, [[PHI:v[0-9]+]]
; CHECK:       ; %else43
; CHECK:       mul_f32{{(_e32)?}} [[PHI]], [[X:v[0-9]+]], [[X]]
; CHECK:       ; %then42
; CHECK:       v_mul_f32_e32 [[PHI]],
; CHECK:       s_or_b32 exec_lo
; CHECK:       v_mul_f32_e32 v{{[0-9]+}}, 0x3f400000, [[PHI]]
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @join(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) %out, ptr addrspace(1) %total, i32 %m, i32 %n) "amdgpu-flat-work-group-size"="32,32" !reqd_work_group_size !{i32 32, i32 1, i32 1} {
entry:
  %v1 = call i32 @llvm.amdgcn.workitem.id.x()
  %v2 = call i32 @llvm.amdgcn.workgroup.id.x()
  %v3 = mul i32 %v2, 32
  %v4 = add i32 %v3, %v1
  %v5 = getelementptr [512 x i32], ptr addrspace(1) %in, i32 %v4
  %v6 = getelementptr [512 x i32], ptr addrspace(1) %out, i32 %v4
  %v7 = add i32 %v4, %m
  %v8 = mul i32 %v7, -1640531535
  %v9 = and i32 %m, -2139095041
  %v10 = or i32 %v9, 1056964608
  %v11 = bitcast i32 %v10 to float
  %v12 = and i32 %n, -2139095041
  %v13 = or i32 %v12, 1056964608
  %v14 = bitcast i32 %v13 to float
  %v15 = getelementptr i32, ptr addrspace(1) %v5, i32 0
  %v16 = load i32, ptr addrspace(1) %v15, align 16
  %v17 = add i32 %v16, %v8
  %v18 = and i32 %v17, -2139095041
  %v19 = or i32 %v18, 1056964608
  %v20 = bitcast i32 %v19 to float
  %v21 = getelementptr i32, ptr addrspace(1) %v5, i32 4
  %v22 = load i32, ptr addrspace(1) %v21, align 16
  %v23 = add i32 %v22, %v8
  %v24 = and i32 %v23, -2139095041
  %v25 = or i32 %v24, 1056964608
  %v26 = bitcast i32 %v25 to float
  %v27 = getelementptr i32, ptr addrspace(1) %v5, i32 8
  %v28 = load i32, ptr addrspace(1) %v27, align 16
  %v29 = add i32 %v28, %v8
  %v30 = and i32 %v29, -2139095041
  %v31 = or i32 %v30, 1056964608
  %v32 = bitcast i32 %v31 to float
  %v33 = getelementptr i32, ptr addrspace(1) %v5, i32 12
  %v34 = load i32, ptr addrspace(1) %v33, align 16
  %v35 = add i32 %v34, %v8
  %v36 = getelementptr i32, ptr addrspace(1) %v5, i32 16
  %v37 = load i32, ptr addrspace(1) %v36, align 16
  %v38 = add i32 %v37, %v8
  %v39 = getelementptr i32, ptr addrspace(1) %v5, i32 20
  %v40 = load i32, ptr addrspace(1) %v39, align 16
  %v41 = add i32 %v40, %v8
  %v45 = icmp ugt i32 %v38, %v41
  br i1 %v45, label %then42, label %else43
then42:
  %v46 = fmul float %v20, %v32
  br label %join44
else43:
  %v47 = and i32 %v35, 3
  %v48 = getelementptr i32, ptr addrspace(1) %v6, i32 %v47
  store i32 %v35, ptr addrspace(1) %v48
  %v49 = and i32 %v38, 3
  %v50 = getelementptr i32, ptr addrspace(1) %v6, i32 %v49
  %v51 = load i32, ptr addrspace(1) %v50
  %v52 = add i32 %v51, %v38
  %v53 = fmul float %v20, %v20
  %v54 = call i32 @llvm.fptosi.sat.i32.f32(float %v26)
  %v55 = add i32 %v52, %v54
  br label %join44
join44:
  %v56 = phi float [%v46, %then42], [%v53, %else43]
  %v57 = phi i32 [%v38, %then42], [%v55, %else43]
  %v58 = fmul float %v56, 0x3FE8000000000000
  %v62 = and i32 %n, 32
  %v63 = icmp eq i32 %v62, 0
  br i1 %v63, label %then59, label %else60
then59:
  %v64 = call float @llvm.fma.f32(float %v58, float %v26, float %v11)
  br label %join61
else60:
  br label %join61
join61:
  %v65 = phi float [%v64, %then59], [%v58, %else60]
  %v66 = getelementptr i32, ptr addrspace(1) %v6, i32 4
  store float %v65, ptr addrspace(1) %v66, align 16
  %v67 = getelementptr i32, ptr addrspace(1) %v6, i32 8
  store float %v26, ptr addrspace(1) %v67, align 16
  %v68 = getelementptr i32, ptr addrspace(1) %v6, i32 12
  store float %v32, ptr addrspace(1) %v68, align 16
  %v69 = getelementptr i32, ptr addrspace(1) %v6, i32 16
  store i32 %v35, ptr addrspace(1) %v69, align 16
  %v70 = getelementptr i32, ptr addrspace(1) %v6, i32 20
  store i32 %v57, ptr addrspace(1) %v70, align 16
  %v71 = getelementptr i32, ptr addrspace(1) %v6, i32 24
  store i32 %v41, ptr addrspace(1) %v71, align 16
  ret void
}

declare float @llvm.fma.f32(float, float, float)
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.fptosi.sat.i32.f32(float)
