; A shuffle need only be right in the lanes where its result has an effect.
; RUN: %prove %s

; RULE: shuffle-dpp
; WRONG: i1 true => i1 false
define i32 @first_lane_stores(i32 %v, ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %column = and i32 %lane, 31
  %inside = icmp ult i32 %column, 31
  %other = add i32 %lane, 1
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %is_writer = icmp eq i32 %lane, 0
  br i1 %is_writer, label %write, label %done
write:
  store i32 %r, ptr addrspace(1) %p
  br label %done
done:
  ret i32 0
}

; RULE: shuffle-moves
define i32 @last_lane_of_row_stores_too(i32 %v, ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %column = and i32 %lane, 31
  %inside = icmp ult i32 %column, 31
  %other = add i32 %lane, 1
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %is_writer = icmp ult i32 %lane, 16
  br i1 %is_writer, label %write, label %done
write:
  store i32 %r, ptr addrspace(1) %p
  br label %done
done:
  ret i32 0
}

; RULE: shuffle-moves
; WRONG: permlanex16 => permlane16
define i32 @also_returned(i32 %v, ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %column = and i32 %lane, 31
  %inside = icmp ult i32 %column, 31
  %other = add i32 %lane, 1
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %is_writer = icmp eq i32 %lane, 0
  br i1 %is_writer, label %write, label %done
write:
  store i32 %r, ptr addrspace(1) %p
  br label %done
done:
  ret i32 %r
}

; RULE: shuffle-moves
define i32 @any_lane_may_store(i32 %v, ptr addrspace(1) %p, i32 noundef %writer) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %column = and i32 %lane, 31
  %inside = icmp ult i32 %column, 31
  %other = add i32 %lane, 1
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %is_writer = icmp eq i32 %lane, %writer
  br i1 %is_writer, label %write, label %done
write:
  store i32 %r, ptr addrspace(1) %p
  br label %done
done:
  ret i32 0
}

; A step of a scan over each row.
; RULE: shuffle-dpp
define i32 @selected(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %other = sub i32 %lane, 2
  %first = and i32 %lane, -16
  %outside = icmp slt i32 %other, %first
  %from = select i1 %outside, i32 %lane, i32 %other
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %sum = add i32 %v, %r
  %result = select i1 %outside, i32 %v, i32 %sum
  ret i32 %result
}

; A division by zero in another lane would be undefined.
; RULE: shuffle-moves
define i32 @divides(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %other = sub i32 %lane, 2
  %first = and i32 %lane, -16
  %outside = icmp slt i32 %other, %first
  %from = select i1 %outside, i32 %lane, i32 %other
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %ratio = udiv i32 1, %r
  %result = select i1 %outside, i32 %v, i32 %ratio
  ret i32 %result
}

; RULE: shuffle-dpp
define i32 @through_phi(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %other = sub i32 %lane, 2
  %first = and i32 %lane, -16
  %outside = icmp slt i32 %other, %first
  %from = select i1 %outside, i32 %lane, i32 %other
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  br i1 %outside, label %done, label %add
add:
  %sum = add i32 %v, %r
  br label %done
done:
  %result = phi i32 [ %sum, %add ], [ %v, %0 ]
  ret i32 %result
}

; Lane 0 then reads lane 4, which reads lane 12.
; RULE: shuffle-dpp
define i32 @read_by_near_lane(i32 %v, ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %column = and i32 %lane, 31
  %inside = icmp ult i32 %column, 24
  %other = add i32 %lane, 8
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %sum = add i32 %v, %r
  %next = call i32 @llvm.amdgcn.ds.swizzle(i32 %sum, i32 u0x101f)
  %is_writer = icmp eq i32 %lane, 0
  br i1 %is_writer, label %write, label %done
write:
  store i32 %next, ptr addrspace(1) %p
  br label %done
done:
  ret i32 0
}

; Lane 0 then reads lane 8, which reads lane 16.
; RULE: shuffle-dpp shuffle-moves
define i32 @read_by_far_lane(i32 %v, ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %column = and i32 %lane, 31
  %inside = icmp ult i32 %column, 24
  %other = add i32 %lane, 8
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %sum = add i32 %v, %r
  %next = call i32 @llvm.amdgcn.ds.swizzle(i32 %sum, i32 u0x201f)
  %is_writer = icmp eq i32 %lane, 0
  br i1 %is_writer, label %write, label %done
write:
  store i32 %next, ptr addrspace(1) %p
  br label %done
done:
  ret i32 0
}

; RULE: shuffle-moves
define i32 @voted_on(i32 %v, ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %column = and i32 %lane, 31
  %inside = icmp ult i32 %column, 31
  %other = add i32 %lane, 1
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  %is_set = icmp ne i32 %r, 0
  %votes = call i32 @llvm.amdgcn.ballot.i32(i1 %is_set)
  %is_writer = icmp eq i32 %lane, 0
  br i1 %is_writer, label %write, label %done
write:
  store i32 %votes, ptr addrspace(1) %p
  br label %done
done:
  ret i32 0
}
