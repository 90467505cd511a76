// Stock LLVM writes the factor (1, 0) as the inline constant 1.0, which a pair reads as (1, 1).
// RUN: %stock_cl -mcpu=gfx1100 %s -o %t.stock
// RUN: %status 1 tandem check %t.stock | FileCheck %s
// RUN: %cl -mcpu=gfx1100 %s -o %t && tandem check %t
// CHECK: hazardous pair in dot {{.*}} an inline constant fills both halves of a dot2acc source

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel __attribute__((reqd_work_group_size(32, 1, 1)))
void dot(global const half2 *x, global float2 *sum) {
  uint t = __builtin_amdgcn_workitem_id_x();
  float2 s = sum[t];
  s.x = __builtin_amdgcn_fdot2((half2)(1, 0), x[2 * t], s.x, false);
  s.y = __builtin_amdgcn_fdot2((half2)(1, 0), x[2 * t + 1], s.y, false);
  sum[t] = s;
}
