; The main loop must run exactly the trips that the loop would, also where the counter, the moved
; bound or the span wraps. Each lane has its own 8-bit start, step and bound; a second counter ends
; the loops that would not end.
; RUN: bash -c 'for p in slt sle sgt sge ult ule ugt uge ne; do sed "s/PREDICATE/$p/" %s; done' > %t.ll
; DEFINE: %{target} = -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; RUN: llc %{target} %t.ll -o %t.stock.s
; RUN: %llc %{target} %t.ll -o %t.s -pass-remarks=tandem-unroll 2>&1 | grep 'unrolled a' | count 9
; RUN: tandem equiv --strict --grid=4096,1,1 --group=64,1,1 --trials=1 %t.stock.s %t.s \
; RUN:   | FileCheck %s --implicit-check-not='only the second' --implicit-check-not=never
; CHECK: 9 same, 0 different

define amdgpu_kernel void @PREDICATE(ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %out) {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %group, 6
  %id = add i32 %first, %lane
  %product = mul i32 %id, -1640531527
  %square = mul i32 %product, %product
  %high = lshr i32 %square, 15
  %mixed = xor i32 %product, %high
  %bytes = bitcast i32 %mixed to <4 x i8>
  %start = extractelement <4 x i8> %bytes, i32 0
  %bound = extractelement <4 x i8> %bytes, i32 1
  %large = extractelement <4 x i8> %bytes, i32 2
  %random = extractelement <4 x i8> %bytes, i32 3
  %shift = and i8 %random, 7
  %step = ashr i8 %large, %shift
  br label %loop

loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %trips = phi i32 [ 0, %entry ], [ %more.trips, %loop ]
  %hash = phi i32 [ 0, %entry ], [ %new.hash, %loop ]
  %index = zext i8 %i to i64
  %from = getelementptr i32, ptr addrspace(1) %x, i64 %index
  %value = load i32, ptr addrspace(1) %from
  %scaled = mul i32 %hash, 31
  %sum = add i32 %scaled, %value
  %new.hash = add i32 %sum, 1
  %next = add i8 %i, %step
  %more.trips = add i32 %trips, 1
  %passes = icmp PREDICATE i8 %next, %bound
  %has.time = icmp ult i32 %more.trips, 40
  %again = and i1 %passes, %has.time
  br i1 %again, label %loop, label %exit

exit:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %new.hash, ptr addrspace(1) %to
  ret void
}
