// Each lane adds the constant of its neighbour to its own value. LLVM swaps the two to fold the
// constant, and so shuffles the values.
// DEFINE: %{run} = tandem run %t.s --kernel=faulty \
// DEFINE:   --grid=2 --arg='f32[2]:0.125,0.25' --print=0
// RUN: %stock_cl -mcpu=gfx1151 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
// RUN: %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -w -S %s -o %t.s && %{run} | FileCheck %s
// STOCK: 0.75 0.625{{$}}
// CHECK: 0.625 0.75{{$}}
// REMARK-DAG: in 'faulty', kept LLVM from moving a shuffle to the other source
#define neighbour(x) as_float(__builtin_amdgcn_update_dpp(0, as_int(x), 0xb1, 0xf, 0xf, true))

kernel void faulty(global float *x) {
  uint i = __builtin_amdgcn_workitem_id_x();
  x[i] = __builtin_amdgcn_fmed3f(neighbour(0.5f) + x[i], 0, 1);
}

kernel void sound(global float *x) {
  uint i = __builtin_amdgcn_workitem_id_x();
  x[i] = __builtin_amdgcn_fmed3f(neighbour(x[i]) + x[i + 2], 0, 1);
}
