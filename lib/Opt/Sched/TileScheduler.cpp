//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A pair of FMAs has six operands, and the four banks deliver four in a cycle.
/// The rest must come from the operand cache, and the two factors of a product
/// must lie in different banks. The layout follows seb-v's hand-tuned SGEMM:
///
/// - One vector lies in banks 0 and 1, and the other in banks 2 and 3. A load
///   of 128 bits would fill all four, so it becomes two of 64 bits.
/// - Two factors of each vector make a quad of products, which is two pairs:
///     a0*b1 :: a1*b0
///     a0*b0 :: a1*b1
/// - The quads are walked in a serpentine, so each keeps two factors of the
///   one before.
/// - The quads' accumulators take the two halves of the banks in turn. A bank
///   that must deliver twice was then idle in the cycle before.
//===----------------------------------------------------------------------===//

#include "TileScheduler.h"
#include "PairPlanner.h"
#include "ProductTiles.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/raw_ostream.h"

#define DEBUG_TYPE "tandem-tile-products"

using namespace llvm;
using namespace tandem;

STATISTIC(NumTiles, "Product tiles laid out");
STATISTIC(NumSplitLoads, "128-bit LDS loads split");

namespace {

/// The serpentine runs along the shorter vector, which stays in registers. Each
/// couple of the other is needed for one sweep only.
enum Side : uint8_t { Outer, Inner };

struct Product {
  NodeId Id;
  /// It goes through port 0.
  VgprId OuterFactor;
  unsigned TileIndex;
};

/// Its registers count as taken until the last product that needs one of them,
/// because the next load cannot use a part of a tuple.
struct FactorLoad {
  Side Of;
  unsigned TileIndex;
  unsigned UsesLeft = 0;
};

/// Lays out the tiles of one region.
class TileScheduler {
public:
  TileScheduler(Program &P, Webs &W, const Region &R, MemoryChanges &Done)
      : P(P), W(W), R(R), Done(Done), G(P, LoadOrder::Free) {}

  void run(MutableArrayRef<ProductTile> Tiles, int PressureLimit);

private:
  void split(NodeId Id, ProductTile &Tile);
  void splitLoads(ProductTile &Tile);
  void wantBank(VgprId S, unsigned Bank);
  void plan(const ProductTile &Tile, unsigned TileIndex);

  int widthOf(NodeId Load) const { return P.Nodes[Load].Defs[0].Width; }
  void countFactors(NodeId Id);
  unsigned oldPeakOfFactors();
  void issuePath(ArrayRef<uint32_t> Path);
  void issuePair(const Product &First, const Product &Second);
  void loadAhead(unsigned TileIndex);
  void order();
  void raisePriority();

  Program &P;
  Webs &W;
  Region R;
  MemoryChanges &Done;

  /// Each two are a pair.
  std::vector<Product> Products;
  /// In order of first use.
  MapVector<NodeId, FactorLoad> Loads;
  /// By product.
  DenseMap<NodeId, std::array<NodeId, 2>> LoadsOf;

  DependenceGraph G;
  ReadyList Ready;
  DenseMap<NodeId, uint32_t> ClusterOf;
  /// The registers that factors may take, and those that they hold now.
  int Budget = 0, Held[2] = {};
  size_t NextLoad = 0;
  std::vector<Step> Order;
  /// The part of Order from the first product to the last.
  size_t RunBegin = 0, RunEnd = 0;
};

} // namespace

void TileScheduler::split(NodeId Id, ProductTile &Tile) {
  Node &Low = P.Nodes[Id];
  Low.Op = &lookupOpcode("ds_load_b64");
  Low.Defs[0].Width = 2;
  Low.IsSplittable = false;
  Low.PartOfLoad = 0;
  Node High = Low;
  High.PartOfLoad = 1;
  VgprId Middle = High.Defs[0].Value += 2;

  VgprGroup &Whole = W.Groups[W.GroupOf[Middle]];
  Whole.Width = 2;
  W.GroupOf[Middle] = W.GroupOf[Middle + 1] = W.Groups.size();
  W.Groups.push_back({Middle, 2, MaxVgprs});

  NodeId HighId = P.Nodes.size();
  P.Nodes.push_back(std::move(High));
  for (VgprId S : {Middle, Middle + 1})
    Tile.Loads[S] = HighId;
  std::vector<Step> &Steps = P.Blocks[R.BlockIndex].Steps;
  auto Place = std::find_if(Steps.begin() + R.Begin, Steps.end(),
                            [&](Step At) { return At.Id == Id; });
  Steps.insert(Place + 1, {HighId});
  ++R.End;
  ++Done.SplitLoads;
  ++NumSplitLoads;
}

/// One load that fills all banks would spoil the gain of splitting the others.
void TileScheduler::splitLoads(ProductTile &Tile) {
  SmallVector<NodeId> Wide;
  for (auto [Result, Id] : Tile.Loads) {
    const Node &Load = P.Nodes[Id];
    if (Load.Defs[0].Width <= 2)
      continue;
    if (!Load.IsSplittable || !Tile.Loads.contains(Load.Defs[0].Value) ||
        !Tile.Loads.contains(Load.Defs[0].Value + 2))
      return;
    if (Result == Load.Defs[0].Value)
      Wide.push_back(Id);
  }
  sort(Wide);
  for (NodeId Id : Wide)
    split(Id, Tile);
}

void TileScheduler::wantBank(VgprId S, unsigned Bank) {
  if (S < MaxVgprs)
    return;
  VgprGroup &Group = W.Groups[W.GroupOf[S]];
  if (!Group.Bank)
    Group.Bank = (Bank - (S - Group.First)) % NumVgprBanks;
}

void TileScheduler::plan(const ProductTile &Tile, unsigned TileIndex) {
  bool RowsAreInner = Tile.Rows.size() < Tile.Columns.size();
  ArrayRef<Couple> Sides[2] = {Tile.Rows, Tile.Columns};
  if (RowsAreInner)
    std::swap(Sides[Outer], Sides[Inner]);

  auto Add = [&](size_t OuterCouple, unsigned OuterHalf, size_t InnerCouple,
                 unsigned InnerHalf) {
    VgprId Both[2] = {Sides[Outer][OuterCouple][OuterHalf],
                      Sides[Inner][InnerCouple][InnerHalf]};
    NodeId Id = Tile.Products.at({Both[RowsAreInner], Both[!RowsAreInner]});
    // Loads that fill all banks anyway start in the same one, to leave no
    // holes.
    for (Side Of : {Outer, Inner})
      if (Operand Whole = P.Nodes[Tile.Loads.at(Both[Of])].Defs[0];
          Whole.Width == NumVgprBanks)
        wantBank(Whole.Value, 0);
    wantBank(Both[Outer], OuterHalf);
    wantBank(Both[Inner], 2 + InnerHalf);
    wantBank(P.Nodes[Id].Defs[0].Value,
             (OuterCouple + InnerCouple) % 2 * 2 +
                 (RowsAreInner ? OuterHalf : InnerHalf));
    for (Side Of : {Outer, Inner}) {
      NodeId Load = LoadsOf[Id][Of] = Tile.Loads.at(Both[Of]);
      ++Loads.insert({Load, {Of, TileIndex}}).first->second.UsesLeft;
    }
    Products.push_back({Id, Both[Outer], TileIndex});
  };

  size_t Sweep = Sides[Inner].size();
  for (size_t O = 0; O != Sides[Outer].size(); ++O)
    for (size_t Count = 0; Count != Sweep; ++Count) {
      size_t I = O % 2 ? Sweep - 1 - Count : Count;
      Add(O, 0, I, 1);
      Add(O, 1, I, 0);
      Add(O, 0, I, 0);
      Add(O, 1, I, 1);
    }
}

void TileScheduler::countFactors(NodeId Id) {
  if (auto *It = Loads.find(Id); It != Loads.end())
    Held[It->second.Of] += widthOf(Id);
  if (auto It = LoadsOf.find(Id); It != LoadsOf.end())
    for (NodeId Load : It->second)
      if (FactorLoad &Used = Loads.find(Load)->second; !--Used.UsesLeft)
        Held[Used.Of] -= widthOf(Load);
}

unsigned TileScheduler::oldPeakOfFactors() {
  MapVector<NodeId, FactorLoad> Unused = Loads;
  int Peak = 0;
  for (Step At : R.steps(P)) {
    countFactors(At.Id);
    Peak = std::max(Peak, Held[Outer] + Held[Inner]);
  }
  Loads = std::move(Unused);
  Held[Outer] = Held[Inner] = 0;
  return Peak;
}

void TileScheduler::issuePath(ArrayRef<uint32_t> Path) {
  for (uint32_t U : Path) {
    for (Step At : G.steps(U)) {
      countFactors(At.Id);
      Order.push_back(At);
    }
    Ready.issue(U);
  }
}

/// The two stay alone if one depends on the other.
void TileScheduler::issuePair(const Product &First, const Product &Second) {
  uint32_t Both[2] = {ClusterOf[First.Id], ClusterOf[Second.Id]};
  for (uint32_t U : Both)
    if (!Ready.isIssued(U))
      issuePath(ArrayRef<uint32_t>(Ready.pathTo(U)).drop_back());
  if (RunBegin == RunEnd)
    RunBegin = Order.size();
  size_t Place = Order.size();
  for (uint32_t U : Both)
    issuePath(Ready.pathTo(U));
  RunEnd = Order.size();
  if (RunEnd != Place + 2)
    return;
  Order[Place].StartsPair = true;
  Order[Place].Form = *accumulatingForm(P.Nodes[First.Id], First.OuterFactor);
  Order[Place + 1].Form =
      *accumulatingForm(P.Nodes[Second.Id], Second.OuterFactor);
}

/// Starts the loads of this tile and the next for which registers are free.
/// Each side has only half of the banks, so it cannot take them all.
void TileScheduler::loadAhead(unsigned TileIndex) {
  for (; NextLoad != Loads.size(); ++NextLoad) {
    auto [Id, Load] = Loads.begin()[NextLoad];
    if (Ready.isIssued(ClusterOf[Id]))
      continue;
    if (Load.TileIndex > TileIndex + 1 ||
        3 * (Held[Load.Of] + widthOf(Id)) > 2 * Budget ||
        Held[Outer] + Held[Inner] + widthOf(Id) > Budget)
      return;
    issuePath(Ready.pathTo(ClusterOf[Id]));
  }
}

/// What came before the first product still does, and other loads keep their
/// places among the products. The rest goes behind, unless a product needs it.
void TileScheduler::order() {
  G.build(R);
  Ready.start(G);
  DenseSet<NodeId> IsProduct;
  for (const Product &Each : Products)
    IsProduct.insert(Each.Id);
  // Clusters, each with the number of products before it.
  SmallVector<std::pair<uint32_t, size_t>> Others;
  size_t Seen = 0;
  for (uint32_t U = 0; U != G.size(); ++U) {
    NodeId Id = G.steps(U)[0].Id;
    ClusterOf[Id] = U;
    if (IsProduct.contains(Id))
      ++Seen;
    else if (!Loads.contains(Id) && (!Seen || P.Nodes[Id].isLoad()))
      Others.push_back({U, Seen});
  }

  ArrayRef<std::pair<uint32_t, size_t>> Left = Others;
  for (size_t I = 0; I != Products.size(); I += 2) {
    if (I % 4 == 0) {
      while (!Left.empty() && Left.front().second <= I)
        issuePath(Ready.pathTo(Left.consume_front().first));
      loadAhead(Products[I].TileIndex);
    }
    issuePair(Products[I], Products[I + 1]);
  }
  while (!Ready.isDone())
    issuePath(Ready.front());
}

/// Another wave's instruction empties the operand cache. The first pair still
/// has the low priority, so a wave that arrives does not displace one that
/// runs.
void TileScheduler::raisePriority() {
  auto Insert = [&](size_t Place, unsigned Priority) {
    Node &N = P.Nodes.emplace_back();
    N.Op = &opcodeOf(OpId::SetPriority);
    N.Srcs = {Operand::constant(Priority)};
    Order.insert(Order.begin() + Place, {NodeId(P.Nodes.size() - 1)});
    ++RunEnd;
  };
  Insert(RunEnd, 0);
  Insert(RunBegin + 1 + Order[RunBegin].StartsPair, 1);
  Done.RaisesPriority = true;
}

void TileScheduler::run(MutableArrayRef<ProductTile> Tiles, int PressureLimit) {
  for (Step &At : R.steps(P)) {
    At.StartsPair = false;
    Node &N = P.Nodes[At.Id];
    N.ContinuesClause &= N.Op->Class != OpClass::Lds;
  }
  for (ProductTile &Tile : Tiles)
    splitLoads(Tile);
  for (auto [Index, Tile] : enumerate(Tiles))
    plan(Tile, Index);
  Budget =
      oldPeakOfFactors() + std::max(PressureLimit - int(R.PeakPressure), 0);
  order();
  assert(Order.size() == R.End - R.Begin && "an instruction was lost");
  if (P.HasDefaultPriority && R.Weight > 1 && P.Waves > 1 &&
      RunEnd > RunBegin + 2)
    raisePriority();

  for (Step At : ArrayRef(Order).slice(RunBegin, RunEnd - RunBegin))
    P.Nodes[At.Id].IsBarrier = true;
  std::vector<Step> &Steps = P.Blocks[R.BlockIndex].Steps;
  Steps.insert(Steps.erase(Steps.begin() + R.Begin, Steps.begin() + R.End),
               Order.begin(), Order.end());
  Done.Tiles += Tiles.size();
  NumTiles += Tiles.size();
  LLVM_DEBUG(dbgs() << P.Name << ": bb." << R.BlockIndex << " has "
                    << Tiles.size() << " tiles of " << Products.size()
                    << " products, with " << Budget << " VGPRs for factors\n");
}

/// Clears Node::IsSplittable where another operand spans the load's registers,
/// or where the first part could overwrite the address.
static void keepSharedTuples(Program &P, const Webs &W) {
  std::vector<unsigned> WideOperands(W.Groups.size());
  for (const Node &N : P.Nodes)
    for (const Operand &O : concat<const Operand>(N.Defs, N.Srcs))
      if (O.isVgpr() && O.Value >= MaxVgprs && O.Width > 1)
        ++WideOperands[W.GroupOf[O.Value]];
  for (Node &N : P.Nodes)
    N.IsSplittable = N.IsSplittable && N.Defs[0].Value >= MaxVgprs &&
                     !overlaps(N.Defs, N.Srcs[0]) &&
                     WideOperands[W.GroupOf[N.Defs[0].Value]] == 1 &&
                     W.Groups[W.GroupOf[N.Defs[0].Value]].Width == 4;
}

void tandem::scheduleTiles(Program &P, Webs &W, int PressureLimit,
                           MemoryChanges &Done) {
  if (none_of(P.Nodes, [](const Node &N) {
        return N.IsMovableLoad && N.Op->Class == OpClass::Lds;
      }))
    return;
  keepSharedTuples(P, W);
  std::vector<Region> Regions = findRegions(P);
  // The hottest loop picks the banks. Within a block, later regions go first,
  // so that the places of the others hold.
  sort(Regions, [](const Region &A, const Region &B) {
    return std::tuple(A.Weight, A.BlockIndex, A.Begin) >
           std::tuple(B.Weight, B.BlockIndex, B.Begin);
  });
  for (const Region &R : Regions)
    if (std::vector<ProductTile> Tiles = findProductTiles(P, W, R.steps(P));
        !Tiles.empty())
      TileScheduler(P, W, R, Done).run(Tiles, PressureLimit);
}

void tandem::adoptTiles(Program &P, const Webs &W, ParityClasses &Parities) {
  for (const VgprGroup &Group : W.Groups)
    if (Group.Bank)
      Parities.match(Group.First, *Group.Bank);
  for (Block &B : P.Blocks)
    for (auto [Index, At] : enumerate(B.Steps))
      if (At.StartsPair && P.Nodes[At.Id].IsBarrier)
        adoptPairs(P, Parities, MutableArrayRef(B.Steps).slice(Index, 2));
}
