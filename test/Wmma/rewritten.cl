// Accumulators that other instructions write on each trip of their loop.
// DEFINE: %{case} =
// DEFINE: %{flags} = -mcpu=gfx1100 -mllvm -amdgpu-internalize-symbols -S %s %{case}
// DEFINE: %{check} = %stock_cl %{flags} -o %t.stock.s && \
// DEFINE:   %cl %{flags} -Rpass=tandem-lower -Rpass-missed=tandem-lower -o %t.s 2> %t.out && \
// DEFINE:   tandem equiv --strict %t.stock.s %t.s && \
// DEFINE:   %python %S/Inputs/count.py < %t.s >> %t.out && FileCheck %s --input-file=%t.out

// An array that is cleared becomes one wide phi, yet each C is an inline zero.
// REDEFINE: %{case} = -DTILES=3 -DCLEAR
// RUN: %{check} --check-prefix=CLEARED
// CLEARED: inline accumulators 3
// CLEARED: copies in loops 0

// Scaling works on unpacked values, so packing pays only against spills.
// REDEFINE: %{case} = -DTILES=16
// RUN: %{check} --check-prefix=SCALED
// SCALED: remark: 16-bit accumulators are not packed: other instructions write them on each trip
// REDEFINE: %{case} = -DTILES=32
// RUN: %{check} --check-prefix=SPILLS
// SPILLS: remark: packed 32 16-bit accumulators

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define WMMA(a, b, c) __builtin_amdgcn_wmma_f16_16x16x16_f16_w32(a, b, c, false)
#define FOR(i, n) _Pragma("unroll") for (int i = 0; i < n; ++i)

kernel __attribute__((reqd_work_group_size(32, 1, 1))) void
rewritten(global const half16 *restrict A, global const half16 *restrict B,
          constant half *scale, global float *restrict C, int trips) {
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  half16 c[TILES][1] = {};
  float sum[TILES][8] = {};
#pragma nounroll
  for (int k = 0; k < trips; ++k) {
    half16 b = B[k * 16 + lane % 16];
    FOR(i, TILES) FOR(j, 1) c[i][j] = WMMA(A[(k * TILES + i) * 16 + lane % 16], b, c[i][j]);
    FOR(i, TILES) FOR(j, 1) {
#ifdef CLEAR
      FOR(e, 8) sum[i][e] += (float)c[i][j][2 * e] * scale[k];
      c[i][j] = 0;
#else
      c[i][j] *= scale[k];
#endif
    }
  }
  FOR(i, TILES) FOR(e, 8) C[(i * 8 + e) * 32 + lane] = sum[i][e] + c[i][0][2 * e];
}
