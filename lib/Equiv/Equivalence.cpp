//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Tries inputs on the first build until they stop reaching new code, and then
/// larger sizes that make its loops longer. Those that give a race-free run
/// that writes something are run on the second build too. Only the first build
/// decides the inputs, so several builds can be measured against it on the same
/// launches.
//===----------------------------------------------------------------------===//

#include "tandem/Equiv/Equivalence.h"
#include "Launches.h"
#include "Loops.h"
#include "OpenMemory.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

/// Limits at an effort of 1. Patience counts trials that reach no new code.
static constexpr unsigned MaxTrials = 96, Patience = 8, TrialsOfSteps = 4;
/// This many trials are compared even if they reach no new code.
static constexpr unsigned MinCompared = 6;
/// If no trial before this one was compared, it may take more steps.
static constexpr unsigned LongTrial = 2;
/// The second build may take this many times the steps of the first.
static constexpr uint64_t StepSlack = 16;
/// What the second build finds in registers that it has not written. The first
/// finds zero, so that a lost initialization shows.
static constexpr uint32_t Garbage = 0x3f9d5ac3;
/// The usual groups of 256, for code that smaller ones do not reach.
static constexpr Dim3 LargeGroups[] = {{256, 1, 1}, {16, 16, 1}, {32, 8, 1},
                                       {8, 32, 1},  {64, 4, 1},  {4, 64, 1},
                                       {128, 2, 1}, {8, 8, 4}};
/// The trips that long trials aim at. None is a multiple of an unroll count.
static constexpr unsigned LoopLengths[] = {3, 7, 19, 71, 283};
/// With this many, a loop unrolled 8 times repeats and leaves a remainder.
static constexpr unsigned EnoughTrips = 19;
static constexpr StringLiteral NoWrites =
    "the kernel writes nothing; if it needs a certain launch, give --group and "
    "--grid";

struct EquivalenceChecker::Impl {
  Impl(const CodeObject &First, const CodeObject &Second,
       EquivalenceOptions Options, StringRef FirstAssembly)
      : Builds{Build(First, FirstAssembly), Build(Second)}, Options(Options) {}

  Build Builds[2];
  EquivalenceOptions Options;
};

namespace {

/// What decides the inputs and the launch of a trial.
struct TrialPlan {
  unsigned Variant = 0;
  std::optional<Dim3> Group;
  /// One of LoopLengths, or 0 for ordinary sizes.
  unsigned Length = 0;
  /// Groups raced with each other, so one is launched alone.
  bool IsLoneGroup = false;
  /// Sizes that fit the grid took too many steps, so they are tiny.
  bool IsTiny = false;
};

/// A trial that the first build ran to the end.
struct FinishedTrial {
  TrialPlan Plan;
  uint64_t Steps;
  /// For each loop of the first build.
  std::vector<double> Trips;

  size_t loopsEntered() const { return Trips.size() - count(Trips, 0.0); }
};

struct TrialSetup {
  unsigned Number;
  LaunchShape Shape;
  Inputs In;
  std::vector<ArgumentValue> Arguments;
};

/// One build's run of one trial.
struct Run {
  Run(Build &Of, const DecodedFunction &Kernel, TrialSetup &T,
      unsigned WaveSize, bool StopsAtRace)
      : Mem(Of, *Kernel.Kernel, T.In, WaveSize, StopsAtRace),
        Launch(Of.Code, Kernel, T.Shape, Mem) {}

  OpenMemory Mem;
  Dispatch Launch;
};

class KernelComparison {
public:
  KernelComparison(Build *Builds,
                   std::array<const DecodedFunction *, 2> Kernels,
                   std::array<TraceSink *, 2> Sinks,
                   const EquivalenceOptions &Options);
  Comparison run();

private:
  unsigned maxGroupSize() const;
  LaunchShape shapeFor(const TrialPlan &Plan) const;
  std::vector<ArgumentValue> argumentsFor(unsigned Variant) const;
  std::unique_ptr<Run> execute(unsigned Side, TrialSetup &T, uint64_t Steps,
                               function_ref<void(Dispatch &)> Adjust = nullptr);
  std::unique_ptr<Run> executeFirst(TrialSetup &T);
  TrialPlan nextPlan(unsigned Variant, std::optional<Dim3> Group) const;
  std::optional<FinishedTrial> runTrial(TrialPlan Plan,
                                        const FinishedTrial *Shorter = nullptr);
  void noteFault(TrialSetup &T, const TrialPlan &Plan, const Run &First);
  void compareIfUseful(TrialSetup &T, const FinishedTrial &Trial, Run &First,
                       bool HasNewTrips);
  void tryLargeGroups();
  void tryLongLoops();
  void discardAsRace(const OpenMemory::Conflict &Exchange);
  void concludeFromRaces();
  void compareRuns(TrialSetup &T, Run &First, Run &Second);
  void judgeDifference(TrialSetup &T, Run &First, ArrayRef<uint64_t> Words,
                       StringRef Cause, const Twine &Reason);
  void accept(TrialSetup &T, std::array<Run *, 2> Runs);
  void discard(StringRef Cause, const Twine &Reason);
  void conclude(Comparison::VerdictTy Verdict, StringRef Cause,
                const Twine &Reason);
  bool hasOpenRace() const;
  uint64_t effort() const;
  bool isDone() const;
  bool mayLearnMore() const;
  bool wantsMoreTrials() const;
  Coverage coverage(unsigned Side) const;

  Build *Builds;
  std::array<const DecodedFunction *, 2> Kernels;
  std::array<TraceSink *, 2> Sinks;
  const EquivalenceOptions &Options;
  const uint64_t TrialSteps;
  /// A kernel that never reads its group ID gets one group, since several would
  /// write the same addresses.
  const bool HasOneGroup;
  std::vector<ArgumentValue> Arguments;
  SmallSet<unsigned, 8> OptionalBuffers;

  Comparison Result;
  bool IsSettled = false;
  uint64_t StepsTaken = 0;
  unsigned LastProgress = 0;
  std::array<std::vector<uint8_t>, 2> Executed;
  std::array<std::vector<KernelLoop>, 2> Loops;
  /// For each loop, the most trips in a compared trial.
  std::array<std::vector<double>, 2> MostTrips;
  /// The compared trial that entered most loops.
  std::optional<FinishedTrial> Deepest;
  /// The first reason of each cause.
  StringMap<std::string> Reasons;
  /// A difference that undefined values may or may not explain.
  std::optional<std::string> Doubt;
  /// By instruction of the first build: its race, and whether a trial without
  /// races had several work-items run it.
  std::map<uint32_t, Fault> Races;
  std::vector<bool> RanWithoutRace;
  /// By the instruction that made an exchange through LDS: the cause and the
  /// reason of a difference in that trial.
  std::map<uint32_t, std::pair<std::string, std::string>> ExchangeDifferences;
};

} // namespace

KernelComparison::KernelComparison(
    Build *Builds, std::array<const DecodedFunction *, 2> Kernels,
    std::array<TraceSink *, 2> Sinks, const EquivalenceOptions &Options)
    : Builds(Builds), Kernels(Kernels), Sinks(Sinks), Options(Options),
      TrialSteps(Options.TrialSteps),
      HasOneGroup(!mayReadGroupId(Builds[0].Code, *Kernels[0]) &&
                  !mayReadGroupId(Builds[1].Code, *Kernels[1])),
      Arguments(makeArguments(*Kernels[0]->Kernel, freeLds(Kernels))),
      RanWithoutRace(Builds[0].Code.size()) {
  for (unsigned Side : {0, 1}) {
    Executed[Side].resize(Builds[Side].Code.size());
    Loops[Side] = findLoops(Builds[Side].Code, *Kernels[Side]);
    MostTrips[Side].resize(Loops[Side].size());
  }
}

unsigned KernelComparison::maxGroupSize() const {
  return std::min(Kernels[0]->Kernel->MaxWorkgroupSize,
                  Kernels[1]->Kernel->MaxWorkgroupSize);
}

/// Two groups, so that races between groups show. Unless the plan has a size,
/// each has 64 or 128 work-items, so that waves of either size are full.
LaunchShape KernelComparison::shapeFor(const TrialPlan &Plan) const {
  const unsigned Number = Plan.Variant;
  const KernelInfo &Info = *Kernels[0]->Kernel;
  LaunchShape Shape;
  Shape.Dimensions = dimensionsUsed(Info);
  // Kernels with calls enable all three dimensions, whatever they use.
  unsigned Used = Shape.Dimensions == 3 ? 1 + Number % 3 : Shape.Dimensions;
  unsigned Items =
      std::min(Number % 4 == 1 ? 128u : 64u, bit_floor(maxGroupSize()));
  // Some kernels with 2-D grids need each group to be one row or one column.
  bool IsLine = Number >= 4 && Number % 2 == 0;
  for (unsigned Axis = 0; Items > 1; Items /= 2, ++Axis)
    Shape.Group[(IsLine ? Number / 2 : Axis) % Used] *= 2;
  Shape.Group =
      Plan.Group.value_or(Info.RequiredWorkgroupSize.value_or(Shape.Group));
  Shape.Grid = Shape.Group;
  Shape.Grid[Number / 3 % Used] *= HasOneGroup || Plan.IsLoneGroup ? 1 : 2;
  Shape.Grid = Options.Grid.value_or(Shape.Grid);
  // HIP's dynamic LDS has no argument of its own.
  if (none_of(Arguments, [](const ArgumentValue &Value) {
        return Value.Kind == ArgumentValue::Local;
      }))
    Shape.DynamicLdsBytes = freeLds(Kernels);
  return Shape;
}

/// Of the buffers that the kernel tests for null, by turns none, all and some
/// are left out.
std::vector<ArgumentValue>
KernelComparison::argumentsFor(unsigned Variant) const {
  std::vector<ArgumentValue> Values = Arguments;
  for (auto [Number, Value] : enumerate(Values))
    if (OptionalBuffers.contains(Number) &&
        (Variant % 3 == 1 || (Variant % 3 == 2 && mix(Variant, Number) % 2)))
      Value = {ArgumentValue::Value, std::vector<uint8_t>(8)};
  return Values;
}

std::unique_ptr<Run>
KernelComparison::execute(unsigned Side, TrialSetup &T, uint64_t Steps,
                          function_ref<void(Dispatch &)> Adjust) {
  auto R = std::make_unique<Run>(
      Builds[Side], *Kernels[Side], T,
      std::min(Kernels[0]->WaveSize, Kernels[1]->WaveSize),
      /*StopsAtRace=*/Side == 0 && !Adjust);
  R->Launch.Limits.Steps = Steps;
  R->Launch.Uninitialized = Side == 0 ? 0 : Garbage;
  if (Adjust)
    Adjust(R->Launch);
  R->Launch.run(T.Arguments);
  if (Side == 0 && !R->Launch.Sink)
    StepsTaken += R->Launch.Counts.Instructions;
  return R;
}

std::unique_ptr<Run> KernelComparison::executeFirst(TrialSetup &T) {
  // A kernel that has always run out of steps may just be long.
  bool IsLong = T.Number == LongTrial && !Result.TrialsCompared;
  uint64_t Steps = TrialSteps * (IsLong ? 2 * TrialsOfSteps : 1);
  std::unique_ptr<Run> R = execute(0, T, Steps);
  if (R->Launch.Failure || R->Mem.bytesWritten() || !T.In.hasKeys())
    return R;
  bool IsChanged = searchKeys(T.In, [&](CompareObserver &Observer) {
    execute(0, T, Steps,
            [&](Dispatch &Launch) { Launch.Observer = &Observer; });
  });
  return IsChanged ? execute(0, T, Steps) : std::move(R);
}

void KernelComparison::discard(StringRef Cause, const Twine &Reason) {
  ++Result.TrialsDiscarded[Cause.str()];
  Reasons.try_emplace(Cause, Reason.str());
}

void KernelComparison::conclude(Comparison::VerdictTy Verdict, StringRef Cause,
                                const Twine &Reason) {
  Result.Verdict = Verdict;
  Result.Cause = Cause;
  Result.Reason = Reason.str();
  IsSettled = true;
}

/// Machine code does not show whether the source has fences around an exchange
/// within a wave. If it has none, a compiler may change the result. So a trial
/// with an exchange counts as a race if the builds disagree.
void KernelComparison::discardAsRace(const OpenMemory::Conflict &Exchange) {
  Races.try_emplace(Exchange.Index, Exchange);
  discard(Exchange.kindName(), Exchange.Message);
}

/// Decides whether a difference comes from uninitialized values, by running the
/// first build again with other ones. \p Words that change then are no
/// evidence. If other words change, but not all of these, the verdict stays in
/// doubt.
/// \p Words is empty if the second build stopped.
void KernelComparison::judgeDifference(TrialSetup &T, Run &First,
                                       ArrayRef<uint64_t> Words,
                                       StringRef Cause, const Twine &Reason) {
  std::unique_ptr<Run> Again =
      execute(0, T, First.Launch.Limits.Steps, [this](Dispatch &Launch) {
        Launch.Uninitialized = Garbage;
        Launch.BeforeStep = [this](WaveState &W) {
          Builds[0].Undefined.overwrite(W);
        };
      });
  std::vector<uint64_t> Unstable = Again->Mem.differencesFrom(First.Mem);
  bool IsStable = !Again->Launch.Failure && Unstable.empty();
  if (const auto &Exchange = First.Mem.Exchange) {
    if (!IsStable || !Exchange->IsInLds)
      return discardAsRace(*Exchange);
    // An exchange through LDS is taken as intended, so the difference counts,
    // unless another trial runs the same instruction without an exchange.
    ExchangeDifferences.try_emplace(Exchange->Index, Cause, Reason.str());
    return discard(Exchange->kindName(), Exchange->Message);
  }
  if (IsStable)
    return conclude(Comparison::Different, Cause, Reason);
  std::string Why =
      ("the first build's output depends on a register or scratch "
       "memory that it never sets; " +
       Reason)
          .str();
  discard("uninitialized", Why);
  if (!Doubt && (Words.empty() || !includes(Unstable, Words)))
    Doubt = Why;
}

void KernelComparison::accept(TrialSetup &T, std::array<Run *, 2> Runs) {
  ++Result.TrialsCompared;
  Result.BytesCompared += Runs[0]->Mem.bytesWritten();
  for (uint64_t Address : Runs[1]->Mem.readsBeyond(Runs[0]->Mem)) {
    unsigned Window = Address >> WindowBits;
    ExtraReads &Reads = Result.ReadsOfSecondAlone[Window - FirstArgumentWindow];
    if (!Reads.Words++)
      Reads.Offset = Address - windowAddress(Window);
  }
  for (unsigned Side : {0, 1}) {
    const Dispatch &Launch = Runs[Side]->Launch;
    Result.Sides[Side].Counts += Launch.Counts;
    for (auto [Ever, Now] : zip_equal(Executed[Side], Launch.Executed))
      Ever |= Now != 0;
    for (auto [Most, Loop] : zip_equal(MostTrips[Side], Loops[Side]))
      Most = std::max(Most, Loop.tripsIn(Launch));
    if (Sinks[Side])
      execute(Side, T, Launch.Limits.Steps,
              [&](Dispatch &Again) { Again.Sink = Sinks[Side]; });
  }
}

/// Whether the fault is in the code, whatever the inputs were.
static bool isCodeError(const Fault &F) {
  return F.Kind == Fault::MissingWait || F.Kind == Fault::BadRegister;
}

void KernelComparison::compareRuns(TrialSetup &T, Run &First, Run &Second) {
  std::string Prefix = formatv("trial {0}: ", T.Number);
  if (const std::optional<Fault> &F = Second.Launch.Failure) {
    bool IsLimit = is_contained({Fault::Unsupported, Fault::StepLimit,
                                 Fault::Deadlock, Fault::MemoryLimit},
                                F->Kind);
    std::string Reason = Prefix + "only the second build stops: " + F->Message;
    if (!isCodeError(*F) && !IsLimit)
      return judgeDifference(T, First, {}, F->kindName(), Reason);
    if (IsLimit && First.Mem.Exchange)
      return discardAsRace(*First.Mem.Exchange);
    return conclude(IsLimit ? Comparison::Inconclusive : Comparison::Different,
                    F->kindName(), Reason);
  }
  // A group that is one wave has no barriers to compare with.
  if (const std::optional<Fault> &F = Second.Launch.UnfencedBarrier;
      F && !First.Launch.UnfencedBarrier &&
      First.Launch.Info.MaxWorkgroupSize > Kernels[0]->WaveSize)
    return conclude(Comparison::Different, F->kindName(),
                    Prefix + "only the second build has " + F->Message);
  std::vector<uint64_t> Words = First.Mem.differencesFrom(Second.Mem);
  // If a group is one wave in the first build only, its races show only in the
  // second.
  bool MayHideRaces =
      First.Launch.Info.MaxWorkgroupSize <= Kernels[0]->WaveSize &&
      Kernels[0]->WaveSize > Kernels[1]->WaveSize;
  if (const auto &Race = Second.Mem.Race;
      Race && (Words.empty() || MayHideRaces)) {
    if (First.Mem.Exchange)
      return discardAsRace(*First.Mem.Exchange);
    return conclude(Comparison::Inconclusive, Race->kindName(),
                    Prefix + "in the second build, " + Race->Message);
  }
  if (Words.empty())
    return accept(T, {&First, &Second});
  judgeDifference(T, First, Words, "memory",
                  Prefix + First.Mem.describeDifference(Second.Mem, Words[0]));
}

void KernelComparison::noteFault(TrialSetup &T, const TrialPlan &Plan,
                                 const Run &First) {
  const Fault &F = *First.Launch.Failure;
  if (isCodeError(F)) {
    bool IsAlone = !execute(1, T, StepSlack * TrialSteps)->Launch.Failure;
    return conclude(IsAlone ? Comparison::Different : Comparison::Inconclusive,
                    F.kindName(), "the first build stops: " + F.Message);
  }
  if (F.Kind == Fault::BadLaunch)
    return conclude(Comparison::Inconclusive, F.kindName(), F.Message);
  // A race in a large group, or with long loops or tiny sizes, is not held
  // against the kernel, which may not be written for those.
  if (First.Mem.Race && Plan.Group == Options.Group && !Plan.Length &&
      !Plan.IsTiny)
    Races.try_emplace(First.Mem.Race->Index, F);
  discard(F.kindName(), F.Message);
}

void KernelComparison::compareIfUseful(TrialSetup &T,
                                       const FinishedTrial &Trial, Run &First,
                                       bool HasNewTrips) {
  // An exchange that stays within a wave here may cross waves in other trials,
  // and a lone group says nothing about races between groups.
  auto ExcusesRace = [&](size_t Index) {
    return !First.Mem.Exchange && !Trial.Plan.IsLoneGroup &&
           First.Mem.isSharedAccess(Index);
  };
  bool IsNew = HasNewTrips;
  for (auto [Index, Ran] : enumerate(First.Launch.Executed))
    IsNew |= Ran && (!Executed[0][Index] ||
                     (ExcusesRace(Index) && !RanWithoutRace[Index]));
  bool Writes = First.Mem.bytesWritten();
  if (!IsNew && Result.TrialsCompared >= MinCompared * Options.Effort)
    return;
  if (!Writes && T.Number >= MinCompared)
    return discard("no-writes", NoWrites);
  std::unique_ptr<Run> Second =
      execute(1, T, StepSlack * Trial.Steps + TrialSteps);
  if (!Writes && !Second->Launch.Failure && !Second->Mem.bytesWritten())
    return discard("no-writes", NoWrites);

  unsigned Before = Result.TrialsCompared;
  compareRuns(T, First, *Second);
  if (Result.TrialsCompared == Before)
    return;
  LastProgress = IsNew ? T.Number : LastProgress;
  for (size_t Index = 0; Index < RanWithoutRace.size(); ++Index)
    if (ExcusesRace(Index))
      RanWithoutRace[Index] = true;
  if (!Deepest || Trial.loopsEntered() > Deepest->loopsEntered())
    Deepest = Trial;
}

TrialPlan KernelComparison::nextPlan(unsigned Variant,
                                     std::optional<Dim3> Group) const {
  TrialPlan Plan{Variant, Group};
  Plan.IsTiny = Deepest && Deepest->Plan.IsTiny;
  return Plan;
}

/// \p Shorter is the same trial with another Length, if there was one.
std::optional<FinishedTrial>
KernelComparison::runTrial(TrialPlan Plan, const FinishedTrial *Shorter) {
  LaunchShape Shape = shapeFor(Plan);
  uint32_t Extent =
      Plan.IsTiny ? 2 + Plan.Variant % 3 : *max_element(Shape.Grid);
  TrialSetup T{Result.Trials++, Shape,
               Inputs(Options.Seed, Plan.Variant, Extent, Plan.Length),
               argumentsFor(Plan.Variant)};
  std::unique_ptr<Run> First = executeFirst(T);
  OptionalBuffers.insert_range(First->Mem.OptionalBuffers);
  if (const std::optional<Fault> &F = First->Launch.Failure) {
    noteFault(T, Plan, *First);
    // Tiny sizes leave most work-items idle, so more steps are tried first,
    // unless the group is given.
    bool MayShrink = !Deepest && (Options.Group || T.Number >= LongTrial);
    if (First->Mem.Race && First->Launch.GroupId != Dim3{0, 0, 0} &&
        !Options.Grid)
      Plan.IsLoneGroup = true;
    else if (F->Kind == Fault::StepLimit && !Plan.IsTiny && MayShrink)
      Plan.IsTiny = true;
    else
      return std::nullopt;
    return runTrial(Plan, Shorter);
  }
  FinishedTrial Trial{Plan, First->Launch.Counts.Instructions};
  for (const KernelLoop &Loop : Loops[0])
    Trial.Trips.push_back(Loop.tripsIn(First->Launch));
  compareIfUseful(T, Trial, *First, Shorter && Shorter->Trips != Trial.Trips);
  return Trial;
}

bool KernelComparison::hasOpenRace() const {
  return any_of(
      Races, [this](const auto &Race) { return !RanWithoutRace[Race.first]; });
}

/// The effort is four times as high while there is no verdict yet.
uint64_t KernelComparison::effort() const {
  return Options.Effort * (Result.TrialsCompared && !hasOpenRace() ? 1 : 4);
}

bool KernelComparison::isDone() const {
  return IsSettled ||
         (Result.TrialsCompared >= Options.EnoughCompared && !hasOpenRace());
}

/// Whether steps are left, and a question that another trial could answer.
bool KernelComparison::mayLearnMore() const {
  if (isDone() || StepsTaken >= TrialSteps * TrialsOfSteps * effort())
    return false;
  if (hasOpenRace() || Result.TrialsCompared < MinCompared * Options.Effort)
    return true;
  Coverage Covered = coverage(0);
  return Covered.InstructionsExecuted < Covered.Instructions;
}

bool KernelComparison::wantsMoreTrials() const {
  return Result.Trials < MaxTrials * Options.Effort &&
         Result.Trials <= LastProgress + Patience * effort() && mayLearnMore();
}

/// Tries each of LargeGroups, until one of its trials is not compared.
void KernelComparison::tryLargeGroups() {
  const KernelInfo &Info = *Kernels[0]->Kernel;
  if (Options.Group || Info.RequiredWorkgroupSize ||
      Kernels[1]->Kernel->RequiredWorkgroupSize || maxGroupSize() < 256)
    return;
  for (const Dim3 &Group : LargeGroups) {
    if (3 - count(Group, 1) > dimensionsUsed(Info))
      continue;
    for (unsigned Variant = 0; mayLearnMore(); ++Variant) {
      unsigned Before = Result.TrialsCompared;
      runTrial(nextPlan(Variant, Group));
      if (Result.TrialsCompared == Before)
        break;
    }
  }
}

/// Whether still larger sizes may give some loop the trips that it lacks.
static bool wantsLongerLoops(const FinishedTrial &Before,
                             const FinishedTrial &After) {
  if (Before.Trips == After.Trips)
    return any_of(After.Trips, [](double Trips) { return Trips <= 1; });
  return any_of(zip_equal(Before.Trips, After.Trips), [](auto Trips) {
    auto [Old, New] = Trips;
    return Old < New && New < EnoughTrips;
  });
}

/// Runs the deepest trial again with larger sizes, so that a build that unrolls
/// a loop runs both the unrolled body and its remainder.
void KernelComparison::tryLongLoops() {
  if (!Deepest || Deepest->Plan.IsTiny || Loops[0].empty())
    return;
  FinishedTrial Last = *Deepest;
  auto TryLength = [&](unsigned Length) {
    TrialPlan Plan = Last.Plan;
    Plan.Length = Length;
    return isDone() ? std::nullopt : runTrial(Plan, &Last);
  };
  const uint64_t Budget = TrialSteps * TrialsOfSteps;
  const unsigned *const Enough = find(LoopLengths, EnoughTrips);
  const unsigned *Length = Enough;
  while (Length != LoopLengths && Last.Steps * *Length > Budget)
    --Length;
  std::optional<FinishedTrial> Longer = TryLength(*Length);
  while (!Longer && Length != LoopLengths)
    Longer = TryLength(*--Length);
  if (Length != Enough)
    return;
  // Each length is about four times the last.
  while (Longer && ++Length != std::end(LoopLengths) &&
         4 * Longer->Steps < TrialSteps && wantsLongerLoops(Last, *Longer)) {
    Last = *Longer;
    Longer = TryLength(*Length);
  }
}

/// Generated inputs can make a correct kernel race. A race is put down to the
/// inputs only if, in another trial, several work-items ran the same
/// instruction without one.
void KernelComparison::concludeFromRaces() {
  for (const auto &[Index, Race] : Races)
    if (!IsSettled && !RanWithoutRace[Index])
      conclude(Comparison::Inconclusive, Race.kindName(), Race.Message);
  for (const auto &[Index, Difference] : ExchangeDifferences)
    if (!IsSettled && !RanWithoutRace[Index])
      conclude(Comparison::Different, Difference.first, Difference.second);
}

Coverage KernelComparison::coverage(unsigned Side) const {
  BoundCode &Code = Builds[Side].Code;
  Coverage Covered;
  for (double Trips : MostTrips[Side]) {
    ++Covered.Loops;
    Covered.LoopsEntered += Trips > 0;
    Covered.LoopsRepeated += Trips > 1;
  }
  for (const DecodedFunction *F :
       reachableFunctions(Code.Object, *Kernels[Side])) {
    for (const BoundInst &I : Code.code(*F).drop_back()) {
      bool Ran = Executed[Side][I.Index];
      ++Covered.Instructions;
      Covered.InstructionsExecuted += Ran;
      Covered.Pairs += I.Source->isPair();
      Covered.PairsExecuted += I.Source->isPair() && Ran;
      if (Ran)
        Covered.Executed.emplace_back(I.Address, I.Source->AsmLine);
    }
  }
  return Covered;
}

Comparison KernelComparison::run() {
  const KernelInfo &A = *Kernels[0]->Kernel, &B = *Kernels[1]->Kernel;
  if (!A.HasMetadata || !B.HasMetadata)
    conclude(Comparison::Inconclusive, "no-metadata",
             "without metadata, the arguments are not known");
  else if (!haveSameArguments(A, B))
    conclude(Comparison::Different, "arguments",
             "the builds take different arguments");
  for (unsigned Variant = 0; wantsMoreTrials();)
    runTrial(nextPlan(Variant++, Options.Group));
  tryLargeGroups();
  tryLongLoops();
  for (unsigned Side : {0, 1})
    Result.Sides[Side].Covered = coverage(Side);

  concludeFromRaces();
  if (!IsSettled && Doubt)
    conclude(Comparison::Inconclusive, "uninitialized", *Doubt);
  if (!IsSettled && Result.TrialsCompared)
    conclude(Comparison::Same, "", "");
  if (!IsSettled) {
    // Trials that write nothing say least about the kernel.
    auto Weight = [](const auto &Count) {
      return Count.first == "no-writes" ? 0 : Count.second;
    };
    const std::string &Commonest =
        max_element(Result.TrialsDiscarded, [&](const auto &X, const auto &Y) {
          return Weight(X) < Weight(Y);
        })->first;
    conclude(Comparison::Inconclusive, Commonest, Reasons[Commonest]);
  }
  return Result;
}

EquivalenceChecker::EquivalenceChecker(const CodeObject &First,
                                       const CodeObject &Second,
                                       EquivalenceOptions Options,
                                       StringRef FirstAssembly)
    : State(std::make_unique<Impl>(First, Second, Options, FirstAssembly)) {}

EquivalenceChecker::~EquivalenceChecker() = default;

Comparison EquivalenceChecker::compare(const DecodedFunction &First,
                                       const DecodedFunction &Second,
                                       std::array<TraceSink *, 2> Sinks) {
  EquivalenceOptions Options = State->Options;
  auto Compare = [&] {
    return KernelComparison(State->Builds, {&First, &Second}, Sinks, Options)
        .run();
  };
  Comparison Result = Compare();
  bool MayNeedOtherGroup =
      is_contained({"race", "unsupported", "no-writes"}, Result.Cause);
  if (!MayNeedOtherGroup || Options.Group || Options.Grid)
    return Result;
  for (const Dim3 &Group : groupsAtLimit(*First.Kernel)) {
    Options.Group = Group;
    Comparison AtLimit = Compare();
    AtLimit.OnlyGroup = Group;
    if (AtLimit.Verdict != Comparison::Inconclusive)
      return AtLimit;
  }
  return Result;
}
