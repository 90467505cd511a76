// A DPP8 move reads zero from a lane that is off, so it must stay among the lanes that the source
// gives it. Each lane reads its neighbour here, and the lanes hold 10, 21, 30 and 41.
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.stock.s
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair -mllvm -verify-machineinstrs 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'straight'"
// RUN: %cl -mcpu=gfx1100 -mwavefrontsize64 -w -S %s -o %t.64.s -mllvm -verify-machineinstrs
// RUN: %cl -mcpu=gfx1100 -mllvm -global-isel -w -S %s -o %t.gisel.s
// RUN: printf -- '--kernel=%%s --grid=4 --arg=i32[4]:10,21,30,41 --arg=i32[4] --print=1\n' \
// RUN:   sunk hoisted > %t.launches
// RUN: tandem run %t.stock.s --launches=%t.launches | FileCheck %s --check-prefix=STOCK
// RUN: tandem run %t.s --launches=%t.launches | FileCheck %s
// RUN: tandem run %t.64.s --launches=%t.launches | FileCheck %s
// RUN: tandem run %t.gisel.s --launches=%t.launches | FileCheck %s
#define neighbour(x) __builtin_amdgcn_mov_dpp8(x, 0xde54c1)
#define X __builtin_amdgcn_workitem_id_x()

// REMARK: in 'sunk', kept a DPP8 shuffle where its lanes are active
// STOCK: argument 1: 0 0 0 0{{$}}
// CHECK: argument 1: 0 10 0 30{{$}}
kernel void sunk(global const uint *x, global uint *out) {
  uint own = x[X], other = neighbour(own);
  if (own % 2)
    out[X] = other;
}

// The odd lanes make a second trip, alone.
// REMARK: in 'hoisted', kept a DPP8 shuffle where its lanes are active
// STOCK: argument 1: 21 20 41 60{{$}}
// CHECK: argument 1: 21 10 41 30{{$}}
kernel void hoisted(global const uint *x, global uint *out) {
  uint own = x[X], sum = 0, trips = own % 2 + (own > 1000) * own;
#pragma nounroll
  do
    sum += neighbour(own);
  while (trips--);
  out[X] = sum;
}

kernel void straight(global uint *x) { x[X] = neighbour(x[X]); }
