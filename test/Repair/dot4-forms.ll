; Sums that become a wrong v_dot4 only after the DAG has rewritten them. The bytes are 3, 5, 7 and 11.
; DEFINE: %{run} = tandem run %t.s --grid=1 --arg='i32[4]' --arg=u32:3 --arg=u32:5 --arg=u32:7 \
; DEFINE:   --arg=u32:11 --print=0
; RUN: %llc -mcpu=gfx1100 %s -o %t.s && %{run} | FileCheck %s
; RUN: llc -mcpu=gfx1100 %s -o %t.s && %{run} | not FileCheck %s
; CHECK: 1247 1265 91 47{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @forms(ptr addrspace(1) %out, i32 %w, i32 %x, i32 %y, i32 %z) {
  %a = and i32 %w, 255
  %b = and i32 %x, 255
  %c = and i32 %y, 255
  %d = and i32 %z, 255

  ; 3 * 5 + (7 << 4) * 11
  %ab = mul i32 %a, %b
  %c16 = shl i32 %c, 4
  %cd16 = mul i32 %c16, %d
  %shifted = add i32 %ab, %cd16

  ; 3 * 11 + ((5 + 2) * 11 << 4), where a cast makes the byte
  %ad = mul i32 %a, %d
  %raised = add i32 %x, 2
  %narrow = trunc i32 %raised to i8
  %e = zext i8 %narrow to i32
  %ed = mul i32 %e, %d
  %ed16 = shl i32 %ed, 4
  %extended = add i32 %ad, %ed16

  ; 3 * 7 + 5 * 7 * 2, with the doubling in 64 bits
  %ac = mul i32 %a, %c
  %bc = mul i32 %b, %c
  %wide = zext i32 %bc to i64
  %twice = shl i64 %wide, 1
  %back = trunc i64 %twice to i32
  %widened = add i32 %ac, %back

  ; 3 * 3 - (11 - 7 * 7)
  %aa = mul i32 %a, %a
  %cc = mul i32 %c, %c
  %inner = sub i32 %z, %cc
  %subtracted = sub i32 %aa, %inner

  %v0 = insertelement <4 x i32> poison, i32 %shifted, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %extended, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %widened, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %subtracted, i32 3
  store <4 x i32> %v3, ptr addrspace(1) %out
  ret void
}
