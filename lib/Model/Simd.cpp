//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Interleaves the scoreboards of several waves.
//===----------------------------------------------------------------------===//

#include "tandem/Model/Simd.h"
#include "tandem/Model/Parameters.h"
#include "llvm/ADT/STLExtras.h"
#include <functional>

using namespace llvm;
using namespace tandem;

namespace {
struct Wave {
  WaveState State;
  /// The next instruction, with its timing and when it could issue.
  TraceStep Step;
  Timing Time{};
  WaveState::Readiness Ready{};
  uint64_t Position = 0;
  bool AtBarrier = false;

  explicit Wave(const Machine &M) : State(M) {}

  void prepare() {
    if (!Step.I)
      return;
    const Machine &M = State.machine();
    // An empty half still runs if it writes an SGPR (ISA guide, section 2.1).
    bool Skips = Step.HalfIsEmpty &&
                 none_of(Step.I->Defs, std::mem_fn(&Operand::isSgpr));
    Time = timingOf(*Step.I, *M.Target, Skips ? 32 : M.WaveSize, Step.Access,
                    M.IsCuMode);
    Ready = State.ready(*Step.I, Time);
  }
};
} // namespace

/// The wave that can issue first, by priority and then age; null at the end.
static Wave *arbitrate(MutableArrayRef<Wave> Waves, const SharedUnits &Units) {
  Wave *Best = nullptr;
  Cycles BestTime = 0;
  for (Wave &W : Waves) {
    auto Wins = [&](Cycles Time) {
      return !Best || Time < BestTime ||
             (Time == BestTime && W.State.priority() > Best->State.priority());
    };
    if (!W.Step.I || W.AtBarrier || !Wins(W.Ready.At))
      continue;
    Cycles Time = std::max(W.Ready.At, Units.admits(*W.Step.I, W.Time));
    if (Wins(Time)) {
      Best = &W;
      BestTime = Time;
    }
  }
  return Best;
}

/// Releases \p Group once each of its waves has arrived or ended.
static void tryRelease(MutableArrayRef<Wave> Group, Cycles Now) {
  if (any_of(Group, [](const Wave &W) { return W.Step.I && !W.AtBarrier; }))
    return;
  for (Wave &W : Group) {
    if (!std::exchange(W.AtBarrier, false))
      continue;
    W.State.holdUntil(Now + 1 + param::BarrierLatency, StallCause::Barrier);
    W.prepare();
  }
}

SimdResult tandem::simulate(const Machine &M, unsigned NumWaves,
                            TraceSource NextStep, unsigned WavesPerGroup,
                            EventSink OnIssue) {
  std::vector<Wave> Waves(NumWaves, Wave(M));
  for (auto [Index, W] : enumerate(Waves)) {
    W.Step = NextStep(Index);
    W.prepare();
  }
  if (!WavesPerGroup)
    WavesPerGroup = NumWaves;

  SharedUnits Units;
  SimdResult Result;
  const Wave *LastOnValu = nullptr;
  while (Wave *W = arbitrate(Waves, Units)) {
    unsigned Index = W - Waves.data();
    const Inst &I = *W->Step.I;
    // The operand cache belongs to the SIMD, so another wave's reads evict.
    if (I.Op->isValu() && std::exchange(LastOnValu, W) != W)
      W->State.supply().reset();
    Issued Event = W->State.issue(I, W->Time, W->Ready, Units, W->Step.Taken);
    Result.BankStall += Event.BankStall;
    if (OnIssue)
      OnIssue({Event, Index, W->Position, &I});
    ++W->Position;
    W->AtBarrier = I.Op->Class == OpClass::Barrier;
    W->Step = NextStep(Index);
    W->prepare();
    if (W->AtBarrier || !W->Step.I)
      tryRelease(MutableArrayRef<Wave>(Waves)
                     .drop_front(Index - Index % WavesPerGroup)
                     .take_front(WavesPerGroup),
                 Event.At);
  }

  Result.Busy = Units.Busy;
  for (const Wave &W : Waves) {
    Result.WaveEnd.push_back(W.State.now());
    Result.Total = std::max(Result.Total, W.State.now());
  }
  for (Cycles Free : Units.FreeAt.Values)
    Result.Total = std::max(Result.Total, Free);
  return Result;
}

SimdResult tandem::simulate(const Machine &M,
                            ArrayRef<ArrayRef<TraceStep>> Traces,
                            unsigned WavesPerGroup, EventSink OnIssue) {
  std::vector<size_t> Positions(Traces.size());
  auto NextStep = [&](unsigned Index) {
    size_t &At = Positions[Index];
    return At < Traces[Index].size() ? Traces[Index][At++] : TraceStep();
  };
  return simulate(M, Traces.size(), NextStep, WavesPerGroup, OnIssue);
}

SimdResult tandem::simulateLoop(const Machine &M, ArrayRef<TraceStep> Body,
                                unsigned Waves, uint64_t Iterations,
                                EventSink OnIssue) {
  std::vector<uint64_t> Positions(Waves);
  auto NextStep = [&](unsigned Index) {
    uint64_t &At = Positions[Index];
    return At < Iterations * Body.size() ? Body[At++ % Body.size()]
                                         : TraceStep();
  };
  return simulate(M, Waves, NextStep, /*WavesPerGroup=*/0, OnIssue);
}

SteadyState tandem::steadyState(const Machine &M, ArrayRef<TraceStep> Body,
                                unsigned Waves) {
  if (Body.empty() || !Waves)
    return {};
  // Old waves starve young ones, so a run of fixed length ends with a few
  // waves alone. Instead all keep running, as they do while a dispatch has
  // waves to launch, and only a window in the middle is measured.
  constexpr uint64_t WindowSteps = 100000;
  uint64_t Window = std::max<uint64_t>(WindowSteps / Body.size() / Waves, 2) *
                    Waves * Body.size();
  uint64_t WarmUp = std::max<uint64_t>(Window / Body.size() / Waves / 4, 1) *
                    Waves * Body.size();

  std::vector<uint64_t> Positions(Waves);
  uint64_t Steps = 0;
  auto NextStep = [&](unsigned Index) {
    return Steps <= WarmUp + Window ? Body[Positions[Index]++ % Body.size()]
                                    : TraceStep();
  };

  SteadyState Sum;
  Cycles Begin = 0, End = 0;
  auto Measure = [&](const TimelineEvent &Event) {
    if (++Steps > WarmUp + Window)
      return;
    End = std::max(End, Event.At);
    if (Steps <= WarmUp) {
      Begin = End;
      return;
    }
    Sum.BankStall += Event.BankStall;
    Sum.Busy[Unit::Valu] += Event.ValuBusy;
    if (Event.Pipe != Unit::Valu)
      Sum.Busy[Event.Pipe] += Event.Busy;
  };
  simulate(M, Waves, NextStep, /*WavesPerGroup=*/0, Measure);

  double Iterations = double(Window) / Body.size();
  Sum.PerIteration = (End - Begin) / Iterations;
  Sum.BankStall /= Iterations;
  for (Cycles &Busy : Sum.Busy.Values)
    Busy /= Iterations;
  return Sum;
}
