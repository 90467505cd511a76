//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Repairs two DAG combines of floats.
///
/// To save a literal, `x != K ? y : K` becomes `x != K ? y : x` even where a
/// NaN counts as equal. And two products of halves become v_dot2 even where
/// variable indices may choose the same lane twice.
//===----------------------------------------------------------------------===//

#include "Hiding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

/// The predicate with which \p Condition compares one value with \p Bound. The
/// DAG merges several comparisons, as a predicate is a set of four outcomes.
static std::optional<unsigned> predicateOf(Value *Condition, Value *Bound,
                                           Value *&Compared,
                                           unsigned Depth = 0) {
  if (auto *Compare = dyn_cast<FCmpInst>(Condition)) {
    bool Swapped = Compare->getOperand(0) == Bound;
    FCmpInst::Predicate Predicate =
        Swapped ? Compare->getSwappedPredicate() : Compare->getPredicate();
    Value *Other = Compare->getOperand(Swapped);
    bool TestsNan =
        Predicate == FCmpInst::FCMP_ORD || Predicate == FCmpInst::FCMP_UNO;
    if (Compare->hasNoNaNs() || (Compared && Compared != Other) ||
        (!TestsNan && Compare->getOperand(!Swapped) != Bound))
      return std::nullopt;
    Compared = Other;
    return Predicate;
  }
  if (++Depth > MaxAnalysisRecursionDepth)
    return std::nullopt;
  Value *A, *B;
  if (match(Condition, m_Not(m_Value(A)))) {
    std::optional<unsigned> Inverse = predicateOf(A, Bound, Compared, Depth);
    return Inverse ? std::optional(*Inverse ^ FCmpInst::FCMP_TRUE) : Inverse;
  }
  if (!match(Condition, m_LogicalOp(m_Value(A), m_Value(B))))
    return std::nullopt;
  std::optional<unsigned> Left = predicateOf(A, Bound, Compared, Depth);
  std::optional<unsigned> Right = predicateOf(B, Bound, Compared, Depth);
  if (!Left || !Right)
    return std::nullopt;
  return match(Condition, m_LogicalAnd()) ? *Left & *Right : *Left | *Right;
}

/// Whether \p V is a constant that LLVM would rather not encode twice.
static bool isLiteral(const Value *V) {
  const APFloat *Splat;
  if (!match(V, m_APFloat(Splat)))
    return isa<Constant>(V) && V->getType()->isFPOrFPVectorTy();
  int Exponent = Splat->getExactLog2Abs();
  return Splat->isNormal() && (Exponent < -1 || Exponent > 2);
}

/// Whether \p V widens a lane of a pair of halves that a variable chooses.
static bool isVariableLane(const Value *V) {
  Value *Pair, *Index;
  return match(V, m_FPExt(m_ExtractElt(m_Value(Pair), m_Value(Index)))) &&
         !isa<Constant>(Index) &&
         Pair->getType() ==
             FixedVectorType::get(Type::getHalfTy(V->getContext()), 2);
}

void tandem::repairNanSelects(BasicBlock &Block, Repair &R) {
  for (Instruction &I : Block) {
    if (!isa<SelectInst>(I))
      continue;
    for (auto [Arm, Faulty] :
         {std::pair{1, FCmpInst::FCMP_UEQ}, std::pair{2, FCmpInst::FCMP_ONE}})
      if (Value *Compared = nullptr;
          isLiteral(I.getOperand(Arm)) &&
          predicateOf(I.getOperand(0), I.getOperand(Arm), Compared) ==
              unsigned(Faulty)) {
        R.report(I, "kept LLVM from selecting a NaN in place of a constant");
        hide(I.getOperandUse(Arm));
      }
  }
}

void tandem::repairDot2Lanes(BasicBlock &Block, Repair &R) {
  for (Instruction &I : Block)
    if ((I.getOpcode() == Instruction::FMul ||
         match(&I, m_Intrinsic<Intrinsic::fma>()) ||
         match(&I, m_Intrinsic<Intrinsic::fmuladd>())) &&
        isVariableLane(I.getOperand(0)) && isVariableLane(I.getOperand(1))) {
      R.report(I,
               "kept a product of lanes that variables choose out of a dot2");
      hide(cast<Instruction>(I.getOperand(0))->getOperandUse(0));
    }
}
