// Both indices choose lane 0, so the sum is 1 + 2 * 4 + 2 * 4. LLVM forms a dot2 of both lanes.
// DEFINE: %{run} = tandem run %t.s --kernel=faulty \
// DEFINE:   --grid=1 --arg='f16[4]:2,3,4,5' --arg='u32[2]' --arg='f32[1]:1' --print=2
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
// RUN: %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -mwavefrontsize64 -w -S %s -o %t.s && %{run} | FileCheck %s
// STOCK: 24{{$}}
// CHECK: 17{{$}}
// REMARK-DAG: in 'faulty', kept a product of lanes that variables choose out of a dot2
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma clang fp contract(fast)

kernel void faulty(global const half2 *x, global const uint *lane, global float *sum) {
  uint i = __builtin_amdgcn_workitem_id_x();
  half2 a = x[i], b = x[i + 1];
  uint m = lane[i], n = lane[i + 1];
  sum[i] = sum[i] + (float)a[m] * (float)b[m] + (float)a[n] * (float)b[n];
}

kernel void sound(global const half2 *x, global const uint *lane, global float *sum) {
  uint i = __builtin_amdgcn_workitem_id_x();
  half2 a = x[i], b = x[i + 1];
  sum[i] = sum[i] + (float)a.x * (float)b.x + (float)a.y * (float)b.y;
}
