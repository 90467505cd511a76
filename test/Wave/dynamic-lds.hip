// Two kernels that are the same once the launch gives the second its 32 KiB of LDS.
// DEFINE: %{remarks} = %hip --offload-arch=gfx1100 --offload-device-only --no-gpu-bundle-output -c %s \
// DEFINE:   -Rpass-analysis=tandem -o %t.o 2>&1
// RUN: %{remarks} | FileCheck %s -DWAVES=16
// RUN: %{remarks} -DLAUNCH='__attribute__((annotate("tandem:dynamic-lds=32768")))' | FileCheck %s -DWAVES=4
// RUN: tandem report %t.o --kernel=launched_tile --dynamic-lds=32768 | FileCheck %s --check-prefix=REPORT
// REPORT: occupancy 4 waves per SIMD {{.*}}limit: LDS
#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(128, 128))) void
#ifndef LAUNCH
#define LAUNCH
#endif

static __attribute__((device, always_inline)) void reverse(float *values, float *tile, unsigned stride) {
  unsigned own = __builtin_amdgcn_workitem_id_x();
  tile[own * stride] = values[own];
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  values[own] = tile[(127 - own) * stride];
}

// CHECK: remark: fixed_tile: {{.*}} 4 waves per SIMD
KERNEL fixed_tile(float *values, unsigned stride) {
  __attribute__((shared)) float tile[8192];
  reverse(values, tile, stride);
}

// CHECK: remark: launched_tile: {{.*}} [[WAVES]] waves per SIMD
KERNEL LAUNCH launched_tile(float *values, unsigned stride) {
  extern __attribute__((shared)) float launched[];
  reverse(values, launched, stride);
}
