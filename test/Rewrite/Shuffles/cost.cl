// A shift across rows takes five VALU cycles, so it leaves the LDS only while that is the bottleneck.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: new["busy"].count("ds_bpermute") == 4
// EXPECT: 0 < new["idle"].count("ds_bpermute") < 4
// EXPECT: new["busy_reduction"].count("ds_bpermute") == 0
// RUN: not tandem diff %t.stock.s %t.s | FileCheck %s --implicit-check-not=Hurt
// CHECK: Helped
// CHECK-DAG: {{ idle }}
// CHECK-DAG: {{ busy_reduction }}
// RUN: %cl -mcpu=gfx1100 -Rpass-missed=tandem-rewrite -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK
// REMARK: in 'busy', a shuffle stays in the LDS: the VALU has more work than the LDS
#include "Inputs/shuffles.h"

#define LOOP(name, shuffles, rounds)                                           \
  KERNEL(256) name(global float4 *x, int trips, float c) {                     \
    float4 v = x[ITEM];                                                        \
    _Pragma("nounroll") for (int trip = 0; trip < trips; ++trip) {             \
      _Pragma("unroll") for (int i = 0; i < 4; ++i) shuffles;                  \
      _Pragma("unroll") for (int i = 0; i < rounds; ++i) v = v * v + c;        \
    }                                                                          \
    x[ITEM] = v;                                                               \
  }
LOOP(busy, v[i] += FLOAT(shuffle_down, v[i], 1, 32), 8)
LOOP(idle, v[i] += FLOAT(shuffle_down, v[i], 1, 32), 0)
LOOP(busy_reduction, v.x += FLOAT(shuffle_xor, v.x, 2 << i, 32), 8)
