// A hazardous pair in inline assembly stays, and gets one warning, even under -w.
// RUN: %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -w -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning
// RUN: not tandem check %t.o
// A trial compile, here for the remark on cost, does not repeat it.
// RUN: %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -Rpass-analysis=tandem -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:
// RUN: env TANDEM_OPTIONS=off %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -c %s -o %t.o 2>&1 | count 0
#include "kernels.h"

// CHECK: warning: tandem: in 'named': hazardous pair in inline assembly: both src0 have the same parity
// CHECK-SAME: v_dual_mul_f32 v6, v2, v3 :: v_dual_add_f32 v7, v4, v5
KERNEL(32) named(global float *out) {
  EACH(i, 3)
  __asm volatile("v_dual_mul_f32 v6, v2, v3 :: v_dual_add_f32 v7, v4, v5" : : : "v6", "v7");
}

// CHECK: warning: tandem: in 'operands': {{.*}} both src1 have the same parity
// CHECK-SAME: v_dual_mul_f32 v10, 3, v13 :: v_dual_add_f32 v11, s8, v15
KERNEL(32) operands(global float2 *out, float g) {
  float2 v = out[LID], r;
  __asm("s_branch skip%=\nskip%=: v_dual_mul_f32 %0, %c4, %2 :: v_dual_add_f32 %1, %5, %3"
        : "={v10}"(r.x), "={v11}"(r.y)
        : "{v13}"(v.x), "{v15}"(v.y), "n"(3), "{s8}"(g));
  out[LID] = r;
}

// CHECK: warning: tandem: in 'through_macro': {{.*}} v_dual_mov_b32 v6, v2 :: v_dual_mov_b32 v7, v4
__asm(".macro copy_two from\n v_dual_mov_b32 v6, v2 :: v_dual_mov_b32 v7, \\from\n.endm");
KERNEL(32) through_macro(global float *out) { __asm volatile("copy_two v4" : : : "v6", "v7"); }

KERNEL(32) sound(global float *out) {
  __asm volatile("v_dual_mul_f32 v6, v2, v3 :: v_dual_add_f32 v7, v5, v4" : : : "v6", "v7");
}

// CHECK: warning: tandem: in 'in_pieces': inline assembly with pairs cannot be checked apart
KERNEL(32) in_pieces(global float *out) {
  __asm volatile(".set first, 2");
  __asm volatile("v_dual_mov_b32 v6, v[first] :: v_dual_mov_b32 v7, v5" : : : "v6", "v7");
}
