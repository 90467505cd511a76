; Each kind of blocker keeps the size and is named; its harmless twin switches.
; RUN: %opt -mcpu=gfx1100 -tandem=wave=64 -passes=tandem-wave-select -pass-remarks=tandem \
; RUN:   -pass-remarks-missed=tandem %s -disable-output 2>&1 | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-DAG: cross_lane keeps wave32: llvm.amdgcn.update.dpp.i32 is a cross-lane operation
define amdgpu_kernel void @cross_lane(ptr addrspace(1) %p) {
  %v = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 1, i32 177, i32 3, i32 15, i1 false)
  ret void
}

; CHECK-DAG: same_in_both_halves switches to wave64
define amdgpu_kernel void @same_in_both_halves(ptr addrspace(1) %p) {
  %v = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 1, i32 177, i32 10, i32 3, i1 false)
  ret void
}

; CHECK-DAG: reads_inactive keeps wave32: llvm.amdgcn.permlanex16.i32 is a cross-lane operation
define amdgpu_kernel void @reads_inactive(i32 %x) {
  %v = call i32 @llvm.amdgcn.permlanex16.i32(i32 0, i32 %x, i32 0, i32 0, i1 true, i1 false)
  ret void
}

; CHECK-DAG: variable_selectors keeps wave32: llvm.amdgcn.permlane16.i32 is a cross-lane operation
define amdgpu_kernel void @variable_selectors(i32 %x) {
  %v = call i32 @llvm.amdgcn.permlane16.i32(i32 0, i32 1, i32 0, i32 %x, i1 false, i1 true)
  ret void
}

; CHECK-DAG: uniform_permute keeps wave32: LLVM takes a permute of uniform operands for uniform
define amdgpu_kernel void @uniform_permute(i32 %x) {
  %v = call i32 @llvm.amdgcn.ds.bpermute(i32 4, i32 %x)
  ret void
}

define i32 @own_lane() {
  %v = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  ret i32 %v
}

; CHECK-DAG: lane_in_callee keeps wave32: llvm.amdgcn.mbcnt.lo reads the lane or wave number (in 'own_lane')
define amdgpu_kernel void @lane_in_callee() {
  %v = call i32 @own_lane()
  ret void
}

; CHECK-DAG: lane_id keeps wave32: llvm.amdgcn.mbcnt.lo reads the lane or wave number
define amdgpu_kernel void @lane_id(i32 %lanes) {
  %v = call i32 @llvm.amdgcn.mbcnt.lo(i32 %lanes, i32 0)
  ret void
}

; CHECK-DAG: wave_barrier keeps wave32: llvm.amdgcn.wave.barrier is a wave barrier
define amdgpu_kernel void @wave_barrier(ptr addrspace(1) %p) {
  call void @llvm.amdgcn.wave.barrier()
  ret void
}

; CHECK-DAG: wave_fence keeps wave32: a fence or atomic of wavefront scope
define amdgpu_kernel void @wave_fence(ptr addrspace(1) %p) {
  fence syncscope("wavefront") acq_rel
  ret void
}

; CHECK-DAG: inline_asm keeps wave32: inline asm
define amdgpu_kernel void @inline_asm(ptr addrspace(1) %p) {
  call void asm sideeffect "s_nop 0", ""()
  ret void
}

; CHECK-DAG: wmma keeps wave32: llvm.amdgcn.wmma.{{.*}} is a WMMA of a fixed shape
define amdgpu_kernel void @wmma(<16 x half> %a, <8 x float> %c) {
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %a, <16 x half> %a, <8 x float> %c)
  ret void
}

; CHECK-DAG: grid_sync keeps wave32: llvm.amdgcn.ds.gws.barrier is a grid sync
define amdgpu_kernel void @grid_sync(ptr addrspace(1) %p) {
  call void @llvm.amdgcn.ds.gws.barrier(i32 1, i32 0)
  ret void
}

; CHECK-DAG: sub_group keeps wave32: it requires a sub-group size
define amdgpu_kernel void @sub_group(ptr addrspace(1) %p) !intel_reqd_sub_group_size !{i32 32} {
  ret void
}

; CHECK-DAG: unlisted keeps wave32: llvm.amdgcn.s.getreg is not known to be independent
define amdgpu_kernel void @unlisted(ptr addrspace(1) %p) {
  %v = call i32 @llvm.amdgcn.s.getreg(i32 23)
  ret void
}

; CHECK-DAG: unlisted_generic keeps wave32: llvm.readcyclecounter is not known to be independent
define amdgpu_kernel void @unlisted_generic(ptr addrspace(1) %p) {
  %v = call i64 @llvm.readcyclecounter()
  ret void
}

declare void @elsewhere()

; CHECK-DAG: unknown_callee keeps wave32: the body of 'elsewhere' is unknown
define amdgpu_kernel void @unknown_callee(ptr addrspace(1) %p) {
  call void @elsewhere()
  ret void
}

define weak void @replaceable() {
  ret void
}

; CHECK-DAG: weak_callee keeps wave32: the body of 'replaceable' is unknown
define amdgpu_kernel void @weak_callee(ptr addrspace(1) %p) {
  call void @replaceable()
  ret void
}

; CHECK-DAG: indirect keeps wave32: an indirect call
define amdgpu_kernel void @indirect(ptr %f) {
  call void %f()
  ret void
}

define void @scalar(i32 inreg %x) {
  ret void
}

; CHECK-DAG: inreg keeps wave32: 'scalar' takes an inreg argument
define amdgpu_kernel void @inreg(ptr addrspace(1) %p) {
  call void @scalar(i32 inreg 0)
  ret void
}

define void @pinned() "tandem"="off" {
  ret void
}

; CHECK-DAG: pinned_callee keeps wave32: the options of 'pinned' fix its wave size
define amdgpu_kernel void @pinned_callee(ptr addrspace(1) %p) {
  call void @pinned()
  ret void
}

define void @inner() {
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  ret void
}
@inner_alias = alias void (), ptr @inner
define void @outer() {
  call void @inner_alias()
  ret void
}

; CHECK-DAG: deep keeps wave32: llvm.amdgcn.ballot.i32 is a cross-lane operation (in 'inner')
define amdgpu_kernel void @deep(ptr addrspace(1) %p) {
  call void @outer()
  ret void
}

; CHECK-DAG: spin_volatile keeps wave32: a loop around a volatile or atomic access
define amdgpu_kernel void @spin_volatile(ptr addrspace(1) %p) {
  br label %loop
loop:
  %v = load volatile i32, ptr addrspace(1) %p
  %again = icmp eq i32 %v, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: spin_atomic keeps wave32: a loop around a volatile or atomic access
define amdgpu_kernel void @spin_atomic(ptr addrspace(1) %p) {
  br label %loop
loop:
  %v = load atomic i32, ptr addrspace(1) %p acquire, align 4
  %again = icmp eq i32 %v, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: spin_fence keeps wave32: a loop around a volatile or atomic access
define amdgpu_kernel void @spin_fence(ptr addrspace(1) %p) {
  br label %loop
loop:
  fence acquire
  %v = load i32, ptr addrspace(1) %p
  %again = icmp eq i32 %v, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: lock keeps wave32: a loop around a volatile or atomic access
define amdgpu_kernel void @lock(ptr addrspace(1) %p) {
  br label %loop
loop:
  %pair = cmpxchg ptr addrspace(1) %p, i32 0, i32 1 acquire monotonic
  %v = extractvalue {i32, i1} %pair, 0
  %again = icmp eq i32 %v, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

define i32 @peek(ptr addrspace(1) %p) {
  %v = atomicrmw xchg ptr addrspace(1) %p, i32 1 monotonic
  ret i32 %v
}

; CHECK-DAG: spin_on_call keeps wave32: a loop around a volatile or atomic access
define amdgpu_kernel void @spin_on_call(ptr addrspace(1) %p) {
  br label %loop
loop:
  %v = call i32 @peek(ptr addrspace(1) %p)
  %again = icmp eq i32 %v, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @retry(ptr addrspace(1) %p) {
  %v = load volatile i1, ptr addrspace(1) %p
  br i1 %v, label %again, label %done
again:
  call void @retry(ptr addrspace(1) %p)
  br label %done
done:
  ret void
}

; CHECK-DAG: spin_by_recursion keeps wave32: a loop around a volatile or atomic access
define amdgpu_kernel void @spin_by_recursion(ptr addrspace(1) %p) {
  call void @retry(ptr addrspace(1) %p)
  ret void
}

; CHECK-DAG: one_ticket switches to wave64
define amdgpu_kernel void @one_ticket(ptr addrspace(1) %p) {
  %v = call i32 @peek(ptr addrspace(1) %p)
  ret void
}

; CHECK-DAG: histogram switches to wave64
define amdgpu_kernel void @histogram(ptr addrspace(1) %p) {
  br label %loop
loop:
  %v = load i32, ptr addrspace(1) %p
  %unused = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  %again = icmp eq i32 %v, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The branch is uniform in wave32.
; CHECK-DAG: producer_consumer keeps wave32: a barrier under divergent control flow
define amdgpu_kernel void @producer_consumer(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="64,64" !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %id, 5
  %first = icmp eq i32 %wave, 0
  br i1 %first, label %produce, label %consume
produce:
  store i32 1, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.barrier()
  br label %done
consume:
  call void @llvm.amdgcn.s.barrier()
  %v = load i32, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

; CHECK-DAG: early_exit switches to wave64
define amdgpu_kernel void @early_exit(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, 40
  br i1 %inside, label %work, label %done
work:
  call void @llvm.amdgcn.s.barrier()
  br label %done
done:
  ret void
}

; The barrier's own branch is uniform, but a divergent one leads to it.
; CHECK-DAG: nested_barrier keeps wave32: a barrier under divergent control flow
define amdgpu_kernel void @nested_barrier(i1 %uniform) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, 40
  br i1 %inside, label %outer, label %done
outer:
  br i1 %uniform, label %inner, label %leave
inner:
  call void @llvm.amdgcn.s.barrier()
  br label %leave
leave:
  br label %done
done:
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; CHECK-DAG: barrier_in_loop keeps wave32: a barrier under divergent control flow
define amdgpu_kernel void @barrier_in_loop(i1 %again) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, 40
  br label %loop
loop:
  br i1 %inside, label %sync, label %latch
sync:
  call void @llvm.amdgcn.s.barrier()
  br label %latch
latch:
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: barrier_after_join switches to wave64
define amdgpu_kernel void @barrier_after_join(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, 40
  br i1 %inside, label %work, label %done
work:
  store i32 1, ptr addrspace(1) %p
  br label %done
done:
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; CHECK-DAG: uniform_barriers switches to wave64
define amdgpu_kernel void @uniform_barriers(i32 %n) {
  br label %loop
loop:
  call void @llvm.amdgcn.s.barrier()
  %again = icmp eq i32 %n, 0
  br i1 %again, label %loop, label %done
done:
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; CHECK-DAG: lane_indexed_buffer keeps wave32: llvm.amdgcn.raw.ptr.buffer.load.i32 is not known
define amdgpu_kernel void @lane_indexed_buffer(ptr addrspace(1) %p) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %p, i16 0, i64 256, i32 u0x31804000)
  %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ret void
}

; CHECK-DAG: plain_buffer switches to wave64
define amdgpu_kernel void @plain_buffer(ptr addrspace(1) %p) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %p, i16 0, i64 256, i32 u0x31004000)
  %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ret void
}
