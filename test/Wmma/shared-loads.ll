; Which loads of WMMA operands two rows of lanes may share. In each kernel the
; two loads of A have bank conflicts, so that sharing would pay.
; RUN: %opt -mcpu=gfx1100 -passes=tandem-wmma-loads -pass-remarks-missed=tandem-wmma-loads -S %s 2> %t \
; RUN:   | FileCheck %s --implicit-check-not='call i32 @llvm.amdgcn.permlanex16'
; RUN: FileCheck %s --check-prefix=WHY < %t
; RUN: env TANDEM_OPTIONS=memory=off %opt -mcpu=gfx1100 -passes=tandem-wmma-loads -S %s | not grep permlane
; RUN: env TANDEM_OPTIONS=wmma=keep %opt -mcpu=gfx1100 -passes=tandem-wmma-loads -S %s | not grep permlane
target triple = "amdgcn-amd-amdhsa"

@lds = external addrspace(3) global [0 x [32 x i32]]

; The odd rows read q, and each row takes the other word from its neighbour.
; CHECK-LABEL: @shares(
; CHECK: [[Q:%.*]] = getelementptr i8, ptr addrspace(3) %p, i32 8
; CHECK: [[ODD:%.*]] = call i1 @llvm.amdgcn.inverse.ballot.i32(i32 -65536)
; CHECK: select i1 [[ODD]], ptr addrspace(3) [[Q]], ptr addrspace(3) %p
; CHECK: [[OWN:%.*]] = load i32
; CHECK-NOT: load
; CHECK: [[OTHER:%.*]] = call i32 @llvm.amdgcn.permlanex16.i32(i32 poison, i32 [[OWN]], i32 1985229328, i32 -19088744,
; CHECK: select i1 {{%.*}}, i32 [[OTHER]], i32 [[OWN]]
; CHECK: select i1 {{%.*}}, i32 [[OWN]], i32 [[OTHER]]
define amdgpu_kernel void @shares(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %x, 15
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; Bit 4 of the id is shifted, added to and then masked away.
; CHECK-LABEL: @wave_and_lane(
; CHECK: call i32 @llvm.amdgcn.permlanex16
define amdgpu_kernel void @wave_and_lane(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %twice = shl i32 %x, 1
  %sum = add i32 %twice, %n
  %lane = and i32 %sum, 31
  %wave = lshr i32 %x, 5
  %row = xor i32 %lane, %wave
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; The y id is the same throughout a wave.
; CHECK-LABEL: @wave_in_y(
; CHECK: call i32 @llvm.amdgcn.permlanex16
define amdgpu_kernel void @wave_in_y(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %lane = and i32 %x, 15
  %first = shl i32 %y, 4
  %row = add i32 %first, %lane
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; In a group that is 16 wide, y tells the rows apart.
; CHECK-LABEL: @narrow_group(
; WHY: in 'narrow_group', the loads of a WMMA operand are not shared: lanes 16 apart may read different addresses
define amdgpu_kernel void @narrow_group(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !{i32 16, i32 4, i32 1} {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %lane = and i32 %x, 15
  %first = shl i32 %y, 4
  %row = add i32 %first, %lane
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; Lane 16 has an x of 16, but lane 24 one of 0.
; CHECK-LABEL: @odd_width(
; WHY: in 'odd_width', the loads of a WMMA operand are not shared: lanes 16 apart may read different addresses
define amdgpu_kernel void @odd_width(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !{i32 24, i32 4, i32 1} {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %x, 15
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; The address has bit 4 of the id.
; CHECK-LABEL: @own_rows(
; WHY: in 'own_rows', the loads of a WMMA operand are not shared: lanes 16 apart may read different addresses
define amdgpu_kernel void @own_rows(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %x, 31
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; Bit 4 carries into bit 5.
; CHECK-LABEL: @carry(
; WHY: in 'carry', the loads of a WMMA operand are not shared: lanes 16 apart may read different addresses
define amdgpu_kernel void @carry(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %x, %n
  %row = and i32 %sum, 47
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; A branch on bit 4 picks between two constants.
; CHECK-LABEL: @chosen_by_row(
; WHY: in 'chosen_by_row', the loads of a WMMA operand are not shared: lanes 16 apart may read different addresses
define amdgpu_kernel void @chosen_by_row(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %bit = and i32 %x, 16
  %odd = icmp ne i32 %bit, 0
  br i1 %odd, label %then, label %join
then:
  br label %join
join:
  %first = phi i32 [ 0, %0 ], [ 16, %then ]
  %lane = and i32 %x, 15
  %row = add i32 %first, %lane
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; A lane that is off loads nothing for its neighbour.
; CHECK-LABEL: @divergent(
; WHY: in 'divergent', the loads of a WMMA operand are not shared: some lanes may be off
define amdgpu_kernel void @divergent(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %x, 15
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %on = icmp ult i32 %x, %n
  br i1 %on, label %then, label %end
then:
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

; The caller may have switched lanes off.
; CHECK-LABEL: @callee(
; WHY: in 'callee', the loads of a WMMA operand are not shared: some lanes may be off
define void @callee(ptr addrspace(1) %out, i32 %n) #1 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %x, 15
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; The last wave has one row.
; CHECK-LABEL: @partial_wave(
; WHY: in 'partial_wave', the loads of a WMMA operand are not shared: the size of a group is not known to be a multiple of 32
define amdgpu_kernel void @partial_wave(ptr addrspace(1) %out, i32 %n) "amdgpu-flat-work-group-size"="48,48" {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %x, 15
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; The store may change either word.
; CHECK-LABEL: @store_between(
; WHY: in 'store_between', the loads of a WMMA operand are not shared: LDS may change between them
define amdgpu_kernel void @store_between(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %x, 15
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %r = getelementptr i32, ptr addrspace(3) @lds, i32 %n
  store i32 1, ptr addrspace(3) %r
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; Volatile loads stay.
; CHECK-LABEL: @volatile(
define amdgpu_kernel void @volatile(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %x, 15
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load volatile i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; The store needs the load as it is.
; CHECK-LABEL: @other_user(
define amdgpu_kernel void @other_user(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %x, 15
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  store i32 %low, ptr addrspace(1) %out
  ret void
}

; The author has counted the loads.
; CHECK-LABEL: @scheduled(
define amdgpu_kernel void @scheduled(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %x, 15
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  call void @llvm.amdgcn.sched.group.barrier(i32 256, i32 2, i32 0)
  ret void
}

; Without bank conflicts, the WMMA takes longer than its loads.
; CHECK-LABEL: @valu_bound(
define amdgpu_kernel void @valu_bound(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %x, 15
  %p = getelementptr i32, ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; A launch with 16 work-items leaves the odd row off.
; CHECK-LABEL: @only_bounded(
; WHY: in 'only_bounded', the loads of a WMMA operand are not shared: the size of a group is not known to be a multiple of 32
define amdgpu_kernel void @only_bounded(ptr addrspace(1) %out, i32 %n) #0 "amdgpu-flat-work-group-size"="1,64" {
  %x = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = and i32 %x, 15
  %first = shl i32 %n, 4
  %row = add i32 %first, %lane
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; So may the last group of a grid.
; CHECK-LABEL: @unequal_groups(
; WHY: in 'unequal_groups', the loads of a WMMA operand are not shared: the size of a group is not known to be a multiple of 32
define amdgpu_kernel void @unequal_groups(ptr addrspace(1) %out, i32 %n) !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = and i32 %x, 15
  %first = shl i32 %n, 4
  %row = add i32 %first, %lane
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; These 64 work-items may be 16 x 4.
; CHECK-LABEL: @unknown_shape(
; WHY: in 'unknown_shape', the loads of a WMMA operand are not shared: lanes 16 apart may read different addresses
define amdgpu_kernel void @unknown_shape(ptr addrspace(1) %out, i32 %n) #1 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %lane = and i32 %x, 15
  %first = shl i32 %y, 4
  %row = add i32 %first, %lane
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

; The lane number does not depend on the shape.
; CHECK-LABEL: @by_lane_number(
; CHECK: call i32 @llvm.amdgcn.permlanex16
define amdgpu_kernel void @by_lane_number(ptr addrspace(1) %out, i32 %n) #1 {
  %x = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = and i32 %x, 15
  %first = shl i32 %n, 4
  %row = add i32 %first, %lane
  %p = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %row
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %low = load i32, ptr addrspace(3) %p
  %high = load i32, ptr addrspace(3) %q
  %half = insertelement <2 x i32> poison, i32 %low, i32 0
  %a = insertelement <2 x i32> %half, i32 %high, i32 1
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4(i1 0, <2 x i32> %a, i1 0, <2 x i32> %a, <8 x i32> zeroinitializer, i1 0)
  store <8 x i32> %d, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "uniform-work-group-size"="true" }
attributes #1 = { "uniform-work-group-size"="true" "amdgpu-flat-work-group-size"="64,64" }
!0 = !{i32 64, i32 4, i32 1}
