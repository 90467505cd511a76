// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// C = A x B with half inputs and float results, tiled through LDS. It builds
// for gfx11 and, with Tandem, for gfx10.3, and needs no ROCm headers.
//
// A is M x K, Bt (B transposed) is N x K and C is M x N, all row-major. M and N
// are multiples of 128 and K of 32. Launch N/128 x M/128 groups of 128 threads.

#include <tandem/wmma.h>

constexpr int Fragment = 16; // the side of one WMMA
constexpr int Depth = 32;    // the part of K that is in LDS at a time
constexpr int Threads = 128;
// Each of the four waves owns 4 x 4 fragments of C. With 2 x 2, LDS could not
// feed the WMMAs.
constexpr int Fragments = 4;
constexpr int WaveTile = Fragments * Fragment;
constexpr int GroupTile = 2 * WaveTile;
static_assert(GroupTile == Threads, "a thread copies one row of each tile");

// The padding spreads the rows over the LDS banks.
struct alignas(16) Row {
  _Float16 Values[Depth + 8];
};

static __attribute__((device)) tandem_half16 load(const _Float16 *From) {
  tandem_half16 Value;
  __builtin_memcpy(&Value, __builtin_assume_aligned(From, 16), sizeof(Value));
  return Value;
}

static __attribute__((device)) void store(_Float16 *To, tandem_half16 Value) {
  __builtin_memcpy(__builtin_assume_aligned(To, 16), &Value, sizeof(Value));
}

static __attribute__((device)) void synchronize() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
}

extern "C" __attribute__((global, amdgpu_flat_work_group_size(Threads, Threads))) void
wmma_gemm(const _Float16 *__restrict A, const _Float16 *__restrict Bt, float *__restrict C,
          unsigned N, unsigned K) {
  __attribute__((shared)) Row TileA[GroupTile], TileB[GroupTile];

  const unsigned Thread = __builtin_amdgcn_workitem_id_x();
  const unsigned GroupRow = __builtin_amdgcn_workgroup_id_y() * GroupTile;
  const unsigned GroupColumn = __builtin_amdgcn_workgroup_id_x() * GroupTile;
  const unsigned WaveRow = Thread / 64 * WaveTile;
  const unsigned WaveColumn = Thread / 32 % 2 * WaveTile;
  const unsigned Lane = Thread % Fragment;

  tandem_float8 Sum[Fragments][Fragments] = {};
  for (unsigned Start = 0; Start < K; Start += Depth) {
    for (int Step = 0; Step < Depth; Step += Fragment) {
      store(&TileA[Thread].Values[Step], load(&A[(GroupRow + Thread) * K + Start] + Step));
      store(&TileB[Thread].Values[Step], load(&Bt[(GroupColumn + Thread) * K + Start] + Step));
    }
    synchronize();

    for (int Step = 0; Step < Depth; Step += Fragment)
      for (int I = 0; I < Fragments; ++I)
        for (int J = 0; J < Fragments; ++J)
          Sum[I][J] = tandem_wmma_f32_16x16x16_f16_w32(
              load(&TileA[WaveRow + I * Fragment + Lane].Values[Step]),
              load(&TileB[WaveColumn + J * Fragment + Lane].Values[Step]), Sum[I][J]);
    synchronize();
  }

  // Lanes 0 to 15 hold a fragment's even rows, and lanes 16 to 31 its odd rows.
  const unsigned FirstRow = GroupRow + WaveRow + Thread / Fragment % 2;
  const unsigned FirstColumn = GroupColumn + WaveColumn + Lane;
  for (int I = 0; I < Fragments; ++I)
    for (int J = 0; J < Fragments; ++J)
      for (int E = 0; E < 8; ++E)
        C[(FirstRow + I * Fragment + 2 * E) * N + FirstColumn + J * Fragment] = Sum[I][J][E];
}
