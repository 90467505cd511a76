// RUN: %stock_cl -mcpu=gfx1100 -c %s -o %t.o
// DEFINE: %{run} = tandem run %t.o --grid=4 --print=1 --arg='i32[6]:1,2,3,4,5,6' --arg='i32[8]'

// RUN: not %{run} --kernel=pairs --arg=i32:1 2>&1 | FileCheck %s --check-prefix=STOPS
// STOPS: error: {{.*}}out-of-bounds read of 8 bytes at offset 20 of argument 0 (24 bytes)

// The third load straddles the end, and keeps its first half.
// RUN: %{run} --kernel=pairs --arg=i32:1 --allow-over-reads 2>&1 | FileCheck %s
// CHECK-DAG: warning: 2 over-reads gave zeros; the first was an out-of-bounds read of 8 bytes at offset 20 of argument 0 {{.*}} lane 2
// CHECK-DAG: argument 1: 2 3 4 5 6 0 0 0
// RUN: %{run} --kernel=pairs --arg=i32:-3 --allow-over-reads --json | FileCheck %s --check-prefix=JSON
// JSON: "over_reads": 2

// RUN: %{run} --kernel=from_lds --arg=i32:2 --allow-over-reads 2>&1 | FileCheck %s --check-prefix=LDS
// LDS-DAG: warning: 2 over-reads {{.*}} at offset 16 of LDS (16 bytes)
// LDS-DAG: argument 1: 3 4 0 0

// RUN: not %{run} --kernel=writes --arg=i32:6 --allow-over-reads 2>&1 | grep 'error: .*out-of-bounds write'
// RUN: not %{run} --kernel=counts --arg=i32:6 --allow-over-reads 2>&1 | grep 'error: .*out-of-bounds read'
// RUN: not tandem run %t.o --kernel=pairs --grid=4 --arg=null --arg='i32[8]' --arg=i32:0 --allow-over-reads 2>&1 \
// RUN:   | grep 'error: .*which is in no buffer'
#define ID __builtin_amdgcn_workitem_id_x()
typedef int Pair __attribute__((ext_vector_type(2), aligned(4)));

kernel void pairs(global const int *in, global Pair *out, int shift) {
  out[ID] = ((global const Pair *)(in + shift))[ID];
}

kernel void from_lds(global const int *in, global int *out, int shift) {
  local int copy[4];
  copy[ID] = in[ID];
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  out[ID] = copy[ID + shift];
}

kernel void writes(global const int *in, global int *out, int shift) { out[ID + shift] = 1; }

kernel void counts(global const int *in, global int *out, int shift) {
  __atomic_fetch_add(out + ID + shift, 1, __ATOMIC_RELAXED);
}
