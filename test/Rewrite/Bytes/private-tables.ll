; RUN: %opt -mcpu=gfx1100 -passes=tandem-byte-tables -S %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @entry_as_index(
; CHECK-NOT: alloca
; CHECK: [[FIRST:%.*]] = extractelement <8 x i8> [[TABLE:%.*]], i32 %index
; CHECK: [[WIDE:%.*]] = sext i8 [[FIRST]] to i32
; CHECK: [[NEXT:%.*]] = add i32 [[WIDE]], 2
; CHECK: [[SECOND:%.*]] = extractelement <8 x i8> [[TABLE]], i32 [[NEXT]]
; CHECK: ret i8 [[SECOND]]
define i8 @entry_as_index(i32 %low, i32 %high, i32 %index) {
  %table = alloca { i32, i32 }, addrspace(5)
  %upper = getelementptr i8, ptr addrspace(5) %table, i32 4
  store i32 %low, ptr addrspace(5) %table
  store i32 %high, ptr addrspace(5) %upper
  %p = getelementptr i8, ptr addrspace(5) %table, i32 %index
  %first = load i8, ptr addrspace(5) %p
  %q = getelementptr i8, ptr addrspace(5) %table, i8 %first
  %r = getelementptr i8, ptr addrspace(5) %q, i32 2
  %second = load i8, ptr addrspace(5) %r
  ret i8 %second
}

; CHECK-LABEL: @written_at_an_index(
; CHECK: alloca { i32, i32 }
define i8 @written_at_an_index(i32 %index) {
  %table = alloca { i32, i32 }, addrspace(5)
  %p = getelementptr i8, ptr addrspace(5) %table, i32 %index
  store i8 1, ptr addrspace(5) %p
  %entry = load i8, ptr addrspace(5) %p
  ret i8 %entry
}

declare void @fill(ptr addrspace(5))

; CHECK-LABEL: @escapes(
; CHECK: alloca { i32, i32 }
define i8 @escapes(i32 %index) {
  %table = alloca { i32, i32 }, addrspace(5)
  call void @fill(ptr addrspace(5) %table)
  %p = getelementptr i8, ptr addrspace(5) %table, i32 %index
  %entry = load i8, ptr addrspace(5) %p
  ret i8 %entry
}

; CHECK-LABEL: @every_second_byte(
; CHECK: alloca { i32, i32 }
define i8 @every_second_byte(i64 %bytes, i32 %index) {
  %table = alloca { i32, i32 }, addrspace(5)
  store i64 %bytes, ptr addrspace(5) %table
  %p = getelementptr i16, ptr addrspace(5) %table, i32 %index
  %entry = load i8, ptr addrspace(5) %p
  ret i8 %entry
}
