//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Each kind of advice takes its cause out of the kernel's demand on the SIMD,
/// and sees how far the time falls. So a cause that the bottleneck hides is not
/// mentioned, however many instructions it has.
//===----------------------------------------------------------------------===//

#include "tandem/Analysis/Advice.h"
#include "AddressArithmetic.h"
#include "tandem/Model/Parameters.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

static constexpr unsigned MaxPieces = 3;
/// A smaller share is lost in the error of the model.
static constexpr double LeastShare = 0.05;

namespace {
/// What one wave asks of its SIMD, in cycles.
struct WaveDemand {
  UnitCycles Busy;
  /// On the slowest level of memory beyond L0.
  Cycles Memory = 0;
  /// With the SIMD to itself.
  Cycles Alone = 0;
  double Waves = 1;

  Cycles time() const {
    Cycles Busiest = std::max(Memory, *max_element(drop_begin(Busy.Values)));
    auto Rate = [&](unsigned Count) {
      return Count ? 1 / sharedCycles(Busiest, std::max(Alone, Busiest), Count)
                   : 0;
    };
    // Some SIMDs hold one wave more than the others.
    double Fuller = Waves - std::floor(Waves);
    return 1 / ((1 - Fuller) * Rate(Waves) + Fuller * Rate(Waves + 1));
  }
};

/// The kernel without one cause.
struct Relief {
  WaveDemand Left;
  /// The cycles that each instruction gave up.
  MapVector<uint32_t, Cycles> Culprits;
};

class Adviser {
public:
  Adviser(const CodeObject &Object, const DecodedFunction &F,
          const KernelCost &Cost);

  std::vector<Advice> run();

private:
  Relief nothingRemoved() const { return {Whole}; }
  void removeIssue(Relief &R, uint32_t Index, double Part) const;
  Relief removeEach(function_ref<double(uint32_t)> PartOf) const;
  void removeWaits(Relief &R, function_ref<bool(uint32_t)> IsCause) const;
  uint32_t worstOf(const Relief &R) const;
  const AccessCost &accessAt(uint32_t Index) const;
  void offer(StringRef Kind, const Relief &R,
             function_ref<std::string(uint32_t)> Explain);
  void offer(StringRef Kind, const Relief &R, const Twine &Text) {
    offer(Kind, R, [&](uint32_t) { return Text.str(); });
  }

  void serialLoads();
  void uncoalescedAccesses();
  void ldsConflicts();
  void spills();
  void slowArithmetic();
  void addressArithmetic();
  void shuffles();
  void occupancy();

  const CodeObject &Object;
  const DecodedFunction &F;
  const KernelCost &Cost;
  WaveDemand Whole;
  /// The cache lines that all accesses of one run touch.
  double Lines = 0;
  std::vector<Advice> Pieces;
};
} // namespace

Adviser::Adviser(const CodeObject &Object, const DecodedFunction &F,
                 const KernelCost &Cost)
    : Object(Object), F(F), Cost(Cost),
      Whole{Cost.Busy, 0, Cost.Alone, Cost.Resident.Mean} {
  for (auto [Number, Level] : enumerate(Cost.Memory.Levels))
    if (Number != 0)
      Whole.Memory = std::max(Whole.Memory, Level.PerWave);
  for (const AccessCost &A : Cost.Accesses)
    Lines += A.IsLds ? 0 : A.Weight * A.Passes;
}

/// Takes \p Part, from 0 to 1, off the time of one instruction on its unit.
void Adviser::removeIssue(Relief &R, uint32_t Index, double Part) const {
  const InstCost &I = Cost.Insts[Index];
  Cycles Saved = Part * I.Weight * I.Busy;
  if (Saved <= 0)
    return;
  R.Left.Busy[I.Pipe] -= Saved;
  R.Left.Alone -= Saved;
  R.Culprits[Index] += Saved;
}

Relief Adviser::removeEach(function_ref<double(uint32_t)> PartOf) const {
  Relief R = nothingRemoved();
  for (uint32_t Index = 0; Index != F.Insts.size(); ++Index)
    removeIssue(R, Index, PartOf(Index));
  return R;
}

/// The access that a wait lets \p Newer later ones overtake, if any.
static std::optional<uint32_t> awaited(ArrayRef<uint32_t> Started,
                                       unsigned Newer) {
  if (Newer >= Started.size())
    return std::nullopt;
  return Started.drop_back(Newer).back();
}

/// Takes out each wait for an access that is a cause. The accesses are taken to
/// start in the order of the layout.
void Adviser::removeWaits(Relief &R,
                          function_ref<bool(uint32_t)> IsCause) const {
  constexpr unsigned NoWait = 63;
  SmallVector<uint32_t> Loads, LdsAndScalar;
  std::optional<uint32_t> Access;
  for (auto [Index, I, Own] : enumerate(F.Insts, Cost.Insts)) {
    // The time of a wait is charged to the instruction after it.
    if (Access && Own.Cause == StallCause::Memory && IsCause(*Access)) {
      R.Left.Alone -= Own.Weight * Own.Stall;
      R.Culprits[*Access] += Own.Weight * Own.Stall;
    }
    if (Own.Pipe == Unit::VectorMemory && !I.Defs.empty())
      Loads.push_back(Index);
    else if (Own.Pipe == Unit::Lds || Own.Pipe == Unit::ScalarMemory)
      LdsAndScalar.push_back(Index);
    unsigned VmCount = I.Imm >> 10, LgkmCount = I.Imm >> 4 & 63;
    if (I.Op->Role == OpRole::WaitCounters)
      Access = VmCount != NoWait ? awaited(Loads, VmCount)
                                 : awaited(LdsAndScalar, LgkmCount);
  }
}

/// The costliest culprit of the costliest source line. Without line numbers,
/// all count as one line.
uint32_t Adviser::worstOf(const Relief &R) const {
  auto LineOf = [&](uint32_t Index) {
    return std::pair(F.Insts[Index].SourceFile, F.Insts[Index].SourceLine);
  };
  std::map<std::pair<uint32_t, uint32_t>, Cycles> ByLine;
  for (auto [Index, Saved] : R.Culprits)
    ByLine[LineOf(Index)] += Saved;
  auto Rank = [&](const std::pair<uint32_t, Cycles> &Culprit) {
    auto Line = LineOf(Culprit.first);
    return std::tuple(Line.second != 0, ByLine[Line], Culprit.second);
  };
  return max_element(
             R.Culprits,
             [&](const auto &A, const auto &B) { return Rank(A) < Rank(B); })
      ->first;
}

const AccessCost &Adviser::accessAt(uint32_t Index) const {
  return *find_if(Cost.Accesses,
                  [=](const AccessCost &A) { return A.Index == Index; });
}

/// \p Explain is given the instruction that the advice points at.
void Adviser::offer(StringRef Kind, const Relief &R,
                    function_ref<std::string(uint32_t)> Explain) {
  if (R.Culprits.empty())
    return;
  double Share = 1 - R.Left.time() / Whole.time();
  if (!(Share >= LeastShare))
    return;
  uint32_t Index = worstOf(R);
  Pieces.push_back(
      {Kind, Explain(Index), Index, Share * Cost.PerWorkItem, Share});
}

static bool isScratch(const Inst &I) {
  return I.Op->Name.starts_with("scratch_");
}

void Adviser::serialLoads() {
  if (Cost.RoundTrips < 2)
    return;
  Relief R = nothingRemoved();
  removeWaits(R, [&](uint32_t Index) {
    return Cost.Insts[Index].Pipe == Unit::VectorMemory &&
           !isScratch(F.Insts[Index]);
  });
  // One round trip remains.
  R.Left.Alone += (Whole.Alone - R.Left.Alone) / Cost.RoundTrips;
  offer("serial-loads", R,
        formatv("Loads wait for each other, {0:F0} times in a row. Start "
                "several before using the first: unroll, or load outside "
                "branches.",
                Cost.RoundTrips));
}

/// The part of an access's time that is due to its addresses.
static double excessOf(const AccessCost &A) {
  return A.Passes > A.FewestPasses ? 1 - A.FewestPasses / A.Passes : 0;
}

static StringRef caveatOf(const AccessCost &A) {
  return A.Pattern == AddressPattern::Gather    ? ", if its indices are random"
         : A.Pattern == AddressPattern::Guessed ? ", for guessed arguments"
                                                : "";
}

void Adviser::uncoalescedAccesses() {
  Relief R = nothingRemoved();
  double Excess = 0;
  for (const AccessCost &A : Cost.Accesses) {
    // A wide access at an odd offset spills into one more line anyway.
    if (A.IsLds || A.Passes <= A.FewestPasses + 1 ||
        isScratch(F.Insts[A.Index]))
      continue;
    Excess += A.Weight * (A.Passes - A.FewestPasses);
    removeIssue(R, A.Index, excessOf(A));
  }
  if (R.Culprits.empty())
    return;
  // Other accesses may use the rest of each line, so a level is relieved only
  // of the bytes beyond those that the lanes ask for.
  R.Left.Memory = 0;
  for (const RooflineLevel &Level : drop_begin(Cost.Memory.Levels)) {
    double Needed = 1 / std::max(Level.AssumedShare, 1.0);
    R.Left.Memory = std::max(
        R.Left.Memory, Level.PerWave * std::max(Needed, 1 - Excess / Lines));
  }
  offer("uncoalesced", R, [&](uint32_t Index) -> std::string {
    const AccessCost &A = accessAt(Index);
    return formatv("An access touches {0:F0} cache lines where {1:F0} would "
                   "do{2}. Give neighbouring work-items neighbouring "
                   "addresses.",
                   A.Passes, A.FewestPasses, caveatOf(A));
  });
}

void Adviser::ldsConflicts() {
  Relief R = nothingRemoved();
  for (const AccessCost &A : Cost.Accesses)
    if (A.IsLds)
      removeIssue(R, A.Index, excessOf(A));
  offer("lds-conflicts", R, [&](uint32_t Index) -> std::string {
    const AccessCost &A = accessAt(Index);
    return formatv("An LDS access takes {0:F0} passes through the banks where "
                   "{1:F0} would do{2}. Pad the rows of the array, or swizzle "
                   "the index.",
                   A.Passes, A.FewestPasses, caveatOf(A));
  });
}

void Adviser::spills() {
  auto IsScratch = [&](uint32_t Index) { return isScratch(F.Insts[Index]); };
  Relief R = removeEach(IsScratch);
  removeWaits(R, IsScratch);
  for (const AccessCost &A : Cost.Accesses)
    if (IsScratch(A.Index) && Lines > 0)
      R.Left.Memory -= Whole.Memory * A.Weight * A.Passes / Lines;
  unsigned Spills = F.Kernel ? F.Kernel->VgprSpills : 0;
  if (Spills)
    offer("spills", R,
          formatv("Registers spill to scratch memory, {0} of them. Keep fewer "
                  "values live, unroll less, or allow fewer waves.",
                  Spills));
  else
    offer("spills", R,
          "Private data lives in scratch memory. Index its arrays with "
          "constants, or move them to LDS.");
}

void Adviser::slowArithmetic() {
  // One operation at the full rate takes the place of each.
  auto Remove = [&](auto... Classes) {
    return removeEach([&](uint32_t Index) {
      Cycles Busy = Cost.Insts[Index].Busy, FullRate = Cost.WaveSize / 32.0;
      OpClass Own = F.Insts[Index].Op->Class;
      return ((Own == Classes) || ...) && Busy > 0 ? 1 - FullRate / Busy : 0;
    });
  };
  offer("fp64", Remove(OpClass::Fp64, OpClass::Fp64Trans),
        "FP64 runs at 1/32 of the FP32 rate. Use float where it is precise "
        "enough, and look for constants without the f suffix.");
  offer("quarter-rate", Remove(OpClass::IntMul, OpClass::Trans),
        [&](uint32_t Index) {
          return F.Insts[Index].Op->Class == OpClass::IntMul
                     ? "32-bit integer multiplies run at a quarter of the "
                       "rate. Use 24-bit multiplies, shifts or running sums."
                     : "Transcendentals and reciprocals run at a quarter of "
                       "the rate. Reuse their results, or hoist them out of "
                       "loops.";
        });
}

void Adviser::addressArithmetic() {
  std::vector<double> Parts = findAddressArithmetic(F);
  offer("address-arithmetic",
        removeEach([&](uint32_t Index) { return Parts[Index]; }),
        "Vector instructions compute addresses. Use 32-bit unsigned offsets "
        "from a uniform base, and constant strides.");
}

void Adviser::shuffles() {
  auto IsShuffle = [&](uint32_t Index) {
    return F.Insts[Index].Op->Role == OpRole::LanePermute;
  };
  Relief R = removeEach(IsShuffle);
  removeWaits(R, IsShuffle);
  // A cross-lane VALU instruction takes the place of each.
  for (uint32_t Index : make_first_range(R.Culprits))
    R.Left.Busy[Unit::Valu] += Cost.Insts[Index].Weight * Cost.WaveSize / 32;
  offer("shuffles", R,
        "Shuffles go through the LDS unit. For a fixed pattern, use DPP or "
        "permlane.");
}

/// A kernel often starts with code from a header, but it ends in its own file.
static uint32_t firstOwnInstruction(const DecodedFunction &F) {
  auto End = find_if(reverse(F.Insts), [](const DecodedInst &I) {
    return I.Op->Role == OpRole::End && I.SourceLine;
  });
  if (End == F.Insts.rend())
    return 0;
  auto IsOwn = [&](const DecodedInst &I) {
    return I.SourceLine && I.SourceFile == End->SourceFile;
  };
  return find_if(F.Insts, IsOwn) - F.Insts.begin();
}

void Adviser::occupancy() {
  bool ByLds = Cost.Resident.Limit == OccupancyLimit::Lds;
  if (!F.Kernel || (!ByLds && Cost.Resident.Limit != OccupancyLimit::Vgprs))
    return;
  ResourceUse Use{Cost.WaveSize, Cost.Vgprs,
                  Cost.LdsBytes + Cost.DynamicLdsBytes, Cost.WorkgroupSize,
                  F.Kernel->IsWgpMode};
  unsigned &Amount = ByLds ? Use.LdsBytes : Use.Vgprs;
  const unsigned Now = Amount, Step = ByLds ? param::LdsGranule : 1;
  // A step that needs less than half is a different kernel.
  for (Amount = alignDown(Now - 1, Step); Amount && 2 * Amount >= Now;
       Amount -= Step) {
    double Waves = occupancyOf(*Object.Target, Use).Mean;
    if (Waves <= Whole.Waves)
      continue;
    Relief R = nothingRemoved();
    R.Left.Waves = Waves;
    R.Culprits[firstOwnInstruction(F)] = 0;
    return offer("occupancy", R,
                 formatv("With {0} {1} instead of {2}, each SIMD would hold "
                         "{3} waves instead of {4}.",
                         Amount, ByLds ? "bytes of LDS" : "VGPRs", Now,
                         format("%g", Waves), format("%g", Whole.Waves)));
  }
}

std::vector<Advice> Adviser::run() {
  serialLoads();
  uncoalescedAccesses();
  ldsConflicts();
  spills();
  slowArithmetic();
  addressArithmetic();
  shuffles();
  occupancy();
  sort(Pieces, [](const Advice &A, const Advice &B) {
    return std::pair(B.Share, A.Kind) < std::pair(A.Share, B.Kind);
  });
  Pieces.resize(std::min<size_t>(Pieces.size(), MaxPieces));
  return std::move(Pieces);
}

std::vector<Advice> tandem::adviseOn(const CodeObject &Object,
                                     const DecodedFunction &F,
                                     const KernelCost &Cost) {
  assert(Cost.Insts.size() == F.Insts.size() && "the cost is not annotated");
  return Adviser(Object, F, Cost).run();
}
