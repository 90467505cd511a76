// Each lane has a mask of its own, but LLVM loads one element for the whole wave.
// DEFINE: %{run} = tandem run %t.s --kernel=faulty \
// DEFINE:   --arg='u32[64]:0,1' --arg='u32[64]:7,8,9' --arg='u32[64]' --print=2
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
// RUN: %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -w -S %s -o %t.s && %{run} | FileCheck %s
// The ID may be either operand.
// RUN: %stock_cl -mcpu=gfx1100 -w -S -emit-llvm %s -o - | sed -E 's/and i32 (%[0-9]+), (%[0-9]+)/and i32 \2, \1/' \
// RUN:   | %llc -mcpu=gfx1100 -o %t.s && %{run} | FileCheck %s
// STOCK: 7 7 7 7{{$}}
// CHECK: 7 9 7 9{{$}}
// REMARK-DAG: in 'faulty', kept LLVM from taking a masked work-item ID for uniform

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void faulty(global const uint *restrict keep, global const uint *restrict table,
                   global uint *restrict out) {
  uint i = __builtin_amdgcn_workitem_id_x();
  out[i] = table[i & keep[i] << 5];
}

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void sound(global const uint *restrict keep, global const uint *restrict table,
                   global uint *restrict out) {
  uint i = __builtin_amdgcn_workitem_id_x();
  out[i] = table[i & keep[0] << 5];
}
