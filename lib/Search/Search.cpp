//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A greedy search. Each round compiles one more candidate of each kernel, on
/// top of those that have won so far, and keeps it if the model shows a clear
/// gain. Only modelled cycles decide, so the result is the same on any machine.
//===----------------------------------------------------------------------===//

#include "tandem/Search/Search.h"
#include "Candidates.h"
#include "tandem/Support/Diagnostics.h"
#include "tandem/Support/Remarks.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Support/Debug.h"
#include "llvm/Target/TargetMachine.h"

#define DEBUG_TYPE SearchName

using namespace llvm;
using namespace tandem;

STATISTIC(NumCandidates, "Candidates that were compiled");
STATISTIC(NumWinners, "Candidates that won");

namespace {
/// The search for one kernel.
struct Contest {
  SmallVector<Strategy, 0> Candidates;
  SmallVector<const Strategy *> Winners;
  KernelCost First, Best;
  bool WarnedAtFirst = false;

  void judge(const Function &Kernel, const Strategy &Candidate,
             const Trial &Result);
  void explain(const Function &Kernel) const;
};
} // namespace

static bool isSearched(Function &Kernel, const TargetMachine &TM) {
  SearchMode Mode = optionsOrOff(Kernel).search();
  if (Mode == SearchMode::None || Kernel.hasOptNone() ||
      (Mode == SearchMode::Quick && !isWorthFirstTrial(Kernel, TM)))
    return false;
  OptPassGate &Gate = Kernel.getContext().getOptPassGate();
  return !Gate.isEnabled() || Gate.shouldRunPass(SearchName, Kernel.getName());
}

void Contest::judge(const Function &Kernel, const Strategy &Candidate,
                    const Trial &Result) {
  ++NumCandidates;
  const KernelCost &Cost = Result.Cost;
  LLVM_DEBUG(dbgs() << formatv("{0}: {1}: {2:F3} cycles against {3:F3}\n",
                               Kernel.getName(), Candidate.Description,
                               Cost.PerWorkItem, Best.PerWorkItem));
  // A new warning says that the compiler missed what the candidate asked for.
  if ((Result.Warned && !WarnedAtFirst) ||
      Cost.PerWorkItem >= (1 - Candidate.RequiredGain) * Best.PerWorkItem)
    return;
  ++NumWinners;
  erase_if(Winners, [&](const Strategy *Old) {
    return Old->Attribute == Candidate.Attribute;
  });
  Winners.push_back(&Candidate);
  Best = Cost;
}

void Contest::explain(const Function &Kernel) const {
  using Argument = DiagnosticInfoOptimizationBase::Argument;
  if (Winners.empty()) {
    auto Remark =
        remarkOn<OptimizationRemarkMissed>(SearchName, "Kept", Kernel);
    Remark << " keeps its first code, which is limited by "
           << Argument("Bottleneck", describe(First.Limit))
           << ": no clear gain from "
           << Argument("Candidates", Candidates.size()) << " candidates";
    Kernel.getContext().diagnose(Remark);
    return;
  }
  auto Remark = remarkOn<OptimizationRemark>(SearchName, "Chosen", Kernel);
  auto Descriptions = map_range(Winners, [](const Strategy *Each) {
    return StringRef(Each->Description);
  });
  Remark << " is faster with "
         << Argument("Strategy", join(Descriptions, " and ")) << ", of "
         << Argument("Candidates", Candidates.size())
         << " candidates: " << figure("FirstCycles", First.PerWorkItem)
         << " to " << figure("Cycles", Best.PerWorkItem)
         << " modelled cycles per work-item";
  auto AddChange = [&](StringRef Key, double From, double To, StringRef What) {
    if (std::round(From) != std::round(To))
      Remark << ", " << figure(("First" + Key).str(), From, "{0:F0}") << " to "
             << figure(Key, To, "{0:F0}") << What;
  };
  AddChange("RoundTrips", First.RoundTrips, Best.RoundTrips,
            " round trips to memory");
  AddChange("ScratchBytes", First.ScratchBytes, Best.ScratchBytes,
            " bytes of scratch");
  AddChange("Waves", First.Resident.Waves, Best.Resident.Waves,
            " waves per SIMD");
  Kernel.getContext().diagnose(Remark);
}

bool tandem::searchStrategies(Module &M, TrialCompiler &Trials) {
  if (M.getName() == TrialModuleName ||
      Trials.target().getOptLevel() == CodeGenOptLevel::None)
    return false;
  std::map<const Function *, Contest> Contests;
  SmallVector<Function *> Open = gfx11Kernels(M, Trials.target());
  erase_if(Open, [&](Function *Kernel) {
    return !isSearched(*Kernel, Trials.target());
  });
  // If a kernel does not compile as it is, the real compilation will say why.
  Trials.compile(Open, [&](Function &Kernel, Expected<const Trial &> First) {
    if (!errorToBool(First.takeError()))
      Contests[&Kernel] = {candidatesFor(Kernel, *First, optionsOrOff(Kernel)),
                           {},
                           First->Cost,
                           First->Cost,
                           First->Warned};
  });
  erase_if(Open,
           [&](const Function *Kernel) { return !Contests.count(Kernel); });
  const SmallVector<Function *> Searched = Open;

  for (size_t Round = 0; !Open.empty(); ++Round) {
    erase_if(Open, [&](const Function *Kernel) {
      return Round == Contests[Kernel].Candidates.size();
    });
    Trials.compile(
        Open,
        [&](const Function &Kernel, Function &Copy) {
          for (const Strategy *Winner : Contests[&Kernel].Winners)
            Winner->applyTo(Copy);
          Contests[&Kernel].Candidates[Round].applyTo(Copy);
        },
        [&](Function &Kernel, Expected<const Trial &> Result) {
          Contest &Own = Contests[&Kernel];
          if (!errorToBool(Result.takeError()))
            Own.judge(Kernel, Own.Candidates[Round], *Result);
        });
  }

  bool Changed = false;
  for (Function *Kernel : Searched) {
    const Contest &Own = Contests[Kernel];
    for (const Strategy *Winner : Own.Winners)
      Winner->applyTo(*Kernel);
    Changed |= !Own.Winners.empty();
    Own.explain(*Kernel);
  }
  return Changed;
}
