// RUN: %cl -mcpu=gfx1100 -Rpass-analysis=tandem-fp64 -fno-caret-diagnostics -S %s -o %t.s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark:
// The code is never narrowed.
// RUN: FileCheck %s --check-prefix=CODE < %t.s
// CODE-LABEL: {{^}}accidental:
// CODE-COUNT-4: v_fma_f64
// CODE: s_endpgm
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define LID __builtin_amdgcn_workitem_id_x()

__kernel void accidental(__global float4 *data, int n) {
  float4 x = data[LID];
#pragma nounroll
  for (int trip = 0; trip < n; ++trip)
#pragma unroll
    for (int e = 0; e < 4; ++e)
      // CHECK: .cl:[[#@LINE+1]]:{{[0-9]+}}: remark: accidental: a double constant turns float code into FP64: 4 operations and 8 conversions take at least 384 modelled cycles per wave, against 4 in float
      x[e] = x[e] * 0.9 + 0.1;
  data[LID] = x;
}

__kernel void compared(__global float *data) {
  // CHECK: .cl:[[#@LINE+1]]:{{[0-9]+}}: remark: compared: {{.*}} 1 operations and 1 conversions
  data[LID] = data[LID] > 0.1 ? 1 : 2;
}

__kernel void intended(__global double *data) { data[LID] = data[LID] * 0.9 + 0.1; }

__kernel void widened(__global const float *in, __global double *out) { out[LID] = in[LID] * 0.9; }

__kernel void accumulated(__global float *data, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i)
    sum += data[i] * 0.9;
  data[LID] = sum;
}

__kernel void cast(__global float *data) { data[LID] = (double)data[0] * data[1] + data[2]; }
