//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps `workitem.id.x & mask` divergent when the mask is.
///
/// LLVM takes the result for uniform if the mask clears the bits that number
/// the lanes of a wave, without asking whether all lanes have the same mask.
//===----------------------------------------------------------------------===//

#include "Hiding.h"
#include "tandem/Target/FunctionTarget.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

void tandem::repairLaneMasks(Function &F, Repair &R) {
  if (!usesSelectionDag(R.Target))
    return;
  SmallVector<Use *> Masks;
  for (Instruction &I : instructions(F))
    if (Value *Mask;
        match(&I, m_c_And(m_Intrinsic<Intrinsic::amdgcn_workitem_id_x>(),
                          m_Value(Mask))) &&
        !isa<Constant>(Mask))
      Masks.push_back(&I.getOperandUse(I.getOperand(1) == Mask));
  // One repair can make another mask divergent, so repeat until none is found.
  for (size_t Before = 0; !Masks.empty() && Masks.size() != Before;) {
    Before = Masks.size();
    FunctionAnalysisManager Analyses = uniformityAnalyses(R.Target);
    auto &Uniformity = Analyses.getResult<UniformityInfoAnalysis>(F);
    erase_if(Masks, [&](Use *Mask) {
      auto *And = cast<Instruction>(Mask->getUser());
      if (Uniformity.isDivergent(And) || !Uniformity.isDivergentUse(*Mask))
        return false;
      R.report(*And, "kept LLVM from taking a masked work-item ID for uniform");
      hide(And->getOperandUse(1 - Mask->getOperandNo()));
      return true;
    });
  }
}
