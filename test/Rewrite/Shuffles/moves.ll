; Each kind of move and of plan, for every lane and every EXEC.
; RUN: %prove %s

; RULE: shuffle-dpp
; WRONG: i1 true => i1 false
; WRONG: i32 177 => i32 176
define i32 @quad(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %other = xor i32 %lane, 1
  %first = and i32 %lane, -32
  %end = add i32 %first, 32
  %inside = icmp slt i32 %other, %end
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-dpp
; WRONG: i32 361 => i32 360
define i32 @row_xor(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %other = xor i32 %lane, 9
  %first = and i32 %lane, -32
  %end = add i32 %first, 32
  %inside = icmp slt i32 %other, %end
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-dpp
define i32 @row_share(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %first = and i32 %lane, -16
  %from = or i32 %first, 5
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-dpp
define i32 @row_rotate(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %next = add i32 %lane, 3
  %column = urem i32 %next, 16
  %row = and i32 %lane, 16
  %from = or i32 %row, %column
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; The move stays, so that LLVM fuses nothing across it.
; RULE: shuffle-dpp
define i32 @identity(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %from = add i32 %lane, 32
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-moves
define i32 @dpp8(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %column = and i32 %lane, 7
  %inside = icmp ult i32 %column, 5
  %other = add i32 %lane, 3
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-moves
; WRONG: i1 false, i1 true => i1 true, i1 true
; WRONG: i1 false, i1 true => i1 false, i1 false
define i32 @other_row(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %other = xor i32 %lane, 16
  %first = and i32 %lane, -32
  %end = add i32 %first, 32
  %inside = icmp slt i32 %other, %end
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-moves
define i32 @mirror(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %from = sub i32 31, %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; A mask as wide as the segment moves only the upper segment.
; RULE: shuffle-moves
define i32 @xor_past_segment(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %other = xor i32 %lane, 16
  %first = and i32 %lane, -16
  %end = add i32 %first, 16
  %inside = icmp slt i32 %other, %end
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-moves
define i32 @permlane(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %other = sub i32 %lane, 1
  %first = and i32 %lane, -16
  %outside = icmp slt i32 %other, %first
  %from = select i1 %outside, i32 %lane, i32 %other
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-moves
; WRONG: i32 3, i32 7 => i32 3, i32 15
define i32 @masked_layers(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %column = and i32 %lane, 31
  %inside = icmp ult i32 %column, 28
  %other = add i32 %lane, 4
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-moves
; WRONG: {{ballot.i32\(i32 -?\d+}} => ballot.i32(i32 -1
define i32 @selected_layers(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %other = sub i32 %lane, 3
  %first = and i32 %lane, -32
  %outside = icmp slt i32 %other, %first
  %from = select i1 %outside, i32 %lane, i32 %other
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-moves
define i32 @far_down(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %column = and i32 %lane, 31
  %inside = icmp ult i32 %column, 11
  %other = add i32 %lane, 21
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-moves
; WRONG: {{select i1 %\w+}} => select i1 true
define i32 @broadcast(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %first = and i32 %lane, -32
  %from = or i32 %first, 19
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-moves
define i32 @broadcast_without_readlane(i32 %v) "target-cpu"="gfx1151" {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %first = and i32 %lane, -32
  %from = or i32 %first, 19
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-dpp
define i32 @wide_xor(i32 %v) "target-features"="+wavefrontsize64" {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %other = xor i32 %lane, 4
  %first = and i32 %lane, -64
  %end = add i32 %first, 64
  %inside = icmp slt i32 %other, %end
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; The crossbar does not join the halves, so each reads its own lane 8.
; RULE: shuffle-moves
define i32 @wide_broadcast(i32 %v) "target-features"="+wavefrontsize64" {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %first = and i32 %lane, -64
  %from = or i32 %first, 40
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; Lane 31 reads lane 0, but lane 63 itself.
; RULE: shuffle-moves
define i32 @wide_down(i32 %v) "target-features"="+wavefrontsize64" {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %column = and i32 %lane, 63
  %inside = icmp ult i32 %column, 63
  %other = add i32 %lane, 1
  %from = select i1 %inside, i32 %other, i32 %lane
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; Without mbcnt.hi, the upper half all reads its lane 1.
; STAYS
define i32 @wide_low_count(i32 %v) "target-features"="+wavefrontsize64" {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %from = xor i32 %lane, 1
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; RULE: shuffle-dpp
define i32 @swizzle_xor(i32 %v) {
  %r = call i32 @llvm.amdgcn.ds.swizzle(i32 %v, i32 u0x101f)
  ret i32 %r
}

; RULE: shuffle-dpp
define i32 @swizzle_quad(i32 %v) {
  %r = call i32 @llvm.amdgcn.ds.swizzle(i32 %v, i32 u0x801b)
  ret i32 %r
}

; RULE: shuffle-moves
define i32 @swizzle_and_or(i32 %v) {
  %r = call i32 @llvm.amdgcn.ds.swizzle(i32 %v, i32 u0x0078)
  ret i32 %r
}

; RULE: shuffle-moves
define i32 @swizzle_rotate(i32 %v) {
  %r = call i32 @llvm.amdgcn.ds.swizzle(i32 %v, i32 u0xc460)
  ret i32 %r
}

; STAYS
define i32 @swizzle_masked_rotate(i32 %v) {
  %r = call i32 @llvm.amdgcn.ds.swizzle(i32 %v, i32 u0xc021)
  ret i32 %r
}

; STAYS
define i32 @swizzle_fft(i32 %v) {
  %r = call i32 @llvm.amdgcn.ds.swizzle(i32 %v, i32 u0xe000)
  ret i32 %r
}

; STAYS
define i32 @variable_distance(i32 %v, i32 inreg %mask) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %from = xor i32 %lane, %mask
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; Only bits 2 to 6 of the address count.
; RULE: shuffle-dpp
define i32 @unknown_high_bits(i32 %v, i32 %wave) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %high = shl i32 %wave, 5
  %item = add i32 %high, %lane
  %from = xor i32 %item, 2
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; STAYS
define i32 @counts_some_lanes(i32 %v, i32 inreg %lanes) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 %lanes, i32 0)
  %from = xor i32 %lane, 1
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; The two rows would need different selectors.
; STAYS
define i32 @rows_differ(i32 %v) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %row = lshr i32 %lane, 4
  %mask = add i32 %row, 1
  %from = xor i32 %lane, %mask
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  ret i32 %r
}

; STAYS
define i32 @uniform(i32 inreg %v) {
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 8, i32 %v)
  ret i32 %r
}

; RULE: shuffle-dpp
define amdgpu_kernel void @item_in_row(ptr addrspace(1) %p) !reqd_work_group_size !{i32 96, i32 1, i32 1} {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %v = load i32, ptr addrspace(1) %at
  %from = xor i32 %lane, 1
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  store i32 %r, ptr addrspace(1) %at
  ret void
}

; RULE: shuffle-dpp
define amdgpu_kernel void @item_in_plane(ptr addrspace(1) %p) "uniform-work-group-size"="true" !reqd_work_group_size !{i32 64, i32 2, i32 1} {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %v = load i32, ptr addrspace(1) %at
  %from = xor i32 %lane, 1
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  store i32 %r, ptr addrspace(1) %at
  ret void
}

; The last group of the grid may have an odd width.
; STAYS
define amdgpu_kernel void @item_in_partial_plane(ptr addrspace(1) %p) !reqd_work_group_size !{i32 64, i32 2, i32 1} {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %v = load i32, ptr addrspace(1) %at
  %from = xor i32 %lane, 1
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  store i32 %r, ptr addrspace(1) %at
  ret void
}

; STAYS
define amdgpu_kernel void @item_in_narrow_plane(ptr addrspace(1) %p) "uniform-work-group-size"="true" !reqd_work_group_size !{i32 48, i32 2, i32 1} {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %v = load i32, ptr addrspace(1) %at
  %from = xor i32 %lane, 1
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  store i32 %r, ptr addrspace(1) %at
  ret void
}

; STAYS
define amdgpu_kernel void @item_in_any_group(ptr addrspace(1) %p) "uniform-work-group-size"="true" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %v = load i32, ptr addrspace(1) %at
  %from = xor i32 %lane, 1
  %address = shl i32 %from, 2
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %v)
  store i32 %r, ptr addrspace(1) %at
  ret void
}
