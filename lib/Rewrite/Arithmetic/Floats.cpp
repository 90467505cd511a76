//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Rules that leave out conversions between float types.
//===----------------------------------------------------------------------===//

#include "../Rule.h"
#include "tandem/Memory/Fusion.h"
#include "tandem/Repair/Fences.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

/// FP64 takes 32 cycles, and a float's exponent or integer part needs none.
Value *tandem::readFloatItself(Instruction &I, Rewriter &R) {
  Value *X;
  auto Widened = m_FPExt(m_Value(X));
  bool IsExponent =
      match(&I, m_ExtractValue<1>(m_Intrinsic<Intrinsic::frexp>(Widened))) ||
      match(&I, m_Intrinsic<Intrinsic::amdgcn_frexp_exp>(Widened));
  if (!IsExponent &&
      !match(&I, m_CombineOr(m_FPToSI(Widened), m_FPToUI(Widened))))
    return nullptr;
  if (!X->getType()->getScalarType()->isFloatTy() ||
      !I.getType()->isIntOrIntVectorTy(32))
    return nullptr;
  IRBuilder<> &Builder = R.Builder;
  if (!IsExponent)
    return Builder.CreateCast(cast<CastInst>(I).getOpcode(), X, I.getType());
  // The conversion flushed denormals.
  if (R.Pass.F.getDenormalMode(APFloat::IEEEsingle()) !=
      DenormalMode::getIEEE())
    X = Builder.CreateUnaryIntrinsic(Intrinsic::canonicalize, X);
  return Builder.CreateExtractValue(
      Builder.CreateIntrinsic(Intrinsic::frexp, {X->getType(), I.getType()},
                              {X}),
      1);
}

static bool isFma(const Value *V) {
  return match(V, m_CombineOr(m_Intrinsic<Intrinsic::fma>(),
                              m_Intrinsic<Intrinsic::fmuladd>()));
}

/// Whether \p V is a float operation that LLVM must compute as it is written.
static bool isStrict(const Value *V, const TargetMachine &Target) {
  return Target.Options.AllowFPOpFusion != FPOpFusion::Fast &&
         isa<BinaryOperator>(V) && isa<FPMathOperator>(V) &&
         cast<Instruction>(V)->getFastMathFlags().none();
}

/// Whether \p Product starts a chain of FMAs that LLVM may put in another
/// order.
static bool startsLooseChain(const Instruction &Product) {
  constexpr unsigned LongestChain = 64;
  const Instruction *Last = &Product;
  for (unsigned N = 0; N != LongestChain; ++N) {
    if (!Last->hasOneUse())
      return false;
    bool IsAddend = Last->use_begin()->getOperandNo() == 2;
    Last = Last->user_back();
    if (!IsAddend || !isFma(Last))
      return isa<FPMathOperator>(Last) && Last->hasAllowReassoc();
  }
  return true;
}

/// Whether \p I is an operation that rounds alone, so that an FMA can stand in.
static bool roundsAlone(const Instruction &I, const TargetMachine &Target) {
  bool IsProduct = I.getOpcode() == Instruction::FMul;
  if ((!IsProduct && I.getOpcode() != Instruction::FAdd &&
       I.getOpcode() != Instruction::FSub) ||
      !I.getType()->getScalarType()->isFloatTy() || I.hasAllowReassoc() ||
      I.hasNoSignedZeros())
    return false;
  auto FoldsAway = [&](Value *V) {
    return match(V, m_AnyZeroFP()) ||
           (IsProduct && match(V, m_CombineOr(m_FPOne(), m_SpecificFP(-1))));
  };
  auto MayFuse = [&](const Use &U) {
    return !(isStrict(U.get(), Target) && isStrict(U.getUser(), Target)) &&
           mayFuse(U);
  };
  return none_of(I.operands(), FoldsAway) && none_of(I.operands(), MayFuse) &&
         none_of(I.uses(), MayFuse) && !(IsProduct && startsLooseChain(I));
}

/// Whether \p V converts a half for \p User, and will have no other job.
static bool isSpareConversion(Value *V, const Instruction &User, Rewriter &R) {
  // Four FMAs cost as much as a conversion and four halves of pairs.
  if (!isa<Instruction>(V) || V->hasNUsesOrMore(4) || R.isUniform(V) ||
      !all_of(V->users(), [&](llvm::User *U) {
        return U == &User || isFma(U) ||
               roundsAlone(*cast<Instruction>(U), R.Pass.Target);
      }))
    return false;
  auto &I = *cast<Instruction>(V);
  if (Value *X; match(&I, m_CombineOr(m_FNeg(m_Value(X)), m_FAbs(m_Value(X)))))
    return isSpareConversion(X, I, R) && I.getParent() == User.getParent();
  auto *Conversion = dyn_cast<FPExtInst>(&I);
  if (Value *Vector;
      match(&I, m_ExtractElt(m_Value(Vector), m_ConstantInt())) &&
      all_of(Vector->users(), IsaPred<ExtractElementInst>))
    Conversion = dyn_cast<FPExtInst>(Vector);
  return Conversion && Conversion->getParent() == User.getParent() &&
         Conversion->getSrcTy()->getScalarType()->isHalfTy();
}

/// v_fma_mix_f32 converts for free. h + y is h * 1 + y, and h * y is h * y +
/// -0.
Value *tandem::mixHalfIn(Instruction &I, Rewriter &R) {
  if (!isa<BinaryOperator>(I) || !I.getType()->isFPOrFPVectorTy() ||
      R.Pass.F.getFnAttribute("no-signed-zeros-fp-math").getValueAsBool() ||
      none_of(I.operand_values(),
              [&](Value *V) {
                return !isa<BinaryOperator, PHINode, LoadInst>(V) &&
                       isSpareConversion(V, I, R);
              }) ||
      !roundsAlone(I, R.Pass.Target))
    return nullptr;
  IRBuilder<> &Builder = R.Builder;
  Value *A = I.getOperand(0), *B = I.getOperand(1);
  if (I.getOpcode() == Instruction::FMul)
    return Builder.CreateFMA(A, B, ConstantFP::getNegativeZero(I.getType()));
  if (I.getOpcode() == Instruction::FSub)
    B = Builder.CreateFNeg(B);
  // A constant is the addend, as LLVM would fold it with the factor.
  if (isa<Constant>(A))
    std::swap(A, B);
  auto *Sum =
      cast<CallInst>(Builder.CreateFMA(A, ConstantFP::get(I.getType(), 1), B));
  hide(Sum->getArgOperandUse(1));
  return Sum;
}
