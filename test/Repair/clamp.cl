// LLVM takes max(y, |y|) for the max(y, y) that stands for a clamp, and drops it.
// DEFINE: %{run} = tandem run %t.s --kernel=faulty \
// DEFINE:   --grid=1 --arg='f32[2]:-0.25,3' --print=0
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
// RUN: %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -mwavefrontsize64 -w -S %s -o %t.s && %{run} | FileCheck %s
// STOCK: 0 3{{$}}
// CHECK: 0.75 3{{$}}
// REMARK-DAG: in 'faulty', kept LLVM from taking a maximum for part of a clamp
static float saturate(float x) { return __builtin_fminf(__builtin_fmaxf(x, 0), 1); }

kernel void faulty(global float *x) {
  uint i = __builtin_amdgcn_workitem_id_x();
  float y = x[i] * x[i + 1];
  x[i] = saturate(__builtin_fmaxf(y, __builtin_fabsf(y)));
}

kernel void sound(global float *x) {
  uint i = __builtin_amdgcn_workitem_id_x();
  x[i] = saturate(-(x[i] * x[i + 1]));
  float y = x[i + 2] * x[i + 3];
  x[i + 2] = __builtin_fmaxf(y, __builtin_fabsf(y));
}
