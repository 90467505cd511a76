//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The optimiser's pipeline: the list Phases, run on a copy of the function. If
/// the values do not fit the registers, it starts again with the next of
/// Attempts. The result is kept only if the model prefers it.
//===----------------------------------------------------------------------===//

#include "tandem/Opt/Pipeline.h"
#include "Instrumentation.h"
#include "RegAlloc/Coloring.h"
#include "Rewrite/Coalescing.h"
#include "Rewrite/OperandRewrites.h"
#include "Sched/ListScheduler.h"
#include "Sched/PairPlanner.h"
#include "tandem/IR/Costs.h"
#include "tandem/IR/Editing.h"
#include "tandem/IR/Liveness.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/FormatVariadic.h"

#define DEBUG_TYPE "tandem-pipeline"

using namespace llvm;
using namespace tandem;

STATISTIC(NumRetries, "Attempts whose values did not fit the registers");
STATISTIC(NumKept, "Functions that the model preferred optimised");
STATISTIC(NumDropped, "Functions that keep LLVM's order and registers");

namespace {

struct Attempt {
  StringLiteral Name;
  bool Rewrites, Reorders;
  /// The share of the registers to leave free, for the holes that parities and
  /// tuples make.
  float Margin;
};

/// A copy of the program, and what the phases hand to each other.
struct Draft {
  Draft(const Program &Old, ArrayRef<VgprSet> LiveIn, const Attempt &How)
      : How(How), LiveIn(LiveIn), P(Old), Misses(P.Nodes.size()),
        PressureLimit(P.Usable.count() - int(P.Usable.count() * How.Margin)) {}

  const Attempt &How;
  ArrayRef<VgprSet> LiveIn;
  Program P;
  std::vector<MissReason> Misses;
  int PressureLimit;

  /// From build-webs.
  Webs W;
  std::vector<std::vector<VgprId>> EntryVgprs;
  /// From form-pairs, and again from refit-pairs.
  std::vector<Region> Regions;
  std::optional<ParityClasses> Parities;
  /// From assign-registers.
  VgprAssignment Registers;
  bool Fits = true;
};

struct Phase {
  StringLiteral Name;
  void (*Run)(Draft &);
  /// What the verifier may ask of the pairs afterwards.
  PairState Leaves;
  /// Set for a phase that can be left out: the attempts that run it.
  bool Attempt::*OnlyIf = nullptr;
};

} // namespace

static void runBuildWebs(Draft &D) {
  D.W = buildWebs(D.P, D.LiveIn, D.EntryVgprs);
}

static void runCoalesce(Draft &D) { coalesce(D.P, D.W, D.EntryVgprs); }

static void runRewriteOperands(Draft &D) {
  if (D.P.WaveSize == 32)
    rewriteForPairs(D.P, D.W, D.PressureLimit);
}

static void runFormPairs(Draft &D) {
  D.Regions = findRegions(D.P);
  D.Parities.emplace(D.P, D.W);
  if (D.P.WaveSize != 32)
    return;
  // An attempt that may not reorder wants only the parities, for refit-pairs.
  std::vector<Block> OldOrder =
      D.How.Reorders ? std::vector<Block>() : D.P.Blocks;
  PairPlanner Planner(D.P, *D.Parities, D.Misses);
  for (const Region &R : D.Regions)
    Planner.plan(R, D.PressureLimit, PairPlanner::Effort::Thorough);
  if (D.How.Reorders)
    return;
  D.P.Blocks = std::move(OldOrder);
  // On virtual VGPRs an FMA may have lost the form fmac, which LLVM's pair
  // used.
  ParityClasses OfOldPairs(D.P, D.W);
  for (Block &B : D.P.Blocks)
    adoptPairs(D.P, OfOldPairs, B.Steps);
}

static void runHideLatency(Draft &D) {
  ListScheduler Scheduler(D.P);
  for (const Region &R : D.Regions)
    Scheduler.hideLatency(R, D.PressureLimit);
}

static void runAssignRegisters(Draft &D) {
  D.Registers = (D.How.Reorders ? chooseRegisters
                                : improveRegisters)(D.P, D.W, *D.Parities);
  D.Fits = !D.Registers.empty();
  if (!D.Fits)
    return;
  renameVgprs(D.P, [&](VgprId Vgpr) { return D.Registers[Vgpr]; });
  D.P.NumVgprs = MaxVgprs;
}

/// Splits the pairs whose parities were not met, and forms those that the
/// chosen registers allow.
static void runRefitPairs(Draft &D) {
  D.Regions = findRegions(D.P);
  D.Parities.emplace(D.P, Webs());
  if (D.P.WaveSize != 32)
    return;
  // The reasons of form-pairs say more, since registers were still free there.
  std::vector<MissReason> Ignored;
  PairPlanner Planner(D.P, *D.Parities, Ignored);
  constexpr int NoPressureLimit = 2 * MaxVgprs;
  for (const Region &R : D.Regions)
    Planner.plan(R, NoPressureLimit, PairPlanner::Effort::Quick);
}

static void runSmoothIssue(Draft &D) {
  ListScheduler Scheduler(D.P);
  for (const Region &R : D.Regions)
    Scheduler.smoothIssue(R);
}

static constexpr Phase Phases[] = {
    {"build-webs", runBuildWebs, PairState::Stale},
    {"coalesce", runCoalesce, PairState::Stale, &Attempt::Rewrites},
    {"rewrite-operands", runRewriteOperands, PairState::Stale,
     &Attempt::Rewrites},
    {"form-pairs", runFormPairs, PairState::Planned},
    {"hide-latency", runHideLatency, PairState::Planned, &Attempt::Reorders},
    {"assign-registers", runAssignRegisters, PairState::Planned},
    {"refit-pairs", runRefitPairs, PairState::Legal},
    {"smooth-issue", runSmoothIssue, PairState::Legal},
};

static constexpr Attempt Attempts[] = {
    {"full", /*Rewrites=*/true, /*Reorders=*/true, /*Margin=*/0.125F},
    {"no-rewrites", false, true, 0.125F},
    {"more-room", false, true, 0.33F},
    // It starts from LLVM's own registers, so it always fits.
    {"keep-order", false, false, 0},
};

static Draft runAttempts(const Program &P, ArrayRef<VgprSet> LiveIn,
                         const Instrumentation &Watch) {
  for (const Attempt &How : Attempts) {
    Draft D(P, LiveIn, How);
    for (const Phase &Next : Phases) {
      if (Next.OnlyIf && (!(How.*Next.OnlyIf) || Watch.isDisabled(Next.Name)))
        continue;
      Watch.before(Next.Name, How.Name, D.P);
      Next.Run(D);
      if (!D.Fits)
        break;
      Watch.after(Next.Name, How.Name, D.P, Next.Leaves);
    }
    if (D.Fits)
      return D;
    ++NumRetries;
    LLVM_DEBUG(dbgs() << P.Name << ": attempt " << How.Name << " does not fit "
                      << P.Usable.count() << " VGPRs\n");
  }
  llvm_unreachable("the last attempt always fits");
}

/// Whether to keep the optimised code. The waits and delays that LLVM adds
/// later can undo a small gain in latency, so without less work it takes 2%.
static bool isBetter(const Program &Optimized, const Program &Original) {
  Cost New = costOf(Optimized), Old = costOf(Original);
  LLVM_DEBUG(dbgs() << formatv(
                 "{0}: {1} slots and {2:F1} cycles become {3} and {4:F1}\n",
                 Original.Name, Old.Slots, Old.Time, New.Slots, New.Time));
  bool WorksLess = New.Slots < Old.Slots || New.ValuBusy < Old.ValuBusy;
  return New.Time < Old.Time * (WorksLess ? 1.005 : 0.98);
}

/// The pairs and the register pressure of \p Dropped do not explain the code
/// that is kept.
static void forgetDroppedVersion(const Program &Dropped,
                                 std::vector<MissReason> &Misses) {
  replace(Misses, MissReason::Pressure, MissReason::NoGain);
  for (const Block &B : Dropped.Blocks)
    for (auto [Index, At] : enumerate(B.Steps))
      if (At.StartsPair)
        Misses[At.Id] = Misses[B.Steps[Index + 1].Id] = MissReason::NoGain;
}

PipelineResult tandem::optimize(Program &P) {
  static const Instrumentation Watch(
      map_to_vector(Phases, [](const Phase &Each) {
        return Instrumentation::PhaseInfo{Each.Name, bool(Each.OnlyIf)};
      }));
  std::vector<VgprSet> LiveIn = computeLiveness(P);
  ParityClasses Physical(P, Webs());
  for (Block &B : P.Blocks)
    adoptPairs(P, Physical, B.Steps);
  Watch.after("lift", "", P, PairState::Legal);

  Draft D = runAttempts(P, LiveIn, Watch);
  PipelineResult Result{isBetter(D.P, P), std::move(D.Misses)};
  ++(Result.IsChanged ? NumKept : NumDropped);
  if (Result.IsChanged)
    P = std::move(D.P);
  else
    forgetDroppedVersion(D.P, Result.Misses);

  for (auto [Live, Vgprs] : zip_equal(LiveIn, D.EntryVgprs)) {
    auto &Moves = Result.EntryMoves.emplace_back();
    const VgprId *Next = Vgprs.data();
    Live.forEach([&](VgprId Old) {
      Moves.push_back({Old, Result.IsChanged ? D.Registers[*Next++] : Old});
    });
  }
  return Result;
}

MissReason PipelineResult::missOf(const Program &P, Step S) const {
  if (S.StartsPair)
    return MissReason::None;
  PairForms Forms = pairFormsOf(P.Nodes[S.Id]);
  if (Forms.Halves.empty())
    return Forms.Obstacle;
  return std::max(Misses[S.Id], MissReason::NoPartner);
}
