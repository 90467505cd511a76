// The hardware shuffles the wrong source of an integer v_subrev. The lanes hold 10, 3, 100 and 50.
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.stock.s
// RUN: FileCheck %s --check-prefix=STOCK < %t.stock.s
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair -mllvm -verify-machineinstrs 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
// RUN: not grep 'v_subrev.*_dpp' %t.s
// RUN: tandem run %t.s --kernel=faulty --grid=4 --arg='i32[4]:10,3,100,50' --arg='i32[8]' --print=1 \
// RUN:   | FileCheck %s
// RUN: %status 1 tandem equiv %t.stock.s %t.s --kernel=faulty --group=4
// STOCK: v_subrev_nc_u32_dpp
// REMARK-COUNT-2: in 'faulty', took a shuffle out of a reversed subtraction
// CHECK: 10 -7 97 -50 10 3 100 50{{$}}
#define previous(x, banks) __builtin_amdgcn_update_dpp(0, x, 0x111, 0xf, banks, false)

kernel void faulty(global const int *x, global int *out) {
  uint i = __builtin_amdgcn_workitem_id_x();
  int own = x[i];
  out[i] = own - previous(own, 0xf);
  out[i + 4] = own - previous(own, 0xe);
}

kernel void sound(global int *x) {
  uint i = __builtin_amdgcn_workitem_id_x();
  x[i] = __builtin_amdgcn_update_dpp(0, x[i], 0x111, 0xf, 0xf, true) - x[i + 4];
}
