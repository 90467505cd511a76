// Lanes 16 apart share the LDS loads of A and B, with the results of stock LLVM.
// DEFINE: %{kind} =
// DEFINE: %{flags} = -mcpu=gfx1100 -mllvm -amdgpu-internalize-symbols -S %s %{kind}
// DEFINE: %{check} = %stock_cl %{flags} -o %t.stock.s && \
// DEFINE:   env TANDEM_OPTIONS=search=none %cl %{flags} -Rpass=tandem-wmma-loads \
// DEFINE:     -mllvm -verify-machineinstrs -o %t.s 2> %t.remarks && \
// DEFINE:   tandem equiv --strict --grid=64 %t.stock.s %t.s && \
// DEFINE:   cat %t.remarks %t.s | FileCheck %s

// Columns of halves. Stock LLVM has 64 such loads, and all selects are paired.
// REDEFINE: %{kind} = -DHALVES
// RUN: %{check} --check-prefixes=TIME,PAIRED
// RUN: grep -c ds_load_u16 %t.s | FileCheck %s --check-prefix=COUNT -DN=32
// REDEFINE: %{kind} = -DHALVES -DWAVE64 -mwavefrontsize64
// RUN: %{check} --check-prefix=TIME
// REDEFINE: %{kind} = -DBYTES
// RUN: %{check} --check-prefix=TIME
// Each word gives its low half to one tile, and its high half to the next.
// REDEFINE: %{kind} = -DWORDS
// RUN: %{check} --check-prefix=TIME
// Unshared, those halves take one v_perm_b32 for each register, and not two moves.
// RUN: env TANDEM_OPTIONS=memory=off %cl %{flags} -o %t.s
// RUN: tandem equiv --strict --grid=64 %t.stock.s %t.s
// RUN: grep v_mov_b16 %t.stock.s && not grep v_mov_b16 %t.s
// RUN: grep -c v_perm_b32 %t.s | FileCheck %s --check-prefix=COUNT -DN=32
// Without real-true16, LLVM does that itself.
// RUN: env TANDEM_OPTIONS=memory=off %cl %{flags} -Rpass=tandem-wmma-repack -o %t.s \
// RUN:   -Xclang -target-feature -Xclang -real-true16 2>&1 | not grep remark
// A load of 32 bytes gives halves to tiles from both of its parts.
// REDEFINE: %{kind} = -DROWS
// RUN: %stock_cl %{flags} -o %t.stock.s
// RUN: env TANDEM_OPTIONS=memory=off %cl %{flags} -Rpass=tandem-wmma-repack -o %t.s 2>&1 | grep remark
// RUN: tandem equiv --strict --grid=64 %t.stock.s %t.s
// Tiles that outlast a loop fit the registers only in halves.
// REDEFINE: %{kind} = -DHELD
// RUN: %{check} --check-prefix=REGISTERS
// RUN: not grep 'ScratchSize: 0' %t.stock.s

// TIME: lanes 16 apart share {{[0-9]+}} LDS loads of WMMA operands, to save LDS time
// TIME: v_permlanex16_b32
// PAIRED-NOT: v_cndmask_b32_e64
// PAIRED: v_dual_cndmask_b32 {{.*}} :: v_dual_cndmask_b32
// PAIRED-NOT: v_cndmask_b32_e64
// COUNT: {{^}}[[N]]{{$}}
// REGISTERS: lanes 16 apart share 2 LDS loads of WMMA operands, to save registers
// REGISTERS: ScratchSize: 0

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define FOR(i, n) _Pragma("unroll") for (int i = 0; i < n; ++i)
#define TILES 4

#if defined(BYTES)
typedef char Element;
typedef char16 Tile;
typedef int8 Sum;
#define WMMA(a, b, c)                                                          \
  __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(1, as_int4(a), 1, as_int4(b), c, 0)
#else
typedef half Element;
typedef half16 Tile;
#ifdef WAVE64
typedef float4 Sum;
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w64
#else
typedef float8 Sum;
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#endif
#endif

static void sync(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#ifndef HELD
static Tile column(local const Element *Rows, int tile, unsigned lane) {
  Tile b;
  FOR(k, 16) {
#ifdef WORDS
    b[k] = ((local const half2 *)Rows)[k * 32 + tile / 2 * 16 + lane][tile % 2];
#elif defined(ROWS)
    b[k] = ((local const Tile *)Rows)[k * 4 + lane % 4][tile * 5];
#else
    b[k] = Rows[k * 64 + tile * 16 + lane];
#endif
  }
  return b;
}

kernel __attribute__((reqd_work_group_size(64, 1, 1))) void
product(global const Tile *restrict A, global const Tile *restrict B, global Sum *restrict C,
        unsigned trips) {
  local Tile Rows[128];
  unsigned id = __builtin_amdgcn_workitem_id_x();
  local const Element *Own = (local const Element *)(Rows + id / __builtin_amdgcn_wavefrontsize() * 64);
  Tile a = A[id % 16];
  Sum c[TILES] = {};
#pragma nounroll
  for (int k = 0; k <= trips % 3; ++k) {
    Rows[id] = Rows[127 - id] = B[k * 64 + id];
    sync();
    FOR(j, TILES) c[j] = WMMA(a, column(Own, j, id % 16), c[j]);
    sync();
  }
  FOR(j, TILES) C[j * 64 + id] = c[j];
}
#else
#define KEPT 32

kernel __attribute__((reqd_work_group_size(64, 1, 1))) void
held(global const Tile *restrict A, global const Tile *restrict B, global Sum *restrict C,
     unsigned trips) {
  local Tile Rows[16 * KEPT];
  unsigned id = __builtin_amdgcn_workitem_id_x();
  FOR(i, KEPT / 4) Rows[i * 64 + id] = A[i * 64 + id];
  sync();
  Tile a[KEPT];
  FOR(i, KEPT) a[i] = Rows[i * 16 + id % 16];
  Sum c = 0;
#pragma nounroll
  for (int k = 0; k <= trips % 3; ++k) {
    sync();
    Rows[id] = B[k * 64 + id];
    sync();
    Tile b = Rows[id % 16 + id / 32 * 32];
    FOR(i, KEPT) c = WMMA(a[i], b, c);
  }
  C[id] = c;
}
#endif
