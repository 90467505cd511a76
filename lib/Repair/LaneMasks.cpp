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
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

namespace {
struct LaneMaskRepair : IRRepair {
  using IRRepair::IRRepair;

  void repair(Function &F) override {
    if (!usesSelectionDag(target()))
      return;
    SmallVector<Use *> Masks;
    for (Instruction &I : instructions(F))
      if (Value *Mask;
          match(&I, m_c_And(m_Intrinsic<Intrinsic::amdgcn_workitem_id_x>(),
                            m_Value(Mask))) &&
          !isa<Constant>(Mask))
        Masks.push_back(&I.getOperandUse(I.getOperand(1) == Mask));
    // One repair can make another mask divergent.
    while (!Masks.empty() && repairSome(F, Masks))
      ;
  }

  /// Removes from \p Masks those that it repairs, and says if there were any.
  bool repairSome(Function &F, SmallVectorImpl<Use *> &Masks) {
    // Asking the pass manager for this would slow down every function.
    FunctionAnalysisManager Analyses;
    Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    Analyses.registerPass([] { return DominatorTreeAnalysis(); });
    Analyses.registerPass([] { return CycleAnalysis(); });
    Analyses.registerPass([&] { return target().getTargetIRAnalysis(); });
    UniformityInfo Uniformity = UniformityInfoAnalysis().run(F, Analyses);

    size_t Before = Masks.size();
    erase_if(Masks, [&](Use *Mask) {
      auto *And = cast<Instruction>(Mask->getUser());
      if (Uniformity.isDivergent(And) || !Uniformity.isDivergentUse(*Mask))
        return false;
      report(*And, "kept LLVM from taking a masked work-item ID for uniform");
      hide(And->getOperandUse(1 - Mask->getOperandNo()));
      return true;
    });
    return Masks.size() != Before;
  }
};
} // namespace

Pass *tandem::createLaneMaskRepair(char &ID) { return new LaneMaskRepair(ID); }
