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

#include "tandem/Schedule/Scheduler.h"
#include "Coalescing.h"
#include "Coloring.h"
#include "Costs.h"
#include "ListScheduler.h"
#include "PairPlanner.h"
#include "Rewrites.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

static void planPairs(Program &P, ArrayRef<Region> Regions,
                      ParityClasses &Parities, std::vector<Miss> &Misses,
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
      : P(Old), W(buildWebs(P, LiveIn, EntrySlots)), Misses(P.Nodes.size()) {}

  Program P;
  std::vector<std::vector<Slot>> EntrySlots;
  Webs W;
  std::vector<Miss> Misses;
  /// Empty if the values do not fit.
  Assignment Registers;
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
    coalesce(D.P, D.W, D.EntrySlots);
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
  std::vector<Miss> LateMisses;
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
                                 std::vector<Miss> &Misses) {
  for (Miss &Reason : Misses)
    if (Reason == Miss::Parity || Reason == Miss::Pressure)
      Reason = Miss::NoGain;
  for (const Block &B : Dropped.Blocks)
    for (auto [Index, At] : enumerate(B.Steps))
      if (At.StartsPair)
        Misses[At.Id] = Misses[B.Steps[Index + 1].Id] = Miss::NoGain;
}

ScheduleResult tandem::schedule(Program &P) {
  ScheduleResult Result;
  Result.Misses.assign(P.Nodes.size(), Miss::None);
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
  for (auto [Live, Slots] : zip(LiveIn, D.EntrySlots)) {
    auto &Moves = Result.EntryMoves.emplace_back();
    const Slot *Next = Slots.data();
    Live.forEach([&](Slot Old) {
      Moves.push_back({Old, Result.IsChanged ? D.Registers[*Next++] : Old});
    });
  }
  return Result;
}

Miss ScheduleResult::missOf(const Program &P, Step S) const {
  if (S.StartsPair)
    return Miss::None;
  Spellings Forms = spell(P.Nodes[S.Id]);
  if (Forms.Halves.empty())
    return Forms.Obstacle;
  return std::max(Misses[S.Id], Miss::NoPartner);
}
