; The bytes of the two words are 2, 3, 5, 7 and 11, 13, 17, 19. In `widened`, 3 is 259.
; DEFINE: %{kernel} =
; DEFINE: %{run} = tandem run %t.s --kernel=%{kernel} --grid=1 --arg='u32[2]:0x07050302,0x13110d0b' --print=0
; REDEFINE: %{kernel} = repeated
; RUN: %llc -mcpu=gfx1100 -tandem=rewrite=off %s -o %t.s && %{run} | grep ': 296 '
; RUN: llc -mcpu=gfx1100 %s -o %t.s && %{run} | not grep ': 296 '
; REDEFINE: %{kernel} = widened
; RUN: %llc -mcpu=gfx1100 -tandem=rewrite=off %s -o %t.s && %{run} | grep ': 3522 '
; RUN: llc -mcpu=gfx1100 %s -o %t.s && %{run} | not grep ': 3522 '
; REDEFINE: %{kernel} = signed_from_afar
; RUN: %llc -mcpu=gfx1100 -tandem=rewrite=off %s -o %t.s && %{run} | grep ': 11 '
; RUN: llc -mcpu=gfx1100 %s -o %t.s && %{run} | not grep ': 11 '
target triple = "amdgcn-amd-amdhsa"

; 3 * 13 + 5 * 17 + 7 * 19 + 3 * 13
define amdgpu_kernel void @repeated(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %q = getelementptr i32, ptr addrspace(1) %p, i32 1
  %x = load i32, ptr addrspace(1) %p
  %y = load i32, ptr addrspace(1) %q
  %xs1 = lshr i32 %x, 8
  %ys1 = lshr i32 %y, 8
  %x1 = and i32 %xs1, 255
  %y1 = and i32 %ys1, 255
  %m1 = mul i32 %x1, %y1
  %xs2 = lshr i32 %x, 16
  %ys2 = lshr i32 %y, 16
  %x2 = and i32 %xs2, 255
  %y2 = and i32 %ys2, 255
  %m2 = mul i32 %x2, %y2
  %xs3 = lshr i32 %x, 24
  %ys3 = lshr i32 %y, 24
  %x3 = and i32 %xs3, 255
  %y3 = and i32 %ys3, 255
  %m3 = mul i32 %x3, %y3
  %two = add i32 %m1, %m2
  %three = add i32 %two, %m3
  %sum = add i32 %three, %m1
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; 2 * 11 + 7 * 19 + 259 * 13, with a detour through 64 bits
define amdgpu_kernel void @widened(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %q = getelementptr i32, ptr addrspace(1) %p, i32 1
  %x = load i32, ptr addrspace(1) %p
  %y = load i32, ptr addrspace(1) %q
  %xs0 = lshr i32 %x, 0
  %ys0 = lshr i32 %y, 0
  %x0 = and i32 %xs0, 255
  %y0 = and i32 %ys0, 255
  %m0 = mul i32 %x0, %y0
  %xs1 = lshr i32 %x, 8
  %ys1 = lshr i32 %y, 8
  %x1 = and i32 %xs1, 511
  %y1 = and i32 %ys1, 255
  %m1 = mul i32 %x1, %y1
  %xs3 = lshr i32 %x, 24
  %ys3 = lshr i32 %y, 24
  %x3 = and i32 %xs3, 255
  %y3 = and i32 %ys3, 255
  %m3 = mul i32 %x3, %y3
  %two = add i32 %m0, %m3
  %wide = zext i32 %two to i64
  %narrow = trunc i64 %wide to i32
  %sum = add i32 %narrow, %m1
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; 11 - 7 * 11 + 2 * 13 + 3 * 17, where one factor of each product is a signed byte from another block
define amdgpu_kernel void @signed_from_afar(ptr addrspace(1) %data) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %q = getelementptr i32, ptr addrspace(1) %p, i32 1
  %x = load i32, ptr addrspace(1) %p
  %xs0 = shl i32 %x, 24
  %xs1 = shl i32 %x, 16
  %x0 = ashr i32 %xs0, 24
  %x1 = ashr i32 %xs1, 24
  %x3 = ashr i32 %x, 24
  br label %loop
loop:
  %y = load volatile i32, ptr addrspace(1) %q
  %ys0 = shl i32 %y, 24
  %ys1 = shl i32 %y, 16
  %ys2 = shl i32 %y, 8
  %y0 = ashr i32 %ys0, 24
  %y1 = ashr i32 %ys1, 24
  %y2 = ashr i32 %ys2, 24
  %m0 = mul i32 %x3, %y0
  %m1 = mul i32 %x0, %y1
  %m2 = mul i32 %x1, %y2
  %less = sub i32 %y0, %m0
  %two = add i32 %less, %m1
  %sum = add i32 %two, %m2
  store volatile i32 %sum, ptr addrspace(1) %p
  %again = icmp eq i32 %y, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
