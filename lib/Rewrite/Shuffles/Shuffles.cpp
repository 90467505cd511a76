//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Takes shuffles with a fixed pattern from the crossbar of the LDS to the
/// VALU.
///
/// The crossbar is slow, but works beside the VALU. One DPP move always beats
/// it. Anything dearer gains only if the VALU has time to spare.
//===----------------------------------------------------------------------===//

#include "Cost.h"
#include "LaneAnalysis.h"
#include "Rule.h"
#include "tandem/Model/Parameters.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;
using namespace tandem::param;

/// What a shuffle through the crossbar takes from the VALU.
static constexpr Cycles CrossbarValuCycles = ValuCyclesPerDword;
/// The wait for the crossbar is worth this share of the VALU's time, since only
/// the finished code shows whether other waves hide it.
static constexpr double LatencyShare = 0.01;
/// The IR shows no copies, stalls or branches, so the VALU has more to do.
static constexpr double ValuMargin = 1.25;
static constexpr unsigned WavesPerSimd = 16, MostSurveyed = 1024;

static bool usesCrossbar(const Instruction &I) {
  return match(&I, m_CombineOr(m_Intrinsic<Intrinsic::amdgcn_ds_bpermute>(),
                               m_Intrinsic<Intrinsic::amdgcn_ds_swizzle>()));
}

namespace {
/// The work of the code that runs as often as some instruction does.
struct Workload {
  Cycles Valu = 0, Lds = 0;
  unsigned Shuffles = 0, FoldableMoves = 0, Instructions = 0;

  Workload(const Instruction &Centre, Rewriter &R);
  void add(iterator_range<BasicBlock::const_iterator> Code, Rewriter &R);
};
} // namespace

void Workload::add(iterator_range<BasicBlock::const_iterator> Code,
                   Rewriter &R) {
  for (const Instruction &I : Code) {
    if (++Instructions > MostSurveyed)
      return;
    if (usesCrossbar(I)) {
      ++Shuffles;
      Valu += CrossbarValuCycles;
      Lds += LdsPermuteInterval;
    } else if (match(&I,
                     m_Intrinsic<Intrinsic::amdgcn_update_dpp>(m_Poison()))) {
      ++FoldableMoves;
    } else if (isa<LoadInst, StoreInst>(I)) {
      if (getLoadStoreAddressSpace(&I) == AMDGPUAS::LOCAL_ADDRESS)
        Lds += LdsLoadInterval;
    } else if (!I.getType()->isVoidTy() &&
               (I.getType()->isFPOrFPVectorTy() || !R.isUniform(&I))) {
      Valu += valuCycles(I);
    }
  }
}

Workload::Workload(const Instruction &Centre, Rewriter &R) {
  const BasicBlock *Home = Centre.getParent();
  BasicBlock::const_iterator Start = Centre.getIterator();
  for (unsigned N = 0; N != MostSurveyed / 2 && Start != Home->begin(); ++N)
    --Start;
  add({Start, Home->end()}, R);

  const LoopInfo &Loops = R.Pass.get<LoopAnalysis>();
  const Loop *Around = Loops.getLoopFor(Home);
  auto AddAll = [&](auto Blocks) {
    for (const BasicBlock *Block : Blocks) {
      if (Instructions > MostSurveyed)
        return;
      if (Block != Home)
        add(*Block, R);
    }
  };
  if (Around)
    AddAll(Around->blocks());
  else
    AddAll(make_pointer_range(R.Pass.F));
}

/// This shuffle's share of the arithmetic for its index, unless that has been
/// taken out of the loop.
static Cycles indexCycles(Instruction &Shuffle, Rewriter &R) {
  constexpr unsigned ManyUses = 16;
  Instruction *Index = nullptr;
  if (!match(&Shuffle, m_Intrinsic<Intrinsic::amdgcn_ds_bpermute>(
                           m_Instruction(Index))) ||
      Index->hasNUsesOrMore(ManyUses))
    return 0;
  const Loop *Around =
      R.Pass.get<LoopAnalysis>().getLoopFor(Shuffle.getParent());
  if (Around && !Around->contains(Index))
    return 0;
  return R.gain(*Index, PoisonValue::get(Index->getType())) /
         Index->getNumUses();
}

static bool gainsFrom(const ShufflePlan &Plan, Instruction &Shuffle,
                      Rewriter &R) {
  Cycles Extra = Plan.cycles() - CrossbarValuCycles - indexCycles(Shuffle, R);
  if (Extra <= 0)
    return true;
  Workload Work(Shuffle, R);
  // The DPP steps of a reduction pay for the one that crosses rows.
  if (Work.Shuffles * Extra <=
      Work.FoldableMoves * CrossbarValuCycles + LatencyShare * Work.Valu)
    return true;
  Cycles Bound = Work.Lds;
  // A wave with no loop spends its life waiting for a load, a store and each
  // shuffle in turn.
  if (R.Pass.get<LoopAnalysis>().empty())
    Bound = std::max(
        Bound, (2.0 * L2Latency + Work.Shuffles * (ValuToMemory + LdsLatency)) /
                   WavesPerSimd);
  return ValuMargin * Work.Valu + Extra < Bound;
}

/// readlane makes its users uniform. Where that moves float operations to the
/// scalar unit, LLVM may fuse other ones.
static bool mayReadLane(const Step &Pass, const LaneMap &Map) {
  return Map.size() == 32 &&
         !Pass.Target.getSubtargetImpl(Pass.F)->checkFeatures("+salu-float");
}

static Expected<ShufflePlan> planFor(Instruction &Shuffle, Rewriter &R) {
  LaneAnalysis Lanes(R.Pass);
  std::optional<LaneMap> Map = Lanes.mapOf(Shuffle);
  if (!Map)
    return createStringError("the lanes that it reads are not constant");
  // No move is uniform to LLVM, so other users would leave the scalar unit.
  if (all_equal(ArrayRef(*Map).take_front(32)) && R.isUniform(&Shuffle))
    return createStringError("its operands are uniform");
  std::optional<ShufflePlan> Plan =
      ShufflePlan::find(*Map, Lanes.allLanes(), mayReadLane(R.Pass, *Map));
  if (!Plan || !Plan->isOneDpp())
    if (LaneSet Needed = Lanes.neededLanes(Shuffle))
      Plan = ShufflePlan::find(*Map, Needed, mayReadLane(R.Pass, *Map));
  if (!Plan)
    return createStringError("DPP and permlane cannot give its pattern");
  return *Plan;
}

static Value *emit(const ShufflePlan &Plan, Instruction &Shuffle, Rewriter &R) {
  return Plan.emit(R.Builder, LaneAnalysis::shuffledOperand(Shuffle)->get());
}

Value *tandem::shuffleByDpp(Instruction &I, Rewriter &R) {
  if (!usesCrossbar(I))
    return nullptr;
  std::optional<ShufflePlan> Plan = expectedToOptional(planFor(I, R));
  return Plan && Plan->isOneDpp() ? emit(*Plan, I, R) : nullptr;
}

Value *tandem::shuffleByMoves(Instruction &I, Rewriter &R) {
  if (!usesCrossbar(I))
    return nullptr;
  Expected<ShufflePlan> Plan = planFor(I, R);
  if (Plan && (Plan->isOneDpp() || gainsFrom(*Plan, I, R)))
    return emit(*Plan, I, R);
  R.Pass.decline(I, "a shuffle stays in the LDS: " +
                        (Plan ? "the VALU has more work than the LDS"
                              : toString(Plan.takeError())));
  return nullptr;
}
