// The header works in HIP, on both passes of the compiler and at -O0, and
// reaches the same intrinsic as the builtin.
// DEFINE: %{hip} = %hip -I %root/include -Wall -Wextra -Werror %s
// RUN: %{hip} --offload-arch=gfx1100 --cuda-device-only -O0 -S -o - | FileCheck %s
// RUN: %{hip} --offload-arch=gfx1030 --cuda-device-only -S -o - | FileCheck %s --check-prefix=DOT
// RUN: %{hip} --cuda-host-only -fsyntax-only
// RUN: not %{hip} --cuda-device-only -fsyntax-only -DHIGH=High 2>&1 | FileCheck %s --check-prefix=FLAG

// CHECK: v_wmma_f16_16x16x16_f16 {{.*}} op_sel:[0,0,1]
// CHECK: v_wmma_i32_16x16x16_iu8 {{.*}} neg_lo:[0,1,0] clamp
// DOT: v_dot2c_f32_f16_dpp
// DOT: v_dot4c_i32_i8_dpp
// FLAG: error: {{.*}}requires a constant expression

#include <tandem/wmma.h>

#ifndef HIGH
#define HIGH true
#endif

template <bool Clamp>
__attribute__((global)) void multiply(tandem_half16 *H, tandem_int4 *A, tandem_int8 *C,
                                      [[maybe_unused]] bool High) {
  const unsigned Lane = __builtin_amdgcn_workitem_id_x();
  H[Lane] = tandem_wmma_f16_16x16x16_f16_w32(H[Lane % 16], H[Lane % 16], H[Lane], HIGH);
  C[Lane] = tandem_wmma_i32_16x16x16_iu8_w32(0, A[Lane % 16], 1, A[Lane % 16], C[Lane], Clamp);
}

template __attribute__((global)) void multiply<true>(tandem_half16 *, tandem_int4 *, tandem_int8 *,
                                                     bool);
