//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// If-conversion that leaves LLVM's fusions as they were.
///
/// Blocks are merged only where nothing can fuse across the seam. Otherwise
/// they stay apart, joined by a jump that costs no instruction.
//===----------------------------------------------------------------------===//

#include "EmptiedBranches.h"
#include "Loads.h"
#include "tandem/Memory/Fusion.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace tandem;

/// The work that all lanes may do in place of a branch, in dwords of results.
static constexpr unsigned MaxSpeculated = 8;

/// The value of \p V if the one moved load of \p Block that it reads gave
/// \p Bits, and null if that is not known.
static Constant *valueWith(Value *V, const PHINode &Loaded, Constant *Bits,
                           const BasicBlock &Block) {
  if (V == &Loaded)
    return Bits;
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return dyn_cast<Constant>(V);
  if (I->getParent() != &Block ||
      !(isa<CastInst, BinaryOperator, UnaryOperator>(I) || isRenaming(*I)) ||
      isa<PHINode>(I) || (isa<FPMathOperator>(I) && I->hasNoSignedZeros()))
    return nullptr;
  SmallVector<Constant *, 2> Operands;
  for (Value *Operand : I->operand_values())
    if (!Operands.emplace_back(valueWith(Operand, Loaded, Bits, Block)))
      return nullptr;
  return ConstantFoldInstOperands(I, Operands, I->getDataLayout());
}

/// Tries to make \p Inside equal \p Outside in the lanes that skip \p Then.
static bool carryInLoad(Value *Inside, Value *Outside, BasicBlock &Then,
                        const MovedLoads &Moved) {
  auto *Wanted = dyn_cast<Constant>(Outside);
  if (!Wanted)
    return false;
  const DataLayout &Layout = Then.getDataLayout();
  for (Instruction &I : Then) {
    PHINode *Loaded = Moved.Phis.lookup(&I);
    if (!Loaded)
      continue;
    Type *Ty = Loaded->getType();
    auto *Bits = cast<Constant>(Loaded->getIncomingValue(1));
    // Arithmetic is folded only on zero, where no float mode can matter.
    if (isa<PoisonValue>(Bits))
      Bits = Constant::getNullValue(Ty);
    bool IsCopy = Inside->stripPointerCasts() == &I;
    if (IsCopy && isa<PoisonValue>(Loaded->getIncomingValue(1)) &&
        CastInst::isBitCastable(Wanted->getType(), Ty))
      Bits = ConstantFoldCastOperand(Instruction::BitCast, Wanted, Ty, Layout);
    if (Bits && (IsCopy || Bits->isNullValue()) &&
        valueWith(Inside, *Loaded, Bits, Then) == Wanted) {
      Loaded->setIncomingValue(1, Bits);
      return true;
    }
  }
  return false;
}

static bool isCheapInAllLanes(const BasicBlock &Block) {
  unsigned Cost = 0;
  for (const Instruction &I : drop_end(Block)) {
    if (!isSafeToSpeculativelyExecute(&I) || I.mayReadFromMemory() ||
        !dependsOnlyOnOperands(I) || I.isIntDivRem() ||
        I.getOpcode() == Instruction::FDiv ||
        I.getOpcode() == Instruction::FRem ||
        I.getType()->getScalarType()->isDoubleTy())
      return false;
    if (!isRenaming(I) && !isa<TruncInst>(I))
      Cost += dwordsOf(I, I.getDataLayout());
  }
  return Cost <= MaxSpeculated && Block.size() <= 4 * MaxSpeculated;
}

/// Whether both blocks compute one value, and either has operations that fuse.
/// In one block the value would have more uses, and of two products LLVM fuses
/// the one with fewer.
static bool mayShareProduct(const BasicBlock &First, const BasicBlock &Second) {
  auto HasTwin = [&](const Instruction &I) {
    auto *Operand = find_if_not(I.operands(), IsaPred<Constant>);
    return Operand != I.op_end() && !I.getType()->isVoidTy() &&
           any_of((*Operand)->users(), [&](const User *U) {
             const auto &Other = *cast<Instruction>(U);
             return Other.getParent() == &First &&
                    Other.isSameOperationAs(&I) &&
                    std::is_permutation(I.op_begin(), I.op_end(),
                                        Other.op_begin());
           });
  };
  auto Fuses = [](const Instruction &I) {
    return I.getType()->isFPOrFPVectorTy() && any_of(I.uses(), mayFuse);
  };
  return any_of(Second, HasTwin) &&
         (any_of(Second, Fuses) || any_of(First, Fuses));
}

static bool mergeIfNeutral(BasicBlock &Block) {
  BasicBlock *Before = Block.getSinglePredecessor();
  if (!Before || !Before->getSingleSuccessor())
    return false;
  FoldSingleEntryPHINodes(&Block);
  return !mergingMayChangeFusion(*Before, Block) &&
         !mayShareProduct(*Before, Block) && MergeBlockIntoPredecessor(&Block);
}

/// \returns the block that now holds the code of \p Then, if it was merged.
static BasicBlock *flatten(BasicBlock &Then, const MovedLoads &Moved) {
  BasicBlock *Head = Then.getSinglePredecessor(),
             *Join = Then.getSingleSuccessor();
  auto *Branch = Head ? dyn_cast<BranchInst>(Head->getTerminator()) : nullptr;
  if (!Join || !Branch || !Branch->isConditional() ||
      !is_contained(successors(Head), Join) ||
      Branch->hasMetadata(LLVMContext::MD_loop) || !isCheapInAllLanes(Then))
    return nullptr;
  for (PHINode &Phi : Join->phis()) {
    Value *Inside = Phi.getIncomingValueForBlock(&Then),
          *Outside = Phi.getIncomingValueForBlock(Head);
    if (Inside == Outside)
      continue;
    // A select of two constants folds into its user. And a select is one more
    // use of a value, which decides between two products that could fuse.
    auto Fuses = [](Value *V) {
      return isa<Instruction>(V) && any_of(V->uses(), mayFuse);
    };
    if ((isa<Constant>(Inside) && isa<Constant>(Outside) &&
         !Phi.getType()->isIntegerTy(1)) ||
        Fuses(Inside) || Fuses(Outside))
      return nullptr;
  }

  for (Instruction &I : Then)
    I.dropUBImplyingAttrsAndMetadata();
  IRBuilder<> Builder(Then.getTerminator());
  Value *Condition = Branch->getCondition();
  for (PHINode &Phi : Join->phis()) {
    Value *Inside = Phi.getIncomingValueForBlock(&Then),
          *Outside = Phi.removeIncomingValue(Head, /*DeletePHIIfEmpty=*/false);
    if (Inside == Outside || isa<PoisonValue>(Outside) ||
        carryInLoad(Inside, Outside, Then, Moved))
      continue;
    if (Branch->getSuccessor(0) != &Then)
      std::swap(Inside, Outside);
    Phi.setIncomingValueForBlock(
        &Then, Builder.CreateSelect(Condition, Inside, Outside));
  }
  ReplaceInstWithInst(Branch, BranchInst::Create(&Then));
  RecursivelyDeleteTriviallyDeadInstructions(Condition);
  bool IsMerged = mergeIfNeutral(Then);
  mergeIfNeutral(*Join);
  return IsMerged ? Head : nullptr;
}

void tandem::flattenEmptiedBranches(const MovedLoads &Moved) {
  // Last first, so that an inner `if` is gone before the outer one is tried.
  for (Value *Cast : reverse(Moved.Casts)) {
    BasicBlock *Then = Cast ? cast<Instruction>(Cast)->getParent() : nullptr;
    while (Then)
      Then = flatten(*Then, Moved);
  }
}
