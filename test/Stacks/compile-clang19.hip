// IR of clang 19 gets the atomic instructions and the kernel inputs that LLVM 19 gives it.
//
// REQUIRES: clang-19
// RUN: %python %S/Inputs/atomics.py llc-19 19 | FileCheck %s --check-prefix=ALL
// ALL: {{[1-9][0-9][0-9]+}} functions, 0 different
//
// DEFINE: %{clang} = %clang19 --offload-arch=gfx1100 -nogpuinc -nogpulib -O3 --cuda-device-only \
// DEFINE:   -munsafe-fp-atomics -g %s
// RUN: %{clang} -S -o %t.host.s && FileCheck %s < %t.host.s
// RUN: %{clang} -S -emit-llvm -o - | tandem compile - --emit=asm -o - | FileCheck %s
// RUN: %{clang} -c -emit-llvm -o - | tandem compile - -o %t.s && FileCheck %s < %t.s
// RUN: tandem equiv --strict %t.host.s %t.s
// CHECK-NOT: cmpswap
// CHECK: global_atomic_or_b32
// CHECK: global_atomic_add_f32
// CHECK: global_atomic_add_f32
// CHECK-NOT: cmpswap
// CHECK: .amdhsa_system_sgpr_workgroup_id_y 0
//
// The plugin still stops this compiler, and leaves alone a Python program with its LLVM.
// RUN: not %{clang} -S -fpass-plugin=%plugin -o %t.s 2>&1 | grep 'error: .* uses LLVM 19'
// RUN: %python -c 'import ctypes as c; c.CDLL("libLLVM-19.so", c.RTLD_GLOBAL); c.CDLL("%plugin")' 2>&1 \
// RUN:   | grep 'warning: .* uses LLVM 19'

using Global = __attribute__((address_space(1))) float;

extern "C" __attribute__((global)) void gather(int *Bits, float *Sums, float *Totals, float Value) {
  unsigned Own = __builtin_amdgcn_workitem_id_x();
  __hip_atomic_fetch_or(Bits + Own, Own, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
  __hip_atomic_fetch_add(Sums + Own, Value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  __builtin_amdgcn_global_atomic_fadd_f32((Global *)(Totals + Own), Value);
}
