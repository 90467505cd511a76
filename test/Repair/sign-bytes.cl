// LLVM takes the top bytes of a signed shift for zeros when it forms v_perm_b32.
// DEFINE: %{run} = tandem run %t.s --kernel=faulty \
// DEFINE:   --grid=1 --arg='i32[2]:-2130706432,0x123456' --print=0
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
// RUN: %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -mwavefrontsize64 -w -S %s -o %t.s && %{run} | FileCheck %s
// STOCK: 305419905 1193046{{$}}
// CHECK: -127 1193046{{$}}
// REMARK-DAG: in 'faulty', kept LLVM from losing the sign of a shift among packed bytes

kernel void faulty(global int *x) {
  uint i = __builtin_amdgcn_workitem_id_x();
  x[i] = x[i] >> 24 | x[i + 1] << 8;
}

kernel void sound(global int *x) {
  uint i = __builtin_amdgcn_workitem_id_x();
  x[i] = (x[i] >> 24 & 0xff) | x[i + 1] << 8;
  x[i + 2] = (x[i + 2] >> 24) + (x[i + 3] << 8);
}
