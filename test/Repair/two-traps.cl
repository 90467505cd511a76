// LLVM leaves pseudo instructions unexpanded in the blocks after one that ends in a trap.
// DEFINE: %{run} = tandem run %t.o --grid=1 --arg='u32[2]:5,6' --arg='u32[2]' --arg=i32:1 --print=1
// RUN: %stock_cl -mcpu=gfx1100 -w -S %s -o - | FileCheck %s --check-prefix=STOCK
// RUN: %cl -mcpu=gfx1100 -w -c %s -o %t.o -Rpass=tandem-repair 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %{run} --arg=i32:1 | FileCheck %s
// RUN: not %{run} --arg=i32:0 2>&1 | FileCheck %s --check-prefix=TRAP
// RUN: %cl -mcpu=gfx1100 -O0 -w -c %s -o %t.o && %{run} --arg=i32:1 | FileCheck %s
// RUN: %cl -mcpu=gfx11-generic -O1 -mwavefrontsize64 -w -c %s -o %t.o && %{run} --arg=i32:1 | FileCheck %s
// RUN: %cl -mcpu=gfx1100 -mllvm -global-isel -w -c %s -o %t.o && %{run} --arg=i32:1 | FileCheck %s
// STOCK: SIMULATED_TRAP
// CHECK: 5{{[[:space:]]}}6
// TRAP: error: kernel two_traps: {{.*(s_trap|ttmp)}}
// REMARK: remark: in 'two_traps', expanded a trap after which LLVM would leave instructions unexpanded
kernel void two_traps(global uint *in, global uint *out, int n, int m) {
  uint t = __builtin_amdgcn_workitem_id_x();
  if (n <= 0) {
    out[0] = 1;
    __builtin_trap();
  }
  out[t] = in[t];
  if (m <= 0) {
    in[1] = 2;
    __builtin_trap();
  }
  out[t + n] = in[t + m];
}
