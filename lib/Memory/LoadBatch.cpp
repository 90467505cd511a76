//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Walks the acyclic blocks that a point dominates.
///
/// A block is entered once all its predecessors have been passed. So the walk
/// ends by itself at a loop, at a path from elsewhere, and behind a barrier.
//===----------------------------------------------------------------------===//

#include "LoadBatch.h"
#include "Loads.h"
#include "tandem/Memory/Fusion.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace tandem;

/// These keep the step linear, and the code that it adds short.
static constexpr unsigned MaxWalk = 1000, MaxMembers = 32, MaxWriters = 32,
                          MaxSlice = 40, MaxGuardEdges = 16;
/// For one condition or address: the instructions that were under a guard, and
/// that all lanes would run.
static constexpr unsigned MaxSpeculated = 10;

namespace {
class BatchFinder {
public:
  BatchFinder(Instruction &Start, const BatchContext &Context)
      : Context(Context), Home(*Start.getParent()) {
    Batch.Start = &Start;
  }
  LoadBatch run();

private:
  /// What holds at a point of the walk.
  struct State {
    Guard When;
    bool HasWaited = false;
    unsigned PassedEdges = 0;
  };

  bool pass(BasicBlock::iterator From, State &Now);
  void leave(BasicBlock &Block, const State &Now);
  void simplify(Guard &When) const;
  bool canCompute(Value *V, const BasicBlock *Guarded,
                  SmallPtrSetImpl<Value *> &Slice) const;
  bool speculatesLittle(const SmallPtrSetImpl<Value *> &Slice,
                        const BasicBlock *Guarded) const;
  bool canCompute(const Guard &When, SmallPtrSetImpl<Value *> &Branches) const;
  bool canStartEarly(Instruction &Load, const Guard &When) const;

  const BatchContext &Context;
  BasicBlock &Home;
  LoadBatch Batch;
  DenseMap<BasicBlock *, State> States;
  /// Loaded values that nothing has waited for.
  SmallPtrSet<Value *, 16> InFlight;
  SmallVector<Instruction *> Writers;
  unsigned Walked = 0;
};
} // namespace

/// Whether \p V can be had at the start. Instructions of \p Guarded will run
/// under their own guard; any others must be safe in all lanes.
bool BatchFinder::canCompute(Value *V, const BasicBlock *Guarded,
                             SmallPtrSetImpl<Value *> &Slice) const {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || (I != Batch.Start && Context.Dominators.dominates(I, Batch.Start)))
    return true;
  if (!Slice.insert(I).second)
    return true;
  return Slice.size() <= MaxSlice && dependsOnlyOnOperands(*I) &&
         !Context.Loads.contains(I) && !takesPartInFusion(*I) &&
         (I->getParent() == Guarded || isSafeToSpeculativelyExecute(I)) &&
         all_of(I->operand_values(), [&](Value *Operand) {
           return canCompute(Operand, Guarded, Slice);
         });
}

bool BatchFinder::speculatesLittle(const SmallPtrSetImpl<Value *> &Slice,
                                   const BasicBlock *Guarded) const {
  return count_if(Slice, [&](Value *V) {
           BasicBlock *Block = cast<Instruction>(V)->getParent();
           return Block != Guarded && !States.lookup(Block).When.empty();
         }) <= MaxSpeculated;
}

bool BatchFinder::canCompute(const Guard &When,
                             SmallPtrSetImpl<Value *> &Branches) const {
  return all_of(When, [&](const BranchEdge &Edge) {
    SmallPtrSet<Value *, 16> Slice;
    return !Branches.insert(Edge.Branch).second ||
           (Branches.size() <= MaxGuardEdges &&
            canCompute(Edge.Branch->getCondition(), nullptr, Slice) &&
            speculatesLittle(Slice, nullptr) &&
            canCompute(Batch.BranchGuards.at(Edge.Branch), Branches));
  });
}

bool BatchFinder::canStartEarly(Instruction &Load, const Guard &When) const {
  SmallPtrSet<Value *, 16> Slice, Branches;
  auto Clobbers = [&](Instruction *Writer) {
    return mayShareMemory(*Writer, Load) &&
           isModSet(Context.Aliases.getModRefInfo(
               Writer, MemoryLocation::getOrNone(&Load)));
  };
  return all_of(Load.operand_values(),
                [&](Value *Operand) {
                  return canCompute(Operand, Load.getParent(), Slice);
                }) &&
         speculatesLittle(Slice, Load.getParent()) &&
         canCompute(When, Branches) && none_of(Writers, Clobbers);
}

/// \returns whether loads may move up through the rest of the block.
bool BatchFinder::pass(BasicBlock::iterator From, State &Now) {
  BasicBlock &Block = *From->getParent();
  // Within a block, the scheduler moves loads above waits by itself.
  bool IsLate = Now.HasWaited, IsOpen = true;
  for (Instruction &I : make_range(From, Block.end())) {
    IsOpen &= ++Walked <= MaxWalk && Writers.size() <= MaxWriters &&
              Batch.Members.size() < MaxMembers && !stopsLoads(I);
    if (!IsOpen && (&Block != &Home || Batch.NextStart))
      break;
    if (isWriter(I))
      Writers.push_back(&I);
    if (any_of(I.operand_values(),
               [&](Value *V) { return InFlight.contains(V); })) {
      // A phi of less than a dword shares its register, or is extended.
      if (isRenaming(I) &&
          !(isa<PHINode>(I) && I.getType()->getScalarSizeInBits() < 32 &&
            !I.getType()->isPointerTy()))
        InFlight.insert(&I);
      else
        Now.HasWaited = true;
    }
    if (!Context.Loads.contains(&I))
      continue;
    if (&I != Batch.Start && !(IsOpen && canStartEarly(I, Now.When))) {
      if (&Block == &Home && !Batch.NextStart)
        Batch.NextStart = &I;
      continue;
    }
    InFlight.insert(&I);
    if (&Block != &Home)
      Batch.Members.push_back(
          {&I, Now.When, IsLate, unsigned(Batch.Blocks.size())});
  }
  return IsOpen;
}

/// Replaces both edges of a branch by the guard of that branch.
void BatchFinder::simplify(Guard &When) const {
  for (unsigned Index = 0; Index < When.size(); ++Index) {
    BranchInst *Branch = When[Index].Branch;
    if (!is_contained(When, BranchEdge{Branch, 1 - When[Index].Successor}))
      continue;
    erase_if(When, [&](const BranchEdge &E) { return E.Branch == Branch; });
    append_range(When, Batch.BranchGuards.at(Branch));
    return simplify(When);
  }
}

void BatchFinder::leave(BasicBlock &Block, const State &Now) {
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (!Branch)
    return;
  Batch.BranchGuards[Branch] = Now.When;
  for (unsigned Index = 0; Index != Branch->getNumSuccessors(); ++Index) {
    BasicBlock *Next = Branch->getSuccessor(Index);
    State &Then = States[Next];
    if (Branch->isConditional())
      Then.When.push_back({Branch, Index});
    else
      append_range(Then.When, Now.When);
    Then.HasWaited |= Now.HasWaited;
    if (Next->hasNPredecessors(++Then.PassedEdges) && Next != &Home &&
        Context.Loops.getLoopFor(Next) == Context.Loops.getLoopFor(&Home)) {
      simplify(Then.When);
      Batch.Blocks.push_back(Next);
    }
  }
}

LoadBatch BatchFinder::run() {
  Batch.Blocks.push_back(&Home);
  for (unsigned Index = 0; Index != Batch.Blocks.size(); ++Index) {
    BasicBlock &Block = *Batch.Blocks[Index];
    State Now = States.lookup(&Block);
    if (pass(Index ? Block.begin() : Batch.Start->getIterator(), Now))
      leave(Block, Now);
  }
  Batch.trim();
  return std::move(Batch);
}

void LoadBatch::trim() {
  while (!Members.empty() && !Members.back().IsLate)
    Members.pop_back();
  Blocks.truncate(Members.empty() ? 0 : Members.back().BlocksBefore);
}

void LoadBatch::dropLastLate() {
  Members.pop_back();
  trim();
}

LoadBatch tandem::findBatch(Instruction &Start, const BatchContext &Context) {
  return BatchFinder(Start, Context).run();
}
