//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Writes the code with which two rows of lanes share the loads of a tile.
//===----------------------------------------------------------------------===//

#include "RowExchange.h"
#include "ByteMoves.h"
#include "tandem/Target/FunctionTarget.h"
#include "tandem/Target/Step.h"
#include "tandem/Wmma/Lowering.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>
#include <set>

using namespace llvm;
using namespace tandem;

/// The selectors with which permlanex16 reads the same lane of the other row.
static constexpr uint32_t LowLanes = 0x76543210, HighLanes = 0xfedcba98;

/// One register of a tile, as bytes of pairs and not of parts.
using Word = std::array<PartByte, 4>;

/// Calls \p Visit with the word of each register of \p Tile, and with whether
/// the odd rows load it. Fails if each row would load some bytes of a register.
static bool forEachWord(const LoadedTile &Tile,
                        function_ref<void(const Word &, bool)> Visit) {
  for (ArrayRef<PartByte> Rest = Tile.Bytes; !Rest.empty();
       Rest = Rest.drop_front(4)) {
    unsigned Row = Rest.front().Part % 2;
    Word Bytes;
    for (auto [To, From] : zip_first(Bytes, Rest)) {
      if (From.Part % 2 != Row)
        return false;
      To = {From.Part / 2, From.Byte};
    }
    Visit(Bytes, Row);
  }
  return true;
}

static Instruction *userOf(const Use *U) {
  return cast<Instruction>(U->getUser());
}

RowExchange::RowExchange(Step &S)
    : Dominators(S.get<DominatorTreeAnalysis>()), Loops(S.get<LoopAnalysis>()),
      Evolution(S.get<ScalarEvolutionAnalysis>()), Builder(S.F.getContext()),
      WaveSize(waveSizeOf(S.F, &S.Target)) {
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&S.F))
    for (Instruction &I : *Block)
      Positions.try_emplace(&I, Positions.size());
}

bool RowExchange::isAvailableAt(const Value *V,
                                const Instruction *Place) const {
  const auto *Def = dyn_cast<Instruction>(V);
  if (!Def || Def->getParent() != Place->getParent())
    return Dominators.dominates(V, Place);
  return Positions.lookup(Def) <= Positions.lookup(Place);
}

/// Each block swaps for itself, so that a tile waits in half the registers.
MapVector<BasicBlock *, SmallVector<RowExchange::TileUse>>
RowExchange::usesByBlock(const TileLoads &Loads) const {
  MapVector<BasicBlock *, SmallVector<TileUse>> Result;
  for (const LoadedTile &Tile : Loads.Tiles)
    for (Use *U : Tile.Uses)
      Result[userOf(U)->getParent()].emplace_back(U, &Tile);
  auto OrderOf = [&](const Use *U) {
    return std::pair(Positions.lookup(userOf(U)), U->getOperandNo());
  };
  for (SmallVector<TileUse> &Uses : make_second_range(Result))
    sort(Uses, [&](const TileUse &L, const TileUse &R) {
      return OrderOf(L.first) < OrderOf(R.first);
    });
  return Result;
}

RowExchange::AddressKey RowExchange::keyOf(const LoadPart &Even,
                                           const LoadPart &Odd) const {
  Address P = addressOf(Even), Q = addressOf(Odd);
  return {Evolution.getSCEV(P.Base), Evolution.getSCEV(Q.Base),
          Q.Offset - P.Offset};
}

/// The earlier of the two loads if both addresses are known there.
Instruction *RowExchange::placeOf(const LoadPart &Even,
                                  const LoadPart &Odd) const {
  bool EvenIsFirst = isAvailableAt(Even.Load, Odd.Load);
  const LoadPart &First = EvenIsFirst ? Even : Odd;
  const LoadPart &Last = EvenIsFirst ? Odd : Even;
  return isAvailableAt(addressOf(Last).Base, First.Load) ? First.Load
                                                         : Last.Load;
}

SmallMapVector<BasicBlock *, unsigned, 2>
RowExchange::countSwaps(const TileLoads &Loads) const {
  SmallMapVector<BasicBlock *, unsigned, 2> Result;
  for (auto &[Block, Uses] : usesByBlock(Loads)) {
    for (unsigned I = 0; I < Loads.Parts.size(); I += 2)
      if (!isAvailableAt(placeOf(Loads.Parts[I], Loads.Parts[I + 1]),
                         userOf(Uses.front().first)))
        return {};
    std::set<Word> Words;
    for (const LoadedTile *Tile : make_second_range(Uses))
      if (!forEachWord(*Tile, [&](const Word &W, bool) { Words.insert(W); }))
        return {};
    Result[Block] = Words.size();
  }
  return Result;
}

/// In wave32 it is a constant, which tandem-wmma-masks can keep in VCC.
Value *RowExchange::isOddRow() {
  if (WaveSize == 32)
    return Builder.CreateIntrinsic(Builder.getInt1Ty(),
                                   Intrinsic::amdgcn_inverse_ballot,
                                   Builder.getInt32(OddRowMask));
  Value *Lane = Builder.getInt32(0);
  for (Intrinsic::ID Count :
       {Intrinsic::amdgcn_mbcnt_lo, Intrinsic::amdgcn_mbcnt_hi})
    Lane = Builder.CreateIntrinsic(Count, {Builder.getInt32(~0U), Lane});
  return Builder.CreateIsNotNull(Builder.CreateAnd(Lane, WmmaSide));
}

/// The address at the builder's place, with all but a constant outside loops.
Value *RowExchange::addressOfPair(const LoadPart &Even, const LoadPart &Odd) {
  Address P = addressOf(Even), Q = addressOf(Odd);
  Instruction *Place = &*Builder.GetInsertPoint();
  Instruction *&Base = Addresses[keyOf(Even, Odd)];
  if (!Base || !isAvailableAt(Base, Place)) {
    IRBuilderBase::InsertPointGuard Guard(Builder);
    bool Moved = false;
    for (Loop *L = Loops.getLoopFor(Place->getParent());
         L && L->getLoopPredecessor(); L = L->getParentLoop()) {
      Instruction *Before = L->getLoopPredecessor()->getTerminator();
      if (!L->makeLoopInvariant(P.Base, Moved, Before) ||
          !L->makeLoopInvariant(Q.Base, Moved, Before))
        break;
      Builder.SetInsertPoint(Before);
    }
    Value *Other = Builder.CreatePtrAdd(
        Q.Base,
        ConstantInt::getSigned(Builder.getInt32Ty(), Q.Offset - P.Offset));
    Base = Builder.Insert(SelectInst::Create(isOddRow(), Other, P.Base));
    Positions[Base] = Positions.lookup(&*Builder.GetInsertPoint());
  }
  return Builder.CreatePtrAdd(
      Base, ConstantInt::getSigned(Builder.getInt32Ty(), P.Offset));
}

Value *RowExchange::loadPair(const LoadPart &Even, const LoadPart &Odd) {
  assert(Even.Bytes == Odd.Bytes && "the rows would load different sizes");
  Builder.SetInsertPoint(placeOf(Even, Odd));
  Type *Ty = Builder.getIntNTy(8 * Even.Bytes);
  if (Even.Bytes > 4)
    Ty = FixedVectorType::get(Builder.getInt32Ty(), Even.Bytes / 4);
  LoadInst *Load = Builder.CreateAlignedLoad(
      Ty, addressOfPair(Even, Odd),
      std::min(commonAlignment(Even.Load->getAlign(), Even.Offset),
               commonAlignment(Odd.Load->getAlign(), Odd.Offset)));
  Load->setAAMetadata(
      Even.Load->getAAMetadata().merge(Odd.Load->getAAMetadata()));
  return Load;
}

Value *RowExchange::swapRows(Value *Register) {
  Type *Ty = Register->getType();
  return Builder.CreateIntrinsic(
      Ty, Intrinsic::amdgcn_permlanex16,
      {PoisonValue::get(Ty), Register, Builder.getInt32(LowLanes),
       Builder.getInt32(HighLanes), Builder.getFalse(), Builder.getFalse()});
}

void RowExchange::rewrite(const TileLoads &Loads) {
  assert(!countSwaps(Loads).empty() && "these pairs cannot be shared");
  SmallVector<Value *, 16> Pairs;
  for (unsigned I = 0; I < Loads.Parts.size(); I += 2)
    Pairs.push_back(loadPair(Loads.Parts[I], Loads.Parts[I + 1]));

  for (auto &[Block, Uses] : usesByBlock(Loads)) {
    // What this lane loaded, and what the other row did.
    std::map<Word, std::pair<Value *, Value *>> Swapped;
    auto Assemble = [&](const LoadedTile &Tile) {
      Value *IsOdd = isOddRow();
      Value *Registers = PoisonValue::get(
          FixedVectorType::get(Builder.getInt32Ty(), Tile.Bytes.size() / 4));
      unsigned Index = 0;
      forEachWord(Tile, [&](const Word &Bytes, bool IsFromOddRows) {
        auto &[Own, Other] = Swapped[Bytes];
        if (!Own) {
          Own = gatherWord(Builder, map_to_vector<4>(Bytes, [&](PartByte At) {
                             return ValueByte{Pairs[At.Part], At.Byte};
                           }));
          Other = swapRows(Own);
        }
        Value *Register = IsFromOddRows
                              ? Builder.CreateSelect(IsOdd, Own, Other)
                              : Builder.CreateSelect(IsOdd, Other, Own);
        Registers = Builder.CreateInsertElement(Registers, Register, Index++);
      });
      return Registers;
    };
    SmallDenseMap<const LoadedTile *, Value *> Assembled;
    for (auto [U, Tile] : Uses) {
      Value *&New = Assembled[Tile];
      if (!New) {
        Builder.SetInsertPoint(userOf(U));
        New = Builder.CreateBitCast(Assemble(*Tile), U->get()->getType());
      }
      Replaced.emplace_back(U->get());
      U->set(New);
    }
  }
}

void RowExchange::finish() {
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
}
