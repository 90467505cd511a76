//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Compares a loop's counter with a bound that is moved in by several steps.
///
/// If counter + span < bound in unbounded integers, no value in between wraps
/// or fails the test. The bound is moved with saturation, so the answer errs
/// only towards no, and the original loop does the remaining trips.
//===----------------------------------------------------------------------===//

#include "TripTests.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

static constexpr unsigned MaxTests = 3;

PHINode *tandem::narrowCounter(PHINode &Phi, const Loop &L) {
  BasicBlock *Latch = L.getLoopLatch(), *Before = L.getLoopPredecessor();
  if (!Latch || !Before || Phi.getNumIncomingValues() != 2 ||
      !Phi.getType()->isIntegerTy(64) || !Phi.hasOneUse())
    return nullptr;
  Value *Next = Phi.getIncomingValueForBlock(Latch), *Step = nullptr;
  Instruction *Cut = nullptr;
  auto Signed = m_AShr(m_OneUse(m_Shl(m_Specific(&Phi), m_SpecificInt(32))),
                       m_SpecificInt(32));
  auto Unsigned = m_And(m_Specific(&Phi), m_SpecificInt(UINT32_MAX));
  if (!match(Next, m_c_Add(m_CombineAnd(m_CombineOr(Signed, Unsigned),
                                        m_Instruction(Cut)),
                           m_Value(Step))) ||
      !L.isLoopInvariant(Step))
    return nullptr;

  IRBuilder<> Builder(Before->getTerminator());
  Type *Int = Builder.getInt32Ty();
  Value *First = Builder.CreateTrunc(Phi.getIncomingValueForBlock(Before), Int);
  Step = Builder.CreateTrunc(Step, Int);
  Builder.SetInsertPoint(&Phi);
  PHINode *Counter = Builder.CreatePHI(Int, 2, "counter");
  Builder.SetInsertPoint(cast<Instruction>(Next));
  Value *Sum = Builder.CreateAdd(Counter, Step);
  Counter->addIncoming(First, Before);
  Counter->addIncoming(Sum, Latch);

  SmallVector<WeakTrackingVH> MaybeDead;
  for (User *U : Next->users())
    if (isa<TruncInst>(U) && U->getType() == Int) {
      U->replaceAllUsesWith(Sum);
      MaybeDead.push_back(U);
    }
  Builder.SetInsertPoint(Cut);
  Cut->replaceAllUsesWith(Builder.CreateIntCast(
      Counter, Phi.getType(), Cut->getOpcode() == Instruction::AShr));
  MaybeDead.push_back(Cut);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(MaybeDead);
  return Counter;
}

/// \p Counter, if it is the next value of a phi and no flag forbids a wrap.
/// One that only counts trips may wrap, and often starts one step below zero.
static Instruction *wrappingIncrement(Value *Counter, bool IsSigned,
                                      const Loop &L) {
  auto *Sum = dyn_cast<AddOperator>(Counter);
  if (!Sum || Sum->getType()->getIntegerBitWidth() >= 64 ||
      (IsSigned ? Sum->hasNoSignedWrap() : Sum->hasNoUnsignedWrap()))
    return nullptr;
  bool Advances = any_of(L.getHeader()->phis(), [&](PHINode &Phi) {
    return Phi.getIncomingValueForBlock(L.getLoopLatch()) == Sum &&
           is_contained(Sum->operand_values(), &Phi) &&
           (!Phi.hasOneUse() || Sum->hasNUsesOrMore(3));
  });
  return Advances ? cast<Instruction>(Sum) : nullptr;
}

/// Adds the tests that together say whether \p Condition is \p Wanted.
static bool collect(Value *Condition, bool Wanted, const Loop &L,
                    ScalarEvolution &Evolution,
                    SmallVectorImpl<TripTest> &Tests) {
  Value *A = nullptr, *B = nullptr;
  if (Wanted ? match(Condition, m_LogicalAnd(m_Value(A), m_Value(B)))
             : match(Condition, m_LogicalOr(m_Value(A), m_Value(B))))
    return collect(A, Wanted, L, Evolution, Tests) &&
           collect(B, Wanted, L, Evolution, Tests);

  auto *Compare = dyn_cast<ICmpInst>(Condition);
  if (!Compare || !L.contains(Compare) || Tests.size() == MaxTests ||
      !Compare->getOperand(0)->getType()->isIntegerTy())
    return false;
  ICmpInst::Predicate Predicate =
      Wanted ? Compare->getPredicate() : Compare->getInversePredicate();
  const SCEV *Left = Evolution.getSCEV(Compare->getOperand(0)),
             *Bound = Evolution.getSCEV(Compare->getOperand(1));
  unsigned CounterIndex = Evolution.isLoopInvariant(Left, &L);
  if (CounterIndex) {
    std::swap(Left, Bound);
    Predicate = ICmpInst::getSwappedPredicate(Predicate);
  }
  const auto *Counter = dyn_cast<SCEVAddRecExpr>(Left);
  if (!Counter || Counter->getLoop() != &L || !Counter->isAffine() ||
      !Evolution.isLoopInvariant(Bound, &L) || Predicate == ICmpInst::ICMP_EQ)
    return false;

  const SCEV *Step = Counter->getStepRecurrence(Evolution);
  bool GoesDown = Predicate == ICmpInst::ICMP_NE
                      ? Evolution.isKnownNegative(Step)
                      : ICmpInst::isGT(Predicate) || ICmpInst::isGE(Predicate);
  if (GoesDown)
    Step = Evolution.getNegativeSCEV(Step);
  Tests.push_back({Compare, CounterIndex, Predicate, Counter->getStart(), Step,
                   Bound, GoesDown});
  if (Predicate != ICmpInst::ICMP_NE && !GoesDown)
    Tests.back().Increment = wrappingIncrement(
        Compare->getOperand(CounterIndex), ICmpInst::isSigned(Predicate), L);
  return !Evolution.isKnownNonPositive(Step);
}

SmallVector<TripTest, 2> tandem::tripTestsOf(const Loop &L,
                                             ScalarEvolution &Evolution) {
  auto *Branch = cast<BranchInst>(L.getLoopLatch()->getTerminator());
  SmallVector<TripTest, 2> Tests;
  if (!collect(Branch->getCondition(), Branch->getSuccessor(0) == L.getHeader(),
               L, Evolution, Tests))
    Tests.clear();
  return Tests;
}

/// What the counter is compared with, to pass \p Span further on.
static Value *emitLimit(IRBuilder<> &Builder, const TripTest &Test,
                        Value *Bound, Value *Span) {
  if (Test.Predicate == ICmpInst::ICMP_NE)
    return Span;
  return Test.GoesDown ? Builder.CreateAdd(Bound, Span)
                       : Builder.CreateSub(Bound, Span);
}

static Value *emitTest(IRBuilder<> &Builder, const TripTest &Test,
                       Value *Counter, Value *Bound, Value *Limit) {
  if (Test.Predicate != ICmpInst::ICMP_NE)
    return Builder.CreateICmp(Test.Predicate, Counter, Limit);
  Value *Distance = Test.GoesDown ? Builder.CreateSub(Counter, Bound)
                                  : Builder.CreateSub(Bound, Counter);
  return Builder.CreateICmpUGT(Distance, Limit);
}

Value *TripTest::emitEntry(IRBuilder<> &Builder, SCEVExpander &Expander,
                           unsigned Trips) {
  assert(Trips >= 2 && "nothing to tell ahead");
  auto *Ty = cast<IntegerType>(Step->getType());
  auto Expand = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, Ty, Builder.GetInsertPoint());
  };
  Value *Start = Expand(First), *Size = Expand(Step), *End = Expand(Bound);
  auto LimitAfter = [&](unsigned Steps) {
    return emitLimit(Builder, *this, End,
                     Builder.CreateMul(Size, ConstantInt::get(Ty, Steps)));
  };
  Limit = LimitAfter(Trips - 1);
  // A step that is negative or huge would make the span wrap.
  Value *NothingWraps = Builder.CreateICmpULE(
      Size,
      Builder.getInt(APInt::getSignedMaxValue(Ty->getBitWidth()).udiv(Trips)));
  if (Predicate != ICmpInst::ICMP_NE)
    NothingWraps = Builder.CreateAnd(
        Builder.CreateICmp(ICmpInst::getNonStrictPredicate(Predicate), Limit,
                           End),
        NothingWraps);
  if (Increment) {
    // One step before the first tested value, and one past the bound.
    ICmpInst::Predicate AtMost = ICmpInst::getNonStrictPredicate(Predicate);
    for (Value *From : {Builder.CreateSub(Start, Size), End})
      NothingWraps = Builder.CreateAnd(
          Builder.CreateICmp(AtMost, From, Builder.CreateAdd(From, Size)),
          NothingWraps);
  }
  return Builder.CreateAnd(
      emitTest(Builder, *this, Start, End, LimitAfter(Trips - 2)),
      NothingWraps);
}

Value *TripTest::emitAgain(IRBuilder<> &Builder, const ICmpInst &Copy) const {
  assert(Limit && "emitEntry() comes first");
  return emitTest(Builder, *this, Copy.getOperand(CounterIndex),
                  Copy.getOperand(1 - CounterIndex), Limit);
}
