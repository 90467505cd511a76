// Five kernels share a loop that favours wave64. Two can observe the wave.
// RUN: %cl -mcpu=gfx1100 -Rpass=tandem-wave -Rpass-missed=tandem-wave -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// RUN: llvm-readelf --notes %t.o | FileCheck %s --check-prefix=SIZE
// RUN: %stock_cl -mcpu=gfx1100 -c %s -o %t.stock.o
// RUN: tandem equiv --json %t.stock.o %t.o | FileCheck %s --check-prefix=EQUIV
// EQUIV: "same": 5
#include "Inputs/kernels.h"

// SIZE: .name: k_ballot
// SIZE: .wavefront_size: 32
// CHECK: .cl:[[#@LINE+1]]:{{.*}} k_ballot keeps wave32: llvm.amdgcn.ballot
KERNEL(64) k_ballot(ARGS) { out[LID] = (unsigned)__builtin_amdgcn_ballot_w64(CHURN > 4.0f); }

// SIZE: .name: k_shuffle
// SIZE: .wavefront_size: 64
// CHECK: k_shuffle switches to wave64
KERNEL(64) k_shuffle(ARGS) {
  unsigned lane = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  out[LID] = as_float(__builtin_amdgcn_ds_bpermute((lane ^ 1) * 4, as_int(CHURN)));
}

// SIZE: .name: k_first
// SIZE: .wavefront_size: 32
// CHECK: .cl:[[#@LINE+1]]:{{.*}} k_first keeps wave32: llvm.amdgcn.readfirstlane
KERNEL(64) k_first(ARGS) { out[LID] = as_float(__builtin_amdgcn_readfirstlane(as_int(CHURN))); }

KERNEL(64) k_size(ARGS) { out[LID] = CHURN + LID / __builtin_amdgcn_wavefrontsize(); }

// SIZE: .name: k_free
// SIZE: .wavefront_size: 64
// CHECK: k_free switches to wave64 and gains {{[0-9]+}}%; modelled cycles per work-item: {{[0-9.]+}} in wave32, {{[0-9.]+}} in wave64
KERNEL(64) k_free(ARGS) { out[LID] = CHURN; }
