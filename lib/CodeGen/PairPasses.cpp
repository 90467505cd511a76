//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The machine passes that schedule and pair.
//===----------------------------------------------------------------------===//

#include "tandem/CodeGen/PairPasses.h"
#include "Hazards.h"
#include "PairRemarks.h"
#include "Pairs.h"
#include "tandem/CodeGen/Target.h"
#include "tandem/Support/Options.h"
#include "tandem/Validate/Validator.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace tandem;

static void reportError(const MachineFunction &MF, const Twine &Message) {
  MF.getFunction().getContext().emitError("tandem: in '" + MF.getName() +
                                          "': " + Message);
}

static unsigned countPairs(const MachineFunction &MF) {
  const Names &Table = Names::get(MF);
  unsigned Count = 0;
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineInstr &MI : MBB)
      Count += Table.halvesOf(MI.getOpcode()).has_value();
  return Count;
}

/// Returns how many it split. tandem-check-pairs reports any that it cannot.
static unsigned splitBadPairs(MachineFunction &MF, const Chip &Target) {
  return count_if(findBadPairs(MF, Target),
                  [](BadPair Bad) { return splitPair(*Bad.Pair); });
}

namespace {

class PairPass : public MachineFunctionPass {
public:
  static char ID;
  PairPass() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesCFG();
    AU.addRequired<MachineLoopInfoWrapperPass>();
    AU.addRequired<MachineOptimizationRemarkEmitterPass>();
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  MachineFunctionProperties getRequiredProperties() const override {
    return MachineFunctionProperties().setNoVRegs();
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  void reschedule(MachineFunction &MF, const Chip &Target, StockPairs Stock);
  MachineOptimizationRemarkEmitter &remarks() {
    return getAnalysis<MachineOptimizationRemarkEmitterPass>().getORE();
  }

  NodeReader Reader;
};

class CheckPairsPass : public MachineFunctionPass {
public:
  static char ID;
  CheckPairsPass() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  bool runOnMachineFunction(MachineFunction &MF) override {
    const Chip *Target = chipOf(MF);
    if (Target && !optionsOrOff(MF.getFunction()).isOff())
      for (BadPair Bad : findBadPairs(MF, *Target))
        reportError(MF, "a pair that the hardware can get wrong is left in "
                        "the code: " +
                            Bad.Reason +
                            "; -amdgpu-enable-vopd=0 avoids all pairs");
    return false;
  }
};

} // namespace

char PairPass::ID = 0;
char CheckPairsPass::ID = 0;

void PairPass::reschedule(MachineFunction &MF, const Chip &Target,
                          StockPairs Stock) {
  const MachineLoopInfo &Loops =
      getAnalysis<MachineLoopInfoWrapperPass>().getLI();
  LiftedFunction F = lift(MF, Target, Loops, Reader);
  ScheduleResult Result = schedule(F.P);
  remarkOnPairs(F, Result, Stock, Loops, remarks());
  lower(F, Result);
  // Renaming can leave a DPP result in a register that a pair reads while it is
  // undefined.
  if (Target.HasPairAfterDppHazard)
    splitBadPairs(MF, Target);
}

bool PairPass::runOnMachineFunction(MachineFunction &MF) {
  const Chip *Target = chipOf(MF);
  Options Chosen = optionsOrOff(MF.getFunction());
  if (!Target || Chosen.isOff() || MF.empty())
    return false;

  // Splitting is a repair, so optnone and -opt-bisect-limit do not skip it.
  bool Reschedules =
      Chosen.Pair == PairMode::On && !skipFunction(MF.getFunction());
  Validator Proof(MF);
  StockPairs Stock;
  Stock.Total = countPairs(MF);
  Stock.Hazardous = splitBadPairs(MF, *Target);
  if (Reschedules)
    reschedule(MF, *Target, Stock);
  else if (Stock.Hazardous)
    remarks().emit([&] {
      return MachineOptimizationRemark(PairPassName, "Split",
                                       MF.getFunction().getSubprogram(),
                                       &MF.front())
             << "split " << NV("Hazardous", Stock.Hazardous) << " of "
             << NV("StockPairs", Stock.Total) << " pairs in '"
             << NV("Kernel", MF.getName()) << "' as hazardous";
    });
  else
    return false;

  if (Error Failure = Proof.check(MF))
    reportError(MF, "the new code could not be proved to compute the same: " +
                        toString(std::move(Failure)) +
                        "; this is a fault in Tandem, and the option " +
                        (Reschedules ? "pair=safe" : "off") + " avoids it");
  return true;
}

const void *tandem::pairPassId() { return &PairPass::ID; }
const void *tandem::checkPairsPassId() { return &CheckPairsPass::ID; }

void tandem::registerPairPasses() {
  static RegisterPass<PairPass> Pair(PairPassName, "Tandem: schedule and pair");
  static RegisterPass<CheckPairsPass> Check("tandem-check-pairs",
                                            "Tandem: check the final pairs");
}
