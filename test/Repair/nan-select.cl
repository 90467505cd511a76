// To save a literal, LLVM selects the compared value in place of 42, even if it is a NaN.
// DEFINE: %{run} = tandem run %t.s --kernel=faulty \
// DEFINE:   --grid=1 --arg='f32[2]:nan,1' --print=0
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
// RUN: %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -mwavefrontsize64 -w -S %s -o %t.s && %{run} | FileCheck %s
// STOCK: nan nan{{$}}
// CHECK: nan 42{{$}}
// REMARK-DAG: in 'faulty', kept LLVM from selecting a NaN in place of a constant

kernel void faulty(global float *x) {
  uint i = __builtin_amdgcn_workitem_id_x();
  float other = x[i + 1];
  x[i + 1] = x[i] < 42 || x[i] > 42 ? other : 42;
}

kernel void sound(global float *x) {
  uint i = __builtin_amdgcn_workitem_id_x();
  float other = x[i + 1];
  x[i + 1] = x[i] != 42 ? other : 42;
}
