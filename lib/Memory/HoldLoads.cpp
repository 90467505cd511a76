//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Prepares for tandem-unsink. When the arithmetic of an unrolled loop sinks
/// into a branch, its loads from read-only memory sink with it. They may not be
/// moved back out of the branch, as nothing then shows that they are safe
/// there, and so their users could not either. A fake use holds them until the
/// sinking is over.
//===----------------------------------------------------------------------===//

#include "tandem/Memory/Fusion.h"
#include "tandem/Memory/Spills.h"
#include "tandem/Target/Step.h"
#include "tandem/Target/Values.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace tandem;

/// With fewer dwords from LDS in one block, their users may as well sink.
static constexpr uint64_t LeastLdsDwords = 128;

/// The loads from other memory that come before a barrier or a store, if many
/// LDS loads do.
static SmallVector<LoadInst *> loadsBesideLds(BasicBlock &Block) {
  SmallVector<LoadInst *> Others;
  uint64_t LdsBytes = 0;
  size_t NumHeld = 0;
  for (Instruction &I : Block) {
    auto *Load = dyn_cast<LoadInst>(&I);
    if (I.mayWriteToMemory() && LdsBytes >= 4 * LeastLdsDwords)
      NumHeld = Others.size();
    else if (Load && Load->getPointerAddressSpace() == AMDGPUAS::LOCAL_ADDRESS)
      LdsBytes += I.getDataLayout().getTypeStoreSize(I.getType());
    else if (Load && Load->isSimple() && I.getType()->isSingleValueType() &&
             !I.getType()->isPtrOrPtrVectorTy())
      Others.push_back(Load);
  }
  Others.truncate(NumHeld);
  return Others;
}

/// Whether \p Load leads to nothing in its block that must stay there.
static bool maySink(const LoadInst &Load) {
  SmallSetVector<const Instruction *, 32> Users;
  Users.insert(&Load);
  constexpr size_t MostUsers = 256;
  for (size_t Next = 0; Next != std::min(Users.size(), MostUsers); ++Next)
    for (const User *Each : Users[Next]->users()) {
      const auto *I = cast<Instruction>(Each);
      if (I->getParent() != Load.getParent())
        continue;
      if (I->mayHaveSideEffects() || I->isTerminator() || isa<PHINode>(I))
        return false;
      Users.insert(I);
    }
  return true;
}

/// A held load also holds what its address is computed from. A product there
/// might have sunk into the block of an addition, and been fused with it.
static bool holdingMayChangeFusion(const LoadInst &Load) {
  SmallSetVector<const Instruction *, 32> Held;
  Held.insert(&Load);
  constexpr size_t MostOperands = 128;
  for (size_t Next = 0; Next != Held.size(); ++Next)
    for (const Value *Operand : Held[Next]->operand_values()) {
      const auto *I = dyn_cast<Instruction>(Operand);
      if (I && !isa<PHINode>(I) && !I->mayHaveSideEffects() && Held.insert(I) &&
          (Held.size() > MostOperands || takesPartInFusion(*I)))
        return true;
    }
  return false;
}

void tandem::holdLoads(Step &S) {
  SmallVector<LoadInst *> Loads;
  for (BasicBlock &Block : S.F)
    copy_if(loadsBesideLds(Block), std::back_inserter(Loads),
            [](const LoadInst *Load) {
              return maySink(*Load) && !holdingMayChangeFusion(*Load);
            });
  // releaseHeldLoads() could not tell another's fake uses from these.
  auto IsFakeUse = [](const Instruction &I) {
    return intrinsicOf(&I) == Intrinsic::fake_use;
  };
  if (Loads.empty() || any_of(instructions(S.F), IsFakeUse))
    return;
  for (LoadInst *Load : Loads)
    IRBuilder<>(Load->getParent()->getTerminator())
        .CreateIntrinsic(Intrinsic::fake_use, {Load});
  S.report(*Loads.front(),
           Twine(Loads.size()) +
               " loads stay beside the LDS loads of an unrolled loop");
}

bool tandem::releaseHeldLoads(MachineFunction &MF) {
  if (!is_contained(stepsIn(MF.getFunction(), AppliedStepsAttribute),
                    HoldLoadsName))
    return false;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : make_early_inc_range(Block))
      if (MI.isFakeUse())
        MI.eraseFromParent();
  return true;
}
