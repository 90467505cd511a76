//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Recognises arithmetic and comparisons on bytes.
//===----------------------------------------------------------------------===//

#include "Operations.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::bytes;

using MaybeOp = std::optional<ByteOp>;

static unsigned opcodeOf(Element E) { return Operator::getOpcode(E.Whole); }

static ByteOp onLowBytes(Origins &O, ByteOp::KindTy Kind, Element E) {
  return {Kind, {O.lowByte(E.operand(0)), O.lowByte(E.operand(1))}};
}

static bool hasUnsignedOperands(Origins &O, Element E) {
  return O.isUnsignedByte(E.operand(0)) && O.isUnsignedByte(E.operand(1));
}

static bool hasSignedOperands(Origins &O, Element E) {
  return O.isSignedByte(E.operand(0)) && O.isSignedByte(E.operand(1));
}

/// The element that \p E extends, if that has the same value when it is read as
/// signed. Otherwise \p E.
static Element withoutExtension(Origins &O, Element E) {
  E = locate(E);
  while (isa<SExtInst>(E.Whole) ||
         (isa<ZExtInst>(E.Whole) && O.rangeOf(E.operand(0)).isAllNonNegative()))
    E = locate(E.operand(0));
  return E;
}

/// LLVM writes `x >> 24 == 0` as `x < 1 << 24`. The result is whether the
/// comparison holds if a bit of the top byte is set.
static std::optional<bool> testsTopByte(Element Compare) {
  auto *Limit = dyn_cast<ConstantInt>(locate(Compare.operand(1)).Whole);
  CmpInst::Predicate Predicate = cast<ICmpInst>(Compare.Whole)->getPredicate();
  bool IsAbove = Predicate == CmpInst::ICMP_UGT;
  if (Limit && (IsAbove || Predicate == CmpInst::ICMP_ULT) &&
      Limit->getBitWidth() > 8 &&
      (Limit->getValue() + IsAbove).isOneBitSet(Limit->getBitWidth() - 8))
    return IsAbove;
  return std::nullopt;
}

static MaybeOp comparison(Origins &O, Element E) {
  auto *Compare = dyn_cast<ICmpInst>(E.Whole);
  if (!Compare || E.operand(0).width() < 8 || E.operand(0).width() % 8)
    return std::nullopt;
  CmpInst::Predicate Predicate = Compare->getPredicate();
  ByteOp Op = onLowBytes(O, ByteOp::Equal, E);
  if (E.operand(0).width() > 8 && hasUnsignedOperands(O, E)) {
    Predicate = Compare->getUnsignedPredicate();
  } else if (auto IsSet = testsTopByte(E)) {
    Op.Operands = {byteAt(O.bitsOf(E.operand(0)), E.operand(0).width() - 8),
                   constantByte(0)};
    Predicate = *IsSet ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ;
  } else if (!hasSignedOperands(O, E)) {
    // The operands may differ in one higher byte only.
    Bits A = O.bitsOf(E.operand(0)), B = O.bitsOf(E.operand(1));
    unsigned Start = alignDown(mismatch(A, B).first - A.begin(), 8);
    if (Compare->isSigned() || Start == A.size() ||
        !equal(drop_begin(A, Start + 8), drop_begin(B, Start + 8)))
      return std::nullopt;
    Op.Operands = {byteAt(A, Start), byteAt(B, Start)};
  }
  Op.IsInverted =
      Predicate == CmpInst::ICMP_NE || CmpInst::isNonStrictPredicate(Predicate);
  if (Op.IsInverted)
    Predicate = CmpInst::getInversePredicate(Predicate);
  if (ICmpInst::isLT(Predicate))
    std::swap(Op.Operands[0], Op.Operands[1]);
  if (Predicate != CmpInst::ICMP_EQ)
    Op.Kind =
        CmpInst::isSigned(Predicate) ? ByteOp::SGreater : ByteOp::UGreater;
  return Op;
}

/// A wider sum or difference of bytes that is clamped to the range of a byte.
static MaybeOp clampedSum(Origins &O, Element E) {
  int64_t Low = INT64_MIN, High = INT64_MAX;
  for (unsigned Limits = 0; Limits != 2; ++Limits) {
    auto *Call = dyn_cast<MinMaxIntrinsic>(E.Whole);
    if (!Call)
      break;
    auto *Limit = dyn_cast<ConstantInt>(locate(E.operand(1)).Whole);
    if (!Limit || E.width() > 64 ||
        (!Call->isSigned() &&
         (Limit->isNegative() || !O.rangeOf(E.operand(0)).isAllNonNegative())))
      return std::nullopt;
    int64_t Value = std::clamp(Limit->getSExtValue(), Low, High);
    (ICmpInst::isLT(Call->getPredicate()) ? High : Low) = Value;
    E = withoutExtension(O, E.operand(0));
  }
  bool IsSum = opcodeOf(E) == Instruction::Add;
  if ((!IsSum && opcodeOf(E) != Instruction::Sub) || E.width() < 10)
    return std::nullopt;
  ConstantRange Sums = O.rangeOf(E);
  auto ClampsTo = [&](int64_t Least, int64_t Most) {
    return all_of(std::array{Sums.getSignedMin(), Sums.getSignedMax()},
                  [&](const APInt &End) {
                    return std::clamp(End.getSExtValue(), Low, High) ==
                           std::clamp(End.getSExtValue(), Least, Most);
                  });
  };
  if (hasUnsignedOperands(O, E) && ClampsTo(0, 255))
    return onLowBytes(O, IsSum ? ByteOp::UAddSat : ByteOp::USubSat, E);
  if (hasSignedOperands(O, E) && ClampsTo(-128, 127))
    return onLowBytes(O, IsSum ? ByteOp::SAddSat : ByteOp::SSubSat, E);
  return std::nullopt;
}

static MaybeOp intrinsic(Origins &O, Element E) {
  Intrinsic::ID ID = cast<IntrinsicInst>(E.Whole)->getIntrinsicID();
  if (auto *Call = dyn_cast<MinMaxIntrinsic>(E.Whole)) {
    if (auto Clamped = clampedSum(O, E))
      return Clamped;
    bool IsMin = ICmpInst::isLT(Call->getPredicate());
    bool AreSigned = hasSignedOperands(O, E);
    if (Call->isSigned() && AreSigned)
      return onLowBytes(O, IsMin ? ByteOp::SMin : ByteOp::SMax, E);
    if (AreSigned || hasUnsignedOperands(O, E))
      return onLowBytes(O, IsMin ? ByteOp::UMin : ByteOp::UMax, E);
  } else if (auto *Sum = dyn_cast<SaturatingInst>(E.Whole)) {
    bool IsSum = Sum->getBinaryOp() == Instruction::Add;
    if (E.width() == 8 && Sum->isSigned())
      return onLowBytes(O, IsSum ? ByteOp::SAddSat : ByteOp::SSubSat, E);
    if (E.width() == 8 ||
        (ID == Intrinsic::usub_sat && hasUnsignedOperands(O, E)))
      return onLowBytes(O, IsSum ? ByteOp::UAddSat : ByteOp::USubSat, E);
  } else if (ID == Intrinsic::abs) {
    Element Difference = withoutExtension(O, E.operand(0));
    if (opcodeOf(Difference) == Instruction::Sub && Difference.width() > 8 &&
        hasUnsignedOperands(O, Difference))
      return onLowBytes(O, ByteOp::Distance, Difference);
    if (O.isSignedByte(E.operand(0)))
      return ByteOp{ByteOp::Absolute, {O.lowByte(E.operand(0))}};
  }
  return std::nullopt;
}

/// Bits 1 to 8 of a + b, or of a + b + 1.
static MaybeOp average(Origins &O, Element Sum) {
  if (opcodeOf(Sum) != Instruction::Add)
    return std::nullopt;
  SmallVector<Element, 4> Terms;
  for (unsigned N : {0, 1}) {
    Element Term = locate(Sum.operand(N));
    if (opcodeOf(Term) == Instruction::Add && !O.isUnsignedByte(Term))
      Terms.append({Term.operand(0), Term.operand(1)});
    else
      Terms.push_back(Term);
  }
  ByteOp Op{ByteOp::Average, {}};
  for (Element Term : Terms) {
    if (!O.isUnsignedByte(Term))
      return std::nullopt;
    if (Op.Kind == ByteOp::Average && valueOf(O.lowByte(Term)) == 1)
      Op.Kind = ByteOp::AverageUp;
    else
      Op.Operands.push_back(O.lowByte(Term));
  }
  return Op.Operands.size() == 2 ? MaybeOp(Op) : std::nullopt;
}

static MaybeOp binary(Origins &O, Element E, unsigned Position) {
  Bits A = O.bitsOf(E.operand(0)), B = O.bitsOf(E.operand(1));
  auto Is = [&](ByteOp::KindTy Kind, bool Holds = true) -> MaybeOp {
    if (!Holds)
      return std::nullopt;
    return ByteOp{Kind, {byteAt(A, Position), byteAt(B, Position)}};
  };
  // Then no carry comes from the bits below.
  auto EndsInZeros = [&](ArrayRef<Bit> Operand) {
    return count(Operand.take_front(Position), Zero) == Position;
  };
  switch (opcodeOf(E)) {
  case Instruction::Add:
    return Is(ByteOp::Add, EndsInZeros(A) || EndsInZeros(B));
  case Instruction::Sub:
    return Is(ByteOp::Sub, EndsInZeros(B));
  case Instruction::Mul:
    return Is(ByteOp::Mul, Position == 0);
  case Instruction::And:
    return Is(ByteOp::And);
  case Instruction::Or:
    return Is(ByteOp::Or);
  case Instruction::Xor:
    return Is(ByteOp::Xor);
  default:
    return std::nullopt;
  }
}

MaybeOp bytes::operationAt(Origins &O, Bit Start) {
  if (!isa_and_nonnull<Instruction>(Start.Source) ||
      !Start.Source->getType()->getScalarSizeInBits())
    return std::nullopt;
  Element E = elementOf(Start);
  unsigned Position = Start.Position % E.width();
  if (E.width() == 1)
    return comparison(O, E);
  if (E.width() % 8 || E.width() > 128 || Position + 8 > E.width())
    return std::nullopt;
  if (Position % 8)
    return Position == 1 ? average(O, E) : std::nullopt;
  if (auto LookUp = lookUpAt(O, E, Position))
    return LookUp;
  if (!E.Whole->getType()->isIntOrIntVectorTy())
    return std::nullopt;
  if (isa<BinaryOperator>(E.Whole))
    return binary(O, E, Position);
  if (isa<IntrinsicInst>(E.Whole))
    return Position == 0 ? intrinsic(O, E) : std::nullopt;
  if (!isa<SelectInst>(E.Whole))
    return std::nullopt;
  Byte Mask;
  Mask.fill(O.bitsOf(E.operand(0))[0]);
  return ByteOp{ByteOp::Select,
                {Mask, byteAt(O.bitsOf(E.operand(1)), Position),
                 byteAt(O.bitsOf(E.operand(2)), Position)}};
}

MaybeOp bytes::operationOf(Origins &O, const Byte &B) {
  if (signedWidth(B) == 1 && B[0].Source->getType()->isIntOrIntVectorTy(1))
    return operationAt(O, B[0]);
  auto Start = O.startOf(B);
  return Start ? operationAt(O, *Start) : std::nullopt;
}

ByteOp::KindTy bytes::simplestKind(Origins &O, const ByteOp &Op) {
  auto Unless = [&](auto MayOverflow, ByteOp::KindTy Wrapping) {
    return (O.rangeOf(Op.Operands[0]).*MayOverflow)(O.rangeOf(
               Op.Operands[1])) == ConstantRange::OverflowResult::NeverOverflows
               ? Wrapping
               : Op.Kind;
  };
  switch (Op.Kind) {
  case ByteOp::UAddSat:
    return Unless(&ConstantRange::unsignedAddMayOverflow, ByteOp::Add);
  case ByteOp::SAddSat:
    return Unless(&ConstantRange::signedAddMayOverflow, ByteOp::Add);
  case ByteOp::USubSat:
    return Unless(&ConstantRange::unsignedSubMayOverflow, ByteOp::Sub);
  case ByteOp::SSubSat:
    return Unless(&ConstantRange::signedSubMayOverflow, ByteOp::Sub);
  default:
    return Op.Kind;
  }
}

static Place placeOf(Origins &O, const Byte &B, unsigned Levels) {
  const auto *First = find_if(B, [](Bit Each) { return Each.Source; });
  if (First == B.end())
    return {};
  if (First->Source->getType()->isPointerTy())
    return {First->Source, First->Position, 8};
  // A logical operation on whole words is where its bytes lie.
  auto *I = dyn_cast<Instruction>(First->Source);
  unsigned Width = elementOf(*First).width();
  if (I && Levels && (!I->isBitwiseLogicOp() || Width < 32)) {
    MaybeOp Op = operationOf(O, B);
    if (!Op)
      Op = operationAt(O, {I, First->Position - First->Position % Width % 8});
    if (Op)
      for (const Byte &Operand : Op->Operands)
        if (Place Found = placeOf(O, Operand, Levels - 1); Found.Base)
          return Found;
  }
  Place Result{First->Source, First->Position,
               unsigned(count_if(ArrayRef(B).take_front(signedWidth(B)),
                                 [](Bit Each) { return Each.Source; }))};
  if (auto *Load = dyn_cast<LoadInst>(First->Source)) {
    auto [Base, Offset] = O.addressOf(*Load);
    Result.Base = Base;
    Result.Offset += 8 * int64_t(int32_t(Offset));
  }
  return Result;
}

Place bytes::placeOf(Origins &O, const Byte &B) {
  constexpr unsigned MostLevels = 5;
  return ::placeOf(O, B, MostLevels);
}
