// Under fast-math, LLVM would add 0.3 to the offset of -1024 that the conversion uses, and lose it.
// RUN: %compare %opencl -mcpu=gfx1100 -cl-fast-relaxed-math %s
// EXPECT: stock.count("v_cvt_f16") == 4 and new.count("v_cvt_f16") == 0
// EXPECT: new.count("v_pk_add_f16") == 4

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

__kernel void offset(__global const uint *restrict in, __global half4 *restrict out) {
  uint t = __builtin_amdgcn_workitem_id_x();
  out[t] = __builtin_convertvector(as_uchar4(in[t]), half4) + 0.3h;
}
