// The last addition carries nothing out, but LLVM merges it with one that wraps.
// DEFINE: %{run} = tandem run %t.s --kernel=faulty \
// DEFINE:   --grid=1 --arg='u32[4]:0xffffffff,5,0xffffffff,1' --print=0
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
// RUN: %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -mwavefrontsize64 -w -S %s -o %t.s && %{run} | FileCheck %s
// The carry may be either operand.
// RUN: %stock_cl -mcpu=gfx1100 -w -S -emit-llvm %s -o - | sed -E 's/\(i32 (%[0-9]+), i32 (%[0-9]+)\)/(i32 \2, i32 \1)/' \
// RUN:   | %llc -mcpu=gfx1100 -o %t.s && %{run} | FileCheck %s
// STOCK: 5 1 4294967295 1{{$}}
// CHECK: 5 0 4294967295 1{{$}}
// REMARK-DAG: in 'faulty', kept the carry of an earlier sum out of this one's

kernel void faulty(global uint *x) {
  uint i = __builtin_amdgcn_workitem_id_x();
  x += i;
  uint low, high;
  uint carry = __builtin_add_overflow(x[2], x[3], &low);
  x[1] = __builtin_add_overflow(x[0] + x[1], carry, &high);
  x[0] = high;
}

kernel void sound(global uint *x) {
  uint i = __builtin_amdgcn_workitem_id_x();
  x += i;
  uint carry;
  x[0] = __builtin_addc(x[0], x[2], 0, &carry);
  x[1] = __builtin_addc(x[1], x[3], carry, &carry);
  x[2] = carry;
}
