// LLVM drops the masks because a 24-bit multiply ignores the top byte, and then selects the 32-bit
// v_mad_u64_u32. The right sum is 100 + 3 * 5.
// DEFINE: %{run} = tandem run %t.s --grid=1 --arg='u32[1]:0x01000003' --arg='u32[1]:0x02000005' \
// DEFINE:   --arg='u64[1]:100' --print=2
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s && %{run} | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %{run} | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -O1 -mwavefrontsize64 -w -S %s -o %t.s && %{run} | FileCheck %s
// STOCK: 562950137970803
// CHECK: {{(^| )115$}}
// REMARK: remark: in 'mul24_masks_dropped', kept the masks of a 24-bit multiply that LLVM could drop
kernel void mul24_masks_dropped(global const uint *a, global const uint *b, global ulong *sum) {
  uint i = __builtin_amdgcn_workitem_id_x();
  sum[i] += (ulong)(a[i] & 0xffffff) * (b[i] & 0xffffff);
}
