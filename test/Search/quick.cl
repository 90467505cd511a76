// By default, only a kernel that is short of VGPRs gets a trial.
// RUN: %opencl -mcpu=gfx1100 -w %s -fpass-plugin=%plugin -S -o %t.s -Rpass=tandem-search \
// RUN:   -Rpass-missed=tandem-search 2>&1 | FileCheck %s --implicit-check-not=remark:
// CHECK: remark: spills {{keeps its first code, .* from|is faster with the scheduler max-ilp, of}} 1 candidates

#include "kernels.h"

#define RING(name, size, last)                                                  \
  __attribute__((amdgpu_num_vgpr(64))) KERNEL(64) name(__global float *data, int n) { \
    float v[size];                                                              \
    EACH(i, size) v[i] = data[64 * i + LID];                                    \
    REPEAT(n) EACH(i, size) v[i] = v[i] * v[(i + 1) % size] + 1;                \
    EACH(i, size) data[64 * i + LID] = v[i];                                    \
    last;                                                                       \
  }

RING(spills, 80, )
RING(fits, 12, )
// An order that the author has asked for stays.
// CHECK: remark: ordered keeps its first code, {{.*}} from 0 candidates
RING(ordered, 80, __builtin_amdgcn_sched_barrier(0))
