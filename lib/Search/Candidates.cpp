//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The strategies, and the symptoms that call for each.
//===----------------------------------------------------------------------===//

#include "Candidates.h"
#include "tandem/Memory/Spills.h"
#include "tandem/Model/Parameters.h"
#include "tandem/Target/Step.h"
#include "llvm/ADT/StringExtras.h"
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
/// Without Tandem's steps the code is nearer to stock's, and needs no such
/// margin.
static constexpr double GainOverSteps = 0.01;
/// In IR instructions. Larger kernels take most of the time of a build.
static constexpr unsigned SmallestSpilling = 200, LargestInQuickSearch = 4000;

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

static bool usesStack(const Function &Kernel) {
  return any_of(instructions(Kernel), [](const Instruction &I) {
    return isa<AllocaInst>(I) || (isa<CallBase>(I) && !isa<IntrinsicInst>(I));
  });
}

/// Besides an attribute: callees and inline assembly need registers of their
/// own, and the budget decides which arrays stay in registers, and with that
/// which operations fuse.
static bool hasFixedRegisterBudget(const Function &Kernel) {
  return Kernel.hasFnAttribute(WavesAttribute) ||
         Kernel.hasFnAttribute("amdgpu-num-vgpr") || usesStack(Kernel);
}

/// Beside few VGPRs, scratch is more likely to hold a private array.
static bool spills(const Function &Kernel, const KernelCost &Cost) {
  constexpr unsigned ManyVgprs = 160;
  return Cost.ScratchBytes && (Cost.Vgprs >= ManyVgprs || !usesStack(Kernel));
}

/// A kernel's attributes do not reach the functions that it calls.
static bool isMostlyCallees(const Trial &First) {
  return First.Cost.CodeLines >
         2 * (First.Code->Size / param::CacheLineBytes + 2);
}

/// The share of the time in which the busiest unit or level of memory is idle.
/// No order of the same instructions can gain more.
static double idleShare(const KernelCost &Cost) {
  if (Cost.Limit == Bottleneck::InstructionFetch)
    return 0;
  Cycles Busiest =
      *std::max_element(Cost.Busy.Values.begin() + 1, Cost.Busy.Values.end());
  for (const RooflineLevel &Level : Cost.Memory.Levels)
    Busiest = std::max(Busiest, Level.PerWave);
  return Cost.PerWave ? 1 - Busiest / Cost.PerWave : 0;
}

bool tandem::isWorthFirstTrial(Function &Kernel, const TargetMachine &TM) {
  unsigned Size = Kernel.getInstructionCount();
  return Size >= SmallestSpilling && Size <= LargestInQuickSearch &&
         isLikelyToSpill(Kernel, TM);
}

static void addSchedulers(SmallVectorImpl<Strategy> &Found,
                          ArrayRef<StringRef> Names) {
  for (StringRef Name : Names)
    Found.push_back({SchedulerAttribute, Name.str(),
                     formatv("the scheduler {0}", Name), GainOverDefault});
}

static void addOccupancies(SmallVectorImpl<Strategy> &Found,
                           const KernelCost &Cost) {
  // With fewer waves, LLVM's scheduler already has most VGPRs to spend.
  constexpr unsigned ManyWaves = 12;
  unsigned Waves = Cost.Resident.Waves;
  if (Cost.Resident.Limit == OccupancyLimit::Vgprs && !Cost.ScratchBytes)
    Found.push_back({WavesAttribute, std::to_string(Waves + 1),
                     formatv("at least {0} waves", Waves + 1),
                     GainOverDefault});
  // One wait for memory remains in any order.
  if (Waves >= ManyWaves && Cost.RoundTrips > 2 &&
      Cost.Limit == Bottleneck::MemoryLatency)
    Found.push_back({WavesAttribute, formatv("1,{0}", Waves * 2 / 3),
                     formatv("at most {0} waves", Waves * 2 / 3),
                     GainOverDefault});
}

static void addUnrollLimits(SmallVectorImpl<Strategy> &Found,
                            const KernelCost &Cost) {
  // tandem-unroll-loads takes no longer loop.
  constexpr double MostInstructions = 400;
  if (any_of(Cost.Loops, [](const LoopCost &Loop) {
        return Loop.Limit == Bottleneck::MemoryLatency &&
               Loop.Share > 2 * GainOverDefault &&
               Loop.Static.Instructions <= MostInstructions;
      }))
    for (const char *Copies : {"2", "8"})
      Found.push_back({UnrollLimitAttribute, Copies,
                       formatv("up to {0} copies of a loop", Copies),
                       GainOverDefault});
}

SmallVector<Strategy, 0> tandem::candidatesFor(const Function &Kernel,
                                               const Trial &First,
                                               const Options &Chosen) {
  const KernelCost &Cost = First.Cost;
  SmallVector<Strategy, 0> Found;
  if (Chosen.search() == SearchMode::Quick) {
    if (spills(Kernel, Cost) && !isScheduledByAuthor(Kernel))
      addSchedulers(Found, {"max-ilp"});
    return Found;
  }

  if (isMostlyCallees(First))
    return Found;
  double Room = spills(Kernel, Cost) ? 1 : idleShare(Cost);
  // No choice changes what a kernel must read and write.
  if (Room < GainOverSteps && Cost.Limit == Bottleneck::MemoryBandwidth)
    return Found;
  if (!First.AppliedSteps.empty())
    Found.push_back({SkippedStepsAttribute, join(First.AppliedSteps, ","),
                     "no " + join(First.AppliedSteps, " or "), GainOverSteps});
  if (Room < GainOverDefault)
    return Found;
  if (!isScheduledByAuthor(Kernel))
    addSchedulers(Found, {"max-memory-clause", "max-ilp"});
  if (!hasFixedRegisterBudget(Kernel))
    addOccupancies(Found, Cost);
  if (Chosen.schedulesMemory())
    addUnrollLimits(Found, Cost);
  return Found;
}
