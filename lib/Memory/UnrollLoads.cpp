//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem-unroll-loads: unrolls short loops that wait for a load in each trip.
///
/// This file picks the loops and the number of copies, and proves that the
/// loads may pass the stores of earlier trips. MainLoop.cpp writes the code.
//===----------------------------------------------------------------------===//

#include "Loads.h"
#include "MainLoop.h"
#include "RegisterRoom.h"
#include "Repeats.h"
#include "tandem/Memory/Fusion.h"
#include "tandem/Target/FunctionTarget.h"
#include "tandem/Target/Step.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace tandem;

namespace tandem {
void unrollLoads(Step &S);
} // namespace tandem

/// More copies would leave the loops of many launches to the remainder.
static constexpr unsigned DefaultCopies = 4, MaxCopies = 16;
/// Of the main loop, with the default number of copies. A longer body hides
/// the latency with the work of other waves.
static constexpr unsigned MaxInstructions = 160, MaxLoads = 16;
static constexpr unsigned FewLoads = 3, MaxOverlapChecks = 4;
/// In one function. Scalar evolution takes longer for each further loop.
static constexpr unsigned MaxCountedLoops = 64;

namespace {
/// A store and a load that take the same steps through memory.
struct OverlapCheck {
  /// Distance is the store's address less the load's.
  const SCEV *Distance, *Step;
  uint64_t StoreBytes, LoadBytes;
  bool StoreComesFirst;
};

class LoopCandidate {
public:
  LoopCandidate(Step &S, Loop &L) : S(S), L(L) { Plan.L = &L; }

  /// Changes nothing. \returns whether the loop should be unrolled.
  bool analyse(std::optional<RegisterRoom> &Room, unsigned &CountedLoops);
  /// Fills the preheader. This keeps the analyses valid.
  void emitEntry();

  UnrollPlan Plan;

private:
  bool decline(const Twine &Why) const {
    S.decline(*L.getHeader()->getTerminator(),
              "a loop that waits for its loads is not unrolled: " + Why);
    return false;
  }
  bool isUniform(const SCEV *Expression) const;
  void findEarlyLoads();
  bool mayOverlap(Instruction &Writer, Instruction &Load) const;
  bool addOverlapCheck(Instruction &Writer, Instruction &Load);
  bool staysTogether() const;
  bool keepsFusions() const;
  uint64_t likelyMostTrips() const;
  unsigned chooseCopies(const RegisterRoom::Registers &Room) const;

  Step &S;
  Loop &L;
  SmallVector<Instruction *> Body, Loads, Writers;
  SmallVector<OverlapCheck> Checks;
};
} // namespace

bool LoopCandidate::isUniform(const SCEV *Expression) const {
  const UniformityInfo &Uniformity = S.get<UniformityInfoAnalysis>();
  return !SCEVExprContains(Expression, [&](const SCEV *Part) {
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    return Leaf && Uniformity.isDivergent(Leaf->getValue());
  });
}

/// Keeps the loads whose address and guards need nothing that an earlier trip
/// has loaded.
void LoopCandidate::findEarlyLoads() {
  SmallPtrSet<const Value *, 32> Late(from_range, Loads);
  auto ReadsLate = [&](const Instruction *I) {
    return any_of(I->operand_values(),
                  [&](const Value *V) { return Late.contains(V); });
  };
  for (size_t Known = 0; std::exchange(Known, Late.size()) != Late.size();)
    for (Instruction *I : Body) {
      bool IsCarried = isa<PHINode>(I) && I->getParent() == L.getHeader();
      bool IsSteadyLoad = isa<LoadInst>(I) && Writers.empty();
      if (ReadsLate(I) || !(IsCarried || IsSteadyLoad || isa<BranchInst>(I) ||
                            dependsOnlyOnOperands(*I)))
        Late.insert(I);
    }
  const DominatorTree &Dominators = S.get<DominatorTreeAnalysis>();
  erase_if(Loads, [&](Instruction *Load) {
    return ReadsLate(Load) || any_of(Plan.Blocks, [&](BasicBlock *Block) {
             return Late.contains(Block->getTerminator()) &&
                    Dominators.properlyDominates(Block, Load->getParent()) &&
                    !Dominators.dominates(Load->getParent(), L.getLoopLatch());
           });
  });
  Plan.EarlyLoads.insert_range(Loads);
}

/// In any two trips.
bool LoopCandidate::mayOverlap(Instruction &Writer, Instruction &Load) const {
  if (!mayShareMemory(Writer, Load))
    return false;
  if (!isa<StoreInst>(Writer) || !isa<LoadInst>(Load))
    return true;
  bool HasScopes = any_of(Body, IsaPred<NoAliasScopeDeclInst>);
  auto Anywhere = [&](Instruction &I) {
    AAMDNodes Tags = I.getAAMetadata();
    if (HasScopes)
      Tags.Scope = Tags.NoAlias = nullptr;
    return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(&I),
                                            Tags);
  };
  BatchAAResults Aliases(S.get<AAManager>());
  Aliases.enableCrossIterationMode();
  return !Aliases.isNoAlias(Anywhere(Writer), Anywhere(Load));
}

bool LoopCandidate::addOverlapCheck(Instruction &Writer, Instruction &Load) {
  if (Plan.Blocks.size() != 1 || Checks.size() == MaxOverlapChecks ||
      !isa<StoreInst>(Writer) || !isa<LoadInst>(Load) ||
      getLoadStoreAddressSpace(&Writer) != getLoadStoreAddressSpace(&Load))
    return false;
  ScalarEvolution &Evolution = S.get<ScalarEvolutionAnalysis>();
  auto AddressOf = [&](Instruction &I) -> const SCEVAddRecExpr * {
    const auto *Address =
        dyn_cast<SCEVAddRecExpr>(Evolution.getLosslessPtrToIntExpr(
            Evolution.getSCEV(getLoadStorePointerOperand(&I))));
    return Address && Address->getLoop() == &L && Address->isAffine() ? Address
                                                                      : nullptr;
  };
  auto BytesOf = [](Instruction &I) {
    return I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
  };
  const SCEVAddRecExpr *Written = AddressOf(Writer), *Read = AddressOf(Load);
  if (!Written || !Read || Written->getOperand(1) != Read->getOperand(1) ||
      Evolution.isKnownNonPositive(Read->getOperand(1)))
    return false;
  Checks.push_back(
      {Evolution.getMinusSCEV(Written->getStart(), Read->getStart()),
       Read->getOperand(1), BytesOf(Writer), BytesOf(Load),
       Writer.comesBefore(&Load)});
  // A constant distance is most often a recurrence through memory.
  const auto *Known = dyn_cast<SCEVConstant>(Checks.back().Distance);
  return !Known || !Known->getAPInt().isStrictlyPositive();
}

/// Lanes with the same step and bound make nearly the same number of trips, so
/// they lose little by leaving the main loop together. Its branches are then
/// scalar, and each trip has the lanes that it had before, as a cross-lane
/// operation needs.
bool LoopCandidate::staysTogether() const {
  bool IsDivergent =
      S.get<UniformityInfoAnalysis>().hasDivergentTerminator(*L.getLoopLatch());
  bool IsRegular = all_of(Plan.Tests, [&](const TripTest &Test) {
    return isUniform(Test.Step) && isUniform(Test.Bound);
  });
  bool ChecksDiverge = any_of(Checks, [&](const OverlapCheck &Check) {
    return !isUniform(Check.Distance) || !isUniform(Check.Step);
  });
  bool CrossesLanes = any_of(Body, [](Instruction *I) {
    auto *Call = dyn_cast<CallBase>(I);
    return Call && Call->isConvergent();
  });
  return (IsDivergent && IsRegular) || ChecksDiverge || CrossesLanes;
}

/// Whether LLVM could work out \p V once it sees the trip before.
static bool mayBecomeConstant(const Value *V, const Loop &L,
                              unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 6;
  if (L.isLoopInvariant(V) || isa<LoadInst, FCmpInst>(V))
    return false;
  const auto &I = *cast<Instruction>(V);
  if (isa<PHINode>(I))
    return I.getParent() == L.getHeader();
  auto IsUnknown = [&](const Value *Operand) {
    return !isa<Constant>(Operand) && L.isLoopInvariant(Operand);
  };
  if (isa<ICmpInst>(I) && any_of(I.operand_values(), IsUnknown))
    return false;
  return Depth == MaxDepth ||
         any_of(I.operand_values(), [&](const Value *Operand) {
           return mayBecomeConstant(Operand, L, Depth + 1);
         });
}

/// Of two products, LLVM fuses the one with fewer uses. So no copy may change
/// the uses of one: by sharing it, or by no longer handing it out of the loop.
/// Nor may a copy lose a select that stands between a product and a sum, or
/// give a division another with the same divisor.
bool LoopCandidate::keepsFusions() const {
  Repeats Shared(L);
  return none_of(Body, [&](Instruction *I) {
    if (isa<PHINode>(I) || !I->getType()->isFPOrFPVectorTy())
      return false;
    if (mayShareReciprocal(*I) || mayRegroup(*I))
      return true;
    if (isa<SelectInst>(I) && any_of(drop_begin(I->operands()), mayFuse) &&
        mayBecomeConstant(I->getOperand(0), L))
      return true;
    auto IsOutside = [&](User *U) { return !L.contains(cast<Instruction>(U)); };
    // A phi keeps its use, unless it only takes a value on to the loop's exit.
    auto IsCarried = [&](User *U) {
      auto *Phi = dyn_cast<PHINode>(U);
      return Phi && !IsOutside(Phi) &&
             (Phi->getParent() != L.getHeader() ||
              !all_of(Phi->users(), IsOutside));
    };
    auto Leaves = [&](User *U) { return IsOutside(U) || isa<PHINode>(U); };
    bool UsesChange = Shared.mayRepeat(*I) || (any_of(I->users(), Leaves) &&
                                               none_of(I->users(), IsCarried));
    return UsesChange && any_of(I->uses(), [&](const Use &U) {
             return !IsOutside(U.getUser()) && mayFuse(U);
           });
  });
}

/// A guess: a window from x - 1 to x + 1 has no bound if x may overflow.
uint64_t LoopCandidate::likelyMostTrips() const {
  ScalarEvolution &Evolution = S.get<ScalarEvolutionAnalysis>();
  uint64_t Most = Evolution.getSmallConstantMaxTripCount(&L);
  if (!Most)
    Most = UINT32_MAX;
  for (const TripTest &Test : Plan.Tests) {
    const auto *Step = dyn_cast<SCEVConstant>(Test.Step);
    const auto *Way =
        dyn_cast<SCEVConstant>(Evolution.getMinusSCEV(Test.Bound, Test.First));
    if (Step && Way && Test.Predicate != ICmpInst::ICMP_NE)
      Most = std::min(Most, 2 + Way->getAPInt()
                                    .abs()
                                    .udiv(Step->getAPInt())
                                    .getLimitedValue(Most));
  }
  return Most;
}

unsigned
LoopCandidate::chooseCopies(const RegisterRoom::Registers &Room) const {
  unsigned Wanted = std::min<uint64_t>(
      S.F.getFnAttributeAsParsedInteger(UnrollLimitAttribute, DefaultCopies),
      MaxCopies);
  unsigned Scale = divideCeil(Wanted, DefaultCopies);
  unsigned Size =
      count_if(Body, [](Instruction *I) { return !isRenaming(*I); });
  // More loads overlap well enough, unless the search wants to try.
  if (Loads.size() > FewLoads && !S.F.hasFnAttribute(UnrollLimitAttribute))
    return 1;
  // Each load in flight holds its data, and often an address.
  int Dwords = 0;
  for (Instruction *Load : Loads)
    Dwords += dwordsOf(*Load, S.F.getDataLayout()) + 1;
  unsigned Copies =
      bit_floor(std::min<uint64_t>(Wanted, likelyMostTrips() / 2));
  while (Copies > 1 && (Copies * Size > Scale * MaxInstructions ||
                        Copies * Loads.size() > Scale * MaxLoads ||
                        int(Copies - 1) * Dwords > Room.Vgprs))
    Copies /= 2;
  return Copies;
}

/// LLVM's run-time unroller counts to the trips, rounded down to its factor.
static bool countsUnrolledTrips(const TripTest &Test) {
  auto RoundsToStep = [&](const SCEV *Part) {
    const auto *Quotient = dyn_cast<SCEVUDivExpr>(Part);
    return Quotient && isa<SCEVConstant>(Test.Step) &&
           Quotient->getRHS() == Test.Step;
  };
  return Test.Predicate == ICmpInst::ICMP_NE &&
         (SCEVExprContains(Test.First, RoundsToStep) ||
          SCEVExprContains(Test.Bound, RoundsToStep));
}

bool LoopCandidate::analyse(std::optional<RegisterRoom> &Room,
                            unsigned &CountedLoops) {
  BasicBlock *Latch = L.getLoopLatch();
  // The copies are joined by casts, which take no aggregate.
  auto IsAggregate = [](PHINode &Phi) {
    return Phi.getType()->isAggregateType();
  };
  if (!Latch || L.getExitingBlock() != Latch || !L.getLoopPredecessor() ||
      any_of(L.getHeader()->phis(), IsAggregate) ||
      !all_of(L.blocks(), [](BasicBlock *Block) {
        return isa<BranchInst>(Block->getTerminator());
      }))
    return false;
  LoopBlocksRPO Order(&L);
  Order.perform(&S.get<LoopAnalysis>());
  if (containsIrreducibleCFG<const BasicBlock *>(Order, S.get<LoopAnalysis>()))
    return false;
  Plan.Blocks.assign(Order.begin(), Order.end());
  for (BasicBlock *Block : Plan.Blocks)
    append_range(Body, make_pointer_range(*Block));
  if (Body.size() > MaxCopies * MaxInstructions / DefaultCopies ||
      none_of(Body, [](Instruction *I) { return I->mayReadFromMemory(); }))
    return false;
  for (Instruction *I : Body) {
    if (isVectorLoad(*I, S.get<UniformityInfoAnalysis>()))
      Loads.push_back(I);
    else if (isWriter(*I))
      Writers.push_back(I);
  }
  if (Loads.empty() || Loads.size() > MaxLoads)
    return false;

  // A bare `#pragma unroll` that is still here is one that LLVM could not meet.
  if ((hasUnrollTransformation(&L) & TM_Disable) ||
      getOptionalIntLoopAttribute(&L, "llvm.loop.unroll.count"))
    return decline("its unrolling is already settled, by a pragma or by LLVM");
  if (any_of(Body, [](Instruction *I) {
        auto *Call = dyn_cast<CallBase>(I);
        return stopsLoads(*I) || isa<AllocaInst>(I) ||
               (Call && Call->cannotDuplicate());
      }))
    return decline("it has a volatile or atomic access, a barrier or a call");
  if (++CountedLoops > MaxCountedLoops)
    return decline("the function has too many such loops");
  Plan.Tests = tripTestsOf(L, S.get<ScalarEvolutionAnalysis>());
  if (Plan.Tests.empty())
    return decline("its end cannot be told ahead");
  if (any_of(Plan.Tests, countsUnrolledTrips))
    return decline("LLVM has unrolled it");
  findEarlyLoads();
  if (Loads.empty())
    return decline("each load needs what an earlier one has read");
  for (Instruction *Load : Loads)
    for (Instruction *Writer : Writers)
      if (mayOverlap(*Writer, *Load) && !addOverlapCheck(*Writer, *Load))
        return decline("a store may change what a later trip loads");
  if (!keepsFusions())
    return decline("LLVM might fuse other float operations");
  if (!Room)
    Room.emplace(S);
  RegisterRoom::Registers Least = (*Room)[Latch];
  for (BasicBlock *Block : Plan.Blocks)
    Least.Vgprs = std::min(Least.Vgprs, (*Room)[Block].Vgprs);
  Plan.Copies = chooseCopies(Least);
  if (Plan.Copies < 2)
    return decline("it has enough loads or work, or too few free registers");

  SCEVExpander Expander(S.get<ScalarEvolutionAnalysis>(), "unroll");
  SmallVector<const SCEV *> Needed;
  for (const TripTest &Test : Plan.Tests)
    Needed.append({Test.First, Test.Step, Test.Bound});
  for (const OverlapCheck &Check : Checks)
    Needed.append({Check.Distance, Check.Step});
  Plan.StaysTogether = staysTogether();
  Plan.WaveSize = waveSizeOf(S.F, &S.Target);
  return all_of(Needed, [&](const SCEV *Expression) {
    return Expander.isSafeToExpandAt(Expression,
                                     L.getLoopPredecessor()->getTerminator());
  });
}

/// Whether no store of a trip of the main loop lands on a later load of it.
/// The whole stretch between the loads counts, as other lanes read there.
static Value *emitCheck(IRBuilder<> &Builder, SCEVExpander &Expander,
                        const OverlapCheck &Check, unsigned Copies) {
  constexpr uint64_t MaxStep = 1ULL << 40;
  auto Expand = [&](const SCEV *S) {
    return Builder.CreateSExt(
        Expander.expandCodeFor(S, S->getType(), Builder.GetInsertPoint()),
        Builder.getInt64Ty());
  };
  Value *Distance = Expand(Check.Distance), *Step = Expand(Check.Step);
  Value *StepIsSane = Builder.CreateICmpULT(
      Builder.CreateSub(Step, Builder.getInt64(Check.StoreBytes)),
      Builder.getInt64(MaxStep));
  uint64_t Nearest = Check.StoreComesFirst ? 1 - Check.StoreBytes : 1;
  Value *Stretch =
      Builder.CreateAdd(Builder.CreateMul(Step, Builder.getInt64(Copies)),
                        Builder.getInt64(Check.LoadBytes - Nearest));
  Value *IsOutside = Builder.CreateICmpUGE(
      Builder.CreateSub(Distance, Builder.getInt64(Nearest)), Stretch);
  return Builder.CreateAnd(IsOutside, StepIsSane);
}

void LoopCandidate::emitEntry() {
  DominatorTree &Dominators = S.get<DominatorTreeAnalysis>();
  LoopInfo &Loops = S.get<LoopAnalysis>();
  BasicBlock *Preheader = L.getLoopPreheader();
  if (!Preheader)
    Preheader = InsertPreheaderForLoop(&L, &Dominators, &Loops, nullptr,
                                       /*PreserveLCSSA=*/false);
  formDedicatedExitBlocks(&L, &Dominators, &Loops, nullptr,
                          /*PreserveLCSSA=*/false);
  SCEVExpander Expander(S.get<ScalarEvolutionAnalysis>(), "unroll",
                        /*PreserveLCSSA=*/false);
  IRBuilder<> Builder(Preheader->getTerminator());
  Plan.MayEnter = nullptr;
  auto Require = [&](Value *Condition) {
    Plan.MayEnter = Plan.MayEnter
                        ? Builder.CreateLogicalAnd(Plan.MayEnter, Condition)
                        : Condition;
  };
  for (TripTest &Test : Plan.Tests)
    Require(Test.emitEntry(Builder, Expander, Plan.Copies));
  for (const OverlapCheck &Check : Checks)
    Require(emitCheck(Builder, Expander, Check, Plan.Copies));
  S.report(*L.getHeader()->getTerminator(),
           "unrolled a loop " + Twine(Plan.Copies) + " times, to have " +
               Twine(Plan.Copies * Loads.size()) + " loads in flight");
}

/// Comes before all analyses of values, which it would outdate.
static void narrowCounters(Step &S, const Loop &L) {
  for (WeakVH &Phi :
       SmallVector<WeakVH>(make_pointer_range(L.getHeader()->phis())))
    if (PHINode *Counter =
            Phi ? narrowCounter(*cast<PHINode>(Phi), L) : nullptr)
      S.report(*Counter, "made a loop's counter 32 bits wide");
}

void tandem::unrollLoads(Step &S) {
  // A convergence token ties an operation to its loop, and forbids a ballot
  // that has none.
  if (S.F.hasOptSize() || S.F.size() == 1 ||
      any_of(instructions(S.F), IsaPred<ConvergenceControlInst>))
    return;
  std::optional<RegisterRoom> Room;
  unsigned CountedLoops = 0;
  std::vector<LoopCandidate> Chosen;
  SmallVector<Loop *, 4> Loops = S.get<LoopAnalysis>().getLoopsInPreorder();
  erase_if(Loops, [](Loop *L) { return !L->isInnermost(); });
  for (Loop *L : Loops)
    narrowCounters(S, *L);
  for (Loop *L : Loops)
    if (LoopCandidate Candidate(S, *L); Candidate.analyse(Room, CountedLoops))
      Chosen.push_back(std::move(Candidate));

  // One loop's entry test may read another's results, so the order matters.
  for (LoopCandidate &Candidate : Chosen)
    Candidate.emitEntry();
  for (LoopCandidate &Candidate : Chosen)
    formLCSSA(*Candidate.Plan.L, S.get<DominatorTreeAnalysis>(),
              &S.get<LoopAnalysis>(), nullptr);
  for (LoopCandidate &Candidate : Chosen)
    emitMainLoop(Candidate.Plan);
}
