// The kernels move to wave64. Their uncalled twins stay wave32, and have pairs.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cl -mcpu=gfx1100 -w %s -S -o k.s
// RUN: %cl -mcpu=gfx1100 -w %s -c -o k.o
// RUN: ld.lld -shared k.o -o k.hsaco
// RUN: llvm-strip k.hsaco -o stripped.hsaco && llvm-strip k.o -o stripped.o
// RUN: tandem report k.hsaco | FileCheck %s --check-prefix=KERNELS --implicit-check-not=wave32
// RUN: tandem check k.s | FileCheck %s
// RUN: tandem check k.o | FileCheck %s
// RUN: tandem check k.hsaco | FileCheck %s
// RUN: tandem check stripped.hsaco | FileCheck %s
// RUN: tandem check stripped.o | FileCheck %s
// KERNELS-COUNT-2: resources wave64
// CHECK: {{^[1-9][0-9]*}} pairs in {{.*}}: 0 hazardous, 0 illegal

// The README's command.
// RUN: %cl -mcpu=gfx1100 -w %root/examples/nbody.cl -o nbody.hsaco
// RUN: tandem check nbody.hsaco | FileCheck %s

static __attribute__((always_inline)) float4 iterate(float4 v, float g) {
#pragma unroll
  for (int i = 0; i < 50; ++i)
    v = __builtin_elementwise_fma(-__builtin_elementwise_abs(v), (float4)g, (float4)1);
  return v * v.yzwx;
}

kernel void first(global float4 *p, float g) {
  uint t = __builtin_amdgcn_workitem_id_x();
  p[t] = iterate(p[t], g);
}

kernel void second(global float4 *p, float g) {
  uint t = __builtin_amdgcn_workitem_id_x();
  p[t] = iterate(p[t + 1], g);
}
