//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A tile is the register tuple of a WMMA operand. Its width is a multiple of
/// the four banks, so neighbouring tiles start in different banks only if a
/// hole lies between them, and a kernel at its occupancy step has room for few
/// holes. A layout by role needs two: every C, a hole, every A, a hole, every
/// B. The order of the roles and the sizes of the holes decide whether the
/// other values still fit. So several layouts are tried, and the best is then
/// improved one tile at a time.
//===----------------------------------------------------------------------===//

#include "tandem/Wmma/TileBanks.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <random>

using namespace llvm;
using namespace tandem;

static constexpr unsigned NumRoles = 3;
static constexpr size_t MaxLayouts = 64, MaxRepairs = 2048;
/// In a long function, bounds the attempts of each kind times the instructions.
static constexpr size_t MaxWork = 1 << 19;

namespace {

/// Two operands of one WMMA.
struct Rivals {
  VgprId First, Second;
  float Weight;
};

enum Change : uint8_t {
  HoleBelow,
  HoleAbove,
  ShiftUpToTarget,
  MoveCell,
  MoveTile,
  NumChanges
};

using Layout = std::vector<TilePlace>;

class TileSearch {
public:
  TileSearch(const Program &P, const Webs &W, VgprAssignment Registers,
             TilePlacer Place);

  VgprAssignment run();

private:
  void addWmma(const Node &Wmma, unsigned Weight);
  static bool clash(const Rivals &R, const VgprAssignment &Registers) {
    return (Registers[R.First] - Registers[R.Second]) % NumVgprBanks == 0;
  }
  float costOf(const VgprAssignment &Registers) const;
  Layout layOutByRole();
  Layout repair();
  void attempt(const Layout &Tiles);

  const Program &P;
  const Webs &W;
  TilePlacer Place;
  /// For each tile, whether its first use is as A, B or C.
  MapVector<uint32_t, unsigned> Roles;
  std::vector<Rivals> AllRivals;
  /// Used without a distribution, whose results would vary with the library.
  std::minstd_rand Random;

  VgprAssignment Best;
  float LowestCost;
};

} // namespace

TileSearch::TileSearch(const Program &P, const Webs &W,
                       VgprAssignment Registers, TilePlacer Place)
    : P(P), W(W), Place(Place), Best(std::move(Registers)) {
  for (const Block &B : P.Blocks)
    for (Step S : B.Steps)
      if (const Node &N = P.Nodes[S.Id]; N.Op->isWmma())
        addWmma(N, B.weight());
  LowestCost = costOf(Best);
}

void TileSearch::addWmma(const Node &Wmma, unsigned Weight) {
  ArrayRef<Operand> Operands = ArrayRef(Wmma.Srcs).take_front(NumRoles);
  for (auto [Role, O] : enumerate(Operands)) {
    if (!O.isVgpr())
      continue;
    uint32_t Tile = W.GroupOf[O.Value];
    if (Tile != NoIndex)
      Roles.try_emplace(Tile, Role);
    // Nothing can part two operands in one group, or two fixed ones.
    for (const Operand &Other : Operands.take_front(Role))
      if (Other.isVgpr() && W.GroupOf[Other.Value] != Tile)
        AllRivals.push_back({O.Value, Other.Value, float(Weight)});
  }
}

float TileSearch::costOf(const VgprAssignment &Registers) const {
  if (Registers.empty())
    return HUGE_VALF;
  float Cost = 0;
  for (const Rivals &R : AllRivals)
    Cost += clash(R, Registers) * R.Weight;
  return Cost;
}

Layout TileSearch::layOutByRole() {
  unsigned Order[NumRoles] = {0, 1, 2}, Banks[NumVgprBanks] = {0, 1, 2, 3};
  llvm::shuffle(std::begin(Order), std::end(Order), Random);
  llvm::shuffle(std::begin(Banks), std::end(Banks), Random);
  Layout Tiles;
  for (unsigned Next : Order)
    for (auto [Tile, Role] : Roles)
      if (Role == Next)
        Tiles.push_back({Tile, Banks[Role]});
  return Tiles;
}

/// The present layout with one change, around a tile that clashes. Tiles that
/// take turns in the same registers, a cell, stay together.
Layout TileSearch::repair() {
  SmallVector<uint32_t> Clashing;
  for (const Rivals &R : AllRivals)
    if (clash(R, Best))
      for (VgprId S : {R.First, R.Second})
        if (W.GroupOf[S] != NoIndex)
          Clashing.push_back(W.GroupOf[S]);
  auto BaseOf = [&](uint32_t Tile) { return Best[W.Groups[Tile].First]; };
  uint32_t Chosen = Clashing[Random() % Clashing.size()];
  unsigned Cell = BaseOf(Chosen);
  unsigned Target = BaseOf(Roles.begin()[Random() % Roles.size()].first);
  unsigned Shift = 1 + Random() % (NumVgprBanks - 1);
  auto Kind = Change(Random() % NumChanges);
  auto WantedBase = [&](uint32_t Tile) {
    unsigned Base = BaseOf(Tile);
    switch (Kind) {
    case HoleBelow:
      return Base + Shift * (Base >= Cell);
    case HoleAbove:
      return Base + Shift * (Base > Cell);
    case ShiftUpToTarget:
      return Base + Shift * (std::min(Cell, Target) <= Base &&
                             Base <= std::max(Cell, Target));
    case MoveCell:
      return Base == Cell ? Target : Base;
    default:
      return Tile == Chosen ? Target : Base;
    }
  };

  SmallVector<std::pair<unsigned, uint32_t>> Wanted;
  for (uint32_t Tile : make_first_range(Roles))
    Wanted.push_back({WantedBase(Tile), Tile});
  sort(Wanted);
  Layout Tiles;
  for (auto [Base, Tile] : Wanted)
    Tiles.push_back({Tile, Base % NumVgprBanks});
  return Tiles;
}

void TileSearch::attempt(const Layout &Tiles) {
  VgprAssignment Registers = Place(Tiles);
  // An equal cost is accepted too, since it may lead on to a lower one.
  if (float Cost = costOf(Registers); Cost <= LowestCost) {
    LowestCost = Cost;
    Best = std::move(Registers);
  }
}

VgprAssignment TileSearch::run() {
  if (AllRivals.empty() || !LowestCost)
    return std::move(Best);
  // On a tie the first assignment stays, as it took more care over parities.
  VgprAssignment First = Best;
  size_t Budget = MaxWork / P.Nodes.size() + 1;
  for (size_t I = std::min(Budget, MaxLayouts); I && LowestCost; --I)
    attempt(layOutByRole());
  for (size_t I = std::min(Budget, MaxRepairs);
       I && LowestCost && !Best.empty(); --I)
    attempt(repair());
  return LowestCost < costOf(First) ? Best : First;
}

VgprAssignment tandem::spreadWmmaTiles(const Program &P, const Webs &W,
                                       VgprAssignment Registers,
                                       TilePlacer Place) {
  return TileSearch(P, W, std::move(Registers), Place).run();
}
