// The instructions of one wave access memory in order, so an exchange between its lanes is no race.

// DEFINE: %{build} = %stock_cl -mcpu=gfx1100 -S %s
// RUN: %{build} -o %t.32.s
// RUN: %{build} -mwavefrontsize64 -o %t.64.s
// RUN: %{build} -DNEIGHBOUR=2 -o %t.other.s
// RUN: %cl -mcpu=gfx1100 -S %s -o %t.tandem.s
// RUN: tandem equiv %t.32.s %t.tandem.s | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: tandem equiv %t.32.s %t.64.s | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: tandem equiv %t.64.s %t.32.s | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: tandem equiv %t.64.s %t.64.s | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: %status 1 tandem equiv %t.32.s %t.other.s | FileCheck %s --check-prefix=OTHER

#ifndef NEIGHBOUR
#define NEIGHBOUR 1
#endif
#define T __builtin_amdgcn_workitem_id_x()
#define KERNEL(name) kernel __attribute__((reqd_work_group_size(128, 1, 1))) \
  void name(global const int *in, global int *out, local int *slot)

static void order(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// CHECK: through_lds: same
// OTHER: through_lds: different (memory)
KERNEL(through_lds) {
  slot[T] = in[T];
  order();
  out[T] = slot[T ^ NEIGHBOUR];
}

// Without fences, which the code does not show, a compiler could have caused the difference.
// CHECK: through_global: same
// OTHER: through_global: inconclusive (race)
KERNEL(through_global) {
  out[T] = in[T];
  order();
  out[128 + T] = out[T ^ NEIGHBOUR];
}

// CHECK: sum: same
KERNEL(sum) {
  if (T % 32 == 0)
    slot[T / 32] = 0;
  order();
  __sync_fetch_and_add(&slot[T / 32], in[T]);
  order();
  out[T] = slot[T / 32];
}

// NARROW: across_halves: inconclusive (race)
// WIDE: across_halves: same
KERNEL(across_halves) {
  slot[T] = in[T];
  order();
  out[T] = slot[T ^ 32];
}

// CHECK: across_waves: inconclusive (race)
KERNEL(across_waves) {
  slot[T] = in[T];
  order();
  out[T] = slot[T ^ 64];
}

// Two lanes write one word in the same instruction.
// CHECK: one_instruction: inconclusive (race)
KERNEL(one_instruction) {
  slot[T / 2] = in[T];
  order();
  out[T] = slot[T / 2];
}

// CHECK: tickets: inconclusive (atomic-order)
KERNEL(tickets) { out[T] = __sync_fetch_and_add(&slot[T / 2], 1); }

// A group of one wave64 has no race, but that does not excuse the race in a larger one.
// CHECK: any_size: inconclusive (race)
kernel void any_size(global const int *in, global int *out, local int *slot) {
  slot[T] = in[T];
  order();
  out[T] = slot[(T + 1) % 128];
}
