//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Turns sums of bytes, of their products and of their distances into v_dot4,
/// v_dot8 and v_sad_u8.
///
/// LLVM forms v_dot4 too, but from whichever four products are next to each
/// other in the sum. This takes the four that share their words.
//===----------------------------------------------------------------------===//

#include "Packer.h"
#include "tandem/Model/Parameters.h"
#include "tandem/Target/Values.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include <deque>

using namespace llvm;
using namespace tandem;
using namespace tandem::bytes;

namespace {
struct Factor {
  Byte Field;
  int Least, Most;
  Place At = {};
  /// The number of its base, in the order in which the sum has them.
  unsigned Rank = 0;

  bool fits(unsigned Width, bool IsSigned) const {
    return IsSigned ? isIntN(Width, Least) && isIntN(Width, Most)
                    : Least >= 0 && isUIntN(Width, Most);
  }
};

struct Term {
  Element Summand;
  bool IsNegated;
  /// How to extend Summand, if that is narrower than the sum.
  std::optional<bool> IsSigned = std::nullopt;
  enum { Other, Product, Distance } Kind = Other;
  std::array<Factor, 2> Factors = {};
  /// Whether it is negated, and no constant factor can take the sign.
  bool IsSubtracted = false;
  bool IsTaken = false;
};

/// The terms of one v_dot4, v_dot8 or v_sad_u8.
using Chunk = SmallVector<Term *, 8>;

class Sum {
public:
  Sum(Origins &O, Instruction &Root, unsigned Index) : O(O), Root(Root) {
    collect({&Root, Index}, /*IsNegated=*/false, /*Depth=*/0);
  }

  /// Groups the terms, and says whether any are worth an instruction.
  bool formChunks();
  Value *build(Packer &P);

private:
  void collect(Element E, bool IsNegated, unsigned Depth);
  bool collectExtended(Element E, bool IsNegated, unsigned Depth);
  Instruction *ownedBySum(Element E) const;
  void classify(Term &T);
  void rankFactors(ArrayRef<Term *> Sorted);
  void takeNibbles(ArrayRef<Term *> Sorted);
  void takeBytes(ArrayRef<Term *> Sorted);
  void take(ArrayRef<Term *> Together);

  Origins &O;
  Instruction &Root;
  SmallVector<Term, 0> Terms;
  SmallVector<Chunk, 0> Chunks;
};
} // namespace

static bool adds(const Value *V) {
  return isa<AddOperator, SubOperator>(V) ||
         intrinsicOf(V) == Intrinsic::vector_reduce_add;
}

/// The instruction of \p E, if that dies together with the sum.
Instruction *Sum::ownedBySum(Element E) const {
  auto *I = dyn_cast<Instruction>(E.Whole);
  if (!I || I->getParent() != Root.getParent())
    return nullptr;
  return I == &Root || I->hasOneUse() ||
                 all_of(I->users(),
                        IsaPred<ExtractElementInst, ShuffleVectorInst>)
             ? I
             : nullptr;
}

static Factor constantFactor(int Value) {
  return {constantByte(Value), Value, Value};
}

static std::optional<Factor> asFactor(Origins &O, Element E) {
  ConstantRange Range = O.rangeOf(E);
  if (Range.getActiveBits() <= 8)
    return Factor{O.lowByte(E), int(Range.getUnsignedMin().getZExtValue()),
                  int(Range.getUnsignedMax().getZExtValue())};
  if (Range.getMinSignedBits() <= 8)
    return Factor{O.lowByte(E), int(Range.getSignedMin().getSExtValue()),
                  int(Range.getSignedMax().getSExtValue())};
  return std::nullopt;
}

/// \p E as a byte times a power of two.
static std::optional<std::array<Factor, 2>> asScaledByte(Origins &O,
                                                         Element E) {
  if (auto Plain = asFactor(O, E))
    return std::array{*Plain, constantFactor(1)};
  Bits All = O.bitsOf(E);
  unsigned Zeros = find_if(All, [](Bit B) { return B != Zero; }) - All.begin();
  if (Zeros > 7 || Zeros + 8 >= All.size())
    return std::nullopt;
  Bit Above = All.back();
  if (!all_equal(drop_begin(All, Zeros + 8)) ||
      (Above != Zero && Above != All[Zeros + 7]))
    return std::nullopt;
  int Least = Above == Zero ? 0 : -128;
  return std::array{Factor{byteAt(All, Zeros), Least, Least + 255},
                    constantFactor(1 << Zeros)};
}

void Sum::classify(Term &T) {
  Element E = T.Summand;
  std::optional<std::array<Factor, 2>> Factors;
  if (ownedBySum(E) && isa<MulOperator>(E.Whole)) {
    if (auto A = asFactor(O, E.operand(0)))
      if (auto B = asFactor(O, E.operand(1)))
        Factors = {*A, *B};
  } else if (auto Op = isa<IntrinsicInst>(E.Whole) && O.isUnsignedByte(E)
                           ? operationOf(O, O.lowByte(E))
                           : std::nullopt;
             Op && Op->Kind == ByteOp::Distance && !T.IsNegated) {
    T.Kind = Term::Distance;
    T.Factors = {Factor{Op->Operands[0], 0, 255},
                 Factor{Op->Operands[1], 0, 255}};
    return;
  } else if (!isa<Constant>(E.Whole)) {
    Factors = asScaledByte(O, E);
  }
  if (!Factors)
    return;
  if (Factor &Scale = Factors->back(); T.IsNegated) {
    T.IsSubtracted = !isConstant(Scale.Field) || Scale.Most > 128;
    if (!T.IsSubtracted)
      Scale = constantFactor(-Scale.Most);
  }
  T.Kind = Term::Product;
  T.Factors = *Factors;
}

/// Looks through an extension if what it extends cannot have wrapped.
bool Sum::collectExtended(Element E, bool IsNegated, unsigned Depth) {
  Element Narrow = locate(E.operand(0));
  if (Narrow.width() < 16 || Narrow.width() > 32 || IsNegated ||
      !ownedBySum(Narrow) ||
      !(adds(Narrow.Whole) || isa<MulOperator, IntrinsicInst>(Narrow.Whole)))
    return false;
  bool IsSigned = isa<SExtInst>(E.Whole), Fits = true;
  size_t First = Terms.size();
  collect(Narrow, IsNegated, Depth + 1);
  // No partial sum may wrap either, as the terms may be regrouped.
  int64_t Least = 0, Most = 0;
  for (Term &T : drop_begin(Terms, First)) {
    classify(T);
    Fits &= T.Kind != Term::Other && !T.IsNegated;
    auto &[A, B] = T.Factors;
    auto [Low, High] =
        T.Kind == Term::Distance
            ? std::pair(0, 255)
            : std::minmax({0, A.Least * B.Least, A.Least * B.Most,
                           A.Most * B.Least, A.Most * B.Most});
    Least += Low;
    Most += High;
    T.IsSigned = T.IsSigned.value_or(IsSigned);
  }
  Fits &= IsSigned
              ? isIntN(Narrow.width(), Least) && isIntN(Narrow.width(), Most)
              : Least == 0 && isUIntN(Narrow.width(), Most);
  if (!Fits)
    Terms.truncate(First);
  return Fits;
}

void Sum::collect(Element E, bool IsNegated, unsigned Depth) {
  // What is left of a longer sum is rewritten on its own, nearer to its data.
  constexpr unsigned MostLevels = 64, MostTerms = 256;
  E = locate(E);
  Instruction *I = ownedBySum(E);
  if (I && Depth < MostLevels && Terms.size() < MostTerms) {
    if (isa<AddOperator, SubOperator>(I)) {
      collect(E.operand(0), IsNegated, Depth + 1);
      collect(E.operand(1), IsNegated != isa<SubOperator>(I), Depth + 1);
      return;
    }
    if (adds(I)) {
      for (unsigned N = 0; N != elementCount(I->getOperand(0)->getType()); ++N)
        collect({I->getOperand(0), N}, IsNegated, Depth + 1);
      return;
    }
    if (isa<ZExtInst, SExtInst>(I) && collectExtended(E, IsNegated, Depth))
      return;
  }
  Terms.push_back({E, IsNegated});
}

/// Puts first the factor that decides the grouping: the wider field, as it is
/// the narrower one that can be spread cheaply.
void Sum::rankFactors(ArrayRef<Term *> Sorted) {
  SmallDenseMap<const void *, unsigned, 8> Ranks;
  for (Term *T : Sorted) {
    for (Factor &F : T->Factors) {
      F.At = placeOf(O, F.Field);
      F.Rank = Ranks.try_emplace(F.At.Base, Ranks.size()).first->second;
    }
    auto &[A, B] = T->Factors;
    if (std::tuple(A.At.Width, B.Rank, B.At.Offset) <
        std::tuple(B.At.Width, A.Rank, A.At.Offset))
      std::swap(A, B);
  }
}

/// Terms with one key have their factors in the same values.
static auto keyOf(const Term *T) {
  return std::tuple(T->Kind, T->IsSubtracted, T->Factors[0].Rank,
                    T->Factors[1].Rank);
}

static int64_t offsetOf(const Term *T) { return T->Factors[0].At.Offset; }

static bool allFit(ArrayRef<Term *> Terms, unsigned Side, unsigned Width,
                   bool IsSigned) {
  return all_of(
      Terms, [&](Term *T) { return T->Factors[Side].fits(Width, IsSigned); });
}

static bool canShareInstruction(ArrayRef<Term *> Terms, unsigned Width) {
  return all_of(Terms,
                [&](Term *T) {
                  return !T->IsTaken && keyOf(T) == keyOf(Terms[0]);
                }) &&
         all_of(seq(2u), [&](unsigned Side) {
           return allFit(Terms, Side, Width, false) ||
                  allFit(Terms, Side, Width, true);
         });
}

void Sum::take(ArrayRef<Term *> Together) {
  Chunks.emplace_back(Together);
  for (Term *T : Together)
    T->IsTaken = true;
}

/// v_dot8 gains only where the nibbles lie side by side as they are.
void Sum::takeNibbles(ArrayRef<Term *> Sorted) {
  for (; Sorted.size() >= 8; Sorted = Sorted.drop_front()) {
    ArrayRef<Term *> Eight = Sorted.take_front(8);
    auto AreInRow = [&](unsigned Side) {
      return all_of(enumerate(Eight), [&](auto Each) {
        const Factor &F = Each.value()->Factors[Side];
        return !F.At.Base || (!operationOf(O, F.Field) &&
                              F.At.Offset == Eight[0]->Factors[Side].At.Offset +
                                                 4 * int(Each.index()));
      });
    };
    if (canShareInstruction(Eight, 4) && AreInRow(0) && AreInRow(1))
      take(Eight);
  }
}

void Sum::takeBytes(ArrayRef<Term *> Sorted) {
  while (!Sorted.empty()) {
    ArrayRef<Term *> Some = Sorted.take_front(4);
    while (!Some.empty() && (!canShareInstruction(Some, 8) ||
                             (offsetOf(Some.back()) - offsetOf(Some[0])) % 8))
      Some = Some.drop_back();
    // Three bytes of a word are not worth a fourth from another.
    if (Some.size() == 4 && offsetOf(Some[2]) - offsetOf(Some[0]) == 16 &&
        offsetOf(Some[3]) - offsetOf(Some[0]) >= 32)
      Some = Some.drop_back();
    bool AreProducts = all_of(
        Some, [](Term *T) { return isa<MulOperator>(T->Summand.Whole); });
    if (Some.size() >= (AreProducts ? 2 : 3))
      take(Some);
    Sorted = Sorted.drop_front(std::max<size_t>(Some.size(), 1));
  }
}

bool Sum::formChunks() {
  // Most sums are addresses, which should cost no analysis.
  auto MayBeByte = [](const Term &T) {
    auto *I = dyn_cast<Instruction>(T.Summand.Whole);
    return I &&
           (I->isShift() || I->isCast() || I->getOpcode() == Instruction::And ||
            isa<MulOperator, MinMaxIntrinsic, SaturatingInst>(I) ||
            intrinsicOf(I) == Intrinsic::abs ||
            intrinsicOf(I) == Intrinsic::amdgcn_ubfe ||
            intrinsicOf(I) == Intrinsic::amdgcn_sbfe);
  };
  if (count_if(Terms, MayBeByte) < 3 &&
      count_if(Terms, [](const Term &T) {
        return isa<MulOperator>(T.Summand.Whole);
      }) < 2)
    return false;
  SmallVector<Term *, 16> Sorted;
  for (Term &T : Terms) {
    if (T.Kind == Term::Other && MayBeByte(T))
      classify(T);
    if (T.Kind != Term::Other)
      Sorted.push_back(&T);
  }
  if (Sorted.size() < 2)
    return false;
  rankFactors(Sorted);
  sort(Sorted, [](Term *A, Term *B) {
    return std::tuple(keyOf(A), offsetOf(A), A) <
           std::tuple(keyOf(B), offsetOf(B), B);
  });
  takeNibbles(Sorted);
  erase_if(Sorted, [](Term *T) { return T->IsTaken; });
  sort(Sorted, [](Term *A, Term *B) {
    return std::tuple(keyOf(A), offsetOf(A) & 7, offsetOf(A), A) <
           std::tuple(keyOf(B), offsetOf(B) & 7, offsetOf(B), B);
  });
  takeBytes(Sorted);
  return !Chunks.empty();
}

/// Adds the terms of \p C to \p Start.
static Value *buildChunk(Packer &P, const Chunk &C, Value *Start) {
  unsigned Width = C.size() == 8 ? 4 : 8;
  bool IsDistance = C[0]->Kind == Term::Distance;
  // Fewer than four bytes stay where they are in their word, if they can.
  bool KeepsPlaces = C.size() < 4 &&
                     offsetOf(C[0]) >> 5 == offsetOf(C.back()) >> 5 &&
                     adjacent_find(C, [](Term *A, Term *B) {
                       return offsetOf(A) == offsetOf(B);
                     }) == C.end();
  auto Pack = [&](unsigned Side) {
    Bits Wanted(32, Side == 0 && !IsDistance ? AnyBit : Zero);
    for (auto [N, T] : enumerate(C))
      std::copy_n(T->Factors[Side].Field.begin(), Width,
                  &Wanted[KeepsPlaces ? offsetOf(T) & 24 : N * Width]);
    return P.packWord({byteAt(Wanted, 0), byteAt(Wanted, 8), byteAt(Wanted, 16),
                       byteAt(Wanted, 24)});
  };
  auto &Builder = P.Builder;
  Value *A = Pack(0), *B = Pack(1);
  bool IsSignedA = !allFit(C, 0, Width, false),
       IsSignedB = !allFit(C, 1, Width, false);
  // v_sad_u8 takes half the time of v_dot4.
  if (IsDistance ||
      (!IsSignedA && Width == 8 && B == Builder.getInt32(inEachByte(1))))
    return Builder.CreateIntrinsic(
        Intrinsic::amdgcn_sad_u8,
        {A, IsDistance ? B : Builder.getInt32(0), Start});
  return Builder.CreateIntrinsic(
      Width == 8 ? Intrinsic::amdgcn_sudot4 : Intrinsic::amdgcn_sudot8,
      {Builder.getInt1(IsSignedA), A, Builder.getInt1(IsSignedB), B, Start,
       Builder.getFalse()});
}

Value *Sum::build(Packer &P) {
  auto &Builder = P.Builder;
  Type *SumType = Root.getType()->getScalarType();
  Value *Rest = Constant::getNullValue(SumType);
  for (const Term &T : Terms) {
    auto [Whole, Index] = T.Summand;
    if (T.IsTaken) {
      // A product of bytes and its addition were one 24-bit instruction.
      if (isa<MulOperator>(Whole))
        P.Bonus -= T.Summand.width() > 16 ? param::IntMulInterval
                                          : param::ValuInterval;
      continue;
    }
    Value *V = Whole->getType()->isVectorTy()
                   ? Builder.CreateExtractElement(Whole, Index)
                   : Whole;
    V = Builder.CreateIntCast(V, SumType, T.IsSigned.value_or(false));
    Rest =
        T.IsNegated ? Builder.CreateSub(Rest, V) : Builder.CreateAdd(Rest, V);
  }
  // So few products cannot overflow 32 bits.
  bool IsWord = SumType->isIntegerTy(32);
  Value *Total = IsWord ? Rest : Builder.getInt32(0);
  Value *Subtracted = Builder.getInt32(0);
  for (const Chunk &C : Chunks) {
    Value *&Chain = C[0]->IsSubtracted ? Subtracted : Total;
    Chain = buildChunk(P, C, Chain);
  }
  Total = Builder.CreateSub(Total, Subtracted);
  return IsWord ? Total
                : Builder.CreateAdd(Rest,
                                    Builder.CreateSExtOrTrunc(Total, SumType));
}

Value *tandem::formDotProducts(Instruction &I, Rewriter &R) {
  unsigned Width = I.getType()->getScalarSizeInBits();
  if (!adds(&I) || Width < 16 || Width > 64 ||
      (I.hasOneUse() && adds(I.user_back()) &&
       I.user_back()->getParent() == I.getParent()))
    return nullptr;
  Origins O(R.Pass);
  std::deque<Sum> Sums;
  for (unsigned N = 0; N != elementCount(I.getType()); ++N)
    if (!Sums.emplace_back(O, I, N).formChunks())
      return nullptr;
  if (R.isUniform(&I))
    return nullptr;
  Packer P(I, R, O);
  Value *New = PoisonValue::get(I.getType());
  for (auto [N, Each] : enumerate(Sums))
    New = I.getType()->isVectorTy()
              ? P.Builder.CreateInsertElement(New, Each.build(P), N)
              : Each.build(P);
  return P.acceptIfCheaper(New);
}
