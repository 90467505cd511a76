//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// VALU instructions on integers and bits.
//===----------------------------------------------------------------------===//

#include "Bits.h"
#include "VectorAlu.h"
#include "tandem/Isa/BytePermute.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

/// Rows that exist for signed and unsigned values of 16 and 32 bits.
template <class N> static void addOrdering(InstructionTable &T, StringRef Ty) {
  using std::max, std::min;
  T.add("v_min_" + Ty, perLane([](N A, N B) { return min(A, B); }));
  T.add("v_max_" + Ty, perLane([](N A, N B) { return max(A, B); }));
  T.add("v_min3_" + Ty,
        perLane([](N A, N B, N C) { return min(min(A, B), C); }));
  T.add("v_max3_" + Ty,
        perLane([](N A, N B, N C) { return max(max(A, B), C); }));
  T.add("v_med3_" + Ty, perLane([](N A, N B, N C) {
          return max(min(A, B), min(max(A, B), C));
        }));
  T.add("v_add_nc_" + Ty,
        perLane([](N A, N B) -> Exact<N> { return I64(A) + B; }));
  T.add("v_sub_nc_" + Ty,
        perLane([](N A, N B) -> Exact<N> { return I64(A) - B; }));
  if constexpr (sizeof(N) == 4) {
    T.add("v_maxmin_" + Ty,
          perLane([](N A, N B, N C) { return min(max(A, B), C); }));
    T.add("v_minmax_" + Ty,
          perLane([](N A, N B, N C) { return max(min(A, B), C); }));
    T.add("v_bfe_" + Ty, perLane([](N A, U32 Offset, U32 Width) {
            return extractField(A, Offset, Width & 31);
          }));
  } else {
    T.add("v_mad_" + Ty,
          perLane([](N A, N B, N C) -> Exact<N> { return I64(A) * B + C; }));
  }
}

template <class N> static void addCompares(InstructionTable &T, StringRef Ty) {
  static constexpr StringLiteral Names[] = {"f",  "lt", "eq", "le",
                                            "gt", "ne", "ge", "t"};
  Definition Row = compareRow<N>();
  Row.with(sizeof(N) == 4 ? Definition::ComparesWords : 0);
  for (auto [Relations, Name] : enumerate(Names))
    addCompare(T, Name + "_" + Ty, Row, Relations);
}

template <class U> static void addShifts(InstructionTable &T, StringRef Bits) {
  using Count = std::conditional_t<sizeof(U) == 2, U16, U32>;
  using Signed = std::make_signed_t<U>;
  T.add("v_lshlrev_b" + Bits,
        perLane([](Count N, U A) { return shiftLeft(A, N); }));
  T.add("v_lshrrev_b" + Bits,
        perLane([](Count N, U A) { return shiftRight(A, N); }));
  T.add("v_ashrrev_i" + Bits,
        perLane([](Count N, Signed A) { return shiftRight(A, N); }));
}

template <class U> static void addLogic(InstructionTable &T, StringRef Ty) {
  T.add("v_mov_" + Ty, perLane([](U A) { return A; }));
  T.add("v_not_" + Ty, perLane([](U A) -> U { return ~A; }));
  T.add("v_and_" + Ty, perLane([](U A, U B) -> U { return A & B; }));
  T.add("v_or_" + Ty, perLane([](U A, U B) -> U { return A | B; }));
  T.add("v_xor_" + Ty, perLane([](U A, U B) -> U { return A ^ B; }));
  T.add("v_cndmask_" + Ty,
        perLane([](U A, U B, bool Second) { return Second ? B : A; }));
}

static void addBitOps(InstructionTable &T) {
  T.add("v_xnor_b32", perLane([](U32 A, U32 B) { return ~(A ^ B); }));
  T.add("v_or3_b32", perLane([](U32 A, U32 B, U32 C) { return A | B | C; }));
  T.add("v_xor3_b32", perLane([](U32 A, U32 B, U32 C) { return A ^ B ^ C; }));
  T.add("v_and_or_b32",
        perLane([](U32 A, U32 B, U32 C) { return (A & B) | C; }));
  T.add("v_lshl_or_b32",
        perLane([](U32 A, U32 N, U32 C) { return shiftLeft(A, N) | C; }));
  T.add("v_bfi_b32",
        perLane([](U32 M, U32 A, U32 B) { return (M & A) | (~M & B); }));
  T.add("v_bfm_b32",
        perLane([](U32 Width, U32 At) { return fieldMask<U32>(Width, At); }));
  T.add("v_alignbit_b32", perLane([](U32 High, U32 Low, U16 N) -> U32 {
          return (U64(High) << 32 | Low) >> N % 32;
        }));
  T.add("v_alignbyte_b32", perLane([](U32 High, U32 Low, U16 N) -> U32 {
          return (U64(High) << 32 | Low) >> N % 4 * 8;
        }));
  T.add("v_perm_b32",
        perLane([](U32 A, U32 B, U32 C) { return permuteBytes(A, B, C); }));
  T.add("v_bfrev_b32", perLane([](U32 A) { return reverseBits(A); }));
  T.add("v_clz_i32_u32", perLane([](U32 A) { return leadingZeros(A); }));
  T.add("v_ctz_i32_b32", perLane([](U32 A) { return trailingZeros(A); }));
  T.add("v_cls_i32", perLane([](I32 A) { return leadingSigns(A); }));
  T.add("v_bcnt_u32_b32",
        perLane([](U32 A, U32 B) -> U32 { return popcount(A) + B; }));
  T.add("v_mbcnt_lo_u32_b32", perLane([](U32 A, U32 B, LaneNumber L) -> U32 {
          return popcount(A & ((U64(1) << L.Value) - 1)) + B;
        }));
  T.add("v_mbcnt_hi_u32_b32", perLane([](U32 A, U32 B, LaneNumber L) -> U32 {
          return popcount(A & ((U64(1) << L.Value) - 1) >> 32) + B;
        }));
}

static WithFlag<Exact<U32>> withCarry(I64 Sum) { return {Sum, Sum >> 32 != 0}; }

/// The hardware swaps the sources of a reversed subtraction before it applies
/// DPP, which the ISA guide does not say. Source: llvm-project pull 216835.
static void addSums(InstructionTable &T) {
  T.add("v_subrev_nc_u32",
        perLane([](U32 A, U32 B) -> Exact<U32> { return I64(B) - A; }))
      .with(Definition::ShufflesSecond);
  T.add("v_add3_u32", perLane([](U32 A, U32 B, U32 C) { return A + B + C; }));
  T.add("v_xad_u32", perLane([](U32 A, U32 B, U32 C) { return (A ^ B) + C; }));
  T.add("v_lshl_add_u32",
        perLane([](U32 A, U32 N, U32 C) { return shiftLeft(A, N) + C; }));
  T.add("v_add_lshl_u32",
        perLane([](U32 A, U32 B, U32 N) { return shiftLeft(A + B, N); }));
  T.add("v_add_co_u32",
        perLane([](U32 A, U32 B) { return withCarry(I64(A) + B); }));
  T.add("v_sub_co_u32",
        perLane([](U32 A, U32 B) { return withCarry(I64(A) - B); }));
  T.add("v_subrev_co_u32",
        perLane([](U32 A, U32 B) { return withCarry(I64(B) - A); }))
      .with(Definition::ShufflesSecond);
  T.add("v_add_co_ci_u32", perLane([](U32 A, U32 B, bool C) {
          return withCarry(I64(A) + B + C);
        }));
  T.add("v_sub_co_ci_u32", perLane([](U32 A, U32 B, bool C) {
          return withCarry(I64(A) - B - C);
        }));
  T.add("v_subrev_co_ci_u32",
        perLane([](U32 A, U32 B, bool C) { return withCarry(I64(B) - A - C); }))
      .with(Definition::ShufflesSecond);
}

template <class N> static I64 multiply24(N A, N B) {
  return I64(extractField(A, 0, 24)) * extractField(B, 0, 24);
}

/// \p U is "u" or "i", to match N.
template <class N> static void addProducts(InstructionTable &T, StringRef U) {
  using Short = std::conditional_t<std::is_signed_v<N>, I16, U16>;
  using Long = std::conditional_t<std::is_signed_v<N>, I64, U64>;
  T.add("v_mul_hi_" + U + "32",
        perLane([](N A, N B) -> N { return Long(A) * B >> 32; }));
  T.add("v_mul_" + U + "32_" + U + "24",
        perLane([](N A, N B) -> Exact<N> { return multiply24(A, B); }));
  T.add("v_mul_hi_" + U + "32_" + U + "24",
        perLane([](N A, N B) -> N { return multiply24(A, B) >> 32; }));
  T.add("v_mad_" + U + "32_" + U + "24", perLane([](N A, N B, N C) -> Exact<N> {
          return multiply24(A, B) + C;
        }));
  T.add("v_mad_" + U + "32_" + U + "16",
        perLane(
            [](Short A, Short B, N C) -> Exact<N> { return I64(A) * B + C; }));
  // The flag is bit 64 of the exact sum.
  T.add("v_mad_" + U + "64_" + U + "32", perLane([](N A, N B, Long C) {
          Long Sum;
          bool Overflows = __builtin_add_overflow(Long(A) * B, C, &Sum);
          bool IsNegative = std::is_signed_v<N> && U64(Sum) >> 63;
          return WithFlag<Long>{Sum, Overflows != IsNegative};
        }));
}

/// Fields where \p Reference is zero are left out if \p IsMasked.
static I64 sumOfDifferences(U32 A, U32 Reference, unsigned Bits,
                            bool IsMasked = false) {
  I64 Sum = 0;
  for (unsigned At = 0; At < 32; At += Bits)
    if (I64 B = extractField(Reference, At, Bits); B || !IsMasked)
      Sum += std::abs(I64(extractField(A, At, Bits)) - B);
  return Sum;
}

static void addMediaOps(InstructionTable &T) {
  T.add("v_sad_u8", perLane([](U32 A, U32 B, U32 C) -> Exact<U32> {
          return sumOfDifferences(A, B, 8) + C;
        }));
  T.add("v_sad_hi_u8", perLane([](U32 A, U32 B, U32 C) -> Exact<U32> {
          return (sumOfDifferences(A, B, 8) << 16) + C;
        }));
  T.add("v_sad_u16", perLane([](U32 A, U32 B, U32 C) -> Exact<U32> {
          return sumOfDifferences(A, B, 16) + C;
        }));
  T.add("v_sad_u32", perLane([](U32 A, U32 B, U32 C) -> Exact<U32> {
          return sumOfDifferences(A, B, 32) + C;
        }));
  T.add("v_msad_u8", perLane([](U32 A, U32 B, U32 C) -> Exact<U32> {
          return sumOfDifferences(A, B, 8, /*IsMasked=*/true) + C;
        }));
  T.add("v_lerp_u8", perLane([](U32 A, U32 B, U32 Round) {
          U32 Result = 0;
          for (unsigned At = 0; At < 32; At += 8)
            Result |= (extractField(A, At, 8) + extractField(B, At, 8) +
                       extractField(Round, At, 1)) >>
                      1 << At;
          return Result;
        }));
}

static void addResizes(InstructionTable &T) {
  T.add("v_cvt_i32_i16", perLane([](I16 A) -> I32 { return A; }));
  T.add("v_cvt_u32_u16", perLane([](U16 A) -> U32 { return A; }));
  T.add("v_cvt_pk_u16_u32", perLane([](U32 A, U32 B) {
          return packHalves(saturate<U16>(A), saturate<U16>(B));
        }));
  T.add("v_cvt_pk_i16_i32", perLane([](I32 A, I32 B) {
          return packHalves(saturate<I16>(A), saturate<I16>(B));
        }));
  T.add("v_sat_pk_u8_i16", perLane([](U32 A) -> U16 {
          return saturate<uint8_t>(I16(A >> 16)) << 8 |
                 saturate<uint8_t>(I16(A));
        }));
}

void emu::addIntegerOps(InstructionTable &T) {
  addOrdering<U16>(T, "u16");
  addOrdering<I16>(T, "i16");
  addOrdering<U32>(T, "u32");
  addOrdering<I32>(T, "i32");
  addCompares<U16>(T, "u16");
  addCompares<I16>(T, "i16");
  addCompares<U32>(T, "u32");
  addCompares<I32>(T, "i32");
  addCompares<U64>(T, "u64");
  addCompares<I64>(T, "i64");
  addShifts<U16>(T, "16");
  addShifts<U32>(T, "32");
  addShifts<U64>(T, "64");
  addLogic<U16>(T, "b16");
  addLogic<U32>(T, "b32");
  addBitOps(T);
  addSums(T);
  addProducts<U32>(T, "u");
  addProducts<I32>(T, "i");
  T.add("v_mul_lo_u32", perLane([](U32 A, U32 B) { return A * B; }));
  T.add("v_mul_lo_u16",
        perLane([](U16 A, U16 B) -> U16 { return U32(A) * B; }));
  addMediaOps(T);
  addResizes(T);
}
