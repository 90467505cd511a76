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
#include "Sched/BranchConditions.h"
#include "Sched/ListScheduler.h"
#include "Sched/PairPlanner.h"
#include "Sched/StartLoads.h"
#include "Sched/TileScheduler.h"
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
STATISTIC(NumRoundTrips, "Round trips to memory saved");
STATISTIC(NumKept, "Functions that the model preferred optimised");
STATISTIC(NumDropped, "Functions that keep LLVM's order and registers");

namespace {

/// What may change, as bits. A phase runs only if both the goals and the
/// attempt allow all that it needs.
enum Freedom : unsigned {
  // Given up when the values do not fit.
  Rewrites = 1,
  Reorders = 2,
  // From PipelineGoals.
  Tunes = 4,
  FormsPairs = 8,
  SchedulesMemory = 16,
  // Withheld from the draft that tiles are compared with.
  LaysOutTiles = 32,
};

struct Attempt {
  StringLiteral Name;
  unsigned Forbids;
  /// The share of the registers to leave free, for the holes that parities and
  /// tuples make.
  float Margin;
};

/// A copy of the program, and what the phases hand to each other.
struct Draft {
  Draft(const Program &Old, ArrayRef<VgprSet> LiveIn, const Attempt &How,
        unsigned Freedoms)
      : Freedoms(Freedoms & ~How.Forbids), LiveIn(LiveIn), P(Old),
        Misses(P.Nodes.size()),
        PressureLimit(P.Usable.count() - int(P.Usable.count() * How.Margin)) {}

  bool allows(unsigned Needs) const { return !(Needs & ~Freedoms); }

  unsigned Freedoms;
  ArrayRef<VgprSet> LiveIn;
  Program P;
  std::vector<MissReason> Misses;
  int PressureLimit, LoadLimit = 0;
  MemoryChanges Memory;

  /// From build-webs.
  Webs W;
  std::vector<std::vector<VgprId>> EntryVgprs;
  /// From start-loads.
  bool LoadsNeedRoom = true;
  /// From form-pairs, and again from refit-pairs.
  std::vector<Region> Regions;
  std::optional<ParityClasses> Parities;
  /// From choose-registers.
  VgprAssignment Registers;
  bool Fits = true;
};

struct Phase {
  StringLiteral Name;
  void (*Run)(Draft &);
  /// What the verifier may ask of the pairs afterwards.
  PairState Leaves;
  unsigned Needs = 0;

  bool isOptional() const {
    return Needs & (Rewrites | Reorders | SchedulesMemory);
  }
};

} // namespace

static void runBuildWebs(Draft &D) {
  D.W = buildWebs(D.P, D.LiveIn, D.EntryVgprs);
}

static void runCoalesce(Draft &D) { coalesce(D.P, D.W, D.EntryVgprs); }

static void runStartLoads(Draft &D) {
  // A function that is full already may well need the later attempts.
  if (!D.LoadLimit || any_of(findRegions(D.P), [&](const Region &R) {
        return int(R.PeakPressure) > D.PressureLimit;
      }))
    return;
  StartedLoads Done = startLoads(D.P, D.LoadLimit);
  D.Memory.SavedRoundTrips = Done.SavedRoundTrips;
  D.LoadsNeedRoom = Done.NeedsRoom;
}

static void runTileProducts(Draft &D) {
  scheduleTiles(D.P, D.W, D.PressureLimit, D.Memory);
}

static void runRewriteOperands(Draft &D) {
  rewriteForPairs(D.P, D.W, D.PressureLimit);
}

static void adoptAllPairs(Program &P, ParityClasses &Parities) {
  for (Block &B : P.Blocks)
    adoptPairs(P, Parities, B.Steps);
}

static void runFormPairs(Draft &D) {
  D.Regions = findRegions(D.P);
  D.Parities.emplace(D.P, D.W);
  if (!D.allows(FormsPairs))
    return adoptAllPairs(D.P, *D.Parities);
  adoptTiles(D.P, D.W, *D.Parities);
  // An attempt that may not reorder wants only the parities, for refit-pairs.
  std::vector<Block> OldOrder =
      D.allows(Reorders) ? std::vector<Block>() : D.P.Blocks;
  PairPlanner Planner(D.P, *D.Parities, D.Misses);
  for (const Region &R : D.Regions)
    Planner.plan(R, D.PressureLimit, PairPlanner::Effort::Thorough);
  if (D.allows(Reorders))
    return;
  D.P.Blocks = std::move(OldOrder);
  // On virtual VGPRs an FMA may have lost the form fmac, which LLVM's pair
  // used.
  ParityClasses OfOldPairs(D.P, D.W);
  adoptAllPairs(D.P, OfOldPairs);
}

static void runHideLatency(Draft &D) {
  ListScheduler Scheduler(D.P);
  for (const Region &R : D.Regions)
    Scheduler.hideLatency(R, D.PressureLimit);
}

static void runChooseRegisters(Draft &D) {
  D.Registers = (D.allows(Reorders) ? chooseRegisters
                                    : improveRegisters)(D.P, D.W, *D.Parities);
  D.Fits = !D.Registers.empty();
}

/// Spends on loads the registers that the attempt had to leave free. Few values
/// need another register for that, and nothing is lost if they find none.
static void runStartMoreLoads(Draft &D) {
  if (!D.LoadsNeedRoom)
    return;
  std::vector<Block> OldOrder = D.P.Blocks;
  int Usable = D.P.Usable.count();
  for (int Margin : {Usable / 48, Usable / 16, Usable / 6, Usable / 3}) {
    unsigned Saved = startLoads(D.P, Usable - Margin).SavedRoundTrips;
    if (!Saved)
      return;
    VgprAssignment New = repairRegisters(D.P, D.W, *D.Parities, D.Registers,
                                         /*IsFromLlvm=*/!D.allows(Reorders));
    LLVM_DEBUG(dbgs() << D.P.Name << ": more loads "
                      << (New.empty() ? "do not fit" : "fit") << " with "
                      << Margin << " VGPRs left free\n");
    if (!New.empty()) {
      D.Registers = std::move(New);
      D.Memory.SavedRoundTrips += Saved;
      return;
    }
    D.P.Blocks = OldOrder;
  }
}

static void runAssignRegisters(Draft &D) {
  renameVgprs(D.P, [&](VgprId Vgpr) { return D.Registers[Vgpr]; });
  D.P.NumVgprs = MaxVgprs;
}

/// Splits the pairs whose parities were not met, and forms those that the
/// chosen registers allow.
static void runRefitPairs(Draft &D) {
  D.Regions = findRegions(D.P);
  D.Parities.emplace(D.P, Webs());
  if (!D.allows(FormsPairs))
    return adoptAllPairs(D.P, *D.Parities);
  adoptTiles(D.P, Webs(), *D.Parities);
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

static void runSinkConditions(Draft &D) { sinkBranchConditions(D.P); }

static constexpr Phase Phases[] = {
    {"build-webs", runBuildWebs, PairState::Stale},
    {"coalesce", runCoalesce, PairState::Stale, Rewrites | Tunes},
    {"start-loads", runStartLoads, PairState::Stale,
     Reorders | SchedulesMemory},
    {"tile-products", runTileProducts, PairState::Stale,
     Reorders | FormsPairs | SchedulesMemory | LaysOutTiles},
    {"rewrite-operands", runRewriteOperands, PairState::Stale,
     Rewrites | FormsPairs},
    {"form-pairs", runFormPairs, PairState::Planned},
    {"hide-latency", runHideLatency, PairState::Planned, Reorders | Tunes},
    {"choose-registers", runChooseRegisters, PairState::Planned},
    {"start-more-loads", runStartMoreLoads, PairState::Planned,
     SchedulesMemory},
    {"assign-registers", runAssignRegisters, PairState::Planned},
    {"refit-pairs", runRefitPairs, PairState::Legal},
    {"smooth-issue", runSmoothIssue, PairState::Legal, Tunes},
    {"sink-conditions", runSinkConditions, PairState::Legal, Tunes},
};

static constexpr Attempt Attempts[] = {
    {"full", /*Forbids=*/0, /*Margin=*/0.125F},
    {"no-rewrites", Rewrites, 0.125F},
    {"more-room", Rewrites, 0.33F},
    // It starts from LLVM's own registers, so it always fits.
    {"keep-order", Rewrites | Reorders, 0},
};

/// The part of an attempt's registers that start-loads may fill. Many tuples in
/// flight leave holes between them.
static constexpr float LoadShares[] = {1, 0.7F, 0};

static void runPhases(Draft &D, StringRef Attempt,
                      const Instrumentation &Watch) {
  for (const Phase &Next : Phases) {
    if (!D.allows(Next.Needs) || Watch.isDisabled(Next.Name))
      continue;
    Watch.before(Next.Name, Attempt, D.P);
    Next.Run(D);
    if (!D.Fits)
      return;
    Watch.after(Next.Name, Attempt, D.P, Next.Leaves);
  }
}

static Draft runAttempts(const Program &P, ArrayRef<VgprSet> LiveIn,
                         const Instrumentation &Watch, unsigned Freedoms) {
  const float *LoadShare = LoadShares;
  for (const Attempt *How = Attempts;;) {
    assert(How != std::end(Attempts) && "the last attempt always fits");
    Draft D(P, LiveIn, *How, Freedoms);
    D.LoadLimit = *LoadShare * D.PressureLimit;
    runPhases(D, How->Name, Watch);
    if (D.Fits)
      return D;
    ++NumRetries;
    LLVM_DEBUG(dbgs() << P.Name << ": attempt " << How->Name << " does not fit "
                      << P.Usable.count() << " VGPRs\n");
    // Loads give way first, since start-more-loads can make up for that.
    // Tiles are next, and then the attempt.
    if (D.Memory.SavedRoundTrips) {
      ++LoadShare;
    } else if (D.Memory.Tiles) {
      Freedoms &= ~LaysOutTiles;
    } else {
      LoadShare = std::end(LoadShares) - 1;
      ++How;
    }
  }
}

/// Tiles tie down banks and order, which can cost the rest of a function more
/// than they gain. So a function that has them is also compiled without.
static Draft bestDraft(const Program &P, ArrayRef<VgprSet> LiveIn,
                       const Instrumentation &Watch, unsigned Freedoms) {
  Draft First = runAttempts(P, LiveIn, Watch, Freedoms | LaysOutTiles);
  if (!First.Memory.Tiles)
    return First;
  Draft Untiled = runAttempts(P, LiveIn, Watch, Freedoms);
  Cycles With = costOf(First.P).Time, Without = costOf(Untiled.P).Time;
  LLVM_DEBUG(
      dbgs() << formatv("{0}: {1:F1} cycles with tiles, {2:F1} without\n",
                        P.Name, With, Without));
  return With < Without ? std::move(First) : std::move(Untiled);
}

/// Whether to keep the optimised code. The waits and delays that LLVM adds
/// later can undo a small gain in latency, so without less work it takes 2%.
static bool isBetter(const Program &Optimized, const Program &Original) {
  Cost New = costOf(Optimized), Old = costOf(Original);
  LLVM_DEBUG(dbgs() << formatv(
                 "{0}: {1} slots and {2:F1} cycles become {3} and {4:F1}\n",
                 Original.Name, Old.Slots, Old.Time, New.Slots, New.Time));
  bool WorksLess = New.Slots < Old.Slots || New.ValuBusy < Old.ValuBusy ||
                   countRoundTrips(Optimized) < countRoundTrips(Original);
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

PipelineResult tandem::optimize(Program &P, PipelineGoals Goals) {
  static const Instrumentation Watch(
      map_to_vector(Phases, [](const Phase &Each) {
        return Instrumentation::PhaseInfo{Each.Name, Each.isOptional()};
      }));
  std::vector<VgprSet> LiveIn = computeLiveness(P);
  ParityClasses Physical(P, Webs());
  adoptAllPairs(P, Physical);
  Watch.after("lift", "", P, PairState::Legal);

  unsigned Freedoms = Rewrites | Reorders | Goals.Tunes * Tunes |
                      (Goals.FormsPairs && P.WaveSize == 32) * FormsPairs |
                      Goals.SchedulesMemory * SchedulesMemory;
  Draft D = bestDraft(P, LiveIn, Watch, Freedoms);
  D.Misses.resize(D.P.Nodes.size());
  // Other registers alone are not what was asked for.
  bool IsWanted = Goals.Tunes || D.Memory.SavedRoundTrips;
  PipelineResult Result{IsWanted && isBetter(D.P, P), std::move(D.Misses)};
  ++(Result.IsChanged ? NumKept : NumDropped);
  if (Result.IsChanged) {
    P = std::move(D.P);
    Result.Memory = D.Memory;
    NumRoundTrips += D.Memory.SavedRoundTrips;
  } else {
    forgetDroppedVersion(D.P, Result.Misses);
  }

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
