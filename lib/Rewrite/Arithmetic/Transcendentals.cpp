//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Rules that leave out the scaling around v_log_f32 and v_exp_f32.
///
/// These flush denormals, so LLVM adds five instructions to each. They are idle
/// where no denormal can arise, or where the result is then discarded:
///
///   x > 0.008 ? exp2(log2(x) / 3) : y
//===----------------------------------------------------------------------===//

#include "../Rule.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include <cfloat>
#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

static constexpr unsigned MostSteps = 32;

namespace {
/// Holds a float unless it is a NaN.
struct Interval {
  double Low = -INFINITY, High = INFINITY;

  /// Leaves room for rounding, also in an order that fast math prefers.
  Interval loosened() const {
    if (std::isnan(Low) || std::isnan(High))
      return {};
    auto Below = [](double X) {
      X = std::min<double>(X, FLT_MAX);
      X -= std::abs(X) / 1024 + FLT_MIN;
      return X < -FLT_MAX ? -INFINITY : X;
    };
    return {Below(Low), -Below(-High)};
  }
  Interval operator-() const { return {-High, -Low}; }
  Interval operator|(Interval B) const {
    return {std::min(Low, B.Low), std::max(High, B.High)};
  }
  Interval operator&(Interval B) const {
    return {std::max(Low, B.Low), std::min(High, B.High)};
  }
  Interval operator+(Interval B) const {
    Interval A = loosened();
    B = B.loosened();
    return Interval{A.Low + B.Low, A.High + B.High}.loosened();
  }
  Interval operator*(Interval B) const {
    double Ends[] = {Low * B.Low, Low * B.High, High * B.Low, High * B.High};
    if (any_of(Ends, [](double X) { return std::isnan(X); }))
      return {};
    return Interval{*min_element(Ends), *max_element(Ends)}.loosened();
  }
};

/// Bounds floats in the runs in which the result of one instruction matters.
class Bounds {
public:
  Bounds(Instruction &At, Step &Pass);

  /// Of element \p Lane, which is 0 for a scalar.
  Interval of(Value *V, unsigned Lane) {
    Steps = 0;
    Element = Lane;
    return find(V, Lane);
  }

private:
  Interval find(Value *V, unsigned Lane);
  Interval ofInstruction(Instruction &I, unsigned Lane);
  Interval ofIntrinsic(IntrinsicInst &Call, unsigned Lane);
  std::optional<bool> outcomeOf(FCmpInst &Compare, unsigned Lane);

  Instruction &At;
  Step &Pass;
  /// Conditions of the selects that the result must pass, with their values.
  SmallDenseMap<Value *, bool> Guards;
  unsigned Steps = 0, Element = 0;
};
} // namespace

static bool keepsElementsApart(const Instruction &I) {
  return I.getType()->isFPOrFPVectorTy() &&
         (isa<BinaryOperator, UnaryOperator, SelectInst>(I) ||
          (isa<IntrinsicInst>(I) &&
           isTriviallyVectorizable(cast<IntrinsicInst>(I).getIntrinsicID())));
}

Bounds::Bounds(Instruction &At, Step &Pass) : At(At), Pass(Pass) {
  Instruction *Result = &At;
  for (unsigned N = 0; N != MostSteps && Result->hasOneUse(); ++N) {
    Instruction *User = Result->user_back();
    if (!keepsElementsApart(*User))
      break;
    if (auto *Select = dyn_cast<SelectInst>(User))
      Guards[Select->getCondition()] = Select->getTrueValue() == Result;
    Result = User;
  }
}

std::optional<bool> Bounds::outcomeOf(FCmpInst &Compare, unsigned Lane) {
  if (auto Guard = Guards.find(&Compare);
      Guard != Guards.end() &&
      (Lane == Element || !Compare.getType()->isVectorTy()))
    return Guard->second;
  for (User *U : Compare.users())
    if (auto *Branch = dyn_cast<BranchInst>(U))
      for (unsigned Side : {0, 1})
        if (Pass.get<DominatorTreeAnalysis>().dominates(
                BasicBlockEdge(Branch->getParent(), Branch->getSuccessor(Side)),
                At.getParent()))
          return Side == 0;
  return std::nullopt;
}

static std::optional<double> numberIn(Value *V, unsigned Lane) {
  auto *C = dyn_cast<Constant>(V);
  auto *Number = dyn_cast_or_null<ConstantFP>(
      C && C->getType()->isVectorTy() ? C->getAggregateElement(Lane) : C);
  if (!Number || Number->isNaN())
    return std::nullopt;
  return Number->getValue().convertToDouble();
}

Interval Bounds::ofIntrinsic(IntrinsicInst &Call, unsigned Lane) {
  auto Operand = [&](unsigned N) { return find(Call.getArgOperand(N), Lane); };
  switch (Call.getIntrinsicID()) {
  case Intrinsic::fma:
  case Intrinsic::fmuladd:
    if (Call.getArgOperand(0) == Call.getArgOperand(1))
      return Interval{0, INFINITY} + Operand(2);
    return Operand(0) * Operand(1) + Operand(2);
  case Intrinsic::fabs: {
    Interval X = Operand(0);
    return {std::max({X.Low, -X.High, 0.0}), std::max(X.High, -X.Low)};
  }
  case Intrinsic::maxnum:
  case Intrinsic::minnum: {
    // Either operand may be a NaN, which gives the other.
    Interval Range = Operand(0) | Operand(1);
    if (std::optional<double> Limit = numberIn(Call.getArgOperand(1), Lane))
      (Call.getIntrinsicID() == Intrinsic::maxnum ? Range.Low : Range.High) =
          *Limit;
    return Range;
  }
  case Intrinsic::log2:
  case Intrinsic::amdgcn_log: {
    Interval X = Operand(0);
    if (X.Low < FLT_MIN || X.High < X.Low)
      return {};
    return {std::floor(std::log2(X.Low)) - 1,
            std::floor(std::log2(X.High)) + 2};
  }
  case Intrinsic::exp2:
  case Intrinsic::amdgcn_exp2:
    return {0, INFINITY};
  default:
    return {};
  }
}

Interval Bounds::ofInstruction(Instruction &I, unsigned Lane) {
  auto Operand = [&](unsigned N) { return find(I.getOperand(N), Lane); };
  uint64_t Index;
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return ofIntrinsic(*Call, Lane);
  if (match(&I, m_ExtractElt(m_Value(), m_ConstantInt(Index))))
    return find(I.getOperand(0), Index);
  if (match(&I, m_InsertElt(m_Value(), m_Value(), m_ConstantInt(Index))))
    return Index == Lane ? find(I.getOperand(1), 0) : Operand(0);
  switch (I.getOpcode()) {
  case Instruction::FNeg:
    return -Operand(0);
  case Instruction::FAdd:
    return Operand(0) + Operand(1);
  case Instruction::FSub:
    return Operand(0) + -Operand(1);
  case Instruction::FMul:
    return I.getOperand(0) == I.getOperand(1) ? Interval{0, INFINITY}
                                              : Operand(0) * Operand(1);
  case Instruction::Select:
    return Operand(1) | Operand(2);
  default:
    return {};
  }
}

Interval Bounds::find(Value *V, unsigned Lane) {
  if (std::optional<double> Number = numberIn(V, Lane))
    return {*Number, *Number};
  if (isa<Constant>(V) || ++Steps > MostSteps)
    return {};
  Interval Range;
  if (auto *I = dyn_cast<Instruction>(V))
    Range = ofInstruction(*I, Lane);
  if (V->hasNUsesOrMore(MostSteps))
    return Range;
  for (User *U : V->users()) {
    auto *Compare = dyn_cast<FCmpInst>(U);
    std::optional<double> Limit =
        Compare ? numberIn(Compare->getOperand(1), Lane) : std::nullopt;
    std::optional<bool> Holds =
        Limit ? outcomeOf(*Compare, Lane) : std::nullopt;
    if (!Holds)
      continue;
    // A predicate has a bit for each of "less" and "greater".
    unsigned Predicate =
        *Holds ? Compare->getPredicate() : Compare->getInversePredicate();
    Range =
        Range & Interval{Predicate & FCmpInst::FCMP_OLT ? -INFINITY : *Limit,
                         Predicate & FCmpInst::FCMP_OGT ? INFINITY : *Limit};
  }
  return Range;
}

static bool isScaled(const Instruction &I, Intrinsic::ID Id) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getIntrinsicID() == Id &&
         I.getType()->getScalarType()->isFloatTy() &&
         I.getFunction()->getDenormalMode(APFloat::IEEEsingle()) ==
             DenormalMode::getIEEE();
}

static bool operandIsAtLeast(Instruction &I, double Least, Step &Pass) {
  auto *Vector = dyn_cast<FixedVectorType>(I.getType());
  Bounds Known(I, Pass);
  return all_of(seq(Vector ? Vector->getNumElements() : 1), [&](unsigned Lane) {
    return Known.of(I.getOperand(0), Lane).Low >= Least;
  });
}

static Value *unscaled(Instruction &I, Intrinsic::ID Id, IRBuilder<> &Builder) {
  auto *Vector = dyn_cast<FixedVectorType>(I.getType());
  if (!Vector)
    return Builder.CreateUnaryIntrinsic(Id, I.getOperand(0));
  Value *Result = PoisonValue::get(Vector);
  for (unsigned Lane : seq(Vector->getNumElements()))
    Result = Builder.CreateInsertElement(
        Result,
        Builder.CreateUnaryIntrinsic(
            Id, Builder.CreateExtractElement(I.getOperand(0), Lane)),
        Lane);
  return Result;
}

Value *tandem::unscaleLogarithm(Instruction &I, Rewriter &R) {
  return isScaled(I, Intrinsic::log2) && operandIsAtLeast(I, FLT_MIN, R.Pass)
             ? unscaled(I, Intrinsic::amdgcn_log, R.Builder)
             : nullptr;
}

/// Whether a denormal in \p I would round away, as in 1 + exp2(x).
static bool isOnlyAddedToMore(Instruction &I) {
  return all_of(I.users(), [&](User *U) {
    const APFloat *Addend;
    return match(U, m_c_FAdd(m_Specific(&I), m_APFloat(Addend))) &&
           !cast<Instruction>(U)->hasAllowReassoc() &&
           std::abs(Addend->convertToDouble()) >= 0x1p-100;
  });
}

Value *tandem::unscaleExponential(Instruction &I, Rewriter &R) {
  return isScaled(I, Intrinsic::exp2) &&
                 (isOnlyAddedToMore(I) || operandIsAtLeast(I, -126, R.Pass))
             ? unscaled(I, Intrinsic::amdgcn_exp2, R.Builder)
             : nullptr;
}
