//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the machine passes that cure the spills of unrolled loops.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/Memory/Spills.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/MachineTarget.h"
#include "tandem/Target/Step.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"

using namespace llvm;
using namespace tandem;

namespace {
template <const char *Name, auto &Run> struct SpillPass : MachineFunctionPass {
  static inline char ID = 0;
  SpillPass() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    Usage.addRequired<MachineDominatorTreeWrapperPass>();
    Usage.addRequired<MachineLoopInfoWrapperPass>();
    Usage.addRequired<MachineOptimizationRemarkEmitterPass>();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  MachineFunctionProperties getRequiredProperties() const override {
    return MachineFunctionProperties().setIsSSA();
  }
  bool runOnMachineFunction(MachineFunction &MF) override {
    Function &F = MF.getFunction();
    bool HasReleased = Name == UnsinkName && releaseHeldLoads(MF);
    if (!chipOf(MF) || !optionsOrOff(F).schedulesMemory() ||
        is_contained(stepsIn(F, SkippedStepsAttribute), Name) ||
        skipFunction(F) ||
        !Run({MF, getAnalysis<MachineDominatorTreeWrapperPass>().getDomTree(),
              getAnalysis<MachineLoopInfoWrapperPass>().getLI(),
              getAnalysis<MachineOptimizationRemarkEmitterPass>().getORE()}))
      return HasReleased;
    addStepTo(F, AppliedStepsAttribute, Name);
    return true;
  }
};
using UnsinkPass = SpillPass<UnsinkName, unsinkArithmetic>;
using ReloadPass = SpillPass<ReloadName, reloadFromLds>;
} // namespace

// At load time, because llc looks up -run-pass before it builds a pipeline.
static RegisterPass<UnsinkPass> UnsinkEntry(UnsinkName, UnsinkName);
static RegisterPass<ReloadPass> ReloadEntry(ReloadName, ReloadName);

void tandem::addSpillPasses(const Backend &B) {
  // Nothing sinks or merges instructions after this pass.
  insertAfter(B, "detect-dead-lanes", &UnsinkPass::ID);
  insertAfter(B, "detect-dead-lanes", &ReloadPass::ID);
}
