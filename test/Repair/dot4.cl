// LLVM forms v_dot4 from factors wider than bytes, through steps that are no additions, and for
// 64-bit sums. The first result is 1000 + 300 * 2 + 3 * 4, the second 5 * 6 + (7 * 8 ^ 1000).
// DEFINE: %{run} = tandem run %t.s --kernel=faulty \
// DEFINE:   --grid=1 --arg='u32[12]:300,2,3,4,5,6,7,8,1,2,3,4' --arg=u32:1000 \
// DEFINE:   --arg='u64[3]:0,0,0x500000000' --print=2
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="in 'sound'"
// RUN: %{run} | FileCheck %s
// The rewrites would form these dot products before LLVM does.
// RUN: env TANDEM_OPTIONS=rewrite=off %cl -mcpu=gfx1151 -mwavefrontsize64 -w -S %s -o %t.s
// RUN: %{run} | FileCheck %s
// RUN: FileCheck %s --check-prefix=KEPT < %t.s
// KEPT-LABEL: sound:
// KEPT: v_dot4_u32_u8
// STOCK: 1100 1086 14{{$}}
// CHECK: 1612 1006 21474836494{{$}}
// REMARK-DAG: in 'faulty', kept a product that is too wide for it out of a dot4
// REMARK-DAG: in 'faulty', kept LLVM from taking this for an addition in a dot4

kernel void faulty(global const uint *in, uint k, global long *out) {
  uint i = __builtin_amdgcn_workitem_id_x();
  in += i;
  out += i;
  out[0] = k + (in[0] & 0xfff) * (in[1] & 0xfff) + (in[2] & 0xfff) * (in[3] & 0xfff);
  out[1] = (in[4] & 0xff) * (in[5] & 0xff) + ((in[6] & 0xff) * (in[7] & 0xff) ^ k);
  out[2] = out[2] + (long)(char)in[8] * (char)in[9] + (long)(char)in[10] * (char)in[11];
}

kernel void sound(global const uint *in, uint k, global long *out) {
  uint i = __builtin_amdgcn_workitem_id_x();
  in += i;
  uint sum = in[4] + (in[0] & 0xff) * (in[1] & 0xff) + (in[2] & 0xff) * (in[3] & 0xff);
  out[i] += k * sum;
}
