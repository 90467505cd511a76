// LLVM divides 24-bit operands as floats, and gives a narrowed quotient no room for MIN / -1.
// DEFINE: %{run} = tandem run %t.s --kernel=faulty \
// DEFINE:   --grid=1 --arg='i32[12]:0xfffffe,7,0xfffffe,0xffffff,-32768,-1,-2147483648,-1,-128,6,-1,0x3000000' \
// DEFINE:   --arg='i64[6]' --print=1
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
// RUN: %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -mwavefrontsize64 -w -S %s -o %t.s && %{run} | FileCheck %s
// STOCK: 2396745 16777215 -32768 -2147483648 -128 2{{$}}
// CHECK: 2396744 16777214 32768 2147483648 128 2{{$}}
// REMARK-DAG: in 'faulty', made exact a division that LLVM would do in floats
// REMARK-DAG: in 'faulty', kept a narrowed division by -1 from overflowing

kernel void faulty(global const int *in, global long *out) {
  uint i = __builtin_amdgcn_workitem_id_x();
  in += i;
  out[0] = (in[0] & 0xffffffu) / (in[1] & 0xffffffu);
  out[1] = (in[2] & 0xffffffu) % (in[3] & 0xffffffu);
  out[2] = (short)in[4] / (short)in[5];
  out[3] = (long)in[6] / in[7];
  int2 lanes = (int2)(in[8] << 24, in[9] << 24) >> 24;
  lanes /= (int2)(in[10], in[11]) >> 24;
  out[4] = lanes.x;
  out[5] = lanes.y;
}

kernel void sound(global const int *in, global long *out) {
  uint i = __builtin_amdgcn_workitem_id_x();
  in += i;
  out[0] = (in[0] & 0x3fffffu) / (in[1] & 0xffffffu);
  out[1] = (in[2] & 0xffffffu) / 7;
  out[2] = (short)in[4] / (uchar)in[5];
  out[3] = (short)in[6] % (short)in[7];
  out[4] = in[8] / in[9];
}

// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s
// RUN: tandem run %t.s --kernel=remainder --grid=1 --arg='i32[2]:-8388607,10' --print=0 \
// RUN:   | FileCheck %s --check-prefix=REMAINDER
// REMAINDER: -7 10{{$}}
kernel void remainder(global int *x) {
  x += __builtin_amdgcn_workitem_id_x();
  x[0] = (x[0] << 8 >> 8) % (x[1] << 8 >> 8);
}
