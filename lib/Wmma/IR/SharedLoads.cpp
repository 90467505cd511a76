//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Chooses the LDS loads of A and B that two rows of lanes share
/// (RowExchange.h). Sharing halves the LDS instructions of a tile, and the
/// registers in which it waits for its WMMA, but costs VALU time. So it is done
/// as far as LDS is the busier unit, and where the kernel would spill. Loads
/// are paired so that the two rows read different banks if they can.
//===----------------------------------------------------------------------===//

#include "Lanes.h"
#include "LiveValues.h"
#include "RowExchange.h"
#include "Steps.h"
#include "tandem/Model/Memory.h"
#include "tandem/Model/Occupancy.h"
#include "tandem/Model/Parameters.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/FunctionTarget.h"
#include "tandem/Target/Step.h"
#include "tandem/Target/Values.h"
#include "tandem/Target/WorkgroupSizes.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Target/TargetMachine.h"
#include <cmath>

#define DEBUG_TYPE "tandem-wmma-loads"

using namespace llvm;
using namespace tandem;

STATISTIC(NumShared, "Pairs of LDS loads that two rows of lanes share");

/// How many later tiles are tried as the partner of one.
static constexpr unsigned MaxNeighbours = 8;
/// The assumed trips of a loop.
static constexpr double LoopWeight = 8;
/// VGPRs for work between two barriers: an A, a B, a C and their addresses.
static constexpr unsigned WorkingVgprs = 32;

namespace {

/// The cycles for which some code keeps two units busy.
struct Work {
  Cycles Lds = 0, Valu = 0;

  void add(Work Other, double Times) {
    Lds += Other.Lds * Times;
    Valu += Other.Valu * Times;
  }
};

/// Some loads in pairs, and what sharing them would do.
struct Plan {
  TileLoads Loads;
  SmallMapVector<BasicBlock *, unsigned, 2> Swaps;
  /// The change at the loads, and that with the swaps added.
  Work AtLoads, Total;

  Instruction &firstLoad() const { return *Loads.Parts.front().Load; }
};

/// A barrier at which more values are live than there are registers.
struct SpillPoint {
  const Instruction *Barrier;
  int Excess;
};

/// Whether a tile is held across a barrier. It need not be if its WMMAs could
/// run before the barrier, where LLVM's scheduler will put them.
enum class Wait : uint8_t { None, Avoidable, Forced };

class LoadSharer {
public:
  explicit LoadSharer(Step &S);

  void run(std::vector<TileLoads> Candidates);

private:
  StringRef obstacleTo(const TileLoads &Loads) const;
  Cycles ldsCycles(Address Even, Address Odd, unsigned Bytes, bool IsStore);
  Work workOf(Instruction &I);
  Work workOfSwaps(unsigned Count) const;
  void addWork(const BasicBlock &Block, Work Amount);
  Wait waitAt(const Instruction &Barrier, const TileLoads &Loads) const;
  void findSpillPoints(ArrayRef<TileLoads> Candidates);
  std::optional<Plan> evaluate(TileLoads Paired);
  std::vector<Plan> makePlans(MutableArrayRef<TileLoads> Candidates);
  bool relievesPressure(const Plan &P);
  bool balancesUnits(const Plan &P) const;
  void apply(const Plan &P, StringRef Purpose);

  Step &S;
  UniformityInfo &Uniformity;
  const DominatorTree &Dominators;
  const LoopInfo &Loops;
  FullWaveBlocks Full;
  RowCopies Copies;
  LaneSampler Sampler;
  RowExchange Exchange;
  const Chip &C;
  unsigned WaveSize;
  bool IsCuMode;

  /// A region ends at whatever may write LDS. Arithmetic counts to the first
  /// region of its block in which it has its operands.
  DenseMap<const Instruction *, unsigned> RegionOf;
  /// For one trip of each loop, and under null for the function.
  DenseMap<const Loop *, Work> WorkIn;
  SmallVector<SpillPoint> SpillPoints;
};

} // namespace

static bool mayWriteLds(const Instruction &I) {
  const auto *Store = dyn_cast<StoreInst>(&I);
  if (Store && Store->isSimple())
    return is_contained({AMDGPUAS::LOCAL_ADDRESS, AMDGPUAS::FLAT_ADDRESS},
                        Store->getPointerAddressSpace());
  return I.mayHaveSideEffects();
}

/// A tile that is being put together takes registers only for what it has.
static uint64_t definedBits(const Value *V, const DataLayout &Layout) {
  uint64_t All = Layout.getTypeSizeInBits(V->getType()), Inserted = 0;
  unsigned Element = V->getType()->getScalarSizeInBits();
  for (; isa<InsertElementInst>(V) && Inserted < All; Inserted += Element)
    V = cast<InsertElementInst>(V)->getOperand(0);
  uint64_t Rest = isa<UndefValue>(V) ? 0 : All;
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(V))
    Rest -= Element * count(Shuffle->getShuffleMask(), PoisonMaskElem);
  return std::min(All, Inserted + Rest);
}

/// The VGPRs that a kernel may use if its largest workgroup is to fit.
static unsigned vgprBudget(const Function &F, const Chip &C,
                           unsigned WaveSize) {
  constexpr unsigned SimdsPerWgp = 4;
  unsigned Waves = 1;
  F.getFnAttribute("amdgpu-waves-per-eu")
      .getValueAsString()
      .split(',')
      .first.trim()
      .getAsInteger(10, Waves);
  Waves = std::max(Waves,
                   divideCeil(workgroupSizesOf(F).Max, WaveSize * SimdsPerWgp));
  unsigned Vgprs = MaxVgprs;
  while (Vgprs > WorkingVgprs && wavesForVgprs(C, WaveSize, Vgprs) < Waves)
    --Vgprs;
  return Vgprs;
}

/// Pairs part i with part i + \p Distance, for each i whose quotient by the
/// distance is even.
static TileLoads pairAtDistance(TileLoads Loads, unsigned Distance) {
  auto Place = [&](unsigned Index) {
    unsigned Run = Index / Distance;
    return 2 * (Run / 2 * Distance + Index % Distance) + Run % 2;
  };
  TileLoads P{Loads.Parts, std::move(Loads.Tiles)};
  for (auto [Index, Part] : enumerate(Loads.Parts))
    P.Parts[Place(Index)] = Part;
  for (LoadedTile &Tile : P.Tiles)
    for (PartByte &Byte : Tile.Bytes)
      Byte.Part = Place(Byte.Part);
  return P;
}

static TileLoads concatenate(TileLoads First, const TileLoads &Second) {
  for (LoadedTile Tile : Second.Tiles) {
    for (PartByte &Byte : Tile.Bytes)
      Byte.Part += First.Parts.size();
    First.Tiles.push_back(std::move(Tile));
  }
  First.Parts.append(Second.Parts);
  return First;
}

LoadSharer::LoadSharer(Step &S)
    : S(S), Uniformity(S.get<UniformityInfoAnalysis>()),
      Dominators(S.get<DominatorTreeAnalysis>()), Loops(S.get<LoopAnalysis>()),
      Full(S.F, S.Analyses), Copies(S.F, Full, Uniformity), Sampler(Dominators),
      Exchange(S), C(*chipOf(S.F, &S.Target)),
      WaveSize(waveSizeOf(S.F, &S.Target)),
      IsCuMode(S.Target.getSubtargetImpl(S.F)->checkFeatures("+cumode")) {
  unsigned Region = 0;
  for (BasicBlock &Block : S.F) {
    Work Sum;
    unsigned First = Region;
    for (Instruction &I : Block) {
      Region += I.isTerminator() || mayWriteLds(I);
      unsigned Earliest =
          I.mayReadOrWriteMemory() || I.mayHaveSideEffects() ? Region : First;
      for (const Value *Operand : I.operands())
        if (const auto *Def = dyn_cast<Instruction>(Operand);
            Def && Def->getParent() == &Block)
          Earliest = std::max(Earliest, RegionOf.lookup(Def));
      RegionOf[&I] = Earliest;
      Sum.add(workOf(I), 1);
    }
    addWork(Block, Sum);
  }
}

StringRef LoadSharer::obstacleTo(const TileLoads &Loads) const {
  const LoadInst *First = Loads.Parts.front().Load;
  if (!groupsAreMultiplesOf(S.F, 2 * WmmaSide))
    return "the size of a group is not known to be a multiple of 32";
  for (const LoadPart &Part : Loads.Parts) {
    if (!Full.contains(Part.Load->getParent()))
      return "some lanes may be off";
    if (!Copies.isCopied(Part.Load->getOperandUse(0)))
      return "lanes 16 apart may read different addresses";
    if (RegionOf.lookup(Part.Load) != RegionOf.lookup(First))
      return "LDS may change between them";
  }
  for (const LoadedTile &Tile : Loads.Tiles)
    for (const Use *U : Tile.Uses)
      if (!Full.contains(cast<Instruction>(U->getUser())->getParent()))
        return "some lanes may be off";
  return "";
}

/// For one access, with an address for the even rows and one for the odd rows.
Cycles LoadSharer::ldsCycles(Address Even, Address Odd, unsigned Bytes,
                             bool IsStore) {
  uint64_t Lanes[2 * WmmaSide];
  for (auto [Lane, Byte] : enumerate(Lanes)) {
    Address At = Lane < WmmaSide ? Even : Odd;
    Byte = uint16_t(Sampler.sample(At.Base, Lane) + At.Offset);
  }
  Opcode Op;
  Op.Class = OpClass::Lds;
  Op.Role = IsStore ? OpRole::Store : OpRole::None;
  Op.AccessBytes = Bytes;
  Inst Access;
  Access.Op = &Op;
  AccessShape Shape;
  Shape.Passes = ldsPasses(Lanes, ~0U, Bytes);
  return timingOf(Access, C, WaveSize, Shape, IsCuMode).Interval;
}

Work LoadSharer::workOf(Instruction &I) {
  if (std::optional<WmmaCall> W = WmmaCall::match(&I))
    return {0, Cycles(W->input() == WmmaInput::Int4 ? param::WmmaIu4Interval
                                                    : param::WmmaInterval)};
  const DataLayout &Layout = S.F.getDataLayout();
  double Issues = WaveSize / 32.0;
  if (Value *Pointer = getLoadStorePointerOperand(&I)) {
    constexpr unsigned Widest = 16;
    unsigned Bytes = Layout.getTypeStoreSize(getLoadStoreType(&I));
    Work Result{0, Issues * Bytes * param::ValuCyclesPerDword / 4};
    if (Bytes && getLoadStoreAddressSpace(&I) == AMDGPUAS::LOCAL_ADDRESS) {
      Address At = addressOf(Pointer, Layout);
      Result.Lds =
          divideCeil(Bytes, Widest) *
          ldsCycles(At, At, std::min(Bytes, Widest), isa<StoreInst>(I));
    }
    return Result;
  }
  // The others mostly become no instruction, or an operand of one.
  if (!isa<BinaryOperator, CmpInst, SelectInst, CallInst, FPTruncInst,
           FPExtInst, SIToFPInst, FPToSIInst>(I) ||
      !I.getType()->isSized() || !Uniformity.isDivergent(&I))
    return {};
  return {0, Issues * divideCeil(Layout.getTypeSizeInBits(I.getType()), 32)};
}

void LoadSharer::addWork(const BasicBlock &Block, Work Amount) {
  double Times = 1;
  for (Loop *L = Loops.getLoopFor(&Block); L; L = L->getParentLoop()) {
    WorkIn[L].add(Amount, Times);
    Times *= LoopWeight;
  }
  WorkIn[nullptr].add(Amount, Times);
}

/// The two selects of a swap form one pair, or one instruction each in wave64.
Work LoadSharer::workOfSwaps(unsigned Count) const {
  return {0, Count * (param::PermlaneInterval + 1) * WaveSize / 32.0};
}

Wait LoadSharer::waitAt(const Instruction &Barrier,
                        const TileLoads &Loads) const {
  const Instruction *Load = Loads.Parts.front().Load;
  if (!Dominators.dominates(Load, &Barrier))
    return Wait::None;
  const Loop *Around = Loops.getLoopFor(Barrier.getParent());
  Wait Result = Wait::None;
  for (const LoadedTile &Tile : Loads.Tiles)
    for (const Use *U : Tile.Uses) {
      auto *Wmma = cast<Instruction>(U->getUser());
      if (Around && Around->contains(Wmma) && !Around->contains(Load))
        return Wait::Forced;
      if (!Dominators.dominates(&Barrier, Wmma))
        continue;
      if (Wmma->getParent() != Barrier.getParent() ||
          RegionOf.lookup(Wmma) >= RegionOf.lookup(&Barrier))
        return Wait::Forced;
      Result = Wait::Avoidable;
    }
  return Result;
}

/// Only barriers count: between them, the scheduler can load a tile just in
/// time, whatever the order of the IR.
void LoadSharer::findSpillPoints(ArrayRef<TileLoads> Candidates) {
  int Room = vgprBudget(S.F, C, WaveSize) - WorkingVgprs;
  auto Measure = [&](Instruction &I, const ValueSet &Live) {
    if (intrinsicOf(&I) != Intrinsic::amdgcn_s_barrier)
      return;
    uint64_t Bits = 0;
    for (const Value *V : Live)
      if (Uniformity.isDivergent(V) && V->getType()->isSized())
        Bits += definedBits(V, S.F.getDataLayout());
    int Excess = int(Bits / 32) - Room;
    for (const TileLoads &Loads : Candidates)
      if (Excess > 0 && waitAt(I, Loads) == Wait::Avoidable)
        Excess -= Loads.registers();
    if (Excess <= 0)
      return;
    LLVM_DEBUG(dbgs() << "a barrier lacks " << Excess << " VGPRs\n");
    SpillPoints.push_back({&I, Excess});
  };
  walkLiveValues(S.F, Measure, [](Instruction &, const ValueSet &) {});
}

std::optional<Plan> LoadSharer::evaluate(TileLoads Paired) {
  Plan P{std::move(Paired), {}, {}, {}};
  P.Swaps = Exchange.countSwaps(P.Loads);
  if (P.Swaps.empty())
    return std::nullopt;
  const Loop *Home = Loops.getLoopFor(P.firstLoad().getParent());
  auto &Evolution = S.get<ScalarEvolutionAnalysis>();
  SmallDenseSet<RowExchange::AddressKey> Selects;
  ArrayRef<LoadPart> Parts = P.Loads.Parts;
  for (unsigned I = 0; I < Parts.size(); I += 2) {
    Address Even = addressOf(Parts[I]), Odd = addressOf(Parts[I + 1]);
    auto Cost = [&](Address A, Address B) {
      return ldsCycles(A, B, Parts[I].Bytes, /*IsStore=*/false);
    };
    P.AtLoads.Lds += Cost(Even, Odd) - Cost(Even, Even) - Cost(Odd, Odd);
    P.AtLoads.Valu -= Parts[I].Bytes * param::ValuCyclesPerDword / 4;
    RowExchange::AddressKey Key = Exchange.keyOf(Parts[I], Parts[I + 1]);
    if (!Home || !Evolution.isLoopInvariant(std::get<0>(Key), Home) ||
        !Evolution.isLoopInvariant(std::get<1>(Key), Home))
      P.AtLoads.Valu += Selects.insert(Key).second;
  }
  P.AtLoads.Valu *= WaveSize / 32.0;
  P.Total = P.AtLoads;
  for (auto [Block, Count] : P.Swaps) {
    int Deeper = int(Loops.getLoopDepth(Block)) -
                 int(Loops.getLoopDepth(P.firstLoad().getParent()));
    P.Total.add(workOfSwaps(Count), std::pow(LoopWeight, std::max(Deeper, 0)));
  }
  return P;
}

/// Pairs the loads of each tile with each other, or with those of a later one.
std::vector<Plan> LoadSharer::makePlans(MutableArrayRef<TileLoads> Candidates) {
  std::vector<Plan> Plans;
  for (auto [Index, Loads] : enumerate(Candidates)) {
    unsigned Count = Loads.Parts.size();
    if (!Count)
      continue;
    std::optional<Plan> Best;
    auto Try = [&](TileLoads Paired) {
      auto Cost = [](const Plan &P) {
        return (P.Total.Lds + P.Total.Valu) / P.Loads.Parts.size();
      };
      std::optional<Plan> P = evaluate(std::move(Paired));
      if (!P || (Best && Cost(*P) >= Cost(*Best)))
        return false;
      Best = std::move(P);
      return true;
    };
    for (unsigned Span = Count; Span % 2 == 0; Span /= 2)
      Try(pairAtDistance(Loads, Span / 2));
    TileLoads *Partner = nullptr;
    for (TileLoads &Other :
         Candidates.drop_front(Index + 1).take_front(MaxNeighbours))
      if (Other.Parts.size() == Count &&
          Other.Parts[0].Bytes == Loads.Parts[0].Bytes &&
          RegionOf[Other.Parts[0].Load] == RegionOf[Loads.Parts[0].Load] &&
          Try(pairAtDistance(concatenate(Loads, Other), Count)))
        Partner = &Other;
    if (Partner)
      Partner->Parts.clear();
    if (Best)
      Plans.push_back(std::move(*Best));
  }
  return Plans;
}

/// Whether the tiles of \p P wait at a spill point. If so, it takes the
/// registers that they would free off the excess.
bool LoadSharer::relievesPressure(const Plan &P) {
  bool Helps = false;
  for (SpillPoint &Each : SpillPoints)
    if (Each.Excess > 0 && waitAt(*Each.Barrier, P.Loads) == Wait::Forced) {
      Each.Excess -= P.Loads.registers() / 2;
      Helps = true;
    }
  return Helps;
}

/// Whether LDS is the busier unit, and \p P saves it more cycles than it adds
/// to the VALU.
bool LoadSharer::balancesUnits(const Plan &P) const {
  Work Old = WorkIn.lookup(Loops.getLoopFor(P.firstLoad().getParent()));
  LLVM_DEBUG(dbgs() << formatv("{0} loads would add {1} to {2} LDS cycles, and "
                               "{3} to {4} VALU cycles\n",
                               P.Loads.Parts.size(), P.Total.Lds, Old.Lds,
                               P.Total.Valu, Old.Valu));
  return P.Total.Lds + P.Total.Valu < 0 && Old.Valu + P.Total.Valu < Old.Lds;
}

void LoadSharer::apply(const Plan &P, StringRef Purpose) {
  addWork(*P.firstLoad().getParent(), P.AtLoads);
  for (auto [Block, Count] : P.Swaps)
    addWork(*Block, workOfSwaps(Count));
  NumShared += P.Loads.Parts.size() / 2;
  S.report(P.firstLoad(),
           "lanes 16 apart share " + Twine(P.Loads.Parts.size()) +
               " LDS loads of WMMA operands, to save " + Purpose);
  Exchange.rewrite(P.Loads);
}

void LoadSharer::run(std::vector<TileLoads> Candidates) {
  erase_if(Candidates, [&](const TileLoads &Loads) {
    StringRef Obstacle = obstacleTo(Loads);
    if (!Obstacle.empty())
      S.decline(*Loads.Parts.front().Load,
                "the loads of a WMMA operand are not shared: " + Obstacle);
    return !Obstacle.empty();
  });
  findSpillPoints(Candidates);
  std::vector<Plan> Plans = makePlans(Candidates);
  // The deepest loops first, and there the most LDS time saved per VALU cycle.
  SmallVector<std::tuple<int, Cycles, const Plan *>> Ranks;
  for (const Plan &P : Plans)
    Ranks.emplace_back(-int(Loops.getLoopDepth(P.firstLoad().getParent())),
                       P.Total.Lds / P.Total.Valu, &P);
  sort(Ranks);
  SmallVector<const Plan *> Rest;
  for (auto [Depth, Trade, P] : Ranks)
    if (relievesPressure(*P))
      apply(*P, "registers");
    else
      Rest.push_back(P);
  for (const Plan *P : Rest)
    if (balancesUnits(*P))
      apply(*P, "LDS time");
  Exchange.finish();
}

void tandem::shareWmmaLoads(Step &S) {
  if (optionsOrOff(S.F).Wmma == WmmaMode::Keep ||
      S.F.hasFnAttribute(WmmaExpandedAttribute))
    return;
  std::vector<TileLoads> Candidates = findLoadedTiles(wmmaCallsIn(S.F));
  // An author who schedules by hand counts on the number of loads.
  if (!Candidates.empty() &&
      none_of(instructions(S.F), [](const Instruction &I) {
        return intrinsicOf(&I) == Intrinsic::amdgcn_sched_group_barrier;
      }))
    LoadSharer(S).run(std::move(Candidates));
}
