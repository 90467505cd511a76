//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Lets two 16-bit accumulators share one register tuple through op_sel.
///
/// An accumulator is a web of WMMAs and phis. If no two of its values are live
/// together and nothing reads their other halves, it is a variable that needs
/// half a tuple. Two such variables become one stack slot, which is then
/// promoted, so their control flow does not have to match.
//===----------------------------------------------------------------------===//

#include "LiveValues.h"
#include "Steps.h"
#include "WmmaCall.h"
#include "tandem/Model/Occupancy.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

#define DEBUG_TYPE "tandem-lower-wmma"

using namespace llvm;
using namespace tandem;

STATISTIC(NumPacked, "Pairs of 16-bit accumulators that share a tuple");

/// VGPRs for addresses and the like, which the IR does not show.
static constexpr unsigned HiddenVgprs = 4;

namespace {

struct Accumulator {
  /// WMMAs and phis.
  SmallSetVector<Instruction *, 8> Values;
  /// The half that the source uses.
  unsigned Half = 0;
  bool IsPackable = true;
  /// Other instructions write it on each trip, so each trip would repack it.
  bool IsRewritten = false;
  Accumulator *Partner = nullptr;

  Type *type() const { return Values[0]->getType(); }
  unsigned registers() const { return type()->getPrimitiveSizeInBits() / 32; }
  bool contains(Value *V) const {
    return isa<Instruction>(V) && Values.contains(cast<Instruction>(V));
  }
};

/// The registers that are in use during one WMMA.
struct Pressure {
  unsigned Vgprs = 0;
  /// Breaks ties.
  unsigned Order = 0;
  SmallSetVector<Accumulator *, 16> Live;

  unsigned packedVgprs() const {
    unsigned Shared = 0;
    for (const Accumulator *Sum : Live)
      if (Live.contains(Sum->Partner))
        Shared += Sum->registers();
    return Vgprs - Shared / 2;
  }
};

/// Finds the accumulators and pairs those that are live where pressure peaks.
class Planner {
public:
  Planner(Function &F, ArrayRef<WmmaCall> Calls,
          FunctionAnalysisManager &Analyses);

  MutableArrayRef<Accumulator> accumulators() { return Sums; }
  /// The estimated peak, without packing and with it.
  unsigned VgprsBefore = 0, VgprsAfter = 0;

private:
  void collect(const WmmaCall &Seed);
  void rejectIfOverlapping(Instruction &Defined, const ValueSet &Live);
  void recordPressure(const ValueSet &Live);
  void pairAt(const Pressure &Point);

  const DataLayout &Layout;
  const UniformityInfo &Uniformity;
  const LoopInfo &Loops;
  std::vector<Accumulator> Sums;
  DenseMap<const Value *, Accumulator *> SumOf;
  std::vector<Pressure> Points;
};

/// Rewrites accumulators to live in halves of stack slots.
class Packer {
public:
  explicit Packer(Function &F) : F(F), Builder(F.getContext()) {}

  void pack(const Accumulator &Low, const Accumulator &High);
  void finish();

private:
  void moveInto(const Accumulator &Sum, AllocaInst &Slot, unsigned Half);
  void storeEntry(Value *Entry, unsigned From, AllocaInst &Slot, unsigned Half);
  void storePhiEntries(PHINode &Phi, const Accumulator &Sum, AllocaInst &Slot,
                       unsigned Half);
  Value *load(AllocaInst &Slot) {
    return Builder.CreateLoad(Slot.getAllocatedType(), &Slot);
  }
  void mergeEntries();

  Function &F;
  IRBuilder<> Builder;
  SmallVector<AllocaInst *> Slots;
  /// Each replaces one half of operand 0 with a half of operand 1.
  SmallSetVector<ShuffleVectorInst *, 16> Entries;
};

} // namespace

Planner::Planner(Function &F, ArrayRef<WmmaCall> Calls,
                 FunctionAnalysisManager &Analyses)
    : Layout(F.getDataLayout()),
      Uniformity(Analyses.getResult<UniformityInfoAnalysis>(F)),
      Loops(Analyses.getResult<LoopAnalysis>(F)) {
  Sums.reserve(Calls.size());
  for (const WmmaCall &W : Calls)
    if (!SumOf.contains(&W.call()))
      collect(W);
  if (count_if(Sums, [](const auto &Sum) { return Sum.IsPackable; }) < 2)
    return;

  walkLiveValues(
      F,
      [&](Instruction &I, const ValueSet &Live) {
        rejectIfOverlapping(I, Live);
      },
      [&](Instruction &I, const ValueSet &Live) {
        if (WmmaCall::match(&I))
          recordPressure(Live);
      });

  sort(Points, [](const Pressure &L, const Pressure &R) {
    return std::tie(L.Vgprs, L.Order) > std::tie(R.Vgprs, R.Order);
  });
  VgprsBefore = Points.front().Vgprs;
  for (const Pressure &Point : Points) {
    if (Point.packedVgprs() > VgprsAfter)
      pairAt(Point);
    VgprsAfter = std::max(VgprsAfter, Point.packedVgprs());
  }
}

void Planner::collect(const WmmaCall &Seed) {
  Accumulator &Sum = Sums.emplace_back();
  Sum.Half = Seed.half();
  Sum.Values.insert(&Seed.call());
  unsigned WmmaDepth = 0, EntryDepth = 0;
  auto AddSource = [&](Value *V, const BasicBlock *Where) {
    if (isa<PHINode>(V) || WmmaCall::match(V))
      Sum.Values.insert(cast<Instruction>(V));
    else if (!isa<Constant>(V))
      EntryDepth = std::max(EntryDepth, Loops.getLoopDepth(Where));
  };
  for (unsigned I = 0; I < Sum.Values.size(); ++I) {
    Instruction *V = Sum.Values[I];
    SumOf[V] = &Sum;
    if (std::optional<WmmaCall> W = WmmaCall::match(V)) {
      Sum.IsPackable &= W->half() == Sum.Half;
      WmmaDepth = std::max(WmmaDepth, Loops.getLoopDepth(V->getParent()));
      AddSource(W->c(), V->getParent());
    } else {
      for (const Use &In : V->operands())
        AddSource(In, cast<PHINode>(V)->getIncomingBlock(In));
    }
    for (const Use &U : V->uses())
      if (isa<PHINode>(U.getUser()) || isAccumulatorOperand(U))
        Sum.Values.insert(cast<Instruction>(U.getUser()));
  }
  Sum.IsRewritten = EntryDepth > 0 && EntryDepth >= WmmaDepth;
  // A lone WMMA is short-lived, and better off with an inline constant.
  Sum.IsPackable = Sum.IsPackable && Sum.Values.size() > 1 &&
                   !mayReadOtherHalves(Sum.Values.getArrayRef(), Sum.Half);
}

void Planner::rejectIfOverlapping(Instruction &Defined, const ValueSet &Live) {
  Accumulator *Sum = SumOf.lookup(&Defined);
  if (Sum && any_of(Live, [&](const Value *V) {
        return V != &Defined && SumOf.lookup(V) == Sum;
      }))
    Sum->IsPackable = false;
}

void Planner::recordPressure(const ValueSet &Live) {
  Pressure &Point = Points.emplace_back();
  Point.Order = Points.size();
  Point.Vgprs = HiddenVgprs;
  for (Value *V : Live) {
    Accumulator *Sum = SumOf.lookup(V);
    if (Sum)
      Point.Live.insert(Sum);
    // A lane's booleans are kept in SGPRs.
    Type *Ty = V->getType();
    if (Sum || (Uniformity.isDivergent(V) && Ty->isSized() &&
                !Ty->isIntOrIntVectorTy(1)))
      Point.Vgprs += divideCeil(Layout.getTypeSizeInBits(Ty), 32);
  }
}

/// Partners are half the list apart, so that a WMMA rarely has to wait for the
/// one just before it.
void Planner::pairAt(const Pressure &Point) {
  SmallDenseMap<Type *, SmallVector<Accumulator *>> SinglesByType;
  // Repacking on each trip costs more than a wave gains, but less than spills.
  bool Spills = Point.packedVgprs() > MaxVgprs;
  for (Accumulator &Sum : Sums)
    if (Sum.IsPackable && (Spills || !Sum.IsRewritten) && !Sum.Partner &&
        Point.Live.contains(&Sum))
      SinglesByType[Sum.type()].push_back(&Sum);
  for (auto &Singles : make_second_range(SinglesByType))
    for (size_t I = 0, Pairs = Singles.size() / 2; I < Pairs; ++I) {
      Singles[I]->Partner = Singles[I + Pairs];
      Singles[I + Pairs]->Partner = Singles[I];
    }
}

void Packer::pack(const Accumulator &Low, const Accumulator &High) {
  assert(Low.type() == High.type() && Low.IsPackable && High.IsPackable);
  ++NumPacked;
  Builder.SetInsertPoint(F.getEntryBlock().begin());
  AllocaInst &Slot = *Slots.emplace_back(Builder.CreateAlloca(Low.type()));
  moveInto(Low, Slot, 0);
  moveInto(High, Slot, 1);
}

void Packer::storeEntry(Value *Entry, unsigned From, AllocaInst &Slot,
                        unsigned Half) {
  unsigned Count = numElements(Entry->getType());
  SmallVector<int, WmmaSide> Mask;
  for (unsigned I = 0; I < Count; ++I)
    Mask.push_back(I % 2 == Half ? Count + I - Half + From : I);
  Value *Both = Builder.CreateShuffleVector(load(Slot), Entry, Mask);
  Entries.insert(cast<ShuffleVectorInst>(Both));
  Builder.CreateStore(Both, &Slot);
}

void Packer::storePhiEntries(PHINode &Phi, const Accumulator &Sum,
                             AllocaInst &Slot, unsigned Half) {
  BasicBlock *Block = Phi.getParent();
  SmallSetVector<BasicBlock *, 4> Sources(from_range, Phi.blocks());
  for (BasicBlock *Source : Sources) {
    Value *Entry = Phi.getIncomingValueForBlock(Source);
    if (Sum.contains(Entry))
      continue;
    if (!Source->getUniqueSuccessor())
      Source = SplitBlockPredecessors(Block, Source, ".packed");
    Builder.SetInsertPoint(Source->getTerminator());
    storeEntry(Entry, Sum.Half, Slot, Half);
  }
}

void Packer::moveInto(const Accumulator &Sum, AllocaInst &Slot, unsigned Half) {
  SmallVector<int, WmmaSide> AsInSource;
  for (unsigned I = 0; I < numElements(Sum.type()); ++I)
    AsInSource.push_back(I % 2 == Sum.Half ? int(I - Sum.Half + Half)
                                           : PoisonMaskElem);
  for (Instruction *V : Sum.Values)
    for (Use &U : make_early_inc_range(V->uses()))
      if (!Sum.contains(U.getUser())) {
        Builder.SetInsertPoint(cast<Instruction>(U.getUser()));
        U.set(Builder.CreateShuffleVector(load(Slot), AsInSource));
      }

  for (Instruction *V : Sum.Values) {
    std::optional<WmmaCall> W = WmmaCall::match(V);
    if (!W) {
      storePhiEntries(cast<PHINode>(*V), Sum, Slot, Half);
      continue;
    }
    Builder.SetInsertPoint(V);
    if (!Sum.contains(W->c()))
      storeEntry(W->c(), Sum.Half, Slot, Half);
    W->c().set(load(Slot));
    W->setForm(/*Tied=*/true, Half);
    Builder.SetInsertPoint(V->getNextNode());
    Builder.CreateStore(V, &Slot);
  }

  for (Instruction *V : Sum.Values)
    if (isa<PHINode>(V)) {
      V->replaceAllUsesWith(PoisonValue::get(V->getType()));
      V->eraseFromParent();
    }
}

/// Two shuffles that fill the low and then the high halves of a slot become
/// one, which no longer reads what the slot held before.
void Packer::mergeEntries() {
  SmallVector<std::pair<ShuffleVectorInst *, Value *>> Merged;
  for (ShuffleVectorInst *Second : Entries) {
    auto *First = dyn_cast<ShuffleVectorInst>(Second->getOperand(0));
    if (!Entries.contains(First))
      continue;
    SmallVector<int, WmmaSide> Mask(Second->getShuffleMask());
    int Count = Mask.size();
    if ((First->getMaskValue(0) < Count) == (Mask[0] < Count))
      continue;
    for (int &Index : Mask)
      if (Index < Count)
        Index = First->getMaskValue(Index) - Count;
    Builder.SetInsertPoint(Second);
    Merged.emplace_back(
        Second, Builder.CreateShuffleVector(First->getOperand(1),
                                            Second->getOperand(1), Mask));
  }
  SmallVector<WeakTrackingVH> MaybeDead;
  for (auto [Second, Both] : Merged) {
    Second->replaceAllUsesWith(Both);
    MaybeDead.push_back(Second);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(MaybeDead);
}

void Packer::finish() {
  DominatorTree Dominators(F);
  PromoteMemToReg(Slots, Dominators);
  mergeEntries();
}

static bool isUsedIn(const Constant &C, const Function &F) {
  return any_of(C.users(), [&](const User *U) {
    if (const auto *I = dyn_cast<Instruction>(U))
      return I->getFunction() == &F;
    return isa<ConstantExpr>(U) && isUsedIn(*cast<Constant>(U), F);
  });
}

static unsigned wavesFor(const Function &F, const Chip &C, unsigned WaveSize,
                         unsigned Vgprs) {
  ResourceUse Use{WaveSize, std::min(Vgprs, MaxVgprs)};
  StringRef Sizes =
      F.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString();
  // Without the size of a workgroup, its LDS says nothing about occupancy.
  if (!Sizes.split(',').second.getAsInteger(10, Use.WorkgroupSize))
    for (const GlobalVariable &G : F.getParent()->globals())
      if (G.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS && isUsedIn(G, F))
        Use.LdsBytes += F.getDataLayout().getTypeAllocSize(G.getValueType());
  return occupancyOf(C, Use).Waves;
}

static bool packAccumulators(Function &F, ArrayRef<WmmaCall> Calls,
                             const Chip &C, FunctionAnalysisManager &Analyses) {
  Planner Plan(F, Calls, Analyses);
  LLVM_DEBUG(dbgs() << F.getName() << ": packing takes " << Plan.VgprsBefore
                    << " VGPRs to " << Plan.VgprsAfter << '\n');
  const WmmaCall &First = Calls.front();
  OptimizationRemarkEmitter Remarks(&F);
  if (Plan.VgprsAfter == Plan.VgprsBefore) {
    if (count_if(Plan.accumulators(), [](const Accumulator &Sum) {
          return Sum.IsPackable && Sum.IsRewritten;
        }) > 1)
      Remarks.emit(
          OptimizationRemarkMissed(LowerWmmaName, "Rewritten", &First.call())
          << "16-bit accumulators are not packed: other instructions write "
             "them on each trip of their loop");
    return false;
  }
  bool Pays = Plan.VgprsBefore > MaxVgprs ||
              wavesFor(F, C, First.waveSize(), Plan.VgprsAfter) >
                  wavesFor(F, C, First.waveSize(), Plan.VgprsBefore);
  if (!Pays) {
    Remarks.emit(
        OptimizationRemarkMissed(LowerWmmaName, "NotPacked", &First.call())
        << "16-bit accumulators are not packed: that would not raise "
           "occupancy, at an estimated "
        << ore::NV("Vgprs", Plan.VgprsBefore) << " VGPRs");
    return false;
  }

  Packer Rewrite(F);
  unsigned Packed = 0;
  for (Accumulator &Sum : Plan.accumulators())
    if (Sum.Partner && &Sum < Sum.Partner) {
      Rewrite.pack(Sum, *Sum.Partner);
      Packed += 2;
    }
  Rewrite.finish();
  Remarks.emit(OptimizationRemark(LowerWmmaName, "Packed", &First.call())
               << "packed " << ore::NV("Accumulators", Packed)
               << " 16-bit accumulators in pairs through op_sel, saving about "
               << ore::NV("SavedVgprs", Plan.VgprsBefore - Plan.VgprsAfter)
               << " VGPRs");
  return true;
}

bool tandem::useSpareHalves(Function &F, const Chip &C,
                            FunctionAnalysisManager &Analyses) {
  SmallVector<WmmaCall> Calls = wmmaCallsIn(F);
  erase_if(Calls, [](const WmmaCall &W) { return !W.isNarrow(); });
  if (Calls.empty())
    return false;
  bool Packed = packAccumulators(F, Calls, C, Analyses);
  return allowInlineConstants(F) || Packed;
}
