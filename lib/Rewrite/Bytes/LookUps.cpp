//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Recognises a byte that is read from a small table: in memory, in a vector,
/// by a shift, or by v_perm_b32.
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
              isa<AShrOperator>(Shift.Whole) ? Data.back() : Zero);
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

static MaybeOp findLookUp(Origins &O, Element E, unsigned Position,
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
    return findLookUp(O, Inner, Start->Position % Inner.width(), Selects + 1);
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

MaybeOp bytes::lookUpAt(Origins &O, Element E, unsigned Position) {
  MaybeOp Found = findLookUp(O, E, Position);
  if (Found)
    halveTable(*Found);
  return Found;
}
