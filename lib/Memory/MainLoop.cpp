//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Clones a loop's body several times, and puts the loads of all copies first.
///
///     if (may enter)
///       do { loads; copy 1; ...; copy n; } while (n more trips are certain);
///     if (any trip is left)
///       original loop
///
/// LLVM's run-time unroller is no use here: it divides by the step, and lets
/// the float operations of neighbouring copies fuse.
//===----------------------------------------------------------------------===//

#include "MainLoop.h"
#include "tandem/Memory/Fusion.h"
#include "tandem/Repair/Fences.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace tandem;

namespace {
class MainLoopEmitter {
public:
  explicit MainLoopEmitter(const UnrollPlan &Plan)
      : Plan(Plan), Header(Plan.L->getHeader()), Latch(Plan.L->getLoopLatch()),
        Preheader(Plan.L->getLoopPreheader()), Exit(Plan.L->getExitBlock()),
        Builder(Header->getContext()) {}
  void run();

private:
  BasicBlock *newBlock(StringRef Name) const {
    return BasicBlock::Create(Header->getContext(), Name, Header->getParent(),
                              Header);
  }
  /// \p V in the latest copy.
  Value *latest(Value *V) const {
    Value *Copy = Copies.lookup(V);
    return Copy ? Copy : V;
  }
  Value *inAllLanes(Value *Condition);
  void addCopy(ArrayRef<Value *> Carried, bool IsFirst);
  void hideCarriedValues();
  void moveLoadsFirst(BasicBlock &Body);
  void connect(BasicBlock &MainExit, ArrayRef<Value *> Carried);

  const UnrollPlan &Plan;
  BasicBlock *Header, *Latch, *Preheader, *Exit;
  IRBuilder<> Builder;
  ValueToValueMapTy Copies;
  /// Casts that stand for the header's phis in all copies but the first.
  SmallVector<Instruction *> Seams;
  SmallVector<Instruction *> EarlyLoads;
  SmallVector<WeakTrackingVH> MaybeDead;
};
} // namespace

Value *MainLoopEmitter::inAllLanes(Value *Condition) {
  if (!Plan.StaysTogether)
    return Condition;
  Value *Failing = nullptr;
  if (auto *Compare = dyn_cast<ICmpInst>(Condition)) {
    Failing =
        Builder.CreateICmp(Compare->getInversePredicate(),
                           Compare->getOperand(0), Compare->getOperand(1));
    MaybeDead.push_back(Compare);
  } else {
    Failing = Builder.CreateNot(Condition);
  }
  return Builder.CreateIsNull(Builder.CreateIntrinsic(
      Builder.getIntNTy(Plan.WaveSize), Intrinsic::amdgcn_ballot, Failing));
}

/// Appends one trip at the builder, and leaves the builder at its end.
void MainLoopEmitter::addCopy(ArrayRef<Value *> Carried, bool IsFirst) {
  Copies.clear();
  for (auto [Phi, V] : zip_equal(Header->phis(), Carried))
    Copies[&Phi] = IsFirst ? V
                           : Seams.emplace_back(Builder.Insert(
                                 new BitCastInst(V, V->getType())));
  for (BasicBlock *Block : Plan.Blocks)
    Copies[Block] =
        Block == Header ? Builder.GetInsertBlock() : newBlock("unrolled");
  // An alias scope that the loop declares holds only within one trip.
  bool HasScopes = any_of(Plan.Blocks, [](BasicBlock *Block) {
    return any_of(*Block, IsaPred<NoAliasScopeDeclInst>);
  });
  for (BasicBlock *Block : Plan.Blocks)
    for (Instruction &I : *Block) {
      if ((Block == Header && isa<PHINode>(I)) ||
          &I == Latch->getTerminator() || isa<NoAliasScopeDeclInst>(I))
        continue;
      auto *To = cast<BasicBlock>(Copies[Block]);
      Instruction *Copy = I.clone();
      Copy->insertInto(To, To->end());
      Copies[&I] = Copy;
      RemapInstruction(Copy, Copies,
                       RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      if (HasScopes) {
        Copy->setMetadata(LLVMContext::MD_alias_scope, nullptr);
        Copy->setMetadata(LLVMContext::MD_noalias, nullptr);
      }
      if (Plan.EarlyLoads.contains(&I))
        EarlyLoads.push_back(Copy);
      MaybeDead.push_back(Copy);
    }
  for (const TripTest &Test : Plan.Tests) {
    if (!Test.Increment)
      continue;
    auto *Sum = cast<Instruction>(Copies[Test.Increment]);
    if (ICmpInst::isSigned(Test.Predicate))
      Sum->setHasNoSignedWrap();
    else
      Sum->setHasNoUnsignedWrap();
  }
  Builder.SetInsertPoint(cast<BasicBlock>(Copies[Latch]));
}

/// A phi kept LLVM from seeing where a value came from. A fence does that now.
void MainLoopEmitter::hideCarriedValues() {
  for (Instruction *Seam : Seams) {
    Use &Carried = Seam->getOperandUse(0);
    // A constant could fold. With a second user, an operation of this copy
    // could be merged with the same one of the copy before.
    bool IsShared =
        (isa<Constant>(Carried) && !Seam->getType()->isPtrOrPtrVectorTy()) ||
        (Seam->getType()->isFPOrFPVectorTy() &&
         any_of(Carried->users(), [&](const User *U) {
           return U != Seam && !isa<PHINode, StoreInst>(U);
         }));
    if (!Seam->use_empty() && (IsShared || any_of(Seam->uses(), mayFuse)))
      hide(Carried);
    Seam->replaceAllUsesWith(Carried);
    Seam->eraseFromParent();
  }
}

void MainLoopEmitter::moveLoadsFirst(BasicBlock &Body) {
  SmallPtrSet<Value *, 32> Early(from_range, EarlyLoads);
  for (Instruction &I : reverse(Body))
    if (Early.contains(&I) && !isa<PHINode>(I))
      Early.insert_range(I.operand_values());
  BasicBlock::iterator Rest = Body.getFirstNonPHIIt();
  for (Instruction &I : make_early_inc_range(make_range(Rest, Body.end()))) {
    if (!Early.contains(&I))
      continue;
    if (&I == &*Rest)
      ++Rest;
    else
      I.moveBefore(Rest);
  }
}

/// Lets the original loop take over, unless the last copy's test ended it.
void MainLoopEmitter::connect(BasicBlock &MainExit, ArrayRef<Value *> Carried) {
  BasicBlock *Join = newBlock("unrolled.end"), *Rest = newBlock("remainder");
  Builder.SetInsertPoint(&MainExit);
  // Tested again here, so that the main loop need not keep a mask of lanes.
  Value *GoesOn = nullptr;
  for (const TripTest &Test : Plan.Tests) {
    auto *Last = cast<ICmpInst>(latest(Test.Compare));
    Value *Passes =
        Builder.CreateICmp(Test.Predicate, Last->getOperand(Test.CounterIndex),
                           Last->getOperand(1 - Test.CounterIndex));
    GoesOn = GoesOn ? Builder.CreateLogicalAnd(GoesOn, Passes) : Passes;
  }
  Builder.CreateBr(Join);
  Preheader->getTerminator()->setSuccessor(1, Join);

  Builder.SetInsertPoint(Join);
  auto Merge = [&](Value *Skipped, Value *Done) {
    PHINode *Phi = Builder.CreatePHI(Done->getType(), 2);
    Phi->addIncoming(Skipped, Preheader);
    Phi->addIncoming(Done, &MainExit);
    return Phi;
  };
  DenseMap<Value *, PHINode *> Merged;
  for (auto [Phi, V] : zip_equal(Header->phis(), Carried)) {
    int Index = Phi.getBasicBlockIndex(Preheader);
    Phi.setIncomingValue(Index,
                         Merged[V] = Merge(Phi.getIncomingValue(Index), V));
    Phi.setIncomingBlock(Index, Rest);
  }
  for (PHINode &Phi : Exit->phis()) {
    Value *V = latest(Phi.getIncomingValueForBlock(Latch));
    PHINode *Known = Merged.lookup(V);
    Phi.addIncoming(Known ? Known : Merge(PoisonValue::get(V->getType()), V),
                    Join);
  }
  Builder.CreateCondBr(Merge(Builder.getTrue(), GoesOn), Rest, Exit);
  Builder.SetInsertPoint(Rest);
  Builder.CreateBr(Header);
}

void MainLoopEmitter::run() {
  BasicBlock *Body = newBlock("unrolled"),
             *MainExit = newBlock("unrolled.exit");
  Preheader->getTerminator()->eraseFromParent();
  Builder.SetInsertPoint(Preheader);
  Builder.SetCurrentDebugLocation(Latch->getTerminator()->getDebugLoc());
  Builder.CreateCondBr(inAllLanes(Plan.MayEnter), Body, MainExit);

  Builder.SetInsertPoint(Body);
  SmallVector<Value *> Carried;
  for (PHINode &Phi : Header->phis()) {
    PHINode *Copy = Builder.CreatePHI(Phi.getType(), 2);
    Copy->addIncoming(Phi.getIncomingValueForBlock(Preheader), Preheader);
    Carried.push_back(Copy);
  }
  for (unsigned Copy = 0; Copy != Plan.Copies; ++Copy) {
    addCopy(Carried, /*IsFirst=*/!Copy);
    for (auto [Phi, V] : zip_equal(Header->phis(), Carried))
      V = latest(Phi.getIncomingValueForBlock(Latch));
  }
  for (auto [Phi, V] : zip_equal(Body->phis(), Carried))
    Phi.addIncoming(V, Builder.GetInsertBlock());

  Value *Again = nullptr;
  for (const TripTest &Test : Plan.Tests) {
    Value *Passes =
        Test.emitAgain(Builder, *cast<ICmpInst>(latest(Test.Compare)));
    Again = Again ? Builder.CreateLogicalAnd(Again, Passes) : Passes;
  }
  Builder.CreateCondBr(inAllLanes(Again), Body, MainExit);
  connect(*MainExit, Carried);

  hideCarriedValues();
  if (Plan.Blocks.size() == 1)
    moveLoadsFirst(*Body);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(MaybeDead);
}

void tandem::emitMainLoop(const UnrollPlan &Plan) {
  MainLoopEmitter(Plan).run();
}
