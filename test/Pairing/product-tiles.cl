// The inner block of a matrix product is laid out by banks, where that costs nothing elsewhere.
// RUN: %compare %opencl -mcpu=gfx1100 -mcumode %s
// RUN: env TANDEM_OPTIONS=wave=keep,memory=off %compare --prefix=OFF --no-run %opencl -mcpu=gfx1100 -mcumode %s
// RUN: %opencl -mcpu=gfx1100 -mcumode -fpass-plugin=%plugin -Rpass=tandem-pair -S %s -o %t.s 2>&1 | FileCheck %s
// OFF: new.count("s_setprio") == stock.count("s_setprio") and new.count("ds_load") == stock.count("ds_load")

// Outside CU mode LDS is the limit, and split loads would take it longer.
// RUN: %compare --prefix=WGP --no-run %opencl -mcpu=gfx1100 %s
// WGP: new.count("ds_load_b128") == stock.count("ds_load_b128")
#include "kernels.h"

#define SYNC() (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
                __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define UNROLL(n) _Pragma("unroll") for (int n = 0; n < n##Count; ++n)

// WIDTH work-items lie side by side, and each holds 4 * ROWS by 4 * COLUMNS sums.
#define GEMM(name, WIDTH, ROWS, COLUMNS, QUALIFIER, FIRST)                                  \
  KERNEL(64) name(__global const float4 *restrict in, __global float4 *restrict out) {      \
    enum { iCount = 4 * ROWS, jCount = COLUMNS, rCount = ROWS };                            \
    __local QUALIFIER float4 tile[512];                                                     \
    FIRST;                                                                                  \
    for (int i = 0; i < 8; ++i) tile[i * 64 + LID] = in[i * 64 + LID];                      \
    SYNC();                                                                                 \
    float4 sums[iCount][jCount] = {};                                                       \
    _Pragma("unroll 1") for (int k = 0; k < 4; ++k) {                                       \
      float4 a[ROWS], b[COLUMNS];                                                           \
      UNROLL(r) a[r] = tile[k * 64 + r * 16 + LID / WIDTH];                                 \
      UNROLL(j) b[j] = tile[256 + k * 64 + j * 16 + LID % WIDTH];                           \
      UNROLL(i) UNROLL(j) sums[i][j] += a[i / 4][i % 4] * b[j];                             \
    }                                                                                       \
    UNROLL(i) UNROLL(j) out[(i * COLUMNS + j) * 64 + LID] = sums[i][j];                     \
  }

// EXPECT: new["wide"].loop.count("ds_load_b64") == 12 and new["wide"].loop.cycles_per_pair <= 1.03
// EXPECT: new["wide"].matching("s_setprio") == ["s_setprio 1", "s_setprio 0"]
// CHECK: 'wide' has its matrix product laid out by banks; tiles: 1, LDS loads split: 6, priority raised
GEMM(wide, 8, 2, 4, , )

// EXPECT: new["tall"].loop.count("ds_load_b64") == 12 and new["tall"].loop.cycles_per_pair <= 1.03
GEMM(tall, 8, 4, 2, , )

// Sixteen lanes that read neighbouring elements would meet in half of the LDS banks.
// EXPECT: new["conflicts"].count("ds_load_b128") == stock["conflicts"].count("ds_load_b128") == 4
GEMM(conflicts, 16, 2, 2, , )

// EXPECT: new["volatile_tile"].count("ds_load_b128") == 4 and not new["volatile_tile"].count("s_setprio")
GEMM(volatile_tile, 8, 2, 2, volatile, )

// EXPECT: new["own_priority"].matching("s_setprio") == ["s_setprio 2"]
GEMM(own_priority, 8, 2, 2, , __builtin_amdgcn_s_setprio(2))

// LLVM merges two loads that lie 512 bytes apart, and Tandem parts them again.
// EXPECT: stock["far_halves"].loop.count("ds_load_2addr_stride64_b64") > new["far_halves"].loop.count("ds_load_2addr")
KERNEL(64) far_halves(__global const float2 *restrict in, __global float4 *restrict out) {
  enum { iCount = 8, jCount = 4, rCount = 2 };
  __local float2 tile[2048];
  for (int i = 0; i < 32; ++i) tile[i * 64 + LID] = in[i * 64 + LID];
  SYNC();
  float4 sums[iCount][jCount] = {};
#pragma unroll 1
  for (int k = 0; k < 4; ++k) {
    __local float2 *row = tile + k * 8 + LID / 8, *column = tile + 1024 + k * 8 + LID % 8;
    float4 a[rCount], b[jCount];
    UNROLL(r) a[r] = (float4)(row[r * 512], row[r * 512 + 64]);
    UNROLL(j) b[j] = (float4)(column[j * 256], column[j * 256 + 64]);
    UNROLL(i) UNROLL(j) sums[i][j] += a[i / 4][i % 4] * b[j];
  }
  UNROLL(i) UNROLL(j) out[(i * jCount + j) * 64 + LID] = sums[i][j];
}
