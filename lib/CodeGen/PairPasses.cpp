//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The machine passes that schedule and pair.
//===----------------------------------------------------------------------===//

#include "tandem/CodeGen/PairPasses.h"
#include "Hazards.h"
#include "InlineAsmPairs.h"
#include "PairRemarks.h"
#include "Pairs.h"
#include "Snapshot.h"
#include "tandem/Support/Diagnostics.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/MachineTarget.h"
#include "tandem/Validate/Validator.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/CommandLine.h"

#define DEBUG_TYPE "tandem-pair"

using namespace llvm;
using namespace tandem;

STATISTIC(NumStockPairs, "Pairs that LLVM formed");
STATISTIC(NumSplit, "Of those, split as hazardous");
STATISTIC(NumPairs, "Pairs in the final code");
STATISTIC(NumUnproved, "Functions whose proof failed");

static cl::opt<std::string> SeedFault(
    "tandem-seed-fault", cl::Hidden, cl::value_desc("function"),
    cl::desc("Break this function after scheduling, to test the validator"));

/// Gives the first instruction that reads a VGPR the wrong one.
static void seedFault(MachineFunction &MF) {
  const TargetBindings &Bindings = bindingsOf(MF);
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB)
      for (MachineOperand &MO : MI.explicit_uses())
        if (Operand O = operandOf(MO, Bindings);
            O.isVgpr() && O.Width == 1 && !MO.isTied() && !MO.isUndef()) {
          MO.setReg(Bindings.registerFor(Operand::vgpr(O.Value ^ 4)));
          return;
        }
}

static unsigned countPairs(const MachineFunction &MF) {
  const TargetBindings &Bindings = bindingsOf(MF);
  unsigned Count = 0;
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineInstr &MI : MBB)
      Count += Bindings.halvesOf(MI.getOpcode()).has_value();
  return Count;
}

/// Returns how many it split. tandem-check-pairs reports any that it cannot.
static unsigned splitBadPairs(MachineFunction &MF, const Chip &Target) {
  return count_if(findBadPairs(MF, Target),
                  [](BadPair Bad) { return splitPair(*Bad.Pair); });
}

/// Returns whether there was one.
static bool splitAllPairs(MachineFunction &MF) {
  const TargetBindings &Bindings = bindingsOf(MF);
  bool Changed = false;
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : make_early_inc_range(MBB))
      Changed |= Bindings.halvesOf(MI.getOpcode()) && splitPair(MI);
  return Changed;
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
  bool reschedule(MachineFunction &MF, const Chip &Target, PipelineGoals Goals,
                  StockPairs Stock, const Validator &Proof);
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
    if (!Target || optionsOrOff(MF.getFunction()).isOff())
      return false;
    for (BadPair Bad : findBadPairs(MF, *Target))
      reportError(
          MF.getFunction(),
          "a pair that the hardware can get wrong is left in the code: " +
              Bad.Reason + "; -amdgpu-enable-vopd=0 avoids all pairs");
    warnOfInlineAsmPairs(MF, *Target);
    if (AreStatisticsEnabled())
      NumPairs += countPairs(MF);
    return false;
  }
};

} // namespace

char PairPass::ID = 0;
char CheckPairsPass::ID = 0;

/// Returns false, with the function as it was, if the result cannot be proved.
bool PairPass::reschedule(MachineFunction &MF, const Chip &Target,
                          PipelineGoals Goals, StockPairs Stock,
                          const Validator &Proof) {
  const MachineLoopInfo &Loops =
      getAnalysis<MachineLoopInfoWrapperPass>().getLI();
  Snapshot Safe(MF);
  LiftedFunction F = lift(MF, Target, Loops, Reader);
  PipelineResult Result = optimize(F.P, Goals);
  PendingRemarks Remarks;
  if (remarks().allowExtraAnalysis(PairPassName)) {
    if (F.P.WaveSize == 32 && Goals.FormsPairs)
      Remarks = remarksOnPairs(F, Result, Stock, Loops);
    remarkOnMemory(MF, Result.Memory, Remarks);
  }
  lower(F, Result);
  // Renaming can leave a DPP result in a register that a pair reads while it is
  // undefined.
  if (Target.HasPairAfterDppHazard)
    splitBadPairs(MF, Target);
  if (!SeedFault.empty() && MF.getName() == SeedFault)
    seedFault(MF);

  if (Error Failure = Proof.check(MF)) {
    ++NumUnproved;
    Safe.restore();
    reportOwnFault(MF.getFunction(),
                   "the function keeps its pair=safe code, because the "
                   "scheduled code could not be proved to compute the same: " +
                       toString(std::move(Failure)));
    return false;
  }
  for (DiagnosticInfoOptimizationBase &Remark : make_pointee_range(Remarks))
    remarks().emit(Remark);
  return true;
}

bool PairPass::runOnMachineFunction(MachineFunction &MF) {
  const Chip *Target = chipOf(MF);
  Options Chosen = optionsOrOff(MF.getFunction());
  if (!Target || Chosen.isOff() || MF.empty())
    return false;

  PipelineGoals Goals{/*Tunes=*/Chosen.optimizes(),
                      /*FormsPairs=*/Chosen.Pair == PairMode::On,
                      Chosen.schedulesMemory()};
  // Splitting is a repair, so optnone and -opt-bisect-limit do not skip it.
  bool Reschedules =
      (Goals.Tunes || Goals.SchedulesMemory) && !skipFunction(MF.getFunction());
  Validator Proof(MF);
  StockPairs Stock;
  Stock.Total = countPairs(MF);
  Stock.Hazardous = splitBadPairs(MF, *Target);
  NumStockPairs += Stock.Total;
  NumSplit += Stock.Hazardous;
  bool IsSplit = Stock.Hazardous;
  if (Chosen.Pair == PairMode::Off)
    IsSplit |= splitAllPairs(MF);
  bool IsProved = Reschedules && reschedule(MF, *Target, Goals, Stock, Proof);
  // The remarks of a pipeline that forms pairs have this count already.
  if (Stock.Hazardous && !(IsProved && Goals.FormsPairs))
    remarks().emit([&] {
      return MachineOptimizationRemark(PairPassName, "Split",
                                       MF.getFunction().getSubprogram(),
                                       &MF.front())
             << "split " << NV("Hazardous", Stock.Hazardous) << " of "
             << NV("StockPairs", Stock.Total) << " pairs in '"
             << NV("Kernel", MF.getName()) << "' as hazardous";
    });
  if (IsProved || !IsSplit)
    return Reschedules;

  // Stock's hazardous pairs would be no safer, so the split code stays.
  if (Error Failure = Proof.check(MF))
    reportOwnFault(
        MF.getFunction(),
        "the code with its hazardous pairs split could not be proved "
        "to compute the same: " +
            toString(std::move(Failure)));
  return true;
}

const void *tandem::pairPassId() { return &PairPass::ID; }
const void *tandem::checkPairsPassId() { return &CheckPairsPass::ID; }

void tandem::registerPairPasses() {
  static RegisterPass<PairPass> Pair(PairPassName, "Tandem: schedule and pair");
  static RegisterPass<CheckPairsPass> Check("tandem-check-pairs",
                                            "Tandem: check the final pairs");
}
