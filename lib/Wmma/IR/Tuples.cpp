//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps each accumulator in a register tuple of its own from the first WMMA
/// to the last. LLVM copies accumulators for three reasons, and each has its
/// remedy here: an array of them becomes one wide vector, large phis are
/// broken into scalars, and an if-else keeps the old value alive through its
/// first arm.
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "WmmaCall.h"
#include "tandem/Memory/Fusion.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/FunctionTarget.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

#define DEBUG_TYPE "tandem-wmma-phis"

using namespace llvm;
using namespace tandem;

STATISTIC(NumFrozen, "Inputs of accumulator phis that were frozen");

using TileWeb = SmallSetVector<Instruction *, 32>;

static unsigned bitsOf(const Value *V) {
  return V->getType()->getPrimitiveSizeInBits().getKnownMinValue();
}

/// The instructions that carry or repack whole accumulators around \p W, except
/// those in \p Seen.
static TileWeb webAround(const WmmaCall &W, SmallPtrSetImpl<Value *> &Seen) {
  unsigned TileBits = bitsOf(&W.call());
  TileWeb Result;
  auto Add = [&](Value *V) {
    if (isa<PHINode, BitCastInst, ShuffleVectorInst, ExtractElementInst,
            InsertElementInst>(V) &&
        bitsOf(V) != 0 && bitsOf(V) % TileBits == 0 && Seen.insert(V).second)
      Result.insert(cast<Instruction>(V));
  };
  Add(W.c());
  for_each(W.call().users(), Add);
  for (unsigned I = 0; I < Result.size(); ++I) {
    for_each(Result[I]->operands(), Add);
    for_each(Result[I]->users(), Add);
  }
  return Result;
}

namespace {
/// Some bits of a value.
struct Slice {
  Value *Whole;
  unsigned Offset;
};

/// Replaces the wide phis of a web with one phi for each accumulator.
class PhiSplitter {
public:
  explicit PhiSplitter(FixedVectorType &Tile)
      : Tile(Tile), TileBits(Tile.getPrimitiveSizeInBits()),
        Builder(Tile.getContext()) {}

  bool split(const TileWeb &Values);

private:
  std::optional<Slice> throughShuffle(ShuffleVectorInst &Shuffle,
                                      unsigned Offset) const;
  std::optional<Slice> sourceOf(Slice Part) const;
  Slice originOf(Slice Part) const;
  Constant *constantAt(Slice Origin) const;
  Value *tileAt(Slice Origin, Instruction &Before);
  void rebuildAtUses(PHINode &Wide);

  FixedVectorType &Tile;
  unsigned TileBits;
  IRBuilder<> Builder;
  MapVector<Value *, SmallVector<Value *, 4>> TilesOf;
};
} // namespace

std::optional<Slice> PhiSplitter::throughShuffle(ShuffleVectorInst &Shuffle,
                                                 unsigned Offset) const {
  unsigned Element = Shuffle.getType()->getScalarSizeInBits();
  if (TileBits % Element != 0)
    return std::nullopt;
  ArrayRef<int> Mask =
      Shuffle.getShuffleMask().slice(Offset / Element, TileBits / Element);
  if (Mask[0] < 0 || !equal(Mask, seq<int>(Mask[0], Mask[0] + Mask.size())))
    return std::nullopt;
  unsigned Start = Mask[0] * Element, Width = bitsOf(Shuffle.getOperand(0));
  if (Start % TileBits != 0 || Width % TileBits != 0)
    return std::nullopt;
  return Slice{Shuffle.getOperand(Start / Width), Start % Width};
}

/// Where \p Part comes from, if its instruction only moves it.
std::optional<Slice> PhiSplitter::sourceOf(Slice Part) const {
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(Part.Whole))
    return throughShuffle(*Shuffle, Part.Offset);
  if (auto *Cast = dyn_cast<BitCastInst>(Part.Whole))
    return Slice{Cast->getOperand(0), Part.Offset};
  if (!isa<ExtractElementInst, InsertElementInst>(Part.Whole))
    return std::nullopt;

  auto *I = cast<Instruction>(Part.Whole);
  Value *Vector = I->getOperand(0);
  unsigned Element = Vector->getType()->getScalarSizeInBits();
  auto *Index = dyn_cast<ConstantInt>(I->getOperand(I->getNumOperands() - 1));
  if (!Index || Index->uge(bitsOf(Vector) / Element))
    return std::nullopt;
  unsigned Start = Index->getZExtValue() * Element;
  if (isa<ExtractElementInst>(I))
    return Slice{Vector, Start + Part.Offset};
  if (Start + Element <= Part.Offset || Start >= Part.Offset + TileBits)
    return Slice{Vector, Part.Offset};
  if (Element % TileBits == 0)
    return Slice{I->getOperand(1), Part.Offset - Start};
  return std::nullopt;
}

Slice PhiSplitter::originOf(Slice Part) const {
  while (std::optional<Slice> Source = sourceOf(Part))
    Part = *Source;
  return Part;
}

/// The tile at \p Origin if it is constant, even if set one element at a time.
Constant *PhiSplitter::constantAt(Slice Origin) const {
  unsigned Element = Origin.Whole->getType()->getScalarSizeInBits();
  if (!Origin.Whole->getType()->isVectorTy() || TileBits % Element != 0)
    return nullptr;
  SmallVector<Constant *, WmmaSide> Parts;
  for (unsigned Bit = 0; Bit < TileBits; Bit += Element) {
    Value *Part =
        findScalarElement(Origin.Whole, (Origin.Offset + Bit) / Element);
    if (!isa_and_present<Constant>(Part))
      return nullptr;
    Parts.push_back(cast<Constant>(Part));
  }
  return ConstantVector::get(Parts);
}

Value *PhiSplitter::tileAt(Slice Origin, Instruction &Before) {
  assert(Origin.Offset + TileBits <= bitsOf(Origin.Whole) && "past the end");
  if (auto *Split = TilesOf.find(Origin.Whole); Split != TilesOf.end())
    return Split->second[Origin.Offset / TileBits];
  Builder.SetInsertPoint(&Before);
  if (Constant *Known = constantAt(Origin))
    return Builder.CreateBitCast(Known, &Tile);
  unsigned Element = Tile.getScalarSizeInBits();
  Value *Elements = Builder.CreateBitCast(
      Origin.Whole, FixedVectorType::get(Tile.getElementType(),
                                         bitsOf(Origin.Whole) / Element));
  if (Elements->getType() == &Tile)
    return Elements;
  return Builder.CreateShuffleVector(
      Elements,
      createSequentialMask(Origin.Offset / Element, Tile.getNumElements(), 0));
}

void PhiSplitter::rebuildAtUses(PHINode &Wide) {
  for (Use &U : make_early_inc_range(Wide.uses())) {
    // The phis that use a wide phi are in its web, and go away with it.
    if (isa<PHINode>(U.getUser()))
      continue;
    Builder.SetInsertPoint(cast<Instruction>(U.getUser()));
    U.set(Builder.CreateBitCast(concatenateVectors(Builder, TilesOf[&Wide]),
                                Wide.getType()));
  }
}

bool PhiSplitter::split(const TileWeb &Values) {
  for (Instruction *I : Values)
    if (auto *Wide = dyn_cast<PHINode>(I); Wide && bitsOf(Wide) > TileBits) {
      Builder.SetInsertPoint(Wide);
      for (unsigned Offset = 0; Offset < bitsOf(Wide); Offset += TileBits)
        TilesOf[Wide].push_back(Builder.CreatePHI(&Tile, 2));
    }
  if (TilesOf.empty())
    return false;

  for (auto &[Wide, Tiles] : TilesOf)
    for (auto [Index, Part] : enumerate(Tiles)) {
      auto *Old = cast<PHINode>(Wide), *New = cast<PHINode>(Part);
      for (auto [In, From] : zip(Old->incoming_values(), Old->blocks())) {
        int Known = New->getBasicBlockIndex(From);
        New->addIncoming(
            Known >= 0 ? New->getIncomingValue(Known)
                       : tileAt(originOf({In, unsigned(Index) * TileBits}),
                                *From->getTerminator()),
            From);
      }
    }
  SmallVector<WeakTrackingVH> MaybeDead;
  for (Instruction *I : Values) {
    if (isa<PHINode>(I))
      continue;
    if (bitsOf(I) == TileBits && sourceOf({I, 0})) {
      Value *Part = tileAt(originOf({I, 0}), *I);
      Builder.SetInsertPoint(I);
      I->replaceAllUsesWith(Builder.CreateBitCast(Part, I->getType()));
    }
    MaybeDead.push_back(I);
  }
  for (Value *Wide : make_first_range(TilesOf))
    rebuildAtUses(*cast<PHINode>(Wide));
  for (Value *Wide : make_first_range(TilesOf)) {
    Wide->replaceAllUsesWith(PoisonValue::get(Wide->getType()));
    cast<PHINode>(Wide)->eraseFromParent();
  }
  for (ArrayRef<Value *> Tiles : make_second_range(TilesOf))
    for (Value *Part : Tiles)
      if (Value *Only = cast<PHINode>(Part)->hasConstantValue();
          isa_and_present<Constant>(Only)) {
        Part->replaceAllUsesWith(Only);
        cast<PHINode>(Part)->eraseFromParent();
      }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(MaybeDead);
  return true;
}

static bool splitWidePhis(Function &F) {
  bool Changed = false;
  SmallPtrSet<Value *, 32> Seen;
  for (const WmmaCall &W : wmmaCallsIn(F)) {
    auto *Tile = cast<FixedVectorType>(W.call().getType());
    if (PhiSplitter(*Tile).split(webAround(W, Seen))) {
      Seen.clear();
      Changed = true;
    }
  }
  return Changed;
}

/// The accumulator that \p Arm starts from to compute \p Result.
static Value *startOf(Value *Result, const BasicBlock &Arm) {
  for (std::optional<WmmaCall> W = WmmaCall::match(Result);
       W && W->call().getParent() == &Arm; W = WmmaCall::match(Result))
    Result = W->c();
  auto *Start = dyn_cast<Instruction>(Result);
  return Start && Start->getParent() != &Arm ? Start : nullptr;
}

/// Turns `if (c) First; else Second;` into `if (c) First; if (!c) Second;`, as
/// the structurizer would, but with Second going on from what First left.
static void sequenceArms(BranchInst &Branch, BasicBlock &Join) {
  BasicBlock *Head = Branch.getParent(), *First = Branch.getSuccessor(0),
             *Second = Branch.getSuccessor(1);
  auto *Between = BasicBlock::Create(Head->getContext(), "between",
                                     Head->getParent(), Second);
  IRBuilder<> Builder(Between);
  for (PHINode &Phi : Join.phis()) {
    Value *Start = Phi.getType()->isVectorTy()
                       ? startOf(Phi.getIncomingValueForBlock(Second), *Second)
                       : nullptr;
    int FromFirst = Phi.getBasicBlockIndex(First);
    PHINode *Carried = Builder.CreatePHI(Phi.getType(), 2);
    if (Start && cast<Instruction>(Start)->getParent() == Between)
      Start = nullptr;
    Carried->addIncoming(Phi.getIncomingValue(FromFirst), First);
    Carried->addIncoming(Start ? Start : PoisonValue::get(Phi.getType()), Head);
    Phi.setIncomingValue(FromFirst, Carried);
    Phi.setIncomingBlock(FromFirst, Between);
    if (!Start)
      continue;
    if (Phi.getIncomingValueForBlock(Second) == Start)
      Phi.setIncomingValueForBlock(Second, Carried);
    Start->replaceUsesWithIf(Carried, [&](Use &U) {
      return cast<Instruction>(U.getUser())->getParent() == Second;
    });
  }
  Builder.CreateCondBr(Branch.getCondition(), &Join, Second);
  Branch.setSuccessor(1, Between);
  First->getTerminator()->replaceSuccessorWith(&Join, Between);
}

/// The block where both arms of \p Head end, if each is one plain block.
static BasicBlock *joinOfArms(BasicBlock &Head) {
  auto *Branch = dyn_cast<BranchInst>(Head.getTerminator());
  if (!Branch || !Branch->isConditional())
    return nullptr;
  BasicBlock *Join = Branch->getSuccessor(0)->getSingleSuccessor();
  bool ArePlain = all_of(successors(Branch), [&](BasicBlock *Arm) {
    return Arm->getSinglePredecessor() && Arm->getSingleSuccessor() == Join &&
           Arm->phis().empty() &&
           !Arm->getTerminator()->hasMetadata("llvm.loop");
  });
  return ArePlain && Join != &Head ? Join : nullptr;
}

/// With the arms in sequence, what only the second arm and the code after both
/// need can sink out of \p Head. Says whether that may part a product from its
/// sum.
static bool sequencingMayChangeFusion(const BasicBlock &Head) {
  enum : unsigned { InSecond = 1, Later = 2, Stays = 4 };
  const BasicBlock *First = Head.getTerminator()->getSuccessor(0),
                   *Second = Head.getTerminator()->getSuccessor(1);
  DenseMap<const Instruction *, unsigned> NeededAt;
  auto PlaceOf = [&](const Use &U) -> unsigned {
    const auto *User = cast<Instruction>(U.getUser());
    const BasicBlock *Block = User->getParent();
    if (const auto *Phi = dyn_cast<PHINode>(User)) {
      Block = Phi->getIncomingBlock(U);
      if (Block == First)
        return InSecond | Later;
    }
    return Block == &Head    ? NeededAt.lookup_or(User, Stays)
           : Block == First  ? Stays
           : Block == Second ? InSecond
                             : Later;
  };
  for (const Instruction &I : reverse(Head)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (I.isTerminator() || isa<PHINode>(I) || I.mayHaveSideEffects() ||
        (Call && Call->isConvergent()))
      continue;
    unsigned Places = 0;
    for (const Use &U : I.uses())
      Places |= PlaceOf(U);
    if (Places == (InSecond | Later) && takesPartInFusion(I))
      return true;
    NeededAt[&I] = Places;
  }
  return false;
}

static bool runsWmma(BasicBlock *Block) {
  return any_of(*Block, [](Instruction &I) { return WmmaCall::match(&I); });
}

bool tandem::separateAccumulators(Function &F,
                                  FunctionAnalysisManager &Analyses) {
  // LLVM does the same for divergent branches, after instruction selection.
  auto &Uniformity = Analyses.getResult<UniformityInfoAnalysis>(F);
  SmallVector<BasicBlock *> Heads;
  for (BasicBlock &Block : F)
    if (joinOfArms(Block) && !Uniformity.hasDivergentTerminator(Block) &&
        any_of(successors(&Block), runsWmma) &&
        !sequencingMayChangeFusion(Block))
      Heads.push_back(&Block);

  bool Changed = splitWidePhis(F);
  for (BasicBlock *Head : Heads)
    sequenceArms(cast<BranchInst>(*Head->getTerminator()), *joinOfArms(*Head));
  return Changed || !Heads.empty();
}

bool tandem::keepAccumulatorPhisWhole(Function &F, const TargetMachine &TM,
                                      function_ref<bool()> IsSkipped) {
  SmallVector<WmmaCall> Calls = wmmaCallsIn(F);
  if (Calls.empty() || !chipOf(F, &TM) ||
      optionsOrOff(F).Wmma == WmmaMode::Keep || IsSkipped())
    return false;
  bool Changed = false;
  SmallPtrSet<Value *, 32> Seen;
  for (const WmmaCall &W : Calls)
    for (Instruction *I : webAround(W, Seen)) {
      auto *Phi = dyn_cast<PHINode>(I);
      for (unsigned In = 0; Phi && In < Phi->getNumIncomingValues(); ++In) {
        // amdgpu-codegenprepare breaks phis that have these as inputs.
        Value *Input = Phi->getIncomingValue(In);
        if (!isa<Constant, InsertElementInst, ShuffleVectorInst>(Input))
          continue;
        ++NumFrozen;
        LLVM_DEBUG(dbgs() << "keeping whole " << *Phi << '\n');
        BasicBlock *From = Phi->getIncomingBlock(In);
        Phi->setIncomingValueForBlock(
            From,
            new FreezeInst(Input, "", From->getTerminator()->getIterator()));
        Changed = true;
      }
    }
  return Changed;
}
