//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// How much of each access reaches each level of memory.
///
/// Accesses of one loop that move alike form a stream. Its footprint is the set
/// of cache lines that it touches within a scope. The scopes grow from one
/// iteration, in all the waves that share a cache, through each loop around it
/// and the later workgroups, to the next launch. Each step touches some lines
/// again. They hit if all that was touched in between, by any stream, fits in
/// the cache.
//===----------------------------------------------------------------------===//

#include "Behaviour.h"
#include "tandem/Model/Parameters.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace tandem;

using Access = Behaviour::Access;
/// The first address, and one past the last.
using Range = std::pair<uint64_t, uint64_t>;

static constexpr uint32_t None = ControlFlow::None;
static constexpr double LineBytes = param::CacheLineBytes;
/// For addresses that could not be followed.
static constexpr double DefaultHitRate = 0.5;

namespace {
/// A set of addresses: a run of bytes, repeated along some strides.
struct Region {
  double RunBytes = 0;
  SmallVector<Repetition> Repetitions;

  void repeatAt(SmallVector<uint64_t> Starts);
  /// In whole cache lines.
  double bytes() const;
};

struct Stream {
  SmallVector<Access *> Members;
  /// Whether each member touches a line that no earlier one does.
  SmallVector<bool> IsFirstTouch;
  /// One iteration in one workgroup, and the lines that it asks for, in bytes.
  Region Iteration;
  double Requested = 0;
  /// The share of those lines that the same wave has already asked for, and the
  /// share of the iteration's lines that it touched in between.
  double Repeated = 0, RepeatDistance = 1;
  /// It stores where another stream loads, so it takes no room of its own.
  bool IsInPlace = false;
  /// The loops around it and how they move it, the innermost first.
  SmallVector<std::pair<uint32_t, Repetition>> Loops;
};

class CacheModel {
public:
  CacheModel(Behaviour &Result, const ControlFlow &Flow,
             const AssumedLaunch &Launch)
      : Result(Result), Flow(Flow), Launch(Launch),
        Levels(memoryLevels(Launch.Device)) {}

  void run(std::optional<double> HitRate);

private:
  /// The share of an access's lines that a cache misses, and the chance that
  /// the wave has to wait for the next level.
  struct Misses {
    double Lines, Wait;
  };
  /// The bits of the workgroup's number in which those on one cache differ, and
  /// what the cache holds for that many.
  struct Sharing {
    unsigned Low, High;
    double Groups, Capacity;
  };

  double bytesPerWorkItem(const Access &A) const;
  void pass(Access &A, unsigned Level, Misses M);
  void passAtRandom(Access &A, unsigned Level);
  void findStreams(ArrayRef<Access *> Known);
  void measure(Stream &S) const;
  void measureRepeats(ArrayRef<Access *> Known);
  Sharing sharingOf(const MemoryLevel &Level) const;
  void passStreams(unsigned Level);

  Behaviour &Result;
  const ControlFlow &Flow;
  const AssumedLaunch &Launch;
  MemoryLevels Levels;
  std::vector<Stream> Streams;
  /// The chance that each access waits for the level that is being modelled.
  DenseMap<const Access *, double> Waits;
};
} // namespace

/// Splits \p Starts into strides. For an irregular set, only the count is
/// right.
void Region::repeatAt(SmallVector<uint64_t> Starts) {
  sort(Starts);
  Starts.erase(unique(Starts), Starts.end());
  double Left = Starts.size();
  for (size_t Step = 1; Step < Starts.size();) {
    uint64_t Stride = Starts[Step] - Starts[0];
    size_t Count = 2;
    while (Count * Step < Starts.size() &&
           Starts[Count * Step] - Starts[0] == Count * Stride)
      ++Count;
    Repetitions.push_back({Stride, std::min<double>(Count, Left)});
    Left /= Count;
    Step *= Count;
  }
}

double Region::bytes() const {
  SmallVector<Repetition, 32> Sorted(Repetitions.begin(), Repetitions.end()),
      Separate;
  sort(Sorted, [](const Repetition &A, const Repetition &B) {
    return std::pair(A.Stride, A.Count) < std::pair(B.Stride, B.Count);
  });
  double Run = RunBytes, Copies = 1;
  for (const Repetition &R : Sorted) {
    auto *Continued = find_if(Separate, [&](const Repetition &Finer) {
      return R.Stride % Finer.Stride == 0 &&
             R.Stride <= Finer.Stride * Finer.Count;
    });
    if (R.IsApart)
      Copies *= R.Count;
    else if (R.Stride <= std::max(Run, LineBytes))
      Run += R.Stride * (R.Count - 1);
    else if (Continued != Separate.end())
      Continued->Count += double(R.Stride) / Continued->Stride * (R.Count - 1);
    else
      Separate.push_back(R);
  }
  for (const Repetition &R : Separate)
    Copies *= R.Count;
  return Copies * std::ceil(Run / LineBytes) * LineBytes;
}

double CacheModel::bytesPerWorkItem(const Access &A) const {
  if (A.Pattern == AddressPattern::Assumed)
    return Launch.F.Insts[A.Index].Op->AccessBytes;
  unsigned Waves = divideCeil(Launch.groupSize(), Launch.F.WaveSize);
  return A.Lines * LineBytes * Waves / Launch.groupSize();
}

/// Passes what cache \p Level misses on to the next level.
void CacheModel::pass(Access &A, unsigned Level, Misses M) {
  const DecodedInst &I = Launch.F.Insts[A.Index];
  // Atomics are done in L2.
  if (Level < L2Level && I.Op->IsAtomic)
    M = {1, 1};
  A.Traffic[Level + 1] = std::min(A.Traffic[Level], M.Lines * A.Traffic[0]);
  double &Wait = Waits.try_emplace(&A, 1).first->second;
  Wait = std::min(Wait, M.Wait);
  // A store is complete once L2 has it.
  if (I.Defs.empty())
    A.MissCycles = param::L2Latency - param::L0Latency;
  else
    A.MissCycles += Wait * (Levels[Level + 1].Latency - Levels[Level].Latency);
  if (I.Defs.empty() && Level + 2 == Levels.size())
    A.Traffic[Level + 1] /= param::DramWriteRate;
}

/// For gathers and scratch, a cache holds a fixed part of their whole range.
void CacheModel::passAtRandom(Access &A, unsigned Level) {
  const Addresses &At = A.Sample->First;
  double Span = 0;
  if (At.IsScratch) {
    Span = double(Launch.F.Kernel ? Launch.F.Kernel->ScratchBytes : 0) *
           Launch.groupSize() * Launch.Resident.Groups * Levels[Level].Wgps;
  } else {
    for (unsigned Lane = 0; Lane != Launch.F.WaveSize; ++Lane)
      for (unsigned Other = 0; Other != Lane; ++Other)
        if (At.Active >> Lane & At.Active >> Other & 1)
          Span = std::max<double>(
              Span, std::abs(int64_t(At.Lanes[Lane] - At.Lanes[Other])));
  }
  double Missed =
      Span > Levels[Level].Bytes ? 1 - Levels[Level].Bytes / Span : 0;
  pass(A, Level,
       {Missed, At.IsScratch ? Missed : 1 - std::pow(1 - Missed, A.Lines)});
}

void CacheModel::findStreams(ArrayRef<Access *> Known) {
  std::map<std::vector<uint64_t>, size_t> ByMovement;
  for (Access *A : Known) {
    uint32_t Innermost = Flow.Blocks[A->Block].Loop;
    std::vector<uint64_t> Key = {Innermost, A->InWaves[0] >> BufferBits};
    Stream New;
    uint32_t L = Innermost;
    for (std::optional<int64_t> Stride : reverse(A->Sample->Strides)) {
      uint64_t Bytes = std::abs(Stride.value_or(0));
      bool IsApart =
          A->Pattern == AddressPattern::Guessed && Bytes >= GuessedArgument;
      New.Loops.push_back(
          {L, {Bytes, std::max(Result.Loops[L].Trips, 1.0), IsApart}});
      Key.push_back(Bytes);
      L = Flow.Loops[L].Parent;
    }
    assert(L == None && "each loop around an access has a stride");
    for (const Repetition &R : A->OverGroups)
      Key.push_back(R.Stride);
    Key.push_back(/*IsStore=*/false);
    if (Launch.F.Insts[A->Index].Defs.empty()) {
      New.IsInPlace = ByMovement.count(Key);
      Key.back() = true;
    }
    auto [It, IsNew] = ByMovement.try_emplace(Key, Streams.size());
    if (IsNew)
      Streams.push_back(New);
    Stream &S = Streams[It->second];
    S.Members.push_back(A);
    for (auto [Loop, Own] : zip_equal(S.Loops, New.Loops))
      Loop.second.IsApart |= Own.second.IsApart;
  }
}

/// Joins ranges of addresses that are less than \p Gap bytes apart.
static SmallVector<Range> join(SmallVector<Range> Pieces, uint64_t Gap) {
  sort(Pieces);
  SmallVector<Range> Runs;
  for (auto [Begin, End] : Pieces)
    if (Runs.empty() || Begin >= Runs.back().second + Gap)
      Runs.emplace_back(Begin, End);
    else
      Runs.back().second = std::max(Runs.back().second, End);
  return Runs;
}

void CacheModel::measure(Stream &S) const {
  SmallVector<Range> InGroup;
  DenseSet<uint64_t> Lines;
  for (const Access *A : S.Members) {
    const Addresses &At = A->Sample->First;
    size_t Before = Lines.size();
    SmallVector<Range> InWave;
    for (unsigned Lane = 0; Lane != Launch.F.WaveSize; ++Lane)
      if (At.Active >> Lane & 1) {
        InWave.emplace_back(At.Lanes[Lane],
                            At.Lanes[Lane] +
                                Launch.F.Insts[A->Index].Op->AccessBytes);
        Lines.insert(At.Lanes[Lane] / param::CacheLineBytes);
      }
    for (auto [Begin, End] : join(std::move(InWave), param::CacheLineBytes))
      for (uint64_t Start : A->InWaves)
        InGroup.emplace_back(Begin + Start - A->InWaves[0],
                             End + Start - A->InWaves[0]);
    S.IsFirstTouch.push_back(Lines.size() != Before);
    S.Requested +=
        Result.Blocks[A->Block].Share * A->Traffic[0] * Launch.groupSize();
  }

  // Pieces with no whole line between them form one run. Joining those of all
  // waves first gives the same runs for either wave size.
  SmallVector<uint64_t> Starts;
  for (auto [Begin, End] : join(std::move(InGroup), param::CacheLineBytes)) {
    Starts.push_back(Begin);
    S.Iteration.RunBytes += End - Begin;
  }
  S.Iteration.RunBytes /= Starts.size();
  S.Iteration.repeatAt(Starts);

  // The copies in an unrolled loop lie as the iterations of the loop would.
  if (S.Loops.empty())
    return;
  Repetition &Loop = S.Loops.front().second;
  Loop.IsApart &= Loop.Stride >= S.Iteration.RunBytes + LineBytes;
  for (Repetition &Copies : S.Iteration.Repetitions)
    if (S.Members.size() > 1 && Loop.IsApart &&
        Copies.Stride * Copies.Count == Loop.Stride)
      Loop.IsApart = Copies.IsApart = Copies.Stride >= GuessedArgument;
}

/// Loads of one line that are close together hit, however long the iteration.
/// So the order of an unrolled loop's accesses counts, and not their number.
void CacheModel::measureRepeats(ArrayRef<Access *> Known) {
  struct Iteration {
    /// For each line, the count of Requests after its last use.
    DenseMap<uint64_t, unsigned> LastUse;
    unsigned Requests = 0;
  };
  std::map<uint32_t, Iteration> Iterations;
  DenseMap<const Access *, SmallVector<unsigned>> Distances;
  for (const Access *A : Known) {
    Iteration &Own = Iterations[Flow.Blocks[A->Block].Loop];
    const Addresses &At = A->Sample->First;
    SmallSetVector<uint64_t, 8> Lines;
    for (unsigned Lane = 0; Lane != Launch.F.WaveSize; ++Lane)
      if (At.Active >> Lane & 1)
        Lines.insert(At.Lanes[Lane] / param::CacheLineBytes);
    Own.Requests += Lines.size();
    for (uint64_t Line : Lines) {
      unsigned Last = std::exchange(Own.LastUse[Line], Own.Requests);
      Distances[A].push_back(Last ? Own.Requests - Last : 0);
    }
  }
  for (Stream &S : Streams) {
    double Lines =
        Iterations[Flow.Blocks[S.Members[0]->Block].Loop].LastUse.size();
    double Requests = 0, Repeats = 0, Sum = 0;
    for (const Access *A : S.Members)
      for (unsigned Distance : Distances[A]) {
        ++Requests;
        Repeats += Distance != 0;
        Sum += std::min(Distance / Lines, 1.0);
      }
    S.Repeated = Repeats / Requests;
    S.RepeatDistance = Repeats ? Sum / Repeats : 1;
  }
}

/// Workgroups go to the WGPs in turn, so the lowest bits choose the cache.
CacheModel::Sharing CacheModel::sharingOf(const MemoryLevel &Level) const {
  ArrayRef<double> Bits = Result.GroupBits;
  double Resident = Launch.Resident.Groups * Level.Wgps;
  Sharing S = {0, 0, 1, Level.Bytes};
  for (double Caches = 1;
       S.Low != Bits.size() && Caches < Launch.Device.wgps() / Level.Wgps;)
    Caches *= Bits[S.Low++];
  for (S.High = S.Low; S.High != Bits.size() && S.Groups < Resident;)
    S.Groups *= Bits[S.High++];
  S.Capacity *= std::max(S.Groups / Resident, 1.0);
  return S;
}

void CacheModel::passStreams(unsigned Level) {
  Sharing Shared = sharingOf(Levels[Level]);
  ArrayRef<double> LaterBits =
      ArrayRef(Result.GroupBits).drop_front(Shared.High);

  // The footprint of each stream in each scope, and of all streams: in one
  // iteration of each loop with and without its inner loops, and up to each
  // later bit of the workgroup's number.
  std::vector<SmallVector<double, 16>> Footprints;
  std::map<uint32_t, double> InIteration, InOwnBlocks;
  std::vector<double> UpToBit(LaterBits.size() + 1);
  for (const Stream &S : Streams) {
    ArrayRef<Repetition> OverGroups = S.Members[0]->OverGroups;
    Region Touched = S.Iteration;
    append_range(Touched.Repetitions,
                 OverGroups.slice(Shared.Low, Shared.High - Shared.Low));
    auto &Sizes = Footprints.emplace_back(1, Touched.bytes());
    auto Room = [&] { return S.IsInPlace ? 0 : Sizes.back(); };
    InOwnBlocks[Flow.Blocks[S.Members[0]->Block].Loop] += Room();
    for (auto [Loop, Movement] : S.Loops) {
      InIteration[Loop] += Room();
      Touched.Repetitions.push_back(Movement);
      Sizes.push_back(Touched.bytes());
    }
    for (auto [Bit, Movement] : enumerate(OverGroups.drop_front(Shared.High))) {
      UpToBit[Bit] += Room();
      Touched.Repetitions.push_back(Movement);
      Sizes.push_back(Touched.bytes());
    }
    UpToBit.back() += Room();
  }
  Result.FootprintBytes = UpToBit.back();

  // A sweep over twice the capacity hits nowhere (hipEngine, FLASH).
  auto Hits = [&](double Between) {
    return std::clamp(2 - Between / Shared.Capacity, 0.0, 1.0);
  };
  for (auto [S, Sizes] : zip_equal(Streams, Footprints)) {
    // Within an iteration, the waves are at random points.
    double Own = InOwnBlocks[Flow.Blocks[S.Members[0]->Block].Loop];
    double NearHits = std::min(Shared.Capacity / Own, 1.0), Kept = NearHits;
    // All in bytes per iteration and workgroup.
    double Distinct = std::min(Sizes[0] / Shared.Groups, S.Requested);
    double Repeated =
        std::min(S.Repeated * S.Requested, S.Requested - Distinct);
    double RepeatHits = std::min(Shared.Capacity / Own / S.RepeatDistance, 1.0);
    double Missed = S.Requested - RepeatHits * Repeated -
                    Kept * (S.Requested - Repeated - Distinct);
    double New = Distinct;
    unsigned Scope = 0;
    auto Widen = [&](double Growth, double Between) {
      Kept = std::min(Kept, Hits(Between));
      double Reused = New * std::max(1 - Growth, 0.0);
      Missed -= Kept * Reused;
      New -= Reused;
      ++Scope;
    };
    for (auto [Loop, Movement] : S.Loops)
      Widen(Sizes[Scope + 1] / Sizes[Scope] / Movement.Count,
            InIteration[Loop]);
    for (auto [Count, Between] : zip(LaterBits, UpToBit))
      Widen(Sizes[Scope + 1] / Sizes[Scope] / Count, Between);
    // Only the Infinity Cache keeps its lines from one launch to the next.
    if (Level > L2Level)
      Widen(0, UpToBit.back());

    // Waves that share a line move together, so all of them wait for it.
    for (auto [A, IsFirst] : zip_equal(S.Members, S.IsFirstTouch))
      pass(*A, Level,
           {Missed / S.Requested,
            IsFirst ? std::min(Missed / Distinct, 1.0) : 1 - RepeatHits});
  }
}

void CacheModel::run(std::optional<double> HitRate) {
  SmallVector<Access *> Known, Random, Others;
  for (Access &A : make_second_range(Result.Accesses)) {
    if (A.IsLds || A.IsEmpty)
      continue;
    A.Traffic[0] = bytesPerWorkItem(A);
    bool IsRandom = A.Pattern == AddressPattern::Gather ||
                    (A.Sample && A.Sample->First.IsScratch);
    bool IsKnown = A.Pattern != AddressPattern::Assumed && A.Weight > 0;
    (HitRate    ? Others
     : IsRandom ? Random
     : IsKnown  ? Known
                : Others)
        .push_back(&A);
  }
  findStreams(Known);
  for (Stream &S : Streams)
    measure(S);
  measureRepeats(Known);

  double Missed = 1;
  for (unsigned Level = 0; Level + 1 != Levels.size(); ++Level) {
    Missed *= 1 - HitRate.value_or(DefaultHitRate);
    passStreams(Level);
    for (Access *A : Random)
      passAtRandom(*A, Level);
    for (Access *A : Others)
      pass(*A, Level, {Missed, Missed});
  }
}

void tandem::modelCaches(Behaviour &Result, const ControlFlow &Flow,
                         const AssumedLaunch &Launch,
                         std::optional<double> HitRate) {
  CacheModel(Result, Flow, Launch).run(HitRate);
}
