//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The steps, for one function:
///
/// 1. Turn the allocator's registers back into values.
/// 2. Choose pairs, hottest region first, and note the parities that they need.
/// 3. Order each region for latency.
/// 4. Choose registers again, within the occupancy step. If the values do not
/// fit, go back to 2 with less room; in the end, keep the old order and move
/// only the values that can move.
/// 5. Pair again where a parity was not met, and order for operand supply.
///
/// The result is kept only if the model prefers it.
//===----------------------------------------------------------------------===//

#include "tandem/Schedule/Scheduler.h"
#include "Coloring.h"
#include "Costs.h"
#include "ListScheduler.h"
#include "PairPlanner.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

#include <cstdlib>
static int knob(const char *N, int D) {
  const char *V = getenv(N);
  return V ? atoi(V) : D;
}

/// Hot regions are worth a longer search.
static unsigned attemptsFor(const Region &R) {
  static unsigned Hot = knob("K_HOT", 6), Cold = knob("K_COLD", 3);
  return R.Weight > 1 ? Hot : Cold;
}

static void planPairs(Program &P, ArrayRef<Region> Regions,
                      ParityClasses &Parities, std::vector<Miss> &Misses,
                      int PressureLimit) {
  if (P.WaveSize != 32)
    return;
  PairPlanner Planner(P, Parities, Misses);
  for (const Region &R : Regions)
    Planner.plan(R, PressureLimit, attemptsFor(R));
}

static Assignment pairAndAssign(Program &P, const Webs &W,
                                std::vector<Miss> &Misses) {
  std::vector<Region> Regions = findRegions(P);
  std::vector<std::vector<Step>> FirstOrder;
  for (const Block &B : P.Blocks)
    FirstOrder.push_back(B.Steps);
  auto RestoreOrder = [&] {
    for (auto [B, Steps] : zip(P.Blocks, FirstOrder))
      B.Steps = Steps;
  };

  // Parities and tuples leave holes, so not every register can be filled.
  int Room = P.Usable.count();
  static int Margin = knob("K_MARGIN", 8);
  for (int Limit : {Room - Room / Margin, Room * 2 / 3}) {
    ParityClasses Parities(P, W);
    planPairs(P, Regions, Parities, Misses, Limit);
    ListScheduler Scheduler(P);
    for (const Region &R : Regions)
      Scheduler.hideLatency(R, Limit);
    Assignment Registers = chooseRegisters(P, W, Parities);
    if (getenv("K_DEBUG")) {
      unsigned Peak = 0;
      for (auto &R : Regions)
        Peak = std::max(Peak, R.PeakPressure);
      fprintf(stderr, "color %s limit %d room %d peak %u nodes %zu\n",
              Registers.empty() ? "FAIL" : "ok", Limit, Room, Peak,
              P.Nodes.size());
    }
    if (!Registers.empty())
      return Registers;
    RestoreOrder();
  }
  ParityClasses Parities(P, W);
  planPairs(P, Regions, Parities, Misses, Room);
  std::vector<std::vector<Step>> Planned;
  RestoreOrder();
  return improveRegisters(P, W, Parities);
}

static void finishOnPhysicalRegisters(Program &P, std::vector<Miss> &Misses) {
  std::vector<Region> Regions = findRegions(P);
  ParityClasses Parities(P, Webs());
  std::vector<Miss> LateMisses(Misses.size());
  PairPlanner Planner(P, Parities, LateMisses);
  ListScheduler Scheduler(P);
  for (const Region &R : Regions) {
    if (P.WaveSize == 32)
      Planner.plan(R, MaxVgprs * 2, 1);
    Scheduler.smoothIssue(R);
  }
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

  Program New = P;
  std::vector<std::vector<Slot>> EntrySlots;
  Webs W = buildWebs(New, LiveIn, EntrySlots);
  Assignment Registers = pairAndAssign(New, W, Result.Misses);
  applyAssignment(New, Registers);
  finishOnPhysicalRegisters(New, Result.Misses);

  Result.IsChanged = cyclesOf(New) < cyclesOf(P);
  if (getenv("K_DEBUG") && !Result.IsChanged)
    fprintf(stderr, "REJECT %g %g\n", cyclesOf(New), cyclesOf(P));
  if (Result.IsChanged)
    P = std::move(New);
  for (auto [Live, Slots] : zip(LiveIn, EntrySlots)) {
    auto &Moves = Result.EntryMoves.emplace_back();
    const Slot *Next = Slots.data();
    Live.forEach([&](Slot Old) {
      Moves.push_back({Old, Result.IsChanged ? Registers[*Next++] : Old});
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
