// IR of clang 23 gives the modes and metadata that clang 23 gives, or an error with both versions.
//
// REQUIRES: clang-23
// DEFINE: %{clang} = %clang23 --offload-arch=gfx1100 -nogpuinc -nogpulib -O3 --cuda-device-only %s
// RUN: %{clang} -S -o %t.host.s && FileCheck %s -DWAVE=32 < %t.host.s
// RUN: %{clang} -emit-llvm -c -o - | tandem compile - -o %t.s && FileCheck %s -DWAVE=32 < %t.s
// RUN: tandem equiv --strict %t.host.s %t.s
// RUN: %{clang} -emit-llvm -c -mwavefrontsize64 -o - | tandem compile - --emit=asm -o - | FileCheck %s -DWAVE=64
// CHECK: .amdhsa_float_denorm_mode_32 3
// CHECK: .uniform_work_group_size: 1
// CHECK: .wavefront_size: [[WAVE]]
//
// DEFINE: %{refused} = %status 2 tandem compile - -o %t.o | FileCheck %s --check-prefix=REFUSED
// RUN: %{clang} -emit-llvm -o - -S | %{refused}
// RUN: %{clang} -emit-llvm -o - -c -g | %{refused}
// RUN: %{clang} -emit-llvm -o - -c -fgpu-flush-denormals-to-zero | %{refused}
// REFUSED: error: {{.*}} from LLVM 23, and Tandem's LLVM 22 {{.*}} emit bitcode without -g
//
// RUN: not %{clang} -S -fpass-plugin=%plugin -o %t.s 2>&1 | grep 'error: .* uses LLVM 23'

extern "C" __attribute__((global)) void damp(float *Values, float Rate) {
  unsigned Index = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
                   __builtin_amdgcn_workitem_id_x();
  Values[Index] = Values[Index] * Rate + 0.1f;
}
