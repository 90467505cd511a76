// Which loads go back above which barriers.
// DEFINE: %{flags} = -cl-std=CL2.0 -mcpu=gfx1100 -w -S %s
// RUN: %cl %{flags} -mllvm -verify-machineinstrs -o %t.s -Rpass=tandem-repair 2> %t.remarks
// RUN: grep -v __clang_ocl %t.remarks | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark:
// RUN: FileCheck %s < %t.s
// RUN: %cl %{flags} -mllvm -verify-machineinstrs -O1 -g -mwavefrontsize64 -o - | FileCheck %s
//
// The kernels without the fault keep stock's code.
// RUN: %stock_cl %{flags} -DONLY_SOUND -o %t.stock.s
// RUN: env TANDEM_OPTIONS=wave=keep,pair=safe %cl %{flags} -DONLY_SOUND -o %t.s
// RUN: grep -v -i tandem %t.s | diff %t.stock.s -

#define RELEASE __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup")
#define ACQUIRE __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")
#define BARRIER RELEASE, __builtin_amdgcn_s_barrier(), ACQUIRE
#define KERNEL(name, parameter, between)                      \
  kernel void name(global int *out, parameter, int keep, int n) { \
    uint t = __builtin_amdgcn_workitem_id_x();                \
    int v = in[t ^ n];                                        \
    between;                                                  \
    if (keep)                                                 \
      out[t] = v;                                             \
  }

#ifndef ONLY_SOUND
// REMARK: remark: in 'from_global'
// CHECK-LABEL: {{^}}from_global:
// CHECK: global_load_b32
// CHECK: s_barrier
KERNEL(from_global, global int *in, BARRIER)

// REMARK: remark: in 'from_flat'
// CHECK-LABEL: {{^}}from_flat:
// CHECK: flat_load_b32
// CHECK: s_barrier
void from_flat(int *out, int *in, int n) {
  int v = in[n];
  BARRIER;
  if (__builtin_amdgcn_workgroup_id_x())
    *out = v;
}

// REMARK: remark: in 'fence_alone'
// CHECK-LABEL: {{^}}fence_alone:
// CHECK: ds_load_b32
// CHECK: s_cbranch
KERNEL(fence_alone, local int *in, RELEASE)

// REMARK: remark: in 'barrier_alone'
// CHECK-LABEL: {{^}}barrier_alone:
// CHECK: ds_load_b32
// CHECK: s_barrier
KERNEL(barrier_alone, local int *in, __builtin_amdgcn_s_barrier())

// REMARK: remark: in 'in_assembly'
// CHECK-LABEL: {{^}}in_assembly:
// CHECK: ds_load_b32
// CHECK: s_barrier
KERNEL(in_assembly, local int *in, __asm__ volatile("s_waitcnt lgkmcnt(0)\ns_barrier"))

// The load sinks into the block of the barrier, and from there past it.
// REMARK: remark: in 'two_steps'
// CHECK-LABEL: {{^}}two_steps:
// CHECK: ds_load_b32
// CHECK: s_barrier
KERNEL(two_steps, local int *in, RELEASE; if (n == 3) return; BARRIER)

// The first block has no fence of its own.
// REMARK: remark: in 'later_block'
// CHECK-LABEL: {{^}}later_block:
// CHECK: ds_load_b32
// CHECK: s_barrier
KERNEL(later_block, local int *in, __asm__ volatile(""); if (n == 3) return; BARRIER)

// The second load's address comes from the first.
// REMARK-COUNT-2: remark: in 'chained'
// CHECK-LABEL: {{^}}chained:
// CHECK-COUNT-2: ds_load_b32
// CHECK: s_barrier
KERNEL(chained, local int *in, v = in[v * 3 + 1]; BARRIER)
#endif

// LLVM itself sees a barrier in a branch that the load would jump.
// CHECK-LABEL: {{^}}side_path:
// CHECK: ds_load_b32
// CHECK: s_barrier
KERNEL(side_path, local int *in, if (n == 3) BARRIER)

KERNEL(no_barrier, local int *in, )
KERNEL(acquire_alone, local int *in, ACQUIRE)
KERNEL(from_constant, constant int *in, BARRIER)
KERNEL(never_written, global const int *restrict in, BARRIER)

kernel void after_barrier(global int *out, local int *in, int keep) {
  uint t = __builtin_amdgcn_workitem_id_x();
  BARRIER;
  int v = in[t];
  if (keep)
    out[t] = v;
}
