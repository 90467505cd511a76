// Every WMMA of the shape WAVE, in the order of matrices.py. Each variant has
// 16 slots of A and of B, and one slot of C and of D for each lane.
#include <tandem/wmma.h>

#define JOIN(A, B) A##B
#define PASTE(A, B) JOIN(A, B)
#define WMMA(Name) PASTE(tandem_wmma_##Name##_w, WAVE)
#if WAVE == 32
#define SUM(Type) Type##8
#define NARROW(Type) Type##16
#else
#define SUM(Type) Type##4
#define NARROW(Type) Type##8
#endif

#define VARIANT(AB, CD, Call)                                                  \
  {                                                                            \
    AB a = *(global const QUALIFIER AB *)&A[n * 16 + lane % 16];               \
    AB b = *(global const QUALIFIER AB *)&B[n * 16 + lane % 16];               \
    CD c = *(global const CD *)&C[n * WAVE + lane];                            \
    if (IS_ACTIVE)                                                             \
      *(global CD *)&D[n * WAVE + lane] = Call;                                \
    ++n;                                                                       \
  }
#define HALVES(Name, Type)                                                     \
  VARIANT(Type##16, NARROW(Type), WMMA(Name)(a, b, c, false))                  \
  VARIANT(Type##16, NARROW(Type), WMMA(Name)(a, b, c, true))
#define CLAMPS(Name, AB, SignedA, SignedB)                                     \
  VARIANT(AB, SUM(int), WMMA(Name)(SignedA, a, SignedB, b, c, false))          \
  VARIANT(AB, SUM(int), WMMA(Name)(SignedA, a, SignedB, b, c, true))
#define SIGNS(Name, AB)                                                        \
  CLAMPS(Name, AB, false, false)                                               \
  CLAMPS(Name, AB, false, true)                                                \
  CLAMPS(Name, AB, true, false)                                                \
  CLAMPS(Name, AB, true, true)

// The native instruction needs its inputs loaded for inactive lanes too.
#ifdef DIVERGENT
#define QUALIFIER volatile
#define IS_ACTIVE (lane + n) % 3 == 0
#else
#define QUALIFIER
#define IS_ACTIVE true
#endif

kernel __attribute__((reqd_work_group_size(WAVE, 1, 1))) void
variants(global const int8 *restrict A, global const int8 *restrict B,
         global const int8 *restrict C, global int8 *restrict D) {
  const unsigned lane = __builtin_amdgcn_workitem_id_x();
  unsigned n = 0;
  VARIANT(half16, SUM(float), WMMA(f32_16x16x16_f16)(a, b, c))
  VARIANT(short16, SUM(float), WMMA(f32_16x16x16_bf16)(a, b, c))
  HALVES(f16_16x16x16_f16, half)
  HALVES(f16_16x16x16_f16_tied, half)
  HALVES(bf16_16x16x16_bf16, short)
  HALVES(bf16_16x16x16_bf16_tied, short)
  SIGNS(i32_16x16x16_iu8, int4)
  SIGNS(i32_16x16x16_iu4, int2)
}
