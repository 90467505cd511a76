; Plugins cannot extend the new code generation pipeline, and Tandem says so.
; RUN: %llc -mcpu=gfx1100 -enable-new-pm -stop-after=finalize-isel %s -o /dev/null 2>&1 | FileCheck %s
; RUN: %llc -mcpu=gfx1100 -enable-new-pm -stop-after=finalize-isel -tandem=off %s -o /dev/null 2>&1 | count 0
; RUN: %llc -mcpu=gfx1030 -enable-new-pm -stop-after=finalize-isel %s -o /dev/null 2>&1 | count 0
; CHECK: warning: tandem: plugins cannot extend the pipeline of -enable-new-pm
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @empty() {
  ret void
}
