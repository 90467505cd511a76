//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Converts two small integers to half at once. The half with the bits
/// 0x6400 + n is exactly 1024 + n, so a v_perm_b32 and a packed subtraction do.
//===----------------------------------------------------------------------===//

#include "Packer.h"
#include "tandem/Model/Parameters.h"
#include "tandem/Repair/Fences.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::bytes;

namespace {
/// An integer as an unsigned field less a bias.
struct Biased {
  Byte Field;
  int Bias = 0;
  /// If not 0, the field is signed and of this width. Its sign bit has yet to
  /// be flipped.
  unsigned SignedWidth = 0;
  /// What its conversion costs beyond what Rewriter::gain() sees.
  Cycles Unseen = 0;
};
} // namespace

static std::optional<Biased> asBiased(Origins &O, Element Integer,
                                      bool IsSigned) {
  if (Integer.width() < 8 || Integer.width() > 64)
    return std::nullopt;
  ConstantRange Range = O.rangeOf(Integer);
  Range = IsSigned ? Range.signExtend(128) : Range.zeroExtend(128);
  auto FitsWith = [&](int Bias) {
    return Range.getSignedMin().sge(-Bias) &&
           Range.getSignedMax().sle(255 - Bias);
  };
  Byte Low = O.lowByte(Integer);
  // A constant that has been added can be part of the bias.
  if (auto Op = operationOf(O, Low); Op && simplestKind(O, *Op) == ByteOp::Add)
    if (auto Added = valueOf(Op->Operands[1]))
      for (int Bias : {-*Added, 256 - *Added})
        if (FitsWith(Bias))
          return Biased{Op->Operands[0], Bias};
  if (FitsWith(0))
    return Biased{Low};
  if (!FitsWith(128) || !Low.back().Source)
    return std::nullopt;
  unsigned Width = signedWidth(Low);
  std::fill(Low.begin() + Width, Low.end(), Zero);
  return Biased{Low, 1 << (Width - 1), Width};
}

/// Flips the top bit of \p Field, whose sources are words. One xor serves all
/// fields of a word.
static void
flipSign(Packer &P, MutableArrayRef<Bit> Field,
         SmallDenseMap<std::pair<Value *, uint32_t>, Value *> &Flipped) {
  Bit Sign = Field.back();
  uint32_t Signs = Field.size() <= 4 ? inEachByte(0x11) << Sign.Position % 4
                                     : inEachByte(1) << Sign.Position % 8;
  Value *&Word = Flipped[{Sign.Source, Signs}];
  if (!Word)
    Word = P.Builder.CreateXor(Sign.Source, Signs);
  for (Bit &B : Field)
    if (&B == &Field.back() ||
        (B.Source == Sign.Source && !(Signs >> B.Position & 1)))
      B.Source = Word;
}

/// Whether fast-math lets LLVM merge \p I with an operation on its result.
static bool mayBeMerged(const Instruction &I, unsigned Depth = 0) {
  constexpr unsigned MostMoves = 6;
  if (isa<FPMathOperator>(I) && (I.hasAllowReassoc() || I.hasNoSignedZeros()))
    return true;
  bool PassesOn =
      Depth == 0 || isa<CastInst, InsertElementInst, ExtractElementInst,
                        ShuffleVectorInst, SelectInst, UnaryOperator>(I);
  return PassesOn &&
         (Depth == MostMoves || any_of(I.users(), [&](const User *U) {
            return mayBeMerged(*cast<Instruction>(U), Depth + 1);
          }));
}

/// The small integer that \p E adds to its first operand, which is exact.
static std::optional<int> addedInteger(Element E) {
  auto *Sum = dyn_cast<BinaryOperator>(E.Whole);
  if (!Sum || (Sum->getOpcode() != Instruction::FAdd &&
               Sum->getOpcode() != Instruction::FSub))
    return std::nullopt;
  auto *Added = dyn_cast<ConstantFP>(locate(E.operand(1)).Whole);
  APSInt Integer(/*BitWidth=*/10, /*isUnsigned=*/false);
  bool IsExact = false;
  // LLVM contracts (x + 1) * y to x * y + y.
  if (!Added ||
      Added->getValue().convertToInteger(Integer, APFloat::rmTowardZero,
                                         &IsExact) != APFloat::opOK ||
      Integer.abs().isOne() || mayBeMerged(*Sum) ||
      Sum->getFunction()
          ->getFnAttribute("no-signed-zeros-fp-math")
          .getValueAsBool())
    return std::nullopt;
  return Sum->getOpcode() == Instruction::FAdd ? Integer.getExtValue()
                                               : -Integer.getExtValue();
}

/// The integer that \p Half is converted from, if that is small.
static std::optional<Biased> convertedInteger(Origins &O, Element Half) {
  Half = locate(Half);
  // No float type rounds so small an integer.
  bool IsNarrowed = isa<FPTruncInst>(Half.Whole);
  if (IsNarrowed)
    Half = locate(Half.operand(0));
  std::optional<int> Added = addedInteger(Half);
  if (Added)
    Half = locate(Half.operand(0));
  if (!isa<UIToFPInst, SIToFPInst>(Half.Whole))
    return std::nullopt;
  Element Integer = Half.operand(0);
  auto Result = asBiased(O, Integer, isa<SIToFPInst>(Half.Whole));
  if (Result)
    Result->Bias -= Added.value_or(0);
  // A byte is extended first, and a word is converted by way of float.
  if (Result && !IsNarrowed && Integer.width() != 16 &&
      !isa<LoadInst>(Integer.Whole))
    Result->Unseen = param::ValuInterval;
  return Result;
}

/// An i32 for each two of \p Lanes.
static SmallVector<Value *, 8> convertPairs(Packer &P, ArrayRef<Biased> Lanes) {
  constexpr uint8_t Exponent = 0x64;
  constexpr int Implied = 1024;
  Bits Fields;
  for (const Biased &Lane : Lanes) {
    append_range(Fields, Lane.Field);
    P.Bonus += Lane.Unseen;
  }
  P.moveToWords(Fields);
  SmallDenseMap<std::pair<Value *, uint32_t>, Value *> Flipped;
  SmallVector<Value *, 8> Words;
  for (unsigned First = 0; First != Lanes.size(); First += 2) {
    Bits Pair;
    SmallVector<Constant *, 2> Offsets;
    for (unsigned N : {First, First + 1}) {
      auto Field = MutableArrayRef(Fields).slice(8 * N, 8);
      if (Lanes[N].SignedWidth)
        flipSign(P, Field.take_front(Lanes[N].SignedWidth), Flipped);
      append_range(Pair, Field);
      append_range(Pair, constantByte(Exponent));
      Offsets.push_back(
          ConstantFP::get(P.Builder.getHalfTy(), -Implied - Lanes[N].Bias));
    }
    Constant *Offset = ConstantVector::get(Offsets);
    Value *Sum = P.Builder.CreateFAdd(
        P.Builder.CreateBitCast(P.gather(Pair), Offset->getType()), Offset);
    Words.push_back(P.Builder.CreateBitCast(Sum, P.Builder.getInt32Ty()));
  }
  return Words;
}

/// Under fast-math, LLVM would merge the offset with constants of the users.
static Value *fenced(IRBuilder<> &Builder, Value *Halves) {
  Type *Words = Builder.getInt32Ty();
  if (unsigned Count = elementCount(Halves->getType()) / 2; Count > 1)
    Words = FixedVectorType::get(Words, Count);
  auto *Result = Builder.Insert(
      new BitCastInst(Builder.CreateBitCast(Halves, Words), Halves->getType()));
  hide(Result->getOperandUse(0));
  return Result;
}

static Value *convertVector(Instruction &I, Rewriter &R, Origins &O) {
  constexpr unsigned MostLanes = 32;
  unsigned Count = elementCount(I.getType());
  if (Count % 2 || Count > MostLanes)
    return nullptr;
  SmallVector<Biased, 16> Lanes;
  for (unsigned N = 0; N != Count; ++N) {
    auto Lane = convertedInteger(O, {&I, N});
    if (!Lane)
      return nullptr;
    Lanes.push_back(*Lane);
  }
  if (R.isUniform(&I))
    return nullptr;
  Packer P(I, R, O);
  Value *New = P.acceptIfCheaper(P.join(convertPairs(P, Lanes)));
  return New ? fenced(R.Builder, New) : nullptr;
}

/// Converts \p I together with a later half whose field is in the same value.
static Value *convertWithPartner(Instruction &I, Rewriter &R, Origins &O) {
  constexpr unsigned LongestScan = 32;
  auto Mine = convertedInteger(O, {&I});
  if (!Mine || R.isUniform(&I))
    return nullptr;
  auto IsAtHand = [&](Bit B) {
    return !B.Source || B.Source == Mine->Field[0].Source;
  };
  Instruction *Partner = I.getNextNode();
  for (unsigned N = 0; Partner && N != LongestScan;
       ++N, Partner = Partner->getNextNode()) {
    if (Partner->getType() != I.getType() ||
        !isa<CastInst, BinaryOperator>(Partner) || Partner->use_empty())
      continue;
    auto Theirs = convertedInteger(O, {Partner});
    // A half of the same field may be a user of this one.
    if (!Theirs || Theirs->Field == Mine->Field ||
        !all_of(Theirs->Field, IsAtHand))
      continue;
    Packer P(I, R, O);
    // The upper half may need a shift.
    P.Bonus =
        R.gain(*Partner, PoisonValue::get(I.getType())) - param::ValuInterval;
    Value *Pair =
        P.Builder.CreateBitCast(convertPairs(P, {*Mine, *Theirs}).front(),
                                FixedVectorType::get(I.getType(), 2));
    if (!P.acceptIfCheaper(Pair))
      return nullptr;
    Pair = fenced(R.Builder, Pair);
    Value *Low = R.Builder.CreateExtractElement(Pair, uint64_t(0));
    Partner->replaceAllUsesWith(R.Builder.CreateExtractElement(Pair, 1));
    RecursivelyDeleteTriviallyDeadInstructions(Partner);
    return Low;
  }
  return nullptr;
}

Value *tandem::convertPairsToHalf(Instruction &I, Rewriter &R) {
  if (!I.getType()->getScalarType()->isHalfTy() ||
      !isa<UIToFPInst, SIToFPInst, FPTruncInst, BinaryOperator,
           InsertElementInst>(I) ||
      I.getFunction()->hasFnAttribute(Attribute::StrictFP))
    return nullptr;
  Origins O(R.Pass);
  return I.getType()->isVectorTy() ? convertVector(I, R, O)
                                   : convertWithPartner(I, R, O);
}
