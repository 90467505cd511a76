//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Factors and products form a graph, in which a tile is a complete bipartite
/// component.
//===----------------------------------------------------------------------===//

#include "ProductTiles.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

using namespace llvm;
using namespace tandem;

/// Smaller tiles are bound by LDS, whatever their products cost.
static constexpr size_t MinSide = 4, MinProducts = 32;

std::optional<uint8_t> tandem::accumulatingForm(const Node &N, VgprId Factor) {
  PairForms Forms = pairFormsOf(N);
  for (auto [Index, H] : enumerate(Forms.Halves))
    if (accumulates(H.Op) && H.Srcs[0] == Operand::vgpr(Factor))
      return Index;
  return std::nullopt;
}

namespace {

class TileFinder {
public:
  TileFinder(const Program &P, const Webs &W, ArrayRef<Step> Steps);
  std::vector<ProductTile> run();

private:
  struct Product {
    VgprId OtherFactor;
    NodeId Id;
  };
  using Factors = SmallVector<VgprId, 16>;

  VgprId accumulatorOf(Product Each) const {
    return P.Nodes[Each.Id].Defs[0].Value;
  }
  Factors partnersOf(VgprId Factor);
  bool isComplete(const Factors &Side, const Factors &Other);
  bool formCouples(const Factors &Side, SmallVectorImpl<Couple> &Couples);
  std::optional<ProductTile> makeTile(Factors Rows, Factors Columns);

  const Program &P;
  const Webs &W;
  DenseMap<VgprId, NodeId> Loads;
  /// By factor, in the order of their accumulators.
  MapVector<VgprId, SmallVector<Product, 8>> Uses;
};

} // namespace

TileFinder::TileFinder(const Program &P, const Webs &W, ArrayRef<Step> Steps)
    : P(P), W(W) {
  auto IsLoaded = [&](Operand O) {
    return O.isVgpr() && O.Value >= MaxVgprs && Loads.contains(O.Value);
  };
  for (Step At : Steps) {
    const Node &N = P.Nodes[At.Id];
    if (N.IsMovableLoad && N.Op->Class == OpClass::Lds && !N.TiedDefs)
      forEachVgpr(N.Defs, [&](VgprId S) { Loads[S] = At.Id; });
    if (!N.IsPlain || N.Srcs.size() != 3 || !IsLoaded(N.Srcs[0]) ||
        !IsLoaded(N.Srcs[1]) || !accumulatingForm(N, N.Srcs[0].Value))
      continue;
    for (unsigned Port : {0, 1})
      Uses[N.Srcs[Port].Value].push_back({N.Srcs[1 - Port].Value, At.Id});
  }
  for (auto &[Factor, Products] : Uses)
    sort(Products, [&](Product A, Product B) {
      return std::pair(accumulatorOf(A), A.Id) <
             std::pair(accumulatorOf(B), B.Id);
    });
}

TileFinder::Factors TileFinder::partnersOf(VgprId Factor) {
  Factors Partners;
  for (Product Each : Uses[Factor])
    Partners.push_back(Each.OtherFactor);
  return Partners;
}

/// Whether each factor of \p Side meets each of \p Other once, and no more.
bool TileFinder::isComplete(const Factors &Side, const Factors &Other) {
  Factors Wanted = Other;
  sort(Wanted);
  return adjacent_find(Wanted) == Wanted.end() &&
         all_of(Side, [&](VgprId Factor) {
           Factors Partners = partnersOf(Factor);
           sort(Partners);
           return Partners == Wanted && !is_contained(Other, Factor);
         });
}

/// Neighbours in a tuple stay together, and single VGPRs join up. The couples
/// are in the order of their accumulators, which is the same in every step.
bool TileFinder::formCouples(const Factors &Unsorted,
                             SmallVectorImpl<Couple> &Couples) {
  Factors Side = Unsorted;
  sort(Side, [&](VgprId A, VgprId B) {
    return std::pair(accumulatorOf(Uses[A][0]), A) <
           std::pair(accumulatorOf(Uses[B][0]), B);
  });
  VgprId Single = NoIndex;
  for (VgprId Factor : Side) {
    const VgprGroup &G = W.Groups[W.GroupOf[Factor]];
    if (G.Width == 1) {
      if (Single != NoIndex)
        Couples.push_back({Single, Factor});
      Single = Single == NoIndex ? Factor : NoIndex;
    } else if (G.Width % 2 == 0 && (Factor - G.First) % 2 == 0 &&
               is_contained(Side, Factor + 1)) {
      Couples.push_back({Factor, Factor + 1});
    }
  }
  return 2 * Couples.size() == Side.size();
}

std::optional<ProductTile> TileFinder::makeTile(Factors Rows, Factors Columns) {
  if (std::min(Rows.size(), Columns.size()) < MinSide ||
      Rows.size() * Columns.size() < MinProducts ||
      !isComplete(Rows, Columns) || !isComplete(Columns, Rows))
    return std::nullopt;

  // The two lowest accumulators go into one row.
  auto LowestTwo = [&](const Factors &Side) {
    std::pair<VgprId, VgprId> Lowest = {NoIndex, NoIndex};
    for (VgprId Factor : Side)
      Lowest = std::min(Lowest, {accumulatorOf(Uses[Factor][0]),
                                 accumulatorOf(Uses[Factor][1])});
    return Lowest;
  };
  if (LowestTwo(Columns) < LowestTwo(Rows))
    std::swap(Rows, Columns);

  ProductTile Tile;
  if (!formCouples(Rows, Tile.Rows) || !formCouples(Columns, Tile.Columns))
    return std::nullopt;
  for (VgprId Row : Rows)
    for (Product Each : Uses[Row])
      Tile.Products[{Row, Each.OtherFactor}] = Each.Id;
  for (VgprId Factor : concat<VgprId>(Rows, Columns))
    Tile.Loads[Factor] = Loads[Factor];
  return Tile;
}

std::vector<ProductTile> TileFinder::run() {
  std::vector<ProductTile> Tiles;
  DenseSet<VgprId> Seen;
  for (VgprId Factor : make_first_range(Uses)) {
    if (Seen.contains(Factor))
      continue;
    Factors Columns = partnersOf(Factor), Rows = partnersOf(Columns[0]);
    Seen.insert_range(Rows);
    Seen.insert_range(Columns);
    if (std::optional<ProductTile> Tile = makeTile(Rows, Columns))
      Tiles.push_back(std::move(*Tile));
  }
  return Tiles;
}

std::vector<ProductTile> tandem::findProductTiles(const Program &P,
                                                  const Webs &W,
                                                  ArrayRef<Step> Steps) {
  if (Steps.size() < MinProducts)
    return {};
  return TileFinder(P, W, Steps).run();
}
