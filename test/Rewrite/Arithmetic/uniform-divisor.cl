// Divides values at the ends of each type by divisors around each power of two, in the emulator.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: stock["words"].loop.count("v_mul_lo") and not new["words"].loop.count("v_mul_lo")
// EXPECT: new["words"].loop.count("v_mad_u64_u32") == 4 and new["words"].loop.slots <= 14
// RUN: %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -S %s -o %t.remarks.s -Rpass=tandem-rewrite 2>&1 \
// RUN:   | FileCheck %s
// CHECK-COUNT-8: in 'edges_{{.*}} (uniform-divisor)
#include "kernels.h"

KERNEL(64) words(__global const uint4 *restrict in, __global uint4 *restrict out, uint d, int n) {
  if (d == 0)
    return;
  REPEAT(n) out[trip * 64 + LID] = in[trip * 64 + LID] / d;
}

#define EDGES(type, bits)                                                      \
  KERNEL(32) edges_##type(__global ulong *out, ulong any) {                    \
    ulong hash = 0, top = 1ul << (bits - 1);                                   \
    REPEAT(bits * 4) {                                                         \
      int power = trip / 4, kind = trip % 4;                                   \
      type d = kind < 3 ? (1ul << power) + kind - 1 : (long)any >> (63 - power); \
      if (d == 0 || d == (type)-1)                                             \
        continue;                                                              \
      ulong multiple = (type)(top * 2 - 1 - (LID & 16) * (top / 16)) / d * d;  \
      _Pragma("nounroll") for (int k = 0; k < 8; ++k) {                        \
        type x = (k & 4 ? multiple : k & 2 ? top : 0) + (LID & 15) - 8;        \
        x = k & 1 ? -x : x;                                                    \
        hash = (hash * 33 + (type)(x / d)) * 33 + (type)((type)~x % d);        \
      }                                                                        \
    }                                                                          \
    out[LID] = hash;                                                           \
  }
EDGES(uchar, 8)
EDGES(char, 8)
EDGES(ushort, 16)
EDGES(short, 16)
EDGES(uint, 32)
EDGES(int, 32)
EDGES(ulong, 64)
EDGES(long, 64)
