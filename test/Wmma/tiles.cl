// Register tiles that fill their occupancy step have no bank clash, keep the
// occupancy and the results of stock LLVM, and copy no accumulator.
// DEFINE: %{tile} =
// DEFINE: %{waves} =
// DEFINE: %{flags} = -mcpu=gfx1100 -mllvm -amdgpu-internalize-symbols -S %s %{tile}
// DEFINE: %{check} = %stock_cl %{flags} -o %t.stock.s && %cl %{flags} -o %t.s && \
// DEFINE:   tandem equiv --strict %t.stock.s %t.s && \
// DEFINE:   %python %S/Inputs/count.py < %t.s | FileCheck %s -DWAVES=%{waves}

// REDEFINE: %{tile} = -DM=4 -DN=4 -DK=1
// REDEFINE: %{waves} = 8
// RUN: %{check}

// A and B take turns in the same registers.
// REDEFINE: %{tile} = -DM=2 -DN=4 -DK=2 -DWAVE64 -mwavefrontsize64
// REDEFINE: %{waves} = 9
// RUN: %{check}

// Both arms of a branch add to the same accumulators.
// REDEFINE: %{tile} = -DM=2 -DN=2 -DK=1 -DBRANCH
// REDEFINE: %{waves} = 16
// RUN: %{check}

// CHECK: bank clashes 0
// CHECK: copies in loops 0
// CHECK: delays in runs 0
// CHECK: Occupancy [[WAVES]]{{$}}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#ifdef WAVE64
#define WAVE 64
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w64
typedef float4 Sum;
#else
#define WAVE 32
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
typedef float8 Sum;
#endif
#define FOR(i, n) _Pragma("unroll") for (int i = 0; i < n; ++i)

kernel __attribute__((reqd_work_group_size(WAVE, 1, 1))) void
tile(global const half16 *restrict A, global const half16 *restrict B, global float *restrict C,
     int trips) {
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  Sum c[M][N] = {};
#pragma nounroll
  for (int k = 0; k < trips; ++k)
    FOR(s, K) {
      half16 a[M], b[N];
      FOR(i, M) a[i] = A[((k * K + s) * M + i) * 16 + lane % 16];
      FOR(j, N) b[j] = B[((k * K + s) * N + j) * 16 + lane % 16];
#ifdef BRANCH
      if (k & 1) {
        FOR(i, M) FOR(j, N) c[i][j] = WMMA(b[j], a[i], c[i][j]);
        continue;
      }
#endif
      FOR(i, M) FOR(j, N) c[i][j] = WMMA(a[i], b[j], c[i][j]);
    }
  FOR(i, M) FOR(j, N) FOR(e, 256 / WAVE) C[((i * N + j) * 256 / WAVE + e) * WAVE + lane] = c[i][j][e];
}
