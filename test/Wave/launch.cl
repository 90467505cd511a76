// What the wave choice knows of the launch, and what it says that it assumed.
// DEFINE: %{remarks} = %cl -mcpu=gfx1100 -mllvm -amdgpu-internalize-symbols -Rpass=tandem-wave \
// DEFINE:   -Rpass-missed=tandem-wave -c %s -o %t.o 2>&1
// RUN: %{remarks} | FileCheck %s --check-prefixes=CHECK,UNKNOWN
// RUN: env TANDEM_OPTIONS=group=32 %{remarks} | FileCheck %s --check-prefixes=CHECK,SMALL
// RUN: env TANDEM_OPTIONS=group=64,dynamic-lds=60000 %{remarks} | FileCheck %s --check-prefix=STATED
#include "Inputs/kernels.h"

// UNKNOWN: any_size switches to wave64 {{.*}}; assumes workgroups of 256 (the option group=N gives the real size) [
// SMALL: any_size keeps wave32: a workgroup of 32 leaves lanes empty in wave64
__kernel void any_size(ARGS) { out[LID] = CHURN; }

// The kernel's own size wins over the option.
// CHECK: required switches to wave64 {{[^;]*;[^;]*$}}
KERNEL(64) required(ARGS) { out[LID] = CHURN; }

// CHECK: bounded keeps wave32: a workgroup of 32 leaves lanes empty in wave64
__kernel __attribute__((amdgpu_flat_work_group_size(1, 32))) void bounded(ARGS) { out[LID] = CHURN; }

// Two such groups fit in a WGP. In wave64 they leave two of its four SIMDs idle.
// CHECK: big_table keeps wave32: wave64 does not gain 10%
KERNEL(64) big_table(ARGS) {
  __local float table[15000];
  table[LID * 33] = in[LID];
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  out[LID] = churn(table[(LID ^ 1) * 33], in[0], 4096);
}

// CHECK: launched_table switches to wave64 {{.*}}; assumes no dynamic LDS (the option dynamic-lds=BYTES gives the real size)
// STATED: launched_table keeps wave32: wave64 does not gain 10% {{[^;]*;[^;]*$}}
KERNEL(64) launched_table(ARGS, __local float *table) {
  table[LID * 33] = in[LID];
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  out[LID] = churn(table[(LID ^ 1) * 33], in[0], 4096);
}
