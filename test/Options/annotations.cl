// Annotations become attributes before LTO can split the module, and only once.
// RUN: %cl -mcpu=gfx1100 -emit-llvm -S %s -o %t.ll && FileCheck %s < %t.ll
// RUN: %opt -passes=tandem-read-options -S %t.ll | FileCheck %s
// RUN: %cl -mcpu=gfx1030 -emit-llvm -S %s -o - | FileCheck %s --check-prefix=OTHER

// CHECK: amdgpu_kernel void @fill({{.*}} [[FILL:#[0-9]+]]
// CHECK: attributes [[FILL]] = {{.*}} "tandem"="wave=keep,pair=safe"
// OTHER-NOT: "tandem"=
__attribute__((annotate("tandem:wave=keep"), annotate("profiler:hot"), annotate("tandem:pair=safe")))
__kernel void fill(__global int *out) { *out = 1; }
