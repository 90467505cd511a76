//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Follows one wave through the branches and loops of a function.
//===----------------------------------------------------------------------===//

#include "Path.h"
#include "tandem/Model/LoopWeight.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace tandem;

static constexpr uint32_t None = ControlFlow::None;

/// A loop that has run this often without an end in sight counts as open. It
/// is enough for one that doubles or halves a counter.
static constexpr unsigned MaxIterations = 40;
/// After this many steps, and this many for each instruction, a loop runs only
/// twice, which still shows a constant bound. After twice as many, it runs
/// once.
static constexpr uint64_t FreeSteps = 50'000, StepsPerInstruction = 30;

PathFinder::PathFinder(const DecodedFunction &F, const ControlFlow &Flow,
                       double TripCount)
    : F(F), Flow(Flow), TripCount(TripCount), Ahead(F, Flow) {
  for (uint32_t Index : seq(Flow.Blocks.size()))
    StepsInAll += steps(Index);
}

/// Going by work lets two builds of one kernel reach a limit at the same place.
uint64_t PathFinder::steps(uint32_t Block) const {
  const ControlFlow::Block &B = Flow.Blocks[Block];
  return std::max<uint64_t>(Ahead.work(Block), divideCeil(B.End - B.Begin, 8));
}

namespace {
/// The registers at the start of an iteration.
struct Snapshot {
  std::vector<Scalar> Sgprs;
  /// Only those that the loop has written, and that have a value.
  std::map<unsigned, Vector> Vgprs;
};

/// The last three results of one compare, the latest last.
using CompareHistory = SmallVector<CompareSample, 4>;

/// A loop that the wave is in.
struct Frame {
  uint32_t Loop;
  /// Where the loop and its current iteration start in the log.
  size_t Start, IterationStart;
  WaveValues::SavedExec Exec;
  /// The clock of the VGPRs at its start.
  uint64_t Clock;
  /// The iterations so far, with and without the skipped ones.
  double Iterations = 0;
  unsigned Followed = 0;
  /// Skipped iterations that the current one stands for.
  double Owed = 0;
  bool IsOpen = false, HasExactExit = false;
  /// Since the last skip.
  SmallVector<Snapshot, 0> Snapshots;
  std::map<uint32_t, CompareHistory> Compares;
};
} // namespace

class PathFinder::Walk {
public:
  Walk(PathFinder &Finder, WaveValues &Values)
      : Finder(Finder), Flow(Finder.Flow), Values(Values),
        Budget(FreeSteps + StepsPerInstruction * Finder.StepsInAll) {
    Result.Blocks.resize(Flow.Blocks.size());
    Result.Loops.resize(Flow.Loops.size());
  }

  Path run();

private:
  void count(double &Counter) { Log.emplace_back(&Counter, 1); }
  void scale(size_t From, double Factor);
  void sample(uint32_t Index);
  void runBlock(uint32_t Index);
  bool jumps(uint32_t Index);

  void enterLoops(uint32_t Index);
  void leaveLoop();
  Snapshot snapshot(const Frame &Top) const;
  void advance(Frame &Top, uint32_t Iterations);
  void skipAhead(Frame &Top);
  double assumedTrips(const Frame &Top) const;
  void guessResults(const Frame &Top);
  void closeOpenLoop(Frame &Top);
  bool repeat(Frame &Top);

  PathFinder &Finder;
  const ControlFlow &Flow;
  WaveValues &Values;
  Path Result;
  /// What to add to which counter of Result, in the order of execution.
  std::vector<std::pair<double *, double>> Log;
  std::vector<Frame> Frames;
  uint64_t Budget;
};

void PathFinder::Walk::scale(size_t From, double Factor) {
  for (auto &Entry : drop_begin(Log, From))
    Entry.second *= Factor;
}

void PathFinder::Walk::sample(uint32_t Index) {
  const Addresses &Now = Values.Access;
  if (!Now.Active)
    return;
  auto [It, IsNew] = Result.Accesses.try_emplace(Index);
  AccessSample &Sample = It->second;
  if (IsNew) {
    Sample.First = Now;
    for (const Frame &Each : Frames)
      Sample.Iterations.push_back(Each.Iterations);
    Sample.Strides.resize(Frames.size());
    return;
  }
  // The address can rest on less in later iterations, as in a linked list.
  if (Now.From >= Basis::Loaded)
    Sample.First.From = std::max(Sample.First.From, Now.From);
  // A stride shows when exactly one loop is in another iteration.
  unsigned Moved = 0, Depth = 0;
  for (auto [Level, Each, Then] : enumerate(Frames, Sample.Iterations))
    if (Each.Iterations != Then) {
      ++Moved;
      Depth = Level;
    }
  uint64_t Shared = Now.Active & Sample.First.Active;
  if (Moved != 1 || Sample.Strides[Depth] || !Shared)
    return;
  Sample.First.From = std::max(Sample.First.From, Now.From);
  unsigned Lane = countr_zero(Shared);
  Sample.Strides[Depth] =
      int64_t(Now.Lanes[Lane] - Sample.First.Lanes[Lane]) /
      std::max<int64_t>(
          std::abs(Frames[Depth].Iterations - Sample.Iterations[Depth]), 1);
}

void PathFinder::Walk::runBlock(uint32_t Index) {
  const ControlFlow::Block &B = Flow.Blocks[Index];
  count(Result.Blocks[Index].Runs);
  Result.Steps += Finder.steps(Index);
  for (uint32_t At : seq(B.Begin, B.End)) {
    const DecodedInst &I = Finder.F.Insts[At];
    Values.execute(I);
    if (I.Op->AccessBytes)
      sample(At);
    if (!Values.Compared || Frames.empty())
      continue;
    CompareHistory &History = Frames.back().Compares[At];
    if (History.size() == 3)
      History.erase(History.begin());
    History.push_back(*Values.Compared);
  }
}

bool PathFinder::Walk::jumps(uint32_t Index) {
  const ControlFlow::Block &B = Flow.Blocks[Index];
  if (B.Target == None || B.Fallthrough == None)
    return B.Fallthrough == None;
  const DecodedInst &Branch = Finder.F.Insts[B.End - 1];
  std::optional<bool> Decided = Values.jumps(Branch);
  bool TargetStays = Flow.contains(B.Loop, B.Target);
  if (B.Loop != None && TargetStays != Flow.contains(B.Loop, B.Fallthrough)) {
    // LLVM writes some branches that are always taken as `s_cbranch_execnz`. In
    // a divergent loop, the same block has just turned lanes off.
    bool IsConstant =
        Branch.Op->Role == OpRole::ExecJump && Decided == TargetStays &&
        none_of(ArrayRef(Finder.F.Insts).slice(B.Begin, B.End - B.Begin),
                [](const DecodedInst &I) {
                  return classifyExecWrite(I) != ExecWrite::None;
                });
    if (IsConstant)
      return TargetStays;
    // A `break` turns lanes off through a flag, which may itself be exact.
    bool MayBreak = Branch.Op->Role == OpRole::ExecJump &&
                    Values.mayHaveLostLanes(Frames.back().Exec);
    if (Decided && Values.isExact(Branch) && !MayBreak) {
      Frames.back().HasExactExit = true;
      return *Decided;
    }
    Frames.back().IsOpen = true;
    return TargetStays;
  }
  if (Decided)
    return *Decided;
  Outlook::Choice Chosen = Finder.Ahead.choose(Index, Values);
  (Chosen.MayLeaveLoop ? Frames.back().IsOpen : Result.HasOpenBranch) = true;
  return Chosen.Jumps;
}

void PathFinder::Walk::enterLoops(uint32_t Index) {
  SmallVector<uint32_t> Entered;
  uint32_t Current = Frames.empty() ? None : Frames.back().Loop;
  for (uint32_t L = Flow.Blocks[Index].Loop; L != Current;
       L = Flow.Loops[L].Parent)
    Entered.push_back(L);
  for (uint32_t L : reverse(Entered)) {
    count(Result.Loops[L].Entries);
    Frames.push_back(
        {L, Log.size(), Log.size(), Values.saveExec(), Values.Vgprs.clock()});
    Frames.back().IsOpen = Flow.Loops[L].VisitsLanes;
    count(Result.Loops[L].Iterations);
  }
}

void PathFinder::Walk::leaveLoop() {
  scale(Frames.back().IterationStart, 1 + Frames.back().Owed);
  Frames.pop_back();
}

Snapshot PathFinder::Walk::snapshot(const Frame &Top) const {
  Snapshot State = {Values.Sgprs};
  for (unsigned Number : seq(Values.Vgprs.size()))
    if (Values.Vgprs.writtenAt(Number) > Top.Clock)
      if (const Vector &Value = Values.Vgprs.read(Number);
          Values.active() & ~(Value.Low.Unknown & Value.High.Unknown))
        State.Vgprs.emplace(Number, Value);
  return State;
}

/// Moves each register that changes by a steady step. The others keep their
/// values, which are then no more than typical.
void PathFinder::Walk::advance(Frame &Top, uint32_t Iterations) {
  const Snapshot &Oldest = Top.Snapshots.end()[-2],
                 &Older = Top.Snapshots.back();
  auto Advance = [&](uint32_t &Now, uint32_t Before, uint32_t Earlier) {
    bool IsSteady = Now - Before == Before - Earlier;
    Now += IsSteady ? Iterations * (Now - Before) : 0;
    return IsSteady;
  };
  for (auto [Value, Before, Earlier] :
       zip(Values.Sgprs, Older.Sgprs, Oldest.Sgprs))
    if (!Value.Mask && !Advance(Value.Bits, Before.Bits, Earlier.Bits))
      Value = Scalar::of(Value.Bits, std::max(Value.From, Basis::Guessed));
  for (auto &[Number, Value] : snapshot(Top).Vgprs) {
    auto Before = Older.Vgprs.find(Number), Earlier = Oldest.Vgprs.find(Number);
    uint64_t Unsteady = AllLanes;
    if (Before != Older.Vgprs.end() && Earlier != Oldest.Vgprs.end()) {
      Unsteady =
          Before->second.whole().Unknown | Earlier->second.whole().Unknown;
      for (unsigned Lane = 0; Lane != Finder.F.WaveSize; ++Lane)
        if (!(Unsteady >> Lane & 1) &&
            !Advance(Value.Lanes[Lane], Before->second.Lanes[Lane],
                     Earlier->second.Lanes[Lane]))
          Unsteady |= uint64_t(1) << Lane;
    }
    Value.weaken(LaneBases::of(Basis::Guessed, Unsteady));
    Values.Vgprs.write(Number, Value);
  }
}

/// The iterations after the last one until a compare reaches equality or
/// passes it; nothing if it never does. A loop on an
/// ordered compare goes on until its last lane has left.
static std::optional<int64_t> iterationsToFlip(const CompareHistory &History) {
  if (History.size() < 2)
    return std::nullopt;
  std::optional<int64_t> Result;
  for (unsigned Lane : {0, 1}) {
    auto Back = [&](unsigned Age) -> int64_t {
      return History.end()[-1 - int(Age)].Difference[Lane];
    };
    int64_t Step = Back(0) - Back(1);
    if (!Step || (History.size() > 2 && Step != Back(1) - Back(2)))
      continue;
    if (Back(0) && (Back(0) < 0) == (Step < 0))
      continue;
    int64_t Count = divideCeil(std::abs(Back(0)), std::abs(Step));
    Result = !Result                     ? Count
             : History.back().IsEquality ? std::min(Count, *Result)
                                         : std::max(Count, *Result);
  }
  return Result;
}

static std::optional<int64_t> iterationsToFlip(const Frame &Top) {
  std::optional<int64_t> Nearest;
  for (const CompareHistory &History : make_second_range(Top.Compares))
    if (std::optional<int64_t> Count = iterationsToFlip(History))
      Nearest = std::min(*Count, Nearest.value_or(*Count));
  return Nearest;
}

/// Half of the skipped iterations count as the one before them and half as the
/// one after, which is right for an inner loop that grows with the outer one.
void PathFinder::Walk::skipAhead(Frame &Top) {
  int64_t Skipped = iterationsToFlip(Top).value_or(0) - 2;
  if (Skipped <= 0)
    return;
  advance(Top, Skipped);
  Top.Owed = Skipped / 2.0;
  scale(Top.IterationStart, 1 + Top.Owed);
  Top.Iterations += Skipped;
  Top.Snapshots.clear();
  Top.Compares.clear();
}

double PathFinder::Walk::assumedTrips(const Frame &Top) const {
  return Flow.Loops[Top.Loop].Depth <= MaxWeightedDepth ? Finder.TripCount : 1;
}

/// What changes from one iteration to the next has no exact value after a loop
/// that was cut short.
void PathFinder::Walk::guessResults(const Frame &Top) {
  const Snapshot Empty,
      &Before = Top.Snapshots.empty() ? Empty : Top.Snapshots.back();
  // Any SGPR may be a flag that only the path out of the loop sets.
  for (auto [Number, Value] : enumerate(Values.Sgprs))
    if (Number < sreg::Count ? Finder.Ahead.written(Top.Loop)[Number]
                             : Number < Before.Sgprs.size() &&
                                   Before.Sgprs[Number].Bits != Value.Bits)
      Values.weaken(Value, Top.Exec);
  for (unsigned Number : seq(Values.Vgprs.size())) {
    if (Values.Vgprs.writtenAt(Number) <= Top.Clock)
      continue;
    auto Old = Before.Vgprs.find(Number);
    const Vector &Now = Values.Vgprs.read(Number);
    if (Old == Before.Vgprs.end() ||
        any_of(seq(Finder.F.WaveSize), [&](unsigned Lane) {
          return Values.active() >> Lane & 1 &&
                 Now.Lanes[Lane] != Old->second.Lanes[Lane];
        }))
      Values.Vgprs.weaken(Number, Top.Exec.Lanes);
  }
}

void PathFinder::Walk::closeOpenLoop(Frame &Top) {
  double Trips = assumedTrips(Top);
  // A loop with a `break` runs no longer than its constant bound.
  std::optional<int64_t> Bound = iterationsToFlip(Top);
  // The wave is at the start of another iteration.
  if (Bound == 0)
    Bound = 1;
  bool OnlyBoundEnds = !Top.IsOpen && Top.Followed != MaxIterations;
  if (Top.HasExactExit && Bound &&
      (OnlyBoundEnds || Top.Iterations + *Bound < Trips))
    Trips = Top.Iterations + *Bound;
  else
    Result.Loops[Top.Loop].IsOpen = true;
  if (Top.Iterations == 2)
    scale(Top.IterationStart, Trips - 1);
  else
    scale(Top.Start, Trips / Top.Iterations);
  guessResults(Top);
  Values.leaveLoop(Top.Exec);
}

/// Ends an iteration. Returns false if the loop is to be left instead.
bool PathFinder::Walk::repeat(Frame &Top) {
  double Owed = std::exchange(Top.Owed, 0);
  scale(Top.IterationStart, 1 + Owed);
  ++Top.Iterations;
  ++Top.Followed;
  // One divergent branch can test both a `break` and a constant bound. Only
  // running up to the bound shows that it ends the loop.
  auto MayEndSoon = [&] {
    std::optional<int64_t> Left = iterationsToFlip(Top);
    return Flow.Loops[Top.Loop].IsDivergent && Left &&
           Top.Iterations + *Left < assumedTrips(Top);
  };
  bool HasSeenEnough = Result.Steps > Budget || (Top.IsOpen && !MayEndSoon());
  if ((Top.Followed >= 2 && HasSeenEnough) || Top.Followed == MaxIterations ||
      Result.Steps > 2 * Budget) {
    closeOpenLoop(Top);
    return false;
  }
  if (Top.Snapshots.size() >= 2)
    skipAhead(Top);
  if (!Top.Owed) {
    if (Top.Snapshots.size() == 2)
      Top.Snapshots.erase(Top.Snapshots.begin());
    Top.Snapshots.push_back(snapshot(Top));
  }
  Top.IterationStart = Log.size();
  count(Result.Loops[Top.Loop].Iterations);
  return true;
}

Path PathFinder::Walk::run() {
  uint32_t Next = Flow.Blocks.empty() ? None : 0;
  while (Next != None) {
    while (!Frames.empty() && !Flow.contains(Frames.back().Loop, Next))
      leaveLoop();
    if (!Frames.empty() && Flow.Loops[Frames.back().Loop].Header == Next &&
        !repeat(Frames.back())) {
      Next = Finder.Ahead.exitOf(Frames.back().Loop);
      Frames.pop_back();
      continue;
    }
    enterLoops(Next);
    runBlock(Next);
    const ControlFlow::Block &B = Flow.Blocks[Next];
    bool Jumps = jumps(Next);
    if (Jumps)
      count(Result.Blocks[Next].Jumps);
    Next = Jumps ? B.Target : B.Fallthrough;
  }
  for (auto [Counter, Weight] : Log)
    *Counter += Weight;
  return std::move(Result);
}

Path PathFinder::follow(WaveValues &Values) {
  return Walk(*this, Values).run();
}
