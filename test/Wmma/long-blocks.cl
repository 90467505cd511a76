// A block with over 64 WMMAs is expanded late and split, and gives the native results.
// DEFINE: %{cl} = %cl -I %root/include -mllvm -amdgpu-internalize-symbols -S %s
// DEFINE: %{dot} = env TANDEM_OPTIONS=wmma=dot %{cl} -Rpass=tandem-lower-wmma
// DEFINE: %{run} = tandem run --grid=32 --arg=u32[4096]:0x9d3b71c5,0x17e2a84f,0x5a60f39b \
// DEFINE:   --arg=i32[256]:2147483600,-7,-2147483600 --no-cycles

// RUN: %{cl} -mcpu=gfx1100 -DCOUNT=72 -o %t.native.s
// RUN: %{run} %t.native.s --out=1=%t.native.bin
// RUN: %{dot} -mcpu=gfx1100 -DCOUNT=72 -o %t.s 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=KERNEL --implicit-check-not='{{v_wmma|s_c?branch|saveexec}}' < %t.s
// RUN: %{run} %t.s --out=1=%t.bin && cmp %t.native.bin %t.bin
// CHECK-COUNT-72: remark: expanded v_wmma_i32_16x16x16_iu4 into 36 arithmetic instructions and 18 cross-lane reads [
// CHECK: remark: split a block of 72 expanded WMMAs into 9 pieces
// KERNEL-COUNT-8: sched_barrier

// With f16, the accumulator moves after every 8 WMMAs.
// DEFINE: %{halves} = tandem run --grid=32 --arg=f16[24576]:0.5,-1.25,3,0.1,-2,7,0.3 \
// DEFINE:   --arg=f32[256]:1,-7,0.3 --no-cycles
// RUN: %{cl} -mcpu=gfx1100 -DCOUNT=65 -DHALVES -o %t.s && %{halves} %t.s --out=1=%t.f16.bin
// RUN: %{dot} -mcpu=gfx1100 -DCOUNT=65 -DHALVES -o %t.s
// RUN: FileCheck %s --check-prefix=MOVES --implicit-check-not=quad_perm < %t.s
// RUN: %{halves} %t.s --out=1=%t.bin && cmp %t.f16.bin %t.bin
// MOVES-COUNT-64: quad_perm:[0,1,2,3]

// A callee needs whole-wave mode.
// RUN: %{dot} -mcpu=gfx1100 -DCOUNT=72 -DCALLEE -o %t.s 2>&1 | FileCheck %s --check-prefix=CALLEE
// RUN: %{run} %t.s --out=1=%t.bin && cmp %t.native.bin %t.bin
// CALLEE-COUNT-72: in whole-wave mode
// CALLEE: split a block of 72

// The late expansion is not optional.
// RUN: %stock_cl -I %root/include -mcpu=gfx1030 -DCOUNT=72 -emit-llvm -c %s -o %t.bc
// RUN: llc -load-pass-plugin=%plugin -O0 %t.bc -o - | FileCheck %s --check-prefix=UNSPLIT
// UNSPLIT: v_dot8_i32_i4

// RUN: %{dot} -mcpu=gfx1100 -DCOUNT=64 -o %t.s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SHORT --implicit-check-not=split
// SHORT-COUNT-64: remark: expanded

#include <tandem/wmma.h>

#ifdef HALVES
typedef tandem_half16 Input;
typedef float8 Sums;
#define WMMA(a, b, c) tandem_wmma_f32_16x16x16_f16_w32(a, b, c)
#else
typedef int2 Input;
typedef int8 Sums;
#define WMMA(a, b, c) tandem_wmma_i32_16x16x16_iu4_w32(true, a, true, b, c, true)
#endif

#ifdef CALLEE
__attribute__((noinline))
#endif
static void multiply(global const Input *in, global Sums *out, unsigned lane) {
  Sums c = out[lane];
#pragma unroll
  for (int k = 0; k < COUNT; ++k)
    c = WMMA(in[17 * k + lane % 16], in[19 * k + lane % 16 + 1], c);
  out[lane] = c;
}

kernel __attribute__((reqd_work_group_size(32, 1, 1))) void
chain(global const Input *in, global Sums *out) {
  multiply(in, out, __builtin_amdgcn_workitem_id_x());
}
