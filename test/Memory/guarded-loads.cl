// Guarded loads all start before the first wait, and read nothing more than before.
// RUN: %compare %opencl -mcpu=gfx1100 %s | FileCheck %s --implicit-check-not='only the second'
// RUN: %opencl -mcpu=gfx1100 -emit-llvm -c %s -o %t.bc
// RUN: %compare llc -mcpu=gfx1100 -O3 -mattr=-real-true16 -fp-contract=fast %t.bc
// CHECK: 8 same, 0 different

// EXPECT: all("vmcnt" in stock[k].text.rpartition("global_load")[0] for k in ("halves", "signed_bytes", "else_values", "early_exits", "products", "either_guard"))
// EXPECT: all("vmcnt" not in new[k].text.rpartition("global_load")[0] for k in ("halves", "signed_bytes", "else_values", "early_exits", "products", "either_guard"))
#include "kernels.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define WG __builtin_amdgcn_workgroup_id_x()

// Tuned by hand, this takes 141 instructions. No select or second branch is left.
// EXPECT: len(new["halves"].lines) <= 141 and new["halves"].count("cndmask") == 0
// EXPECT: new["halves"].count("s_cbranch") == new["halves"].count("global_load") == 8
KERNEL(256) halves(__global const half *restrict p, __global float *restrict out, unsigned n) {
  unsigned first = WG * 2048 + LID;
  float sum = 0;
  EACH(k, 8) {
    unsigned i = first + k * 256;
    sum += i < n ? (float)p[i] : 0.0f;
  }
  out[WG * 256 + LID] = sum;
}

// EXPECT: new["signed_bytes"].count("global_load_i8") == 4
KERNEL(64) signed_bytes(__global const char *restrict p, __global int *restrict out, int n) {
  int hash = 0;
  EACH(k, 4) hash = hash * 31 + ((int)LID + 64 * k < n ? p[LID + 64 * k] * 5 : 7);
  out[LID] = hash;
}

KERNEL(64) else_values(__global const half4 *restrict p, __global half4 *restrict out, int n) {
  half4 most = 1;
  EACH(k, 3) {
    half4 x = most;
    if ((int)LID + 64 * k < n)
      x = -p[LID + 64 * k];
    most = most + x;
  }
  out[LID] = most;
}

// Each guard lies within the one before, and stores come between the loads.
KERNEL(64) early_exits(__global const float *restrict p, __global float *restrict out, int n) {
  EACH(k, 4) {
    if ((int)LID + 64 * k >= n)
      break;
    out[LID + 64 * k] = p[LID + 64 * k] * 3;
  }
}

// The products are rounded in their branches, so they must not join the sums.
// EXPECT: new["products"].count("fma") == stock["products"].count("fma") == 0
KERNEL(64) products(__global const float *restrict p, __global float *restrict out, int n, float s) {
#pragma clang fp contract(fast)
  float sum = s;
  EACH(k, 4) sum += (int)LID + 64 * k < n ? p[LID + 64 * k] * s : 1.0f;
  out[LID] = sum;
}

KERNEL(64) either_guard(__global const int *restrict p, __global int *restrict out, int n, int m) {
  int sum = 0;
  EACH(k, 3) {
    if ((int)LID + k < n) {
      out[LID + 64 * k + 64] = p[LID + 64 * k] ^ m;
      continue;
    }
    sum = sum * 3 + p[LID + 64 * k + 512];
  }
  out[LID] = sum;
}

// The users stay under their guards. The next trip must not wait before each load.
// EXPECT: new["in_loop"].loop.count("global_load") == 3
// EXPECT: "vmcnt" not in new["in_loop"].loop.text.partition("global_load")[2].rpartition("global_load")[0]
KERNEL(64) in_loop(__global const float *restrict p, __global float *restrict out, int n, int trips) {
  REPEAT(trips) {
    EACH(k, 3) {
      int i = (LID * n + k + trip) & 1023;
      if (i * 3 < n)
        out[trip * 192 + k * 64 + LID] = p[i * 5 + 1] * 3;
    }
  }
}

// The load is on the branch's false side.
KERNEL(64) unless(__global const char *restrict p, __global int *restrict out, uint n) {
  int hash = 0;
  EACH(k, 4) hash = hash * 31 + ((LID + k) % 4 == n % 4 ? 7 : p[LID + 64 * k] * 5);
  out[LID] = hash;
}
