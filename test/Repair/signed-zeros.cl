// (0 - 0) * 3 is +0, (half)(0 * -3) is -0, and (half)fma(0, -3, 0) is +0. The results are their bits.
// DEFINE: %{run} = tandem run %t.s --kernel=faulty \
// DEFINE:   --grid=1 --arg='f32[6]:0,3,0,-3,0,-3' --arg='u32[3]' --print=1
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
// RUN: %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -mwavefrontsize64 -w -S %s -o %t.s && %{run} | FileCheck %s
// STOCK: 2147483648 0 0{{$}}
// CHECK: 0 32768 0{{$}}
// REMARK-DAG: in 'faulty', kept LLVM from taking 0 - x for -x
// REMARK-DAG: in 'faulty', kept the sign of a zero product that is rounded to half
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void faulty(global const float *x, global uint *bits) {
  uint i = __builtin_amdgcn_workitem_id_x();
  x += i;
  bits[0] = as_uint((0 - x[0]) * x[1]);
  bits[1] = as_ushort((half)(x[2] * x[3]));
  bits[2] = as_ushort((half)__builtin_fmaf(x[4], x[5], 0));
}

kernel void sound(global const float *x, global uint *bits) {
  uint i = __builtin_amdgcn_workitem_id_x();
  x += i;
  bits[0] = as_uint(-x[0] * x[1]);
  bits[1] = as_uint(0 - x[2]);
  bits[2] = as_ushort((half)__builtin_fmaf(x[4], x[5], 0));
}

// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s
// RUN: tandem run %t.s --kernel=lanes --grid=1 --arg='u32[4]:0,0,0x40400000,0x40400000' --print=0 \
// RUN:   | FileCheck %s --check-prefix=LANES
// LANES: 0 0 1077936128 1077936128{{$}}
kernel void lanes(global uint2 *x) {
  x += __builtin_amdgcn_workitem_id_x();
  x[0] = as_uint2((0 - as_float2(x[0])) * as_float2(x[1]));
}
