// Remarks count the pairs of each kernel and loop, and say why others were missed.
// RUN: %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -S %s -o %t.s -Rpass=tandem -Rpass-missed=tandem \
// RUN:   -fno-caret-diagnostics -foptimization-record-file=%t.yaml 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=YAML < %t.yaml
// RUN: %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -S %s -o %t.quiet.s 2>&1 | count 0
#include "kernels.h"

// YAML:      --- !Passed
// YAML:      Pass: tandem-pair
// YAML:      Name: LoopPaired
// YAML:      Function: mixes
// YAML:      - Pairs: '4'
// CHECK: remarks.cl:[[@LINE+1]]:{{.*}} 'mixes' has {{[4-9]}} pairs in {{[0-9]+}} VALU slots; LLVM formed {{[1-9]}}, of which {{[1-9]}} were hazardous
KERNEL(64) mixes(ARGS) {
  float4 v = in[LID];
  // CHECK: remarks.cl:[[@LINE+1]]:{{.*}} loop of depth 1 in 'mixes' has 4 pairs in 4 VALU slots
  REPEAT(n) v = mix4(v);
  out[LID] = v;
}

KERNEL(64) modified(ARGS) {
  float4 v = in[LID];
  REPEAT(n) {
    // CHECK: remarks.cl:[[@LINE+1]]:{{.*}} 4 operations in 'modified', in a loop of depth 1, not paired: a neg or abs modifier
    EACH(i, 4) v[i] = __builtin_fabsf(v[i]) - 3;
  }
  out[LID] = v;
}

KERNEL(64) serial(ARGS) {
  float4 v = in[LID];
  REPEAT(n) {
    // CHECK: remarks.cl:[[@LINE+1]]:{{.*}} 2 operations in 'serial', in a loop of depth 1, not paired: no independent instruction
    v.x = (v.x + v.y) * v.z;
  }
  out[LID] = v;
}
