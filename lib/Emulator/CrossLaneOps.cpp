//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Instructions that move values between lanes or index registers, and WMMA.
//===----------------------------------------------------------------------===//

#include "Bits.h"
#include "VectorAlu.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

static bool bindPlain(Action &A, const DecodedOperation &S) {
  A.Dst = S.Args.front();
  for (const DecodedOperand &Source : drop_begin(S.Args))
    A.Src.emplace_back(Source).setType(ArgType::B32);
  A.Imm[0] = S.OpSel;
  return !S.Dpp;
}

static bool bindLdsCrossbar(Action &A, const DecodedOperation &S) {
  bindPlain(A, S);
  A.Imm[0] = S.Immediate;
  A.Counters = LdsCounter;
  return true;
}

static void readFirstLane(WaveState &W, const Action &A) {
  W.setScalar(A.Dst, W.lane(A.Src[0], W.exec() ? countr_zero(W.exec()) : 0));
}

static void readLane(WaveState &W, const Action &A) {
  W.setScalar(A.Dst, W.lane(A.Src[0], W.scalar(A.Src[1]) % W.Size));
}

static void writeLane(WaveState &W, const Action &A) {
  W.vgpr(A.Dst.Reg)[W.scalar(A.Src[1]) % W.Size] = W.scalar(A.Src[0]);
}

/// Each active lane takes \p Source from lane From(lane). An inactive lane
/// gives its value if \p ReadsInactive, else zero if \p ZeroIfInactive, else
/// nothing is written.
static void gather(WaveState &W, const Arg &Dst, const Arg &Source,
                   function_ref<unsigned(unsigned)> From, bool ReadsInactive,
                   bool ZeroIfInactive) {
  U32 Result[64];
  U32 *To = W.vgpr(Dst.Reg);
  forEachLane(W.exec(), [&](unsigned Lane) {
    unsigned Other = From(Lane);
    if (ReadsInactive || W.exec() >> Other & 1)
      Result[Lane] = W.lane(Source, Other);
    else
      Result[Lane] = ZeroIfInactive ? 0 : To[Lane];
  });
  forEachLane(W.exec(), [&](unsigned Lane) { To[Lane] = Result[Lane]; });
}

/// Param is 16 to read from the other row of the 32 lanes.
static void permuteRow(WaveState &W, const Action &A) {
  U64 Selects = W.scalar(A.Src[2]) << 32 | U32(W.scalar(A.Src[1]));
  auto From = [&](unsigned Lane) {
    return ((Lane & 48) ^ A.Def->Param) | (Selects >> Lane % 16 * 4 & 15);
  };
  gather(W, A.Dst, A.Src[0], From, A.Imm[0] & 1, A.Imm[0] & 2);
}

static void swapHalvesOfWave(WaveState &W, const Action &A) {
  if (W.Size == 64)
    gather(
        W, A.Dst, A.Src[0], [](unsigned Lane) { return Lane ^ 32; },
        /*ReadsInactive=*/true, /*ZeroIfInactive=*/false);
}

/// The LDS crossbar serves 32 lanes at a time, in wave64 too.
static unsigned addressedLane(WaveState &W, const Action &A, unsigned Lane) {
  return (Lane & 32) | (W.lane(A.Src[0], Lane) + A.Imm[0]) / 4 % 32;
}

static void permuteBackward(WaveState &W, const Action &A) {
  gather(
      W, A.Dst, A.Src[1],
      [&](unsigned Lane) { return addressedLane(W, A, Lane); },
      /*ReadsInactive=*/false, /*ZeroIfInactive=*/true);
}

static void permuteForward(WaveState &W, const Action &A) {
  U32 Result[64] = {};
  forEachLane(W.exec(), [&](unsigned Lane) {
    Result[addressedLane(W, A, Lane)] = W.lane(A.Src[1], Lane);
  });
  forEachLane(W.exec(),
              [&](unsigned Lane) { W.vgpr(A.Dst.Reg)[Lane] = Result[Lane]; });
}

static unsigned swizzledLane(unsigned Pattern, unsigned Lane) {
  unsigned Mask = Pattern & 31, Second = Pattern >> 5 & 31;
  if (Pattern >= 0xe000) // FFT
    return (reverseBits(uint8_t(Lane)) >> (3 + popcount(Mask))) | (Lane & Mask);
  if (Pattern >= 0xc000) { // Rotate
    unsigned Rotated = Pattern & 0x400 ? Lane - Second : Lane + Second;
    return (Lane & Mask) | (Rotated & ~Mask & 31);
  }
  if (Pattern >= 0x8000) // Within four lanes
    return (Lane & 28) | (Pattern >> Lane % 4 * 2 & 3);
  return ((Lane & Mask) | Second) ^ (Pattern >> 10 & 31);
}

static void swizzle(WaveState &W, const Action &A) {
  auto From = [&](unsigned Lane) {
    return (Lane & 32) | swizzledLane(A.Imm[0], Lane % 32);
  };
  gather(W, A.Dst, A.Src[0], From, /*ReadsInactive=*/false,
         /*ZeroIfInactive=*/true);
}

static void swapRegisters(WaveState &W, const Action &A) {
  const Arg &Other = A.Src[0];
  U32 Mask = Other.Part == Arg::Whole ? ~0u : 0xffff;
  unsigned Shift = A.Dst.Part == Arg::High ? 16 : 0;
  unsigned OtherShift = Other.Part == Arg::High ? 16 : 0;
  forEachLane(W.exec(), [&](unsigned Lane) {
    U32 &X = W.vgpr(A.Dst.Reg)[Lane], &Y = W.vgpr(Other.Reg)[Lane];
    U32 Difference = (X >> Shift ^ Y >> OtherShift) & Mask;
    X ^= Difference << Shift;
    Y ^= Difference << OtherShift;
  });
}

enum Indexed : uint32_t { IndexedSource = 1, IndexedResult = 2 };

static bool bindRelative(Action &A, const DecodedOperation &S) {
  bool IsSupported = bindPlain(A, S);
  A.Src.push_back(Arg::sgpr(sreg::M0, 1));
  return IsSupported;
}

static void moveRelative(WaveState &W, const Action &A) {
  if (!W.exec())
    return;
  Arg Dst = A.Dst, Source = A.Src[0];
  for (auto [Operand, Bit] :
       {std::pair(&Source, IndexedSource), std::pair(&Dst, IndexedResult)}) {
    if (!(A.Def->Param & Bit))
      continue;
    U64 Reg = Operand->Reg + W.scalar(A.Src[1]);
    if (Reg >= W.NumVgprs)
      return W.fail(Fault::OutOfBounds, "M0 selects v" + Twine(Reg) +
                                            ", past the descriptor's VGPRs");
    Operand->Reg = Reg;
  }
  forEachLane(W.exec(), [&](unsigned Lane) {
    W.vgpr(Dst.Reg)[Lane] = W.lane(Source, Lane);
  });
}

namespace {
enum Matrix : uint32_t { F32F16, F32Bf16, F16F16, Bf16Bf16, Iu8, Iu4 };
} // namespace

static bool bindMatrix(Action &A, const DecodedOperation &S) {
  Matrix Kind = Matrix(A.Def->Param);
  A.Dst = S.Args.front();
  A.Src.assign(S.Args.begin() + 1, S.Args.end());
  A.Src[0].As = A.Src[1].As = Kind < Iu8 ? ArgType::F16 : ArgType::B32;
  Arg &C = A.Src[2];
  C.setType(Kind == F16F16 ? ArgType::F16
            : Kind < Iu8   ? ArgType::F32
                           : ArgType::B32);
  // A constant fills both halves for the forms with 16-bit results.
  if (C.isConstant() && (Kind == F16F16 || Kind == Bf16Bf16)) {
    U16 Element =
        Kind == Bf16Bf16 && C.Kind == Arg::Real ? C.Bits >> 16 : C.Bits;
    C.Bits = packHalves(Element, Element);
  }
  A.Clamp = S.Clamp;
  A.Imm[0] = S.NegLo | S.NegHi << 4;
  A.Imm[1] = S.OpSel & 4 ? 16 : 0;
  return Kind >= Iu8 || !A.Clamp;
}

/// Adds the products in one register of A and of B to \p Sum.
static U32 matrixStep(const Action &A, U32 X, U32 Y, U32 Sum) {
  Matrix Kind = Matrix(A.Def->Param);
  auto Signs = [](U32 Negate) {
    return (Negate & 1) << 15 | Negate >> 4 << 31;
  };
  X ^= Signs(A.Imm[0]);
  Y ^= Signs(A.Imm[0] >> 1);
  return Kind == F32F16    ? dot2Half(X, Y, Sum)
         : Kind == F32Bf16 ? dot2Bfloat(X, Y, Sum)
         : Kind == F16F16  ? dot2HalfToHalf(X, Y, Sum)
                           : dot2BfloatToBfloat(X, Y, Sum);
}

/// Each 16 lanes must hold the same copy of A and of B. What the hardware does
/// otherwise is not documented.
static bool checkCopies(WaveState &W, const Arg &Operand) {
  for (unsigned Reg = 0; Reg < Operand.Width; ++Reg) {
    const U32 *Values = W.vgpr(Operand.Reg + Reg);
    for (unsigned Lane = 16; Lane < W.Size; ++Lane) {
      if (Values[Lane] == Values[Lane % 16])
        continue;
      W.fail(Fault::Unsupported,
             "WMMA needs v" + Twine(Operand.Reg + Reg) +
                 " to repeat its first 16 lanes in the others",
             Lane);
      return false;
    }
  }
  return true;
}

static U32 matrixElement(WaveState &W, const Action &A, unsigned Reg,
                         unsigned Lane, unsigned Bits) {
  const Arg &X = A.Src[0], &Y = A.Src[1], &C = A.Src[2];
  U32 Sum = C.isVgpr() ? W.vgpr(C.Reg + Reg)[Lane] : W.scalar(C);
  Sum = extractField(Sum, Bits == 16 ? A.Imm[1] : 0, Bits);
  // On C, neg_hi takes the absolute value and neg_lo negates.
  U32 Sign = 1u << (Bits - 1);
  Sum = (A.Imm[0] & 64 ? Sum & ~Sign : Sum) ^ (A.Imm[0] & 4 ? Sign : 0);
  unsigned Row = Reg * (W.Size / 16) + Lane / 16, Column = Lane % 16;
  for (unsigned K = 0; K < X.Width; ++K)
    Sum = matrixStep(A, W.vgpr(X.Reg + K)[Row], W.vgpr(Y.Reg + K)[Column], Sum);
  return Sum;
}

/// WMMA writes all lanes, whatever EXEC holds, unless it is zero.
static bool mayMultiply(WaveState &W, const Action &A) {
  return W.exec() && checkCopies(W, A.Src[0]) && checkCopies(W, A.Src[1]);
}

static void multiplyIntegerMatrices(WaveState &W, const Action &A) {
  if (!mayMultiply(W, A))
    return;
  const unsigned Bits = A.Def->Param == Iu8 ? 8 : 4;
  // The rows of A, and the columns of B.
  I32 Factors[2][16][16];
  for (unsigned Side : {0, 1}) {
    for (unsigned Index = 0; Index < 16 * 16; ++Index) {
      unsigned Line = Index / 16, At = Index % 16 * Bits;
      U32 Word = W.vgpr(A.Src[Side].Reg + At / 32)[Line];
      Factors[Side][Line][Index % 16] = A.Imm[0] >> Side & 1
                                            ? extractField(I32(Word), At, Bits)
                                            : extractField(Word, At, Bits);
    }
  }
  const Arg &C = A.Src[2];
  I32 Result[16 * 16];
  for (unsigned Index = 0; Index < 16 * 16; ++Index) {
    const I32 *Row = Factors[0][Index / 16], *Column = Factors[1][Index % 16];
    I64 Sum = I32(C.isVgpr() ? W.vgpr(C.Reg)[Index] : W.scalar(C));
    // Each half of a register is a step that saturates. Source: AMD's simulator
    // rocjitsu, which is fitted to gfx1100.
    for (unsigned K = 0; K < 16; ++K) {
      Sum += Row[K] * Column[K];
      if (A.Clamp && (K + 1) * Bits % 16 == 0)
        Sum = std::clamp<I64>(Sum, INT32_MIN, INT32_MAX);
    }
    Result[Index] = Sum;
  }
  copy(Result, W.vgpr(A.Dst.Reg));
}

static void multiplyMatrices(WaveState &W, const Action &A) {
  if (!mayMultiply(W, A))
    return;
  bool IsShort = A.Def->Param == F16F16 || A.Def->Param == Bf16Bf16;
  U32 Result[16 * 16];
  for (auto [Index, Element] : enumerate(Result))
    Element =
        matrixElement(W, A, Index / W.Size, Index % W.Size, IsShort ? 16 : 32);
  U32 *To = W.vgpr(A.Dst.Reg);
  for (U32 Element : Result) {
    *To = IsShort ? (*To & ~(0xffffu << A.Imm[1])) | Element << A.Imm[1]
                  : Element;
    ++To;
  }
}

void emu::addCrossLaneOps(InstructionTable &T) {
  T.add("v_readfirstlane_b32", bindPlain, readFirstLane);
  T.add("v_readlane_b32", bindPlain, readLane);
  T.add("v_writelane_b32", bindPlain, writeLane);
  T.add("v_permlane16_b32", bindPlain, permuteRow, 0);
  T.add("v_permlanex16_b32", bindPlain, permuteRow, 16);
  T.add("v_permlane64_b32", bindPlain, swapHalvesOfWave);
  T.add("ds_bpermute_b32", bindLdsCrossbar, permuteBackward);
  T.add("ds_permute_b32", bindLdsCrossbar, permuteForward);
  T.add("ds_swizzle_b32", bindLdsCrossbar, swizzle);
  T.add("v_swap_b32", bindPlain, swapRegisters);
  T.add("v_swap_b16", bindPlain, swapRegisters);
  T.add("v_movrels_b32", bindRelative, moveRelative, IndexedSource);
  T.add("v_movreld_b32", bindRelative, moveRelative, IndexedResult);
  T.add("v_movrelsd_b32", bindRelative, moveRelative,
        IndexedSource | IndexedResult);
  T.add("v_wmma_f32_16x16x16_f16", bindMatrix, multiplyMatrices, F32F16);
  T.add("v_wmma_f32_16x16x16_bf16", bindMatrix, multiplyMatrices, F32Bf16);
  T.add("v_wmma_f16_16x16x16_f16", bindMatrix, multiplyMatrices, F16F16);
  T.add("v_wmma_bf16_16x16x16_bf16", bindMatrix, multiplyMatrices, Bf16Bf16);
  T.add("v_wmma_i32_16x16x16_iu8", bindMatrix, multiplyIntegerMatrices, Iu8);
  T.add("v_wmma_i32_16x16x16_iu4", bindMatrix, multiplyIntegerMatrices, Iu4);
}
