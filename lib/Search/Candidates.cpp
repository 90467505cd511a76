//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The strategies, and the symptoms that call for each.
//===----------------------------------------------------------------------===//

#include "Candidates.h"
#include "tandem/Target/Step.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tandem;

static constexpr StringLiteral SchedulerAttribute = "amdgpu-sched-strategy";
static constexpr StringLiteral WavesAttribute = "amdgpu-waves-per-eu";

/// The model's median error on published kernels is about this.
static constexpr double GainOverDefault = 0.05;
/// Without a step the code is nearer to stock's, which needs no such margin.
static constexpr double GainOverStep = 0.01;

void Strategy::applyTo(Function &Kernel) const {
  if (Attribute == SkippedStepsAttribute)
    addStepTo(Kernel, Attribute, Value);
  else
    Kernel.addFnAttr(Attribute, Value);
}

static bool isFlagGiven(StringRef Name) {
  cl::Option *Flag = cl::getRegisteredOptions().lookup(Name);
  return Flag && Flag->getNumOccurrences();
}

static bool isScheduledByAuthor(const Function &Kernel) {
  return Kernel.hasFnAttribute(SchedulerAttribute) ||
         isFlagGiven(SchedulerAttribute) || isFlagGiven("misched") ||
         any_of(instructions(Kernel), [](const Instruction &I) {
           const auto *Call = dyn_cast<IntrinsicInst>(&I);
           return Call && is_contained({Intrinsic::amdgcn_sched_barrier,
                                        Intrinsic::amdgcn_sched_group_barrier,
                                        Intrinsic::amdgcn_iglp_opt},
                                       Call->getIntrinsicID());
         });
}

/// Besides an attribute: callees and inline assembly need registers of their
/// own, and the budget decides which arrays stay in registers, and with that
/// which operations fuse.
static bool hasFixedRegisterBudget(const Function &Kernel) {
  return Kernel.hasFnAttribute(WavesAttribute) ||
         Kernel.hasFnAttribute("amdgpu-num-vgpr") ||
         any_of(instructions(Kernel), [](const Instruction &I) {
           return isa<AllocaInst>(I) ||
                  (isa<CallBase>(I) && !isa<IntrinsicInst>(I));
         });
}

/// The share of the time in which the busiest unit or level of memory is idle.
/// No order of the same instructions can gain more.
static double idleShare(const KernelCost &Cost) {
  Cycles Busiest =
      *std::max_element(Cost.Busy.Values.begin() + 1, Cost.Busy.Values.end());
  for (const RooflineLevel &Level : Cost.Memory.Levels)
    Busiest = std::max(Busiest, Level.PerWave);
  return Cost.PerWave ? 1 - Busiest / Cost.PerWave : 0;
}

bool tandem::isWorthFirstTrial(const Function &Kernel) { return false; }

SmallVector<Strategy, 0> tandem::candidatesFor(const Function &Kernel,
                                               const Trial &First,
                                               SearchMode Mode) {
  const KernelCost &Cost = First.Cost;
  SmallVector<Strategy, 0> Found;
  for (const std::string &Name : First.AppliedSteps)
    Found.push_back({SkippedStepsAttribute, Name, "no " + Name, GainOverStep});
  if (idleShare(Cost) < GainOverDefault && !Cost.ScratchBytes)
    return Found;
  if (!isScheduledByAuthor(Kernel))
    for (const char *Name : {"max-memory-clause", "max-ilp"})
      Found.push_back({SchedulerAttribute, Name,
                       formatv("the scheduler {0}", Name), GainOverDefault});
  if (!hasFixedRegisterBudget(Kernel)) {
    unsigned Waves = Cost.Resident.Waves;
    if (Cost.Resident.Limit == OccupancyLimit::Vgprs)
      Found.push_back({WavesAttribute, std::to_string(Waves + 1),
                       formatv("at least {0} waves", Waves + 1),
                       GainOverDefault});
    if (Waves > 8)
      Found.push_back({WavesAttribute, formatv("1,{0}", Waves * 2 / 3),
                       formatv("at most {0} waves", Waves * 2 / 3),
                       GainOverDefault});
  }
  return Found;
}
