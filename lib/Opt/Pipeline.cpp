//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The steps, for one function:
///
/// 1. Turn the allocator's registers back into values.
/// 2. Remove copies, and rewrite operands that keep instructions from pairing.
/// 3. Choose pairs, hottest region first, and note the parities that they need.
/// 4. Order each region for latency.
/// 5. Choose registers again, within the occupancy step. If the values do not
/// fit, start again without step 2, then with less room; in the end, keep the
/// old order and move only the values that can move.
/// 6. Pair again where a parity was not met, and order for operand supply.
///
/// The result is kept only if the model prefers it.
//===----------------------------------------------------------------------===//

#include "tandem/Opt/Pipeline.h"
#include "RegAlloc/Coloring.h"
#include "Rewrite/Coalescing.h"
#include "Rewrite/OperandRewrites.h"
#include "Sched/ListScheduler.h"
#include "Sched/PairPlanner.h"
#include "tandem/IR/Costs.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

static void planPairs(Program &P, ArrayRef<Region> Regions,
                      ParityClasses &Parities, std::vector<MissReason> &Misses,
                      int PressureLimit) {
  if (P.WaveSize != 32)
    return;
  PairPlanner Planner(P, Parities, Misses);
  for (const Region &R : Regions)
    Planner.plan(R, PressureLimit, PairPlanner::Effort::Thorough);
}

namespace {

/// A copy of the program on virtual slots.
struct Draft {
  Draft(const Program &Old, ArrayRef<VgprSet> LiveIn)
      : P(Old), W(buildWebs(P, LiveIn, EntryVgprs)), Misses(P.Nodes.size()) {}

  Program P;
  std::vector<std::vector<VgprId>> EntryVgprs;
  Webs W;
  std::vector<MissReason> Misses;
  /// Empty if the values do not fit.
  VgprAssignment Registers;
};

struct Ambition {
  bool Rewrites;
  /// The share of the registers to leave free, for the holes that parities and
  /// tuples make.
  float Margin;
};

} // namespace

static constexpr Ambition Ambitions[] = {
    {true, 0.125F}, {false, 0.125F}, {false, 0.33F}};

static void reorder(Draft &D, Ambition A) {
  int Room = D.P.Usable.count(), Limit = Room - int(Room * A.Margin);
  if (A.Rewrites) {
    coalesce(D.P, D.W, D.EntryVgprs);
    if (D.P.WaveSize == 32)
      rewriteForPairs(D.P, D.W, Limit);
  }
  std::vector<Region> Regions = findRegions(D.P);
  ParityClasses Parities(D.P, D.W);
  planPairs(D.P, Regions, Parities, D.Misses, Limit);
  ListScheduler Scheduler(D.P);
  for (const Region &R : Regions)
    Scheduler.hideLatency(R, Limit);
  D.Registers = chooseRegisters(D.P, D.W, Parities);
}

static void renameOnly(Draft &D) {
  std::vector<Block> FirstOrder = D.P.Blocks;
  ParityClasses Parities(D.P, D.W);
  planPairs(D.P, findRegions(D.P), Parities, D.Misses, D.P.Usable.count());
  D.P.Blocks = std::move(FirstOrder);
  D.Registers = improveRegisters(D.P, D.W, Parities);
}

static Draft pairAndAssign(const Program &P, ArrayRef<VgprSet> LiveIn) {
  for (Ambition A : Ambitions) {
    Draft D(P, LiveIn);
    reorder(D, A);
    if (!D.Registers.empty())
      return D;
  }
  Draft D(P, LiveIn);
  renameOnly(D);
  return D;
}

static void finishOnPhysicalRegisters(Program &P) {
  std::vector<Region> Regions = findRegions(P);
  ParityClasses Parities(P, Webs());
  std::vector<MissReason> LateMisses;
  PairPlanner Planner(P, Parities, LateMisses);
  ListScheduler Scheduler(P);
  for (const Region &R : Regions) {
    if (P.WaveSize == 32)
      Planner.plan(R, MaxVgprs * 2, PairPlanner::Effort::Quick);
    Scheduler.smoothIssue(R);
  }
}

/// The waits and delays that LLVM adds later can undo a small gain in latency,
/// so then it is the work that counts.
static bool isBetter(const Cost &New, const Cost &Old) {
  bool WorksLess = New.Slots < Old.Slots || New.ValuBusy < Old.ValuBusy;
  return New.Time < Old.Time * (WorksLess ? 1.005 : 0.98);
}

/// The pairs and registers of \p Dropped do not explain the code that is kept.
static void forgetDroppedVersion(const Program &Dropped,
                                 std::vector<MissReason> &Misses) {
  for (MissReason &Reason : Misses)
    if (Reason == MissReason::Parity || Reason == MissReason::Pressure)
      Reason = MissReason::NoGain;
  for (const Block &B : Dropped.Blocks)
    for (auto [Index, At] : enumerate(B.Steps))
      if (At.StartsPair)
        Misses[At.Id] = Misses[B.Steps[Index + 1].Id] = MissReason::NoGain;
}

PipelineResult tandem::schedule(Program &P) {
  PipelineResult Result;
  Result.Misses.assign(P.Nodes.size(), MissReason::None);
  std::vector<VgprSet> LiveIn = computeLiveness(P);
  {
    ParityClasses Parities(P, Webs());
    PairPlanner Planner(P, Parities, Result.Misses);
    for (Block &B : P.Blocks)
      Planner.adoptPairs(B.Steps);
  }

  Draft D = pairAndAssign(P, LiveIn);
  Program &New = D.P;
  applyAssignment(New, D.Registers);
  finishOnPhysicalRegisters(New);
  Result.Misses = std::move(D.Misses);

  Result.IsChanged = isBetter(costOf(New), costOf(P));
  if (Result.IsChanged)
    P = std::move(New);
  else
    forgetDroppedVersion(New, Result.Misses);
  for (auto [Live, Slots] : zip(LiveIn, D.EntryVgprs)) {
    auto &Moves = Result.EntryMoves.emplace_back();
    const VgprId *Next = Slots.data();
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
