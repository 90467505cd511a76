// RUN: %stock_cl -mcpu=gfx1100 -g %s -c -o %t.o
// RUN: tandem report %t.o | FileCheck %s
// RUN: tandem report %t.o --json --kernel=doubles | FileCheck %s --check-prefix=JSON
// RUN: tandem report %t.o --kernel=doubles --trip-count=100 | FileCheck %s --check-prefix=TRIPS

// CHECK-LABEL: kernel doubles (gfx1100,
// CHECK-NEXT: source {{.*}}report.cl:[[@LINE+10]]
// CHECK-NEXT: compiled without Tandem
// CHECK-NEXT: resources wave32, {{[0-9]+}} VGPRs, {{[0-9]+}} SGPRs, 0 B of LDS, 0 B of scratch
// CHECK-NEXT: occupancy 16 waves per SIMD
// CHECK-NEXT: code {{.*}} 2 FP64
// CHECK:      cost {{.*}} cycles per work-item, {{.*}} bottleneck: FP64
// CHECK-NEXT: loops
// Two FP64 instructions take 64 cycles for 32 work-items.
// CHECK:      0x{{[0-9a-f]+}} 1 {{[0-9]+}} 0 0 2.{{[0-2][0-9]}} {{.*}} FP64{{.*}}report.cl:[[@LINE+4]])
__kernel void doubles(__global double *data, int n) {
  double x = data[__builtin_amdgcn_workitem_id_x()];
#pragma nounroll
  for (int i = 0; i < n; ++i)
    x = __builtin_fma(x * x, x, 1.0);
  data[__builtin_amdgcn_workitem_id_x()] = x;
}

// Two groups of 8 waves fit the LDS of a WGP, which has 4 SIMDs.
// CHECK-LABEL: kernel staged
// CHECK: 65536 B of LDS
// CHECK-NEXT: occupancy 4 waves per SIMD with workgroups of 256; limit: LDS
__kernel void staged(__global float *data) {
  __local volatile float tile[16384];
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  tile[lane] = data[lane];
  data[lane] = tile[16383 - lane];
}

// CHECK: 2 kernels. Cycles are modelled, not measured.
// TRIPS: modelled
// TRIPS: 100

// JSON:     "kernels": [
// JSON:     "bottleneck": "FP64
// JSON:     "loops": [
// JSON:     "iterations": 8,
// JSON:     "name": "doubles",
// JSON:     "occupancy": 16,
// JSON:     "tandem": null,
// JSON:     "wave_size": 32,
// JSON-NOT: staged
