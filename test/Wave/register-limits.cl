// The scheduler's occupancy counts LDS and whole workgroups, and its spare registers cost no
// possible launch a wave. The options change the first and never the second.
// DEFINE: %{limits} = %cl -S %s -o %t.s -mllvm -amdgpu-internalize-symbols -mllvm -tandem=wave=keep \
// DEFINE:   -mllvm -tandem-debug-only=tandem-register-limits
// RUN: %{limits} -mcpu=gfx1100 2>&1 | FileCheck %s
// RUN: %{limits} -mcpu=gfx1100 -mcumode 2>&1 | FileCheck %s --check-prefix=CU
// RUN: %{limits} -mcpu=gfx11-generic 2>&1 | FileCheck %s --check-prefix=GENERIC
// RUN: %{limits} -mcpu=gfx1100 -mllvm -tandem=group=64,dynamic-lds=16384 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STATED
#include "Inputs/kernels.h"

#define WITH_LDS(bytes)                                                                            \
  __local float table[bytes / 4];                                                                  \
  table[LID * n] = in[LID];                                                                        \
  __builtin_amdgcn_s_barrier();                                                                    \
  out[LID] = table[LID ^ n];

// CHECK: no_lds: 16 waves, room for 96 VGPRs
// GENERIC: no_lds: 16 waves, room for 64 VGPRs
// STATED: no_lds: 4 waves, room for 96 VGPRs
KERNEL(64) no_lds(ARGS) { out[LID] = in[LID]; }

// CHECK: big_table: 1 waves, room for 256 VGPRs
KERNEL(64) big_table(ARGS) { WITH_LDS(60000) }

// A WGP holds five such groups, and a CU two.
// CHECK: five_groups: 10 waves, room for 144 VGPRs
// CU: five_groups: 8 waves, room for 192 VGPRs
// GENERIC: five_groups: 10 waves, room for 96 VGPRs
KERNEL(256) five_groups(ARGS) { WITH_LDS(24576) }

// Groups of 64 have few waves, but groups of 512 fill every slot.
// CHECK: any_size: 16 waves, room for 96 VGPRs
// STATED: any_size: 1 waves, room for 96 VGPRs
__kernel __attribute__((amdgpu_flat_work_group_size(1, 1024))) void any_size(ARGS) { WITH_LDS(32768) }
