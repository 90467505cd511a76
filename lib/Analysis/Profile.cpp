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
        &Demand::FetchedBytes, &Demand::Fetch, &Demand::RoundTrips,
        &Demand::AtPeak, &Demand::Wakeups, &Demand::ColdStall,
        &Demand::Barriers, &Demand::GroupAlone})
    this->*Figure += Times * More.*Figure;
  for (auto [Bytes, MoreBytes] : zip_equal(Traffic, More.Traffic))
    Bytes += Times * MoreBytes;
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

TraceStep Profile::step(const DecodedFunction &F, uint32_t Block,
                        uint32_t Index) const {
  const DecodedInst &I = F.Insts[Index];
  TraceStep Step{&I, I.Op->Role == OpRole::Call ||
                         (Index + 1 == Flow.Blocks[Block].End &&
                          Seen.Blocks[Block].Jumps)};
  if (I.Op->AccessBytes) {
    const Behaviour::Access &A = Seen.Accesses.at(Index);
    Step.Access = {uint8_t(std::lround(A.Passes)), A.IsEmpty,
                   uint16_t(A.MissCycles)};
  }
  return Step;
}

/// The cycles of \p Op at the chip's rated speed, if that counts it.
static Cycles cyclesAtPeak(const Operation &Op, unsigned WaveSize) {
  double Halves = WaveSize / 32.0;
  switch (Op.Op->Class) {
  case OpClass::Wmma:
    return param::WmmaInterval;
  case OpClass::WmmaIu4:
    return param::WmmaIu4Interval;
  case OpClass::Fp64:
    return Halves * param::Fp64Interval;
  case OpClass::Dot4:
    return Halves * param::Dot4Interval;
  default:
    if (Op.Op->is(OpId::PackedFmaF16, OpId::PackedFmacF16))
      return Halves;
    return Op.Op->is(OpId::Fmac, OpId::Fmaak, OpId::Fmamk, OpId::Fma, OpId::Mul,
                     OpId::Add, OpId::Sub, OpId::Subrev, OpId::Dot2F16,
                     OpId::Dot2Bf16, OpId::PackedDot2F16, OpId::PackedDot2Bf16)
               ? Halves / 2
               : 0;
  }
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
  D.Wakeups += Event.Stall > 0 && (Event.Cause == StallCause::Memory ||
                                   Event.Cause == StallCause::Barrier);
  if (Event.Pipe == Unit::VectorMemory)
    D.BytesPerLane += I.Op->AccessBytes;
  if (!I.Op->isValu())
    return;

  D.AtPeak += cyclesAtPeak(I, WaveSize) +
              (I.isPair() ? cyclesAtPeak(I.Y, WaveSize) : 0);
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
      : Result(Result), F(F), M(M), Wave(M), Unused(M),
        Progresses(Result.Regions.size()) {}

  /// Starts an iteration of \p Loop.
  void begin(uint32_t Loop);
  /// \p Share is this run's part of the block's cost. The last run of a block
  /// also gives its counts and annotations.
  void run(uint32_t Block, double Share, bool IsLast);

private:
  /// How far the current iteration of a region has come.
  struct Progress {
    unsigned Phase = 0;
    /// The round trips to vector memory that it has waited for, and the end of
    /// the next one, if that has begun.
    unsigned RoundTrips = 0;
    std::optional<Cycles> NextEnds;
  };

  void followAccesses(uint32_t Index, const Issued &Event, Progress &At,
                      Demand &D);
  void record(uint32_t Block, uint32_t Index, const Issued &Event);
  void addToPhase(const ControlFlow::Block &B, Demand &D, double Share,
                  bool IsLast);

  Profile &Result;
  const DecodedFunction &F;
  const Machine &M;
  /// Blocks that never run go through the second, only for their counts.
  Scoreboard Wave, Unused;
  std::vector<Progress> Progresses;
};
} // namespace

void Walker::begin(uint32_t Loop) {
  Progresses[Loop] = {};
  Result.Regions[Loop].PhaseInParent =
      Progresses[Result.regionOf(Result.Flow.Loops[Loop].Parent)].Phase;
}

void Walker::followAccesses(uint32_t Index, const Issued &Event, Progress &At,
                            Demand &D) {
  if (At.NextEnds && Event.Cause == StallCause::Memory &&
      Event.At >= *At.NextEnds) {
    ++At.RoundTrips;
    At.NextEnds.reset();
  }
  if (!F.Insts[Index].Op->AccessBytes)
    return;
  Behaviour::Access &A = Result.Seen.Accesses.at(Index);
  A.Latency = Event.Done - Event.At;
  for (auto [Bytes, More] : zip_equal(D.Traffic, A.Traffic))
    Bytes += More;
  if (A.IsLds || F.Insts[Index].Defs.empty())
    return;
  A.RoundTrip = At.RoundTrips + 1;
  if (!At.NextEnds) {
    ++D.RoundTrips;
    At.NextEnds = Event.Done;
  }
}

void Walker::record(uint32_t Block, uint32_t Index, const Issued &Event) {
  const ControlFlow::Block &B = Result.Flow.Blocks[Block];
  const DecodedInst &I = F.Insts[Index];
  size_t Number = Result.regionOf(B.Loop);
  Profile::Region &Region = Result.Regions[Number];
  Region.CodeBytes += I.Size;
  if (I.Op->Role == OpRole::Call || I.Callee != DecodedInst::NoIndex)
    Region.Calls.push_back({I.Callee, B.IsDivergent,
                            Result.Seen.Blocks[Block].Share,
                            Progresses[Number].Phase});
  if (Result.Insts.empty())
    return;
  InstCost &Cost = Result.Insts[Index];
  Cost.Pipe = Event.Pipe;
  Cost.Busy = Event.Busy;
  Cost.BankStall = Event.BankStall;
  Cost.Stall = Event.Stall;
  Cost.Cause = Event.Cause;
}

/// Moves \p D, which is a part of \p B, to the current phase.
void Walker::addToPhase(const ControlFlow::Block &B, Demand &D, double Share,
                        bool IsLast) {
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
  size_t Number = Result.regionOf(B.Loop);
  Profile::Region &Region = Result.Regions[Number];
  Region.Phases[Progresses[Number].Phase].add(D, Share);
  if (IsLast)
    add(Region.Static, D.Counts, 1);
  D = {};
}

void Walker::run(uint32_t Block, double Share, bool IsLast) {
  const ControlFlow::Block &B = Result.Flow.Blocks[Block];
  bool Runs =
      Result.Seen.Blocks[Block].Share > 0 &&
      (B.Loop == ControlFlow::None || Result.Seen.Loops[B.Loop].Weight > 0);
  Scoreboard &Board = Runs ? Wave : Unused;
  size_t Number = Result.regionOf(B.Loop);
  Progress Ignored;
  Share *= Result.Seen.Blocks[Block].Share;
  Demand D;
  for (uint32_t Index = B.Begin; Index != B.End; ++Index) {
    TraceStep Step = Result.step(F, Block, Index);
    Cycles Start = Board.now();
    Issued Event = Board.issue(*Step.I, Step.Taken, Step.Access);
    D.Alone += Board.now() - Start;
    count(*Step.I, Event, M.WaveSize, D);
    if (Step.I->Op->Class == OpClass::Valu && !Board.priority())
      D.ColdStall +=
          std::max(OperandSupply().stall(*Step.I, *M.Target, M.WaveSize) -
                       Event.BankStall,
                   0.0);
    followAccesses(
        Index, Event,
        Result.Seen.Blocks[Block].Share > 0 ? Progresses[Number] : Ignored, D);
    if (IsLast)
      record(Block, Index, Event);
    if (Step.I->Op->Class != OpClass::Barrier ||
        !Result.Seen.Blocks[Block].Share)
      continue;
    ++D.Barriers;
    addToPhase(B, D, Share, IsLast);
    if (++Progresses[Number].Phase == Result.Regions[Number].Phases.size())
      Result.Regions[Number].Phases.emplace_back();
  }
  addToPhase(B, D, Share, IsLast);
}

Profile::Profile(const CodeObject &Object, const ControlFlow &Flow,
                 const AssumedLaunch &Launch, const Machine &M,
                 const CostOptions &Options)
    : Flow(Flow), Seen(Object, Flow, Launch, Options, M.WaveSize),
      Regions(Flow.Loops.size() + 1),
      Insts(Options.Annotate ? Launch.F.Insts.size() : 0) {
  Walker Walk(*this, Launch.F, M);
  for (auto [Index, B] : enumerate(Flow.Blocks)) {
    const ControlFlow::Loop *L =
        B.Loop == ControlFlow::None ? nullptr : &Flow.Loops[B.Loop];
    if (!L || !L->IsInnermost) {
      if (L && L->Header == Index)
        Walk.begin(B.Loop);
      Walk.run(Index, 1, /*IsLast=*/true);
      continue;
    }
    if (L->Header != Index)
      continue;
    double FirstShare = 1 / std::max(Seen.Loops[B.Loop].Trips, 1.0);
    for (bool IsLast : {false, true}) {
      Walk.begin(B.Loop);
      for (uint32_t Member : L->Blocks)
        Walk.run(Member, IsLast ? 1 - FirstShare : FirstShare, IsLast);
    }
  }
}
