//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Steps one wave through every block. An innermost loop runs twice: once as
/// it is entered, and once for all later iterations.
//===----------------------------------------------------------------------===//

#include "Profile.h"
#include "tandem/Model/Parameters.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

void tandem::add(InstCounts &Sum, const InstCounts &More, double Times) {
  for (auto Count :
       {&InstCounts::Instructions, &InstCounts::ValuInstructions,
        &InstCounts::Pairs, &InstCounts::BankConflicts, &InstCounts::Fp64,
        &InstCounts::Transcendentals, &InstCounts::Wmmas})
    Sum.*Count += Times * More.*Count;
}

void Demand::add(const Demand &More, double Times) {
  tandem::add(Counts, More.Counts, Times);
  for (unsigned U = 0; U != NumUnits; ++U) {
    Busy.Values[U] += Times * More.Busy.Values[U];
    SecondPass.Values[U] += Times * More.SecondPass.Values[U];
    BusyAtRisk.Values[U] += Times * More.BusyAtRisk.Values[U];
  }
  for (auto Figure :
       {&Demand::BankStall, &Demand::Fp64, &Demand::Wmma, &Demand::Alone,
        &Demand::MemoryStall, &Demand::AloneAtRisk, &Demand::MemoryStallAtRisk,
        &Demand::BytesPerLane, &Demand::DivergentInstructions,
        &Demand::FetchedBytes, &Demand::Fetch})
    this->*Figure += Times * More.*Figure;
}

void Demand::diverge(double Runs) {
  assert(Runs >= 1 && Runs <= 2 && "a wave has two halves");
  DivergentInstructions = Counts.Instructions;
  auto Lose = [Runs](Cycles &Figure, Cycles &AtRisk) {
    Figure += (Runs - 1) * AtRisk;
    AtRisk *= 2 - Runs;
  };
  for (unsigned U = 0; U != NumUnits; ++U)
    Lose(Busy.Values[U], BusyAtRisk.Values[U]);
  Lose(Alone, AloneAtRisk);
  Lose(MemoryStall, MemoryStallAtRisk);
}

double tandem::divergentBranchRuns(const Machine &M) {
  return M.WaveSize == 64 ? param::DivergentBranchRuns : 1;
}

double tandem::divergentLoopRuns(const Machine &M, const CostOptions &Options) {
  if (M.WaveSize != 64)
    return 1;
  return Options.WorstCaseDivergentLoops ? 2 : param::DivergentLoopRuns;
}

bool tandem::isTaken(const DecodedFunction &F, const ControlFlow::Block &B,
                     uint32_t Index) {
  return F.Insts[Index].Op->Role == OpRole::Call ||
         (Index + 1 == B.End && B.Jumps);
}

static void count(const Inst &I, const Issued &Event, unsigned WaveSize,
                  Demand &D) {
  bool IsSplit = I.isPair() && WaveSize == 64;
  D.Counts.Instructions += 1 + IsSplit;
  D.FetchedBytes += I.Size;
  D.Busy[Unit::Valu] += Event.ValuBusy;
  if (Event.Pipe != Unit::Valu)
    D.Busy[Event.Pipe] += Event.Busy;
  if (Event.Passes == 2) {
    D.SecondPass[Event.Pipe] += Event.Busy / 2;
    D.SecondPass[Unit::Valu] += Event.Pipe == Unit::Trans;
  }
  if (Event.Cause == StallCause::Memory)
    D.MemoryStall += Event.Stall;
  if (Event.Pipe == Unit::VectorMemory)
    D.BytesPerLane += I.Op->AccessBytes;
  if (!I.Op->isValu())
    return;

  D.Counts.ValuInstructions += 1 + IsSplit;
  D.Counts.Pairs += I.isPair() && !IsSplit;
  D.Counts.BankConflicts += Event.BankStall > 0;
  D.Counts.Transcendentals += Event.Pipe == Unit::Trans;
  D.BankStall += Event.BankStall;
  if (I.Op->isWmma()) {
    ++D.Counts.Wmmas;
    D.Wmma += Event.Busy;
  } else if (I.Op->Class == OpClass::Fp64 ||
             I.Op->Class == OpClass::Fp64Trans) {
    ++D.Counts.Fp64;
    D.Fp64 += Event.Busy;
  }
}

namespace {
class Walker {
public:
  Walker(Profile &Result, const DecodedFunction &F, const Machine &M)
      : Result(Result), F(F), M(M), Wave(M) {}

  /// \p Share is this run's part of the block's cost. The last run of a block
  /// also gives its counts and annotations.
  void run(const ControlFlow::Block &B, double Share, bool IsLast);

private:
  void record(const ControlFlow::Block &B, uint32_t Index, const Issued &Event);

  Profile &Result;
  const DecodedFunction &F;
  const Machine &M;
  Scoreboard Wave;
};
} // namespace

void Walker::record(const ControlFlow::Block &B, uint32_t Index,
                    const Issued &Event) {
  const DecodedInst &I = F.Insts[Index];
  Profile::Region &Region = Result.Regions[Result.regionOf(B.Loop)];
  Region.CodeBytes += I.Size;
  Result.HasInvalidCode |= !I.IsValid;
  if (I.Op->Role == OpRole::Call || I.Callee != DecodedInst::NoIndex)
    Region.Calls.push_back({I.Callee, B.IsDivergent});
  if (Result.Insts.empty())
    return;
  InstCost &Cost = Result.Insts[Index];
  Cost.Pipe = Event.Pipe;
  Cost.Busy = Event.Busy;
  Cost.BankStall = Event.BankStall;
  Cost.Stall = Event.Stall;
  Cost.Cause = Event.Cause;
}

void Walker::run(const ControlFlow::Block &B, double Share, bool IsLast) {
  Demand D;
  Cycles Start = Wave.now();
  for (uint32_t Index = B.Begin; Index != B.End; ++Index) {
    Issued Event = Wave.issue(F.Insts[Index], isTaken(F, B, Index));
    count(F.Insts[Index], Event, M.WaveSize, D);
    if (IsLast)
      record(B, Index, Event);
  }
  D.Alone = Wave.now() - Start;
  // A loop over the lanes is already charged for each of the 64.
  if (B.Loop == ControlFlow::None || !Result.Flow.Loops[B.Loop].VisitsLanes) {
    // A two-pass instruction skips an empty half, so divergence costs it none.
    for (unsigned U = 0; U != NumUnits; ++U)
      D.BusyAtRisk.Values[U] = D.Busy.Values[U] - 2 * D.SecondPass.Values[U];
    D.AloneAtRisk = D.Alone;
    D.MemoryStallAtRisk = D.MemoryStall;
  }
  if (B.IsDivergent)
    D.diverge(divergentBranchRuns(M));
  Profile::Region &Region = Result.Regions[Result.regionOf(B.Loop)];
  Region.Own.add(D, Share);
  if (IsLast)
    add(Region.Static, D.Counts, 1);
}

Profile::Profile(const DecodedFunction &F, const Machine &M,
                 const CostOptions &Options)
    : Flow(F), Regions(Flow.Loops.size() + 1),
      Insts(Options.Annotate ? F.Insts.size() : 0) {
  Walker Walk(*this, F, M);
  double FirstShare = 1 / std::max(Options.TripCount, 1.0);
  for (auto [Index, B] : enumerate(Flow.Blocks)) {
    if (B.Loop == ControlFlow::None || !Flow.Loops[B.Loop].IsInnermost) {
      Walk.run(B, 1, /*IsLast=*/true);
      continue;
    }
    const ControlFlow::Loop &L = Flow.Loops[B.Loop];
    if (L.Header != Index)
      continue;
    for (bool IsLast : {false, true})
      for (uint32_t Member : L.Blocks)
        Walk.run(Flow.Blocks[Member], IsLast ? 1 - FirstShare : FirstShare,
                 IsLast);
  }
}
