// Only gfx115x can encode a scalar as the second source of a DPP instruction. For gfx1100, LLVM's own
// assembler refuses what its compiler writes.
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o %t.s
// RUN: not llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 %t.s -o %t.out 2>&1 | FileCheck %s --check-prefix=STOCK
// RUN: env TANDEM_OPTIONS=wave=keep %cl -mcpu=gfx1100 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 %t.s -o %t.out
// RUN: tandem run %t.s --grid=2 --arg='f32[4]:0.125,0.25' --arg=f32:0.25 --print=0 | FileCheck %s
// RUN: %cl -mcpu=gfx1151 -w -S %s -o %t.s -Rpass=tandem-repair 2>&1 | count 0
// STOCK-COUNT-2: error: {{.*}}invalid
// REMARK-COUNT-2: in 'scalars', moved a scalar source of a shuffle into a VGPR
// CHECK: 0.5 0.375 0.75 0.625{{$}}
#define neighbour(x) as_float(__builtin_amdgcn_update_dpp(0, as_int(x), 0xb1, 0xf, 0xf, true))

kernel void scalars(global float *x, float step) {
  uint i = __builtin_amdgcn_workitem_id_x();
  x[i] = __builtin_amdgcn_fmed3f(neighbour(x[i]) + step, 0, 1);
  x[i + 2] = __builtin_amdgcn_fmed3f(neighbour(x[i + 2]) + 0.5f, 0, 1);
}
