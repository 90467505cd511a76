//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Remarks on the pairs that were formed and missed. A loop's figures leave
/// out the loops inside it.
//===----------------------------------------------------------------------===//

#include "PairRemarks.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace tandem;

namespace {

struct Tally {
  unsigned Pairs = 0, Slots = 0;
  struct Missed {
    unsigned Count = 0;
    const MachineInstr *First = nullptr;
  } Misses[NumMissReasons];
};

} // namespace

static void count(const LiftedFunction &F, const PipelineResult &Result,
                  ArrayRef<Step> Steps, Tally &T) {
  for (; !Steps.empty(); Steps = Steps.drop_front(1 + Steps[0].StartsPair)) {
    const Node &N = F.P.Nodes[Steps[0].Id];
    T.Slots += N.Op->isValu();
    T.Pairs += Steps[0].StartsPair;
    MissReason Reason = Result.missOf(F.P, Steps[0]);
    if (Reason == MissReason::None || N.Origin == NoIndex)
      continue;
    Tally::Missed &M = T.Misses[unsigned(Reason)];
    if (!M.Count++ || !M.First->getDebugLoc())
      M.First = F.Instrs[N.Origin];
  }
}

template <typename RemarkT>
static void hold(PendingRemarks &Remarks, const RemarkT &Remark) {
  Remarks.push_back(std::make_unique<RemarkT>(Remark));
}

static void remarkOnMisses(const Tally &T, const MachineLoop *Loop,
                           PendingRemarks &Remarks) {
  for (auto [Reason, M] : enumerate(T.Misses)) {
    if (!M.Count)
      continue;
    MachineOptimizationRemarkMissed R(PairPassName, "NotPaired",
                                      M.First->getDebugLoc(),
                                      M.First->getParent());
    R << NV("Count", M.Count) << (M.Count == 1 ? " operation" : " operations")
      << " in '" << NV("Kernel", M.First->getMF()->getName()) << "'";
    if (Loop)
      R << ", in a loop of depth " << NV("Depth", Loop->getLoopDepth()) << ",";
    hold(Remarks,
         R << " not paired: " << NV("Reason", describe(MissReason(Reason))));
  }
}

PendingRemarks tandem::remarksOnPairs(const LiftedFunction &F,
                                      const PipelineResult &Result,
                                      StockPairs Stock,
                                      const MachineLoopInfo &Loops) {
  PendingRemarks Remarks;
  MapVector<const MachineLoop *, Tally> ByLoop;
  for (auto [MBB, B] : zip(F.Blocks, F.P.Blocks))
    count(F, Result, B.Steps, ByLoop[Loops.getLoopFor(MBB)]);

  unsigned Pairs = 0, Slots = 0;
  for (const Tally &T : make_second_range(ByLoop)) {
    Pairs += T.Pairs;
    Slots += T.Slots;
  }
  const MachineFunction &MF = *F.Blocks[0]->getParent();
  MachineOptimizationRemark Summary(
      PairPassName, "Paired", MF.getFunction().getSubprogram(), &MF.front());
  Summary << "'" << NV("Kernel", MF.getName()) << "' has " << NV("Pairs", Pairs)
          << " pairs in " << NV("Slots", Slots) << " VALU slots; LLVM formed "
          << NV("StockPairs", Stock.Total) << ", of which "
          << NV("Hazardous", Stock.Hazardous) << " were hazardous";
  if (!Result.IsChanged)
    Summary << "; the model saw no gain in another order";
  hold(Remarks, Summary);

  for (auto &[Loop, T] : ByLoop) {
    if (Loop) {
      MachineOptimizationRemark R(PairPassName, "LoopPaired",
                                  Loop->getStartLoc(), Loop->getHeader());
      hold(Remarks, R << "loop of depth " << NV("Depth", Loop->getLoopDepth())
                      << " in '" << NV("Kernel", MF.getName()) << "' has "
                      << NV("Pairs", T.Pairs) << " pairs in "
                      << NV("Slots", T.Slots) << " VALU slots");
    }
    remarkOnMisses(T, Loop, Remarks);
  }
  return Remarks;
}

void tandem::remarkOnMemory(const MachineFunction &MF,
                            const MemoryChanges &Done,
                            PendingRemarks &Remarks) {
  auto Start = [&](StringRef Name) {
    MachineOptimizationRemark R(PairPassName, Name,
                                MF.getFunction().getSubprogram(), &MF.front());
    R << "'" << NV("Kernel", MF.getName()) << "' ";
    return R;
  };
  if (Done.SavedRoundTrips)
    hold(Remarks, Start("LoadsStarted")
                      << "starts loads earlier; round trips to memory saved: "
                      << NV("RoundTrips", Done.SavedRoundTrips));
  if (Done.Tiles)
    hold(Remarks, Start("ProductsTiled")
                      << "has its matrix product laid out by banks; tiles: "
                      << NV("Tiles", Done.Tiles) << ", LDS loads split: "
                      << NV("SplitLoads", Done.SplitLoads)
                      << (Done.RaisesPriority ? ", priority raised" : ""));
}
