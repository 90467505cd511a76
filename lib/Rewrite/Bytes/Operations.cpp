//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Recognises arithmetic, comparisons and table look-ups on bytes.
//===----------------------------------------------------------------------===//

#include "Operations.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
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

//===----------------------------------------------------------------------===//
// Look-ups
//===----------------------------------------------------------------------===//

/// A table of 32 bytes takes seven v_perm_b32.
static constexpr unsigned MostIndexBits = 5;

using EntryReader = function_ref<std::optional<Byte>(uint64_t)>;

/// Makes a table by calling \p Entry with each value that an index can have.
static MaybeOp tabulate(ArrayRef<Bit> All, const ConstantRange &Range,
                        EntryReader Entry) {
  ByteOp Op{ByteOp::LookUp, {{}}};
  Op.Operands[0].fill(AnyBit);
  SmallVector<unsigned, MostIndexBits> Variable;
  uint64_t Fixed = 0;
  for (auto [N, B] : enumerate(All)) {
    if (B == Zero)
      continue;
    if (N >= 16 || (B.Source && Variable.size() == MostIndexBits))
      return std::nullopt;
    if (B.Source) {
      Op.Operands[0][Variable.size()] = B;
      Variable.push_back(N);
    } else {
      Fixed |= 1 << N;
    }
  }

  for (unsigned Number = 0; Number != 1u << Variable.size(); ++Number) {
    uint64_t Value = Fixed;
    for (auto [N, Position] : enumerate(Variable))
      Value |= (Number >> N & 1) << Position;
    auto Found = Range.contains(APInt(All.size(), Value)) ? Entry(Value)
                                                          : constantByte(0);
    if (!Found)
      return std::nullopt;
    append_range(Op.Table, *Found);
  }
  return Op;
}

static MaybeOp tabulate(Origins &O, Element Index, EntryReader Entry) {
  return tabulate(O.bitsOf(Index), O.rangeOf(Index), Entry);
}

/// How many bytes at \p Base can be loaded in whole words, and never change.
static uint64_t readableBytesAt(Value *Base, const Function &F) {
  const auto *Array = dyn_cast<Argument>(getUnderlyingObject(Base));
  if (Base->getType()->getPointerAddressSpace() != AMDGPUAS::CONSTANT_ADDRESS &&
      !(Array && Array->hasNoAliasAttr() && Array->onlyReadsMemory()))
    return 0;
  bool MayBeNull = false, MayBeFreed = false;
  uint64_t Size = Base->getPointerDereferenceableBytes(F.getDataLayout(),
                                                       MayBeNull, MayBeFreed);
  if (Size && !MayBeNull)
    return alignDown(Size, 4);
  // An aligned block is in one page with the entry that the program reads.
  // LLVM 22 makes loads of the entries of a vector that was loaded whole.
  if (F.hasFnAttribute(Attribute::SanitizeAddress))
    return 0;
  return alignDown(
      std::min<uint64_t>(getKnownAlignment(Base, F.getDataLayout()).value(),
                         1 << MostIndexBits),
      4);
}

/// An index that may leave the table keeps its load, so that a faulty program
/// reads what it read before.
static MaybeOp lookUpInMemory(Origins &O, LoadInst &Load, unsigned Position) {
  auto Address = tableAddressOf(Load);
  if (!Address || !O.rangeOf(Element{Address->Index}).isAllNonNegative())
    return std::nullopt;
  uint64_t Size = Address->Contents.empty()
                      ? readableBytesAt(Address->Base, *Load.getFunction())
                      : Address->Contents.size();
  return tabulate(
      O, {Address->Index}, [&](int64_t Index) -> std::optional<Byte> {
        uint64_t At = Address->Offset + Index * Address->Stride + Position / 8;
        if (At >= std::min<uint64_t>(Size, 1 << 20))
          return std::nullopt;
        if (!Address->Contents.empty())
          return constantByte(Address->Contents[At]);
        Byte Entry;
        for (auto [N, B] : enumerate(Entry))
          B = {Address->Base, unsigned(8 * At + N)};
        return Entry;
      });
}

static MaybeOp lookUpInVector(Origins &O, ExtractElementInst &Extract,
                              unsigned Position) {
  Value *Vector = Extract.getVectorOperand();
  return tabulate(O, {Extract.getIndexOperand()},
                  [&](uint64_t Index) -> std::optional<Byte> {
                    if (Index >= elementCount(Vector->getType()))
                      return std::nullopt;
                    return byteAt(O.bitsOf({Vector, unsigned(Index)}),
                                  Position);
                  });
}

/// The one bit that \p Condition tests, and whether it holds if that is set.
static std::optional<std::pair<Bit, bool>> testedBit(Origins &O,
                                                     Element Condition) {
  Condition = locate(Condition);
  auto *Compare = dyn_cast<ICmpInst>(Condition.Whole);
  if (!Compare)
    return std::pair(O.bitsOf(Condition)[0], true);
  auto *Limit = dyn_cast<ConstantInt>(locate(Condition.operand(1)).Whole);
  if (!Limit)
    return std::nullopt;
  Bits Tested = O.bitsOf(Condition.operand(0));
  while (Tested.size() > 1 && Tested.back() == Zero)
    Tested.pop_back();
  if (!Tested.back().Source || Tested.size() == Limit->getBitWidth())
    return std::nullopt;
  // The values with the top bit clear, and those with it set.
  APInt Top = APInt::getOneBitSet(Limit->getBitWidth(), Tested.size() - 1);
  APInt Below = APInt::getZero(Limit->getBitWidth());
  for (auto [N, B] : enumerate(drop_end(Tested)))
    Below.setBitVal(N, B != Zero);
  ConstantRange Clear(Top - Top, Below + 1), Set(Top, Top + Below + 1);
  for (bool IfSet : {true, false})
    if ((IfSet ? Set : Clear)
            .icmp(Compare->getPredicate(), Limit->getValue()) &&
        (IfSet ? Clear : Set)
            .icmp(Compare->getInversePredicate(), Limit->getValue()))
      return std::pair(Tested.back(), IfSet);
  return std::nullopt;
}

static unsigned indexWidth(const ByteOp &LookUp) {
  return Log2_32(LookUp.Table.size() / 8);
}

/// Two look-ups with one index, and a bit that chooses between them, are a
/// look-up in a table of twice the size.
static MaybeOp joinTables(MaybeOp Low, const MaybeOp &High, Bit Chooser) {
  if (!Low || !High || Low->Operands != High->Operands ||
      indexWidth(*Low) == MostIndexBits)
    return std::nullopt;
  Low->Operands[0][indexWidth(*Low)] = Chooser;
  Low->Table.append(High->Table);
  return Low;
}

static MaybeOp joinSelected(Origins &O, Element Select,
                            function_ref<MaybeOp(Element)> LookUpFor) {
  auto Test = testedBit(O, Select.operand(0));
  if (!Test)
    return std::nullopt;
  auto [Chooser, HoldsIfSet] = *Test;
  MaybeOp Low = LookUpFor(Select.operand(HoldsIfSet ? 2 : 1));
  return joinTables(Low, LookUpFor(Select.operand(HoldsIfSet ? 1 : 2)),
                    Chooser);
}

/// `Table >> 8 * Index`, or with another multiple.
static MaybeOp lookUpByShift(Origins &O, Element Shift, Element Table,
                             unsigned Position, unsigned Selects = 0) {
  Table = locate(Table);
  if (isa<SelectInst>(Table.Whole) && Selects < 2)
    if (auto Joined = joinSelected(O, Table, [&](Element Half) {
          return lookUpByShift(O, Shift, Half, Position, Selects + 1);
        }))
      return Joined;
  Bits Data = O.bitsOf(Table);
  Data.append(Shift.width(),
              opcodeOf(Shift) == Instruction::AShr ? Data.back() : Zero);
  bool IsConstant = isa<Constant>(Table.Whole);
  return tabulate(O, Shift.operand(1),
                  [&](uint64_t Amount) -> std::optional<Byte> {
                    // Fields of a register would first have to be spread over
                    // bytes.
                    if (Amount >= Shift.width() || (Amount % 8 && !IsConstant))
                      return std::nullopt;
                    return byteAt(Data, Amount + Position);
                  });
}

/// A byte of a v_perm_b32 whose selector is below 8.
static MaybeOp lookUpByPermute(Origins &O, Value *Permute, unsigned Position) {
  if (!match(Permute, m_Intrinsic<Intrinsic::amdgcn_perm>()))
    return std::nullopt;
  Element E{Permute};
  Bits Data = O.bitsOf(E.operand(1));
  Data.append(O.bitsOf(E.operand(0)));
  return tabulate(byteAt(O.bitsOf(E.operand(2)), Position),
                  ConstantRange::getFull(8), [&](uint64_t Selector) {
                    return Selector < 8
                               ? std::optional(byteAt(Data, 8 * Selector))
                               : std::nullopt;
                  });
}

/// Sixteen constants that the source looks up with three v_perm_b32, where two
/// will do.
static MaybeOp lookUpByPermutes(Origins &O, Value *Permute, unsigned Position) {
  MaybeOp Choice = lookUpByPermute(O, Permute, Position);
  if (!Choice || indexWidth(*Choice) != 1)
    return std::nullopt;
  auto Half = [&](unsigned N) -> MaybeOp {
    auto Start = O.startOf(byteAt(Choice->Table, 8 * N));
    if (!Start || Start->Position % 8)
      return std::nullopt;
    MaybeOp Found = lookUpByPermute(O, Start->Source, Start->Position);
    return Found && indexWidth(*Found) == 3 && isConstant(Found->Table)
               ? Found
               : std::nullopt;
  };
  return joinTables(Half(0), Half(1), Choice->Operands[0][0]);
}

static MaybeOp lookUpAt(Origins &O, Element E, unsigned Position,
                        unsigned Selects = 0) {
  E = locate(E);
  if (auto *Load = dyn_cast<LoadInst>(E.Whole))
    return lookUpInMemory(O, *Load, E.Index * E.width() + Position);
  if (auto *Extract = dyn_cast<ExtractElementInst>(E.Whole))
    return lookUpInVector(O, *Extract, Position);
  if (isa<LShrOperator, AShrOperator>(E.Whole))
    return lookUpByShift(O, E, E.operand(0), Position);
  if (isa<IntrinsicInst>(E.Whole))
    return lookUpByPermutes(O, E.Whole, Position);
  if (!isa<SelectInst>(E.Whole) || Selects == 2)
    return std::nullopt;
  return joinSelected(O, E, [&](Element Half) -> MaybeOp {
    auto Start = O.startOf(byteAt(O.bitsOf(Half), Position));
    if (!Start || Start->Position % 8)
      return std::nullopt;
    Element Inner = elementOf(*Start);
    return lookUpAt(O, Inner, Start->Position % Inner.width(), Selects + 1);
  });
}

/// Drops top bits of the index that make no difference.
static void halveTable(ByteOp &Op) {
  while (indexWidth(Op) && std::equal(Op.Table.begin() + Op.Table.size() / 2,
                                      Op.Table.end(), Op.Table.begin())) {
    Op.Table.truncate(Op.Table.size() / 2);
    Op.Operands[0][indexWidth(Op)] = AnyBit;
  }
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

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
  if (auto LookUp = lookUpAt(O, E, Position)) {
    halveTable(*LookUp);
    return LookUp;
  }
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
