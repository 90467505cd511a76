// HIP keeps wave32 unless asked, also in each partition of a -fgpu-rdc link.
// DEFINE: %{hip} = %hip --offload-arch=gfx1100 --offload-device-only --no-gpu-bundle-output -c %s
// RUN: %{hip} -Rpass=tandem-wave -Rpass-missed=tandem-wave -o %t.o 2>&1 | FileCheck %s
// RUN: llvm-readelf --notes %t.o | FileCheck %s --check-prefixes=KEEP,ASKED

// RUN: %{hip} -fgpu-rdc -emit-llvm -o %t.bc
// DEFINE: %{link} = ld.lld -shared -plugin-opt=mcpu=gfx1100 --lto-partitions=2 %t.bc -o %t.so
// RUN: %{link} -mllvm=-load=%plugin
// RUN: tandem report %t.so | FileCheck %s --check-prefix=LINKED
// RUN: env TANDEM_OPTIONS=wave=auto,group=64 %{link} --load-pass-plugin=%plugin
// RUN: tandem report %t.so | FileCheck %s --check-prefix=AUTO
// LINKED-DAG: wave32
// LINKED-DAG: wave64
// AUTO-COUNT-3: wave64

#define KERNEL extern "C" __attribute__((global)) void

static __attribute__((device, always_inline)) void churn(float *data, float g) {
  float x = data[__builtin_amdgcn_workitem_id_x()];
#pragma unroll
  for (int i = 0; i < 200; ++i)
    x = __builtin_fmaf(-__builtin_fabsf(x), g, 1.0f);
  data[__builtin_amdgcn_workitem_id_x()] = x;
}

// CHECK: plain keeps wave32: wave=keep is the default for HIP and OpenMP; wave=auto would gain {{[0-9]+}}% once the size of a workgroup is stated
// KEEP: .name: plain
// KEEP: .wavefront_size: 32
KERNEL plain(float *data, float g) { churn(data, g); }

// CHECK: asked switches to wave64 {{.*}} assumes workgroups of 128
// ASKED: .name: asked
// ASKED: .wavefront_size: 64
KERNEL __attribute__((annotate("tandem:wave=auto"), amdgpu_flat_work_group_size(1, 128)))
asked(float *data, float g) { churn(data, g); }

// CHECK: no_size keeps wave32: wave=auto needs the size of a workgroup in HIP; state it with __launch_bounds__ or the option group=N
// ASKED: .name: no_size
// ASKED: .wavefront_size: 32
KERNEL __attribute__((annotate("tandem:wave=auto"))) no_size(float *data, float g) { churn(data, g); }
