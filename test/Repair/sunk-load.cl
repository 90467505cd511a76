// machine-sink moves the LDS read below the second barrier, into the branch that uses it. One wave
// then reads the -1 that the other writes afterwards.
// DEFINE: %{run} = tandem run %t.s --arg='i32[128]' --arg=local:512 --arg=i32:1 --print=0
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -O1 -g -mwavefrontsize64 -w -S %s -o %t.s && %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1100 -mllvm -global-isel -w -S %s -o %t.s && %{run} | FileCheck %s
// STOCK: -1
// CHECK-COUNT-128: {{(^| )7( |$)}}
// REMARK: remark: in 'lds_sunk_past_barrier', moved a load back above the barrier or fence
static void barrier_local(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void lds_sunk_past_barrier(global int *out, local int *slot, int keep) {
  uint t = __builtin_amdgcn_workitem_id_x();
  slot[t] = 7;
  barrier_local();
  int v = slot[127 - t];
  barrier_local();
  if (keep) out[t] = v;
  slot[t] = -1;
}
