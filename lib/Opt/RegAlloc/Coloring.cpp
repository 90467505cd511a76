//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// First-fit colouring by priority. Tuples and long ranges go first; a group
/// that got no register, or the wrong parity, goes earlier in the next round.
//===----------------------------------------------------------------------===//

#include "Coloring.h"
#include "BankPreferences.h"
#include "tandem/IR/LiveRanges.h"
#include "tandem/Wmma/TileBanks.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"
#include <cmath>
#include <numeric>

#define DEBUG_TYPE "tandem-assign-registers"

using namespace llvm;
using namespace tandem;

STATISTIC(NumRounds, "Rounds of colouring");

static constexpr uint16_t Unassigned = MaxVgprs;
static constexpr unsigned MaxRounds = 4;
/// Shorter ranges go in order of their start, which is optimal for intervals.
static constexpr uint32_t LongRange = 64;

namespace {

class Colorer {
public:
  Colorer(const Program &P, const Webs &W, const ParityClasses &Parities,
          bool HoldUnreadLoads);

  VgprAssignment fromScratch();
  VgprAssignment fromOriginal();
  VgprAssignment fromTiles(ArrayRef<TilePlace> Tiles);
  VgprAssignment fromOld(const VgprAssignment &Old, uint32_t MaxYielding);
  VgprAssignment longestFirst();

private:
  struct Demand {
    uint32_t Start = NoIndex, Length = 0;
    /// What the wrong parity costs.
    float PairWeight = 0;
    ParityClasses::Member Class;
    bool NeedsLowVgprs = false;
    unsigned Boost = 0;
  };
  enum Polarity : uint8_t { Even, Odd, Open };

  void clear();
  void mark(VgprId S, bool IsTaken);
  void place(uint32_t GroupIndex, unsigned Base);
  bool settle(uint32_t GroupIndex, unsigned Base);
  VgprSet freeBases(uint32_t GroupIndex) const;
  bool hasWrongParity(uint32_t GroupIndex, unsigned Base) const;
  unsigned bestBase(uint32_t GroupIndex, bool SpreadBanks) const;
  std::vector<uint32_t> priorityOrder() const;

  const Program &P;
  const Webs &W;
  LiveRanges Ranges;
  BankPreferences Preferences;
  std::vector<Demand> Demands;
  ParityClasses::Member ClassOfV0;

  /// The registers in use at each point of LiveRanges.
  std::vector<VgprSet> Taken;
  VgprAssignment Registers;
  /// The parity chosen for the root of each parity class.
  std::vector<Polarity> RootParity;
};

} // namespace

Colorer::Colorer(const Program &P, const Webs &W, const ParityClasses &Parities,
                 bool HoldUnreadLoads)
    : P(P), W(W), Ranges(P, HoldUnreadLoads), Preferences(P),
      Demands(W.Groups.size()), ClassOfV0(Parities.find(0)) {
  for (auto [G, D] : zip(W.Groups, Demands)) {
    D.Class = Parities.find(G.First);
    for (VgprId S = G.First; S != G.First + G.Width; ++S) {
      D.PairWeight += Preferences.pairWeight(S);
      for (LiveRanges::Segment Points : Ranges[S]) {
        D.Start = std::min(D.Start, Points.Begin);
        D.Length += Points.End - Points.Begin;
      }
    }
  }
  for (const Node &N : P.Nodes)
    if (N.NeedsLowVgprs)
      for (const Operand &O : concat<const Operand>(N.Defs, N.Srcs))
        if (O.isVgpr() && O.Value >= MaxVgprs)
          Demands[W.GroupOf[O.Value]].NeedsLowVgprs = true;
}

void Colorer::mark(VgprId S, bool IsTaken) {
  unsigned Reg = Registers[S];
  for (auto [Begin, End] : Ranges[S])
    for (VgprSet &At : MutableArrayRef(Taken).slice(Begin, End - Begin))
      IsTaken ? At.set(Reg) : At.reset(Reg);
}

void Colorer::clear() {
  Taken.assign(Ranges.numPoints(), VgprSet());
  for (auto [Point, Clobbers] : Ranges.Calls)
    Taken[Point] |= *Clobbers;
  Registers.assign(P.NumVgprs, Unassigned);
  std::iota(Registers.begin(), Registers.begin() + MaxVgprs, 0);
  P.Usable.forEach([&](VgprId S) { mark(S, /*IsTaken=*/true); });
  RootParity.assign(P.NumVgprs, Open);
  RootParity[ClassOfV0.Root] = Polarity(ClassOfV0.Differs);
}

void Colorer::place(uint32_t GroupIndex, unsigned Base) {
  const VgprGroup &G = W.Groups[GroupIndex];
  assert(Base + G.Width <= MaxVgprs && "the group ends past the last VGPR");
  for (unsigned I = 0; I != G.Width; ++I) {
    Registers[G.First + I] = Base + I;
    mark(G.First + I, /*IsTaken=*/true);
  }
}

VgprSet Colorer::freeBases(uint32_t GroupIndex) const {
  const VgprGroup &G = W.Groups[GroupIndex];
  VgprSet Blocked = ~P.Usable;
  if (Demands[GroupIndex].NeedsLowVgprs)
    Blocked |= ~VgprSet::below(MaxVgprs / 2);
  VgprSet Bases = VgprSet::below(MaxVgprs);
  for (unsigned I = 0; I != G.Width; ++I) {
    VgprSet Busy = Blocked;
    for (auto [Begin, End] : Ranges[G.First + I])
      for (const VgprSet &At : ArrayRef(Taken).slice(Begin, End - Begin))
        Busy |= At;
    Bases = Bases & (~Busy >> I);
  }
  return Bases;
}

bool Colorer::hasWrongParity(uint32_t GroupIndex, unsigned Base) const {
  ParityClasses::Member Class = Demands[GroupIndex].Class;
  return RootParity[Class.Root] != Open &&
         (Base + Class.Differs) % 2 != RootParity[Class.Root];
}

unsigned Colorer::bestBase(uint32_t GroupIndex, bool SpreadBanks) const {
  const VgprGroup &G = W.Groups[GroupIndex];
  float Clashes[NumVgprBanks] = {};
  if (SpreadBanks)
    for (unsigned I = 0; I != G.Width; ++I)
      for (const BankPreferences::Preference &Wanted : Preferences[G.First + I])
        if (Registers[Wanted.Other] != Unassigned &&
            W.GroupOf[Wanted.Other] != GroupIndex)
          Clashes[(Registers[Wanted.Other] - I) % NumVgprBanks] += Wanted.Cost;

  if (SpreadBanks && G.Bank)
    Clashes[*G.Bank] = -1;

  VgprSet Free = freeBases(GroupIndex);
  std::tuple<bool, float, unsigned> Best = {true, HUGE_VALF, Unassigned};
  for (unsigned Bank = 0; Bank != NumVgprBanks; ++Bank)
    if (unsigned Base = (Free & VgprSet::inBank(Bank)).first();
        Base != Unassigned)
      Best = std::min(Best, {Demands[GroupIndex].PairWeight &&
                                 hasWrongParity(GroupIndex, Base),
                             Clashes[Bank], Base});
  return std::get<unsigned>(Best);
}

std::vector<uint32_t> Colorer::priorityOrder() const {
  std::vector<std::pair<uint64_t, uint32_t>> Keyed;
  for (auto [Index, G, D] : enumerate(W.Groups, Demands)) {
    if (!D.Length)
      continue;
    // Tuples that start in one bank follow each other without a hole.
    uint64_t Rank = D.Boost << 11 | D.NeedsLowVgprs << 10 | G.Width << 3 |
                    (G.Bank ? *G.Bank + 1 : 0);
    uint32_t Within = D.Length >= LongRange * G.Width ? 1U << 31 | D.Length
                                                      : (1U << 30) - D.Start;
    Keyed.push_back({~(Rank << 32 | Within), Index});
  }
  sort(Keyed);
  auto Indices = make_second_range(Keyed);
  return {Indices.begin(), Indices.end()};
}

VgprAssignment Colorer::fromScratch() {
  VgprAssignment Best;
  float LowestLoss = HUGE_VALF;
  bool SpreadBanks = true;
  for (unsigned Round = 0; Round != MaxRounds && LowestLoss; ++Round) {
    clear();
    float Loss = 0;
    for (uint32_t Index : priorityOrder()) {
      Demand &D = Demands[Index];
      unsigned Base = bestBase(Index, SpreadBanks);
      if (Base == Unassigned) {
        D.Boost += 2;
        Loss = HUGE_VALF;
        continue;
      }
      if (D.PairWeight && hasWrongParity(Index, Base)) {
        ++D.Boost;
        Loss += D.PairWeight;
      } else if (RootParity[D.Class.Root] == Open) {
        RootParity[D.Class.Root] = Polarity((Base + D.Class.Differs) % 2);
      }
      place(Index, Base);
    }
    ++NumRounds;
    LLVM_DEBUG(dbgs() << P.Name << ": round " << Round
                      << " misses parities of weight " << format("%g\n", Loss));
    if (Loss < LowestLoss) {
      LowestLoss = Loss;
      Best = Registers;
    }
    // First fit packs tighter without the preferences.
    if (Best.empty() && Round)
      SpreadBanks = false;
  }
  return Best;
}

VgprAssignment Colorer::fromOriginal() {
  clear();
  // Each class takes the parity that most of its weight has already.
  std::vector<float> OddVotes(P.NumVgprs, 0);
  for (auto [Index, G, D] : enumerate(W.Groups, Demands)) {
    place(Index, G.Original);
    OddVotes[D.Class.Root] +=
        (G.Original + D.Class.Differs) % 2 ? D.PairWeight : -D.PairWeight;
  }
  for (auto [Parity, Votes] : zip(RootParity, OddVotes))
    if (Parity == Open)
      Parity = Polarity(Votes > 0);

  for (unsigned Round = 0; Round != MaxRounds; ++Round)
    for (auto [Index, G, D] : enumerate(W.Groups, Demands)) {
      unsigned Old = Registers[G.First];
      if (Round && !(D.PairWeight && hasWrongParity(Index, Old)))
        continue;
      for (unsigned I = 0; I != G.Width; ++I)
        mark(G.First + I, /*IsTaken=*/false);
      unsigned New = bestBase(Index, /*SpreadBanks=*/true);
      place(Index, New == Unassigned ? Old : New);
    }
  return Registers;
}

/// Places a group at \p Base, or at the best one if that is Unassigned. The
/// first group of a class decides its parity.
bool Colorer::settle(uint32_t GroupIndex, unsigned Base) {
  if (Base == Unassigned)
    Base = bestBase(GroupIndex, /*SpreadBanks=*/true);
  if (Base == Unassigned)
    return false;
  ParityClasses::Member Class = Demands[GroupIndex].Class;
  if (RootParity[Class.Root] == Open)
    RootParity[Class.Root] = Polarity((Base + Class.Differs) % 2);
  place(GroupIndex, Base);
  return true;
}

VgprAssignment Colorer::fromTiles(ArrayRef<TilePlace> Tiles) {
  clear();
  for (auto [Index, Bank] : Tiles)
    if (!settle(Index, (freeBases(Index) & VgprSet::inBank(Bank)).first()))
      return {};
  for (uint32_t Index : priorityOrder())
    if (Registers[W.Groups[Index].First] == Unassigned &&
        !settle(Index, Unassigned))
      return {};
  return Registers;
}

/// Single VGPRs with ranges under \p MaxYielding points give way to all others,
/// and then go in order of their start, which packs them tightly.
VgprAssignment Colorer::fromOld(const VgprAssignment &Old,
                                uint32_t MaxYielding) {
  clear();
  auto Stays = [&](uint32_t Index) {
    unsigned Base = Old[W.Groups[Index].First];
    return Base != Unassigned && freeBases(Index).test(Base) &&
           settle(Index, Base);
  };
  std::vector<uint32_t> Displaced;
  std::vector<std::pair<uint32_t, uint32_t>> Yielding;
  for (uint32_t Index : priorityOrder())
    if (W.Groups[Index].Width == 1 && Demands[Index].Length < MaxYielding)
      Yielding.push_back({Demands[Index].Start, Index});
    else if (!Stays(Index))
      Displaced.push_back(Index);
  for (uint32_t Index : Displaced)
    if (!settle(Index, Unassigned))
      return {};
  sort(Yielding);
  for (uint32_t Index : make_second_range(Yielding))
    if (!Stays(Index) && !settle(Index, Unassigned))
      return {};
  return Registers;
}

/// Packs the long ranges together, which leaves unbroken runs of registers for
/// the tuples that many loads in flight need.
VgprAssignment Colorer::longestFirst() {
  clear();
  std::vector<uint32_t> Later;
  for (uint32_t Index : priorityOrder()) {
    if (Demands[Index].Length < 4 * LongRange * W.Groups[Index].Width)
      Later.push_back(Index);
    else if (!settle(Index, Unassigned))
      return {};
  }
  sort(Later, [&](uint32_t A, uint32_t B) {
    return std::tuple(W.Groups[B].Width, Demands[A].Start, A) <
           std::tuple(W.Groups[A].Width, Demands[B].Start, B);
  });
  for (uint32_t Index : Later) {
    bool IsTuple = W.Groups[Index].Width > 1;
    if (!settle(Index, bestBase(Index, /*SpreadBanks=*/!IsTuple)))
      return {};
  }
  return Registers;
}

VgprAssignment tandem::chooseRegisters(const Program &P, const Webs &W,
                                       const ParityClasses &Parities) {
  Colorer C(P, W, Parities, /*HoldUnreadLoads=*/true);
  return spreadWmmaTiles(P, W, C.fromScratch(),
                         [&](auto Tiles) { return C.fromTiles(Tiles); });
}

VgprAssignment tandem::improveRegisters(const Program &P, const Webs &W,
                                        const ParityClasses &Parities) {
  Colorer C(P, W, Parities, /*HoldUnreadLoads=*/false);
  return spreadWmmaTiles(P, W, C.fromOriginal(),
                         [&](auto Tiles) { return C.fromTiles(Tiles); });
}

VgprAssignment tandem::repairRegisters(const Program &P, const Webs &W,
                                       const ParityClasses &Parities,
                                       const VgprAssignment &Old,
                                       bool IsFromLlvm) {
  Colorer C(P, W, Parities, /*HoldUnreadLoads=*/!IsFromLlvm);
  VgprAssignment New = C.fromOld(Old, /*MaxYielding=*/0);
  if (New.empty())
    New = C.fromOld(Old, /*MaxYielding=*/8 * LongRange);
  if (New.empty())
    New = C.longestFirst();
  if (New.empty())
    return {};
  return spreadWmmaTiles(P, W, std::move(New),
                         [&](auto Tiles) { return C.fromTiles(Tiles); });
}
