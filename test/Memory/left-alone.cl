// Where loads must not start earlier, and how to steer the steps.
// RUN: %opencl -mcpu=gfx1100 -emit-llvm -S %s -o %t.ll
// DEFINE: %{remarks} = -mcpu=gfx1100 -o %t.s -pass-remarks='tandem-(unroll|overlap)' \
// DEFINE:   -pass-remarks-missed='tandem-(unroll|overlap)' 2>&1
// RUN: %llc %t.ll %{remarks} | FileCheck %s --implicit-check-not=remark
// RUN: %llc %t.ll -tandem=memory=off %{remarks} | count 0
#include "kernels.h"

#define GUARDED(name, Pointer, index, between)                                                     \
  KERNEL(64) name(Pointer p, __global int *out, int n) {                                           \
    int a = (int)LID < n ? p[LID] * 3 : 1;                                                         \
    between;                                                                                       \
    int b = (int)LID + 64 < n ? p[index] * 5 : 1;                                                  \
    out[LID + 64] = a ^ b;                                                                         \
  }
#define PLAIN __global const int *

// CHECK: remark: {{.*}} 'overlaps', started 2 later loads before the first wait
GUARDED(overlaps, PLAIN, LID + 64, )
GUARDED(aliasing_store, PLAIN, LID + 64, out[LID] = a)
GUARDED(barrier, PLAIN, LID + 64, __builtin_amdgcn_s_barrier())
GUARDED(fence, PLAIN, LID + 64, __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent"))
GUARDED(scheduling_barrier, PLAIN, LID + 64, __builtin_amdgcn_sched_barrier(0))
GUARDED(volatile_loads, volatile PLAIN, LID + 64, )
GUARDED(dependent, PLAIN, a, )

#define LOOP(name, pragma, goes_on, body)                                                          \
  KERNEL(64) name(__global int *p, __global int *out, int n) {                                     \
    int hash = 0;                                                                                  \
    pragma for (int i = LID; goes_on; i += 64) body;                                               \
    out[LID] = hash;                                                                               \
  }

// CHECK: remark: {{.*}} 'unrolls', unrolled a loop 4 times
LOOP(unrolls, , i < n, hash = hash * 31 + p[i])
// CHECK: remark: {{.*}} 'forbidden', {{.*}} already settled
LOOP(forbidden, _Pragma("nounroll"), i < n, hash = hash * 31 + p[i])
// CHECK: remark: {{.*}} 'searches', {{.*}} its end cannot be told ahead
LOOP(searches, , hash < n, hash += p[i])
// CHECK: remark: {{.*}} 'chases', {{.*}} each load needs what an earlier one has read
LOOP(chases, , i < n, hash = p[hash + i])
// CHECK: remark: {{.*}} 'scatters', {{.*}} a store may change what a later trip loads
LOOP(scatters, , i < n, out[p[i]] = i)
// CHECK: remark: {{.*}} 'atomic', {{.*}} a volatile or atomic access
LOOP(atomic, , i < n, hash += p[i] + __atomic_load_n(out + i, __ATOMIC_RELAXED))

// The search sets the number of copies.
// DEFINE: %{limit} = sed -E 's/^(attributes .*) }$/\1 "tandem-unroll-limit"="LIMIT" }/' %t.ll | sed
// RUN: %{limit} s/LIMIT/8/ | %llc %{remarks} | grep "'unrolls', unrolled a loop 8 times"
// RUN: %{limit} s/LIMIT/2/ | %llc %{remarks} | grep "'unrolls', unrolled a loop 2 times"
// RUN: %{limit} s/LIMIT/1/ | %llc %{remarks} | not grep 'unrolled a loop'
