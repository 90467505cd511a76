; Which kernels each mode touches.
; DEFINE: %{run} = %llc -mcpu=gfx1100 -pass-remarks=tandem-wave -pass-remarks-missed=tandem-wave %s -o /dev/null
; DEFINE: %{check} = FileCheck %s --implicit-check-not=remark --check-prefix
; RUN: %{run} 2>&1 | %{check}=AUTO
; RUN: %{run} -O0 2>&1 | %{check}=O0
; RUN: %{run} -stop-after=finalize-isel 2>&1 | %{check}=STOP
; RUN: %{run} -tandem=wave=64 2>&1 | %{check}=WIDE
; RUN: %{run} -tandem=wave=32 2>&1 | %{check}=NARROW
; RUN: %{run} -tandem=wave=keep 2>&1 | count 0
; RUN: %{run} -tandem=wave=64 -opt-bisect-limit=0 2>&1 | %{check}=BISECT
target triple = "amdgcn-amd-amdhsa"

; AUTO: remark: {{.*}} narrow keeps wave32: wave64 does not gain
; O0: remark: {{.*}} narrow keeps wave32: it is not being optimised
; STOP: remark: {{.*}} narrow keeps wave32: no trial compilation: the pipeline is cut short by stop-after
; WIDE: remark: {{.*}} narrow switches to wave64, as its options ask
; BISECT: NOT running pass (1) tandem-wave-select on narrow
define amdgpu_kernel void @narrow(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,64" {
  store i32 0, ptr addrspace(1) %p
  ret void
}

; NARROW: remark: {{.*}} lockstep keeps wave64: a volatile or atomic access may rely on 64 work-items
define amdgpu_kernel void @lockstep(ptr addrspace(3) %p) "target-features"="+wavefrontsize64" {
  %v = load volatile i32, ptr addrspace(3) %p
  ret void
}

; NARROW: remark: {{.*}} wide switches to wave32
define amdgpu_kernel void @wide() "target-features"="+wavefrontsize64" {
  ret void
}

define amdgpu_kernel void @other_chip() "target-cpu"="gfx1030" {
  ret void
}
