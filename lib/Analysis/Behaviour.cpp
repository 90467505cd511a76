//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Chooses the waves to follow, and combines their paths.
//===----------------------------------------------------------------------===//

#include "Behaviour.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace tandem;

static constexpr uint32_t None = ControlFlow::None;
/// After this many instructions, the other waves and workgroups are taken to
/// continue the pattern of those that were followed.
static constexpr uint64_t MaxSteps = 1'000'000;

StringRef tandem::describe(AddressPattern Pattern) {
  static constexpr StringLiteral Names[] = {"known", "guessed", "gather",
                                            "assumed"};
  return Names[static_cast<unsigned>(Pattern)];
}

namespace {
class Sampler {
public:
  Sampler(Behaviour &Result, const CodeObject &Object, const ControlFlow &Flow,
          const AssumedLaunch &Launch, double TripCount)
      : Result(Result), Decoded(Object, Launch.F), Flow(Flow), Launch(Launch),
        F(Launch.F), Finder(F, Flow, TripCount) {
    // The first workgroup is often special. The middle one is typical, but a
    // guessed size may end before it.
    for (auto [Id, Count] : zip_equal(Home, Launch.Groups))
      Id = Launch.HasGrid && !Launch.HasGuesses ? Count / 2 : Count > 1;
  }

  /// Returns the sum of the counts.
  Path followWorkgroup();
  void followOtherGroups();

private:
  Path follow(Extent GroupId, unsigned Wave);
  void addAccess(Behaviour::Access &A, const AccessSample &Sample);
  void addGroupBit(unsigned Axis, unsigned Bit);

  Behaviour &Result;
  Operations Decoded;
  const ControlFlow &Flow;
  const AssumedLaunch &Launch;
  const DecodedFunction &F;
  PathFinder Finder;
  Extent Home;
  uint64_t Steps = 0;
  /// The halves of waves that each access was seen in.
  DenseMap<uint32_t, unsigned> Halves;
  /// The waves that were the first to run some access to vector memory.
  SmallVector<unsigned> Leaders;
};
} // namespace

Path Sampler::follow(Extent GroupId, unsigned Wave) {
  WaveValues Values(Decoded);
  if (F.Kernel)
    Launch.initialize(Values, GroupId, Wave);
  Path Found = Finder.follow(Values);
  Steps += Found.Steps;
  return Found;
}

/// The passes of 32 lanes with consecutive addresses.
static unsigned fewestPasses(const Opcode &Op) {
  return divideCeil(Op.AccessBytes, 4);
}

/// Whether the lanes' addresses have an order that random indices would not.
static bool isRegular(const Addresses &At) {
  SmallVector<uint64_t, 64> Lanes;
  for (uint64_t Rest = At.Active; Rest; Rest &= Rest - 1)
    Lanes.push_back(At.Lanes[countr_zero(Rest)]);
  return Lanes.size() < 3 || Lanes[2] - Lanes[1] == Lanes[1] - Lanes[0] ||
         (Lanes.size() > 8 && is_sorted(Lanes));
}

void Sampler::addAccess(Behaviour::Access &A, const AccessSample &Sample) {
  const Addresses &At = Sample.First;
  const Opcode &Op = *F.Insts[A.Index].Op;
  if (!A.Sample)
    A.Sample = Sample;
  if (At.From == Basis::Unknown)
    return;
  unsigned Passes = 0;
  for (unsigned Half = 0; Half != F.WaveSize / 32; ++Half) {
    if (!uint32_t(At.Active >> 32 * Half))
      continue;
    unsigned &Seen = Halves[A.Index];
    unsigned InHalf = passesOf(Op, ArrayRef(At.Lanes).slice(32 * Half, 32),
                               At.Active >> 32 * Half);
    A.Passes += (InHalf - A.Passes) / ++Seen;
    Passes += InHalf;
  }
  A.InWaves.push_back(Sample.firstAddress());
  A.Lines += (Passes - A.Lines) / A.InWaves.size();
  if (A.InWaves.size() > 1)
    return;
  A.Sample = Sample;
  bool IsScattered = A.Passes > 2 * A.FewestPasses && !isRegular(At);
  A.Pattern = At.From == Basis::Exact ? AddressPattern::Known
              : At.From == Basis::Loaded && IsScattered
                  ? AddressPattern::Gather
                  : AddressPattern::Guessed;
}

static void add(Path &Sum, const Path &More) {
  Sum.Waves += More.Waves;
  Sum.HasOpenBranch |= More.HasOpenBranch;
  for (auto [B, Other] : zip_equal(Sum.Blocks, More.Blocks)) {
    B.Runs += Other.Runs;
    B.Jumps += Other.Jumps;
  }
  for (auto [L, Other] : zip_equal(Sum.Loops, More.Loops)) {
    L.Entries += Other.Entries;
    L.Iterations += Other.Iterations;
    L.IsOpen |= Other.IsOpen;
  }
}

Path Sampler::followWorkgroup() {
  for (auto [Number, B] : enumerate(Flow.Blocks))
    for (uint32_t Index : seq(B.Begin, B.End)) {
      const Opcode &Op = *F.Insts[Index].Op;
      if (!Op.AccessBytes)
        continue;
      Behaviour::Access &A = Result.Accesses[Index];
      A.Index = Index;
      A.Block = Number;
      A.IsLds = Op.Class == OpClass::Lds;
      A.Passes = A.FewestPasses = fewestPasses(Op);
    }

  Path Sum;
  unsigned Waves = F.Kernel ? divideCeil(Launch.groupSize(), F.WaveSize) : 1;
  for (unsigned Wave = 0; Wave != Waves && (Wave < 2 || Steps < MaxSteps);
       ++Wave) {
    Path P = follow(Home, Wave);
    // A kernel that only the first workgroups run is launched with no others.
    if (!Wave && P.Accesses.empty() && !Launch.HasGrid && F.Kernel &&
        !Result.Accesses.empty()) {
      if (Path First = follow({}, 0); !First.Accesses.empty()) {
        Home = {};
        P = std::move(First);
      }
    }
    for (const auto &[Index, Sample] : P.Accesses) {
      Behaviour::Access &A = Result.Accesses[Index];
      addAccess(A, Sample);
      if (!A.IsLds && A.InWaves.size() == 1 && !is_contained(Leaders, Wave) &&
          Sample.First.From != Basis::Unknown)
        Leaders.push_back(Wave);
    }
    if (Wave)
      add(Sum, P);
    else
      Sum = std::move(P);
  }
  for (Behaviour::Access &A : make_second_range(Result.Accesses))
    if (Sum.Waves > 1 && A.InWaves.size() == Sum.Waves)
      while (A.InWaves.size() != Waves)
        A.InWaves.push_back(A.InWaves.back() + A.InWaves[1] - A.InWaves[0]);
  return Sum;
}

/// Follows the workgroup whose number differs from that of Home in one bit. An
/// address is taken to be linear in these bits, which holds for rows, tiles and
/// most swizzles of them.
void Sampler::addGroupBit(unsigned Axis, unsigned Bit) {
  uint32_t Step = 1u << Bit, Count = Launch.Groups[Axis];
  Result.GroupBits.push_back(std::min(double(Count) / Step, 2.0));
  Extent Other = Home;
  Other[Axis] ^= Step;
  if (Other[Axis] >= Count)
    Other[Axis] = Home[Axis] >= Step ? Home[Axis] - Step : Count - 1;
  double Scale = double(Step) / AbsoluteDifference(Other[Axis], Home[Axis]);
  // Without a grid, the first bit stands for all, which saves the plugin time.
  std::map<uint32_t, AccessSample> There;
  if (!Bit || (Launch.HasGrid && Steps < 2 * MaxSteps))
    for (unsigned Wave : Leaders)
      There.merge(follow(Other, Wave).Accesses);

  for (auto &[Index, A] : Result.Accesses) {
    if (A.IsLds || A.InWaves.empty())
      continue;
    uint64_t Stride = Bit ? 2 * A.OverGroups.back().Stride : 0;
    if (auto It = There.find(Index); It != There.end())
      Stride =
          std::abs(int64_t(It->second.firstAddress() - A.InWaves[0])) * Scale;
    A.OverGroups.push_back({Stride, Result.GroupBits.back()});
  }
}

void Sampler::followOtherGroups() {
  if (Leaders.empty() || !F.Kernel)
    return;
  for (unsigned Axis = 0; Axis != 3; ++Axis)
    for (unsigned Bit = 0; Bit != Log2_32_Ceil(Launch.Groups[Axis]); ++Bit)
      addGroupBit(Axis, Bit);
}

Behaviour::Behaviour(const CodeObject &Object, const ControlFlow &Flow,
                     const AssumedLaunch &Launch, const CostOptions &Options,
                     unsigned WaveSize)
    : Blocks(Flow.Blocks.size()) {
  Sampler Waves(*this, Object, Flow, Launch, Options.TripCount);
  Path Seen = Waves.followWorkgroup();
  Waves.followOtherGroups();
  HasOpenBranch = Seen.HasOpenBranch;
  countTrips(Launch.F, Flow, Seen, Options, WaveSize, *this);

  for (auto [Index, B, Counts, Result] :
       enumerate(Flow.Blocks, Seen.Blocks, Blocks)) {
    // A loop that no wave enters still gets a cost per iteration.
    double Iterations =
        B.Loop == None ? Seen.Waves : Seen.Loops[B.Loop].Iterations;
    Result.Share = Iterations ? Counts.Runs / Iterations : 1;
    Result.Weight = Result.Share * (B.Loop == None ? 1 : Loops[B.Loop].Weight);
    Result.Jumps = Counts.Runs ? 2 * Counts.Jumps >= Counts.Runs
                               : B.Fallthrough == None || B.Target <= Index;
  }
  for (Access &A : make_second_range(Accesses)) {
    A.IsEmpty = Seen.Blocks[A.Block].Runs && !A.Sample;
    A.Weight = A.IsEmpty ? 0 : Blocks[A.Block].Weight;
  }
  modelCaches(*this, Flow, Launch, Options.HitRate);
}
