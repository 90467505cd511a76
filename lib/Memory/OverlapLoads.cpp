//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem-overlap-loads: starts guarded loads before the first wait.
///
///     if (a) x = f(p[i]);            if (a) u = p[i];
///     if (b) y = f(p[j]);     =>     if (b) v = p[j];
///                                    x = a ? f(u) : x;  y = b ? f(v) : y;
///
/// Each load gets a branch of its own, which is taken in exactly the lanes that
/// reached it before. That branch holds only the address and the load, so
/// nothing in it waits. All users stay in their blocks.
//===----------------------------------------------------------------------===//

#include "EmptiedBranches.h"
#include "LoadBatch.h"
#include "Loads.h"
#include "RegisterRoom.h"
#include "tandem/Memory/Fusion.h"
#include "tandem/Target/Step.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace tandem;

namespace tandem {
void overlapLoads(Step &S);
} // namespace tandem

/// In one function. Each new branch updates the dominators of all that follows.
static constexpr unsigned MaxGuardedLoads = 512;

namespace {
/// Emits the loads of one batch before its start.
class BatchEmitter {
public:
  BatchEmitter(LoadBatch &Batch, BatchContext &Context, MovedLoads &Moved,
               SmallVectorImpl<WeakTrackingVH> &MaybeDead)
      : Batch(Batch), Context(Context), Moved(Moved), MaybeDead(MaybeDead),
        Builder(Batch.Start) {}

  void run();

private:
  bool isAvailable(Value *V) const;
  void moveUp(Value *V);
  void moveUpInputs(Instruction &I, SmallSetVector<Instruction *, 8> &Own);
  Value *conditionOf(const Guard &When);
  void emitGuarded(ArrayRef<Instruction *> Loads, const Guard &When);
  void replace(Instruction &Load, Instruction &Early, BasicBlock &Head);

  LoadBatch &Batch;
  BatchContext &Context;
  MovedLoads &Moved;
  SmallVectorImpl<WeakTrackingVH> &MaybeDead;
  IRBuilder<> Builder;
  DenseMap<std::pair<BranchInst *, unsigned>, Value *> EdgeConditions;
};

class LoadOverlapper {
public:
  explicit LoadOverlapper(Step &S)
      : S(S), Context{{},
                      S.get<DominatorTreeAnalysis>(),
                      S.get<LoopAnalysis>(),
                      S.get<AAManager>()} {}
  void run();

private:
  Instruction *tryFrom(Instruction &Start);
  bool fit(LoadBatch &Batch);
  void retireLoads();

  Step &S;
  BatchContext Context;
  std::optional<RegisterRoom> Room;
  MovedLoads Moved;
  /// The last guarded load of each batch that is in a loop.
  SmallVector<WeakVH> LastInLoops;
  SmallVector<WeakTrackingVH> MaybeDead;
};
} // namespace

bool BatchEmitter::isAvailable(Value *V) const {
  auto *I = dyn_cast<Instruction>(V);
  return !I || Context.Dominators.dominates(I, Batch.Start);
}

void BatchEmitter::moveUp(Value *V) {
  if (isAvailable(V))
    return;
  auto *I = cast<Instruction>(V);
  for (Value *Operand : I->operand_values())
    moveUp(Operand);
  I->dropUBImplyingAttrsAndMetadata();
  I->moveBefore(Batch.Start->getIterator());
}

/// Moves up what \p I reads from other blocks, and lists the rest in \p Own.
void BatchEmitter::moveUpInputs(Instruction &I,
                                SmallSetVector<Instruction *, 8> &Own) {
  if (Own.contains(&I))
    return;
  for (Value *V : I.operand_values()) {
    auto *Input = dyn_cast<Instruction>(V);
    if (Input && Input->getParent() == I.getParent())
      moveUpInputs(*Input, Own);
    else
      moveUp(V);
  }
  Own.insert(&I);
}

/// A condition may be poison where its branch was not reached, so it is joined
/// to the outer guard by a select.
Value *BatchEmitter::conditionOf(const Guard &When) {
  Value *Any = nullptr;
  for (auto [Branch, Successor] : When) {
    Value *Taken = EdgeConditions.lookup({Branch, Successor});
    if (!Taken) {
      Value *Reached = conditionOf(Batch.BranchGuards.at(Branch));
      Taken = Branch->getCondition();
      moveUp(Taken);
      Builder.SetInsertPoint(Batch.Start);
      if (Successor)
        Taken = Builder.CreateNot(Taken);
      if (Reached)
        Taken = Builder.CreateLogicalAnd(Reached, Taken);
      EdgeConditions[{Branch, Successor}] = Taken;
    }
    Builder.SetInsertPoint(Batch.Start);
    Any = Any ? Builder.CreateOr(Any, Taken) : Taken;
  }
  return Any;
}

/// Takes the value of \p Early to the users of \p Load. It travels in whole
/// dwords: a narrower phi would need an instruction, and so a wait.
void BatchEmitter::replace(Instruction &Load, Instruction &Early,
                           BasicBlock &Head) {
  Builder.SetInsertPoint(Early.getParent()->getTerminator());
  Type *Ty = Load.getType(), *Dword = Builder.getInt32Ty();
  unsigned Bits = Ty->getPrimitiveSizeInBits();
  Instruction *Replaced = &Load;
  Value *Wide = &Early;
  if (Bits == 8 || Bits == 16) {
    auto *Extension =
        dyn_cast_or_null<CastInst>(Load.getUniqueUndroppableUser());
    if (isa_and_nonnull<SExtInst, ZExtInst>(Extension) &&
        Extension->getType() == Dword &&
        Extension->getParent() == Load.getParent())
      Replaced = Extension;
    Wide = Builder.CreateIntCast(
        Builder.CreateBitCast(Wide, Builder.getIntNTy(Bits)), Dword,
        isa<SExtInst>(Replaced));
  } else if (Bits && Bits % 32 == 0 && Ty->getScalarSizeInBits() < 32) {
    Wide = Builder.CreateBitCast(
        Wide, Bits == 32 ? Dword : FixedVectorType::get(Dword, Bits / 32));
  }

  BasicBlock *Join = Batch.Start->getParent();
  PHINode *Phi = PHINode::Create(Wide->getType(), 2, "early", Join->begin());
  Phi->addIncoming(Wide, Early.getParent());
  Phi->addIncoming(PoisonValue::get(Wide->getType()), &Head);

  Builder.SetInsertPoint(&Load);
  Value *Narrow = Phi;
  if (Bits && Bits < 32 && Wide != &Early && Replaced == &Load)
    Narrow = Builder.CreateTrunc(Phi, Builder.getIntNTy(Bits));
  // Even a cast that changes nothing marks where the load was.
  Instruction *Cast =
      Builder.Insert(new BitCastInst(Narrow, Replaced->getType()));
  Moved.Casts.push_back(Cast);
  Moved.Phis[Cast] = Phi;
  Replaced->replaceAllUsesWith(Cast);
  MaybeDead.push_back(Replaced);
}

void BatchEmitter::emitGuarded(ArrayRef<Instruction *> Loads,
                               const Guard &When) {
  Value *Condition = conditionOf(When);
  SmallSetVector<Instruction *, 8> Own;
  for (Instruction *Load : Loads)
    moveUpInputs(*Load, Own);

  BasicBlock &Head = *Batch.Start->getParent();
  DomTreeUpdater Updater(Context.Dominators,
                         DomTreeUpdater::UpdateStrategy::Eager);
  Instruction *End = SplitBlockAndInsertIfThen(
      Condition, Batch.Start, /*Unreachable=*/false, /*BranchWeights=*/nullptr,
      &Updater, &Context.Loops);
  DenseMap<Value *, Instruction *> Copies;
  for (Instruction *I : Own) {
    Instruction *Copy = Copies[I] = I->clone();
    Copy->insertBefore(End->getIterator());
    for (Use &Operand : Copy->operands())
      if (Instruction *Input = Copies.lookup(Operand))
        Operand = Input;
  }
  for (Instruction *Load : Loads)
    replace(*Load, *Copies[Load], Head);
}

/// LLVM finds an immediate offset only in the block of its access, and the new
/// branches may have come between the two.
static void rejoinImmediateOffsets(BasicBlock &Block,
                                   SmallVectorImpl<WeakTrackingVH> &MaybeDead) {
  for (Instruction &Access : Block) {
    if (!isa<LoadInst, StoreInst>(Access))
      continue;
    Use *Address = &Access.getOperandUse(isa<StoreInst>(Access));
    for (GetElementPtrInst *Gep = nullptr;
         (Gep = dyn_cast<GetElementPtrInst>(Address->get())) &&
         Gep->hasAllConstantIndices();
         Address = &Gep->getOperandUse(0)) {
      if (Gep->getParent() == &Block)
        continue;
      MaybeDead.push_back(Gep);
      Gep = cast<GetElementPtrInst>(Gep->clone());
      Gep->insertBefore(cast<Instruction>(Address->getUser())->getIterator());
      Address->set(Gep);
    }
  }
}

void BatchEmitter::run() {
  for (ArrayRef Left = Batch.Members; !Left.empty();) {
    const LoadBatch::Member &First = Left.front();
    SmallVector<Instruction *> Loads;
    for (; !Left.empty() &&
           Left.front().Load->getParent() == First.Load->getParent();
         Left = Left.drop_front())
      Loads.push_back(Left.front().Load);
    for (Instruction *Load : Loads)
      Context.Loads.erase(Load);
    if (!First.When.empty()) {
      emitGuarded(Loads, First.When);
      continue;
    }
    for (Instruction *Load : Loads) {
      for (Value *Operand : Load->operand_values())
        moveUp(Operand);
      Load->moveBefore(Batch.Start->getIterator());
    }
    rejoinImmediateOffsets(*Batch.Start->getParent(), MaybeDead);
  }
  rejoinImmediateOffsets(*Batch.Start->getParent(), MaybeDead);
}

/// Shortens \p Batch until its values fit beside those of its blocks.
bool LoadOverlapper::fit(LoadBatch &Batch) {
  if (!Room)
    Room.emplace(S);
  if (Room->isNearSpilling())
    return false;
  for (; !Batch.Members.empty(); Batch.dropLastLate()) {
    int Dwords = 0, Masks = 0;
    for (const LoadBatch::Member &M : Batch.Members) {
      Dwords += dwordsOf(*M.Load, S.F.getDataLayout());
      Masks += !M.When.empty();
    }
    if (any_of(Batch.Blocks, [&](BasicBlock *Block) {
          return (*Room)[Block].Vgprs < Dwords || (*Room)[Block].Sgprs < Masks;
        }))
      continue;
    for (BasicBlock *Block : Batch.Blocks)
      (*Room)[Block].Vgprs -= Dwords;
    return true;
  }
  return false;
}

/// \returns the next load of the same block from which to try.
Instruction *LoadOverlapper::tryFrom(Instruction &Start) {
  if (Moved.Casts.size() >= MaxGuardedLoads)
    return nullptr;
  LoadBatch Batch = findBatch(Start, Context);
  if (Batch.Members.empty())
    return Batch.NextStart;
  BasicBlock *Home = Start.getParent();
  // Loads on one side of the branch need no second copy of it.
  if (Start.isTerminator() && any_of(successors(Home), [&](BasicBlock *Side) {
        return all_of(Batch.Members, [&](const LoadBatch::Member &M) {
          return Context.Dominators.dominates(Side, M.Load->getParent());
        });
      }))
    return nullptr;
  if (!Start.isTerminator() &&
      any_of(Batch.Members, [](auto &M) { return !M.When.empty(); }) &&
      splittingMayChangeFusion(Start)) {
    S.decline(Start, "later loads cannot start here: a branch would part float "
                     "operations that LLVM may fuse");
    return Batch.NextStart;
  }
  if (!fit(Batch)) {
    S.decline(Start, "later loads cannot start here: too few free registers");
    return Batch.NextStart;
  }
  size_t Count = Batch.Members.size();
  S.report(Start, "started " + Twine(Count) +
                      (Count == 1 ? " later load" : " later loads") +
                      " before the first wait");
  RegisterRoom::Registers Left = (*Room)[Home];
  BatchEmitter(Batch, Context, Moved, MaybeDead).run();
  if (Context.Loops.getLoopFor(Home) && !Batch.Members.back().When.empty())
    LastInLoops.push_back(Moved.Casts.back());
  (*Room)[Start.getParent()] = Left;
  return Batch.NextStart;
}

/// If a load's users stay under a guard, LLVM takes it to be in flight ever
/// after. In the next trip it would then wait before each reuse of a register,
/// that is before each load. One wait behind the users prevents that.
void LoadOverlapper::retireLoads() {
  // s_waitcnt vmcnt(0), with the other counters at their largest.
  constexpr unsigned WaitForLoads = 0x3f7;
  if (LastInLoops.empty())
    return;
  PostDominatorTree PostDominators(S.F);
  for (Value *Cast : LastInLoops) {
    if (!Cast)
      continue;
    BasicBlock *Users = cast<Instruction>(Cast)->getParent();
    BasicBlock *Join = PostDominators.findNearestCommonDominator(
        Users, Moved.Phis.lookup(Cast)->getParent());
    if (Join && Join != Users) {
      IRBuilder<> Builder(Join, Join->getFirstInsertionPt());
      Builder.CreateIntrinsic(Intrinsic::amdgcn_s_waitcnt,
                              Builder.getInt32(WaitForLoads));
    }
  }
}

void LoadOverlapper::run() {
  const UniformityInfo &Uniformity = S.get<UniformityInfoAnalysis>();
  for (Instruction &I : instructions(S.F))
    if (isVectorLoad(I, Uniformity))
      Context.Loads.insert(&I);
  auto FirstLoad = [&](BasicBlock *Block) -> Instruction * {
    auto It = find_if(
        *Block, [&](Instruction &I) { return Context.Loads.contains(&I); });
    return It == Block->end() ? nullptr : &*It;
  };
  auto LeadsToLoad = [&](BasicBlock *Block) {
    return Block->getSinglePredecessor() &&
           (FirstLoad(Block) || any_of(successors(Block), FirstLoad));
  };

  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&S.F)) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch)
      continue;
    for (Instruction *Start = FirstLoad(Block); Start;)
      Start = tryFrom(*Start);
    if (Branch->isConditional() && any_of(successors(Branch), LeadsToLoad))
      tryFrom(*Branch);
  }

  RecursivelyDeleteTriviallyDeadInstructionsPermissive(MaybeDead);
  flattenEmptiedBranches(Moved);
  retireLoads();
}

void tandem::overlapLoads(Step &S) {
  unsigned Blocks = count_if(S.F, [](const BasicBlock &Block) {
    return any_of(Block,
                  [](const Instruction &I) { return I.mayReadFromMemory(); });
  });
  if (Blocks > 1)
    LoadOverlapper(S).run();
}
