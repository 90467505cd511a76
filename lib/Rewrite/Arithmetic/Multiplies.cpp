//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Rules that avoid the 32-bit multiplier, which runs at a quarter of the rate.
///
/// None emits the 64-bit form of llvm.amdgcn.mul.u24, whose masks LLVM can
/// drop.
//===----------------------------------------------------------------------===//

#include "Multiplies.h"
#include "Ranges.h"
#include "tandem/Model/Parameters.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

Value *tandem::createMul24(IRBuilder<> &Builder, Value *A, Value *B,
                           bool Signed) {
  auto *Vector = dyn_cast<FixedVectorType>(A->getType());
  if (!Vector)
    return Builder.CreateIntrinsic(
        Builder.getInt32Ty(),
        Signed ? Intrinsic::amdgcn_mul_i24 : Intrinsic::amdgcn_mul_u24, {A, B});
  Value *Result = PoisonValue::get(Vector);
  for (unsigned N : seq(Vector->getNumElements())) {
    Value *Left = Builder.CreateExtractElement(A, N);
    Value *Right = Builder.CreateExtractElement(B, N);
    Result = Builder.CreateInsertElement(
        Result, createMul24(Builder, Left, Right, Signed), N);
  }
  return Result;
}

static bool isSlowMultiply(Instruction &I, Rewriter &R) {
  return I.getOpcode() == Instruction::Mul &&
         I.getType()->isIntOrIntVectorTy(32) && !R.isUniform(&I);
}

static Value *narrowProduct(Value *A, Value *B, Instruction &At, Rewriter &R) {
  ConstantRange Right = rangeAt(B, At, R);
  if (!signThatFits(Right, FactorBits))
    return nullptr;
  std::optional<bool> Signed =
      signThatFits({rangeAt(A, At, R), Right}, FactorBits);
  return Signed ? createMul24(R.Builder, A, B, *Signed) : nullptr;
}

/// A sum of up to three shifted copies of \p X. A shift and an addition are one
/// instruction.
static Value *shiftedCopies(Value *X, const APInt &Factor,
                            IRBuilder<> &Builder) {
  // Factor = Added - Subtracted, with the fewest bits set.
  uint32_t Added = Factor.getZExtValue(), Subtracted = 0;
  uint32_t Lowest = Added & -Added;
  if (popcount(Added + Lowest) + 1 < popcount(Added)) {
    Added += Lowest;
    Subtracted = Lowest;
  }
  int Instructions =
      popcount(Added) - int(Added & 1) + (Subtracted > 1 ? 2 : int(Subtracted));
  if (!Added || Instructions > (popcount(Added) == 1 ? 3 : 2))
    return nullptr;
  auto Shifted = [&](uint32_t Bits) {
    return Bits & 1 ? X : Builder.CreateShl(X, countr_zero(Bits));
  };
  Value *Sum = Shifted(Added);
  while (Added &= Added - 1)
    Sum = Builder.CreateAdd(Shifted(Added), Sum);
  return Subtracted ? Builder.CreateSub(Sum, Shifted(Subtracted)) : Sum;
}

Value *tandem::fullRateProduct(Value *X, const APInt &Factor, Instruction &At,
                               Rewriter &R) {
  if (Factor.isPowerOf2())
    return shiftedCopies(X, Factor, R.Builder);
  if (Value *Product =
          narrowProduct(X, ConstantInt::get(X->getType(), Factor), At, R))
    return Product;
  return shiftedCopies(X, Factor, R.Builder);
}

Value *tandem::multiplyByConstant(Instruction &I, Rewriter &R) {
  Value *X;
  const APInt *Factor, *Addend;
  if (!match(&I, m_Mul(m_Value(X), m_APInt(Factor))) || !isSlowMultiply(I, R) ||
      Factor->isPowerOf2() || Factor->isNegatedPowerOf2())
    return nullptr;
  // As in LLVM, (x + 1) * k and (x + 2) * k share one product.
  if (Value *Shared; match(X, m_AddLike(m_Value(Shared), m_APInt(Addend))) &&
                     Shared->hasNUsesOrMore(2)) {
    Value *Product = fullRateProduct(Shared, *Factor, I, R);
    return Product
               ? R.Builder.CreateAdd(
                     Product, ConstantInt::get(I.getType(), *Addend * *Factor))
               : nullptr;
  }
  // The slow multiplier adds for free.
  bool IsAdded =
      I.hasOneUse() && match(I.user_back(), m_Add(m_Value(), m_Value()));
  return R.ifCheaper(I, fullRateProduct(X, *Factor, I, R),
                     IsAdded ? -0.75 * param::ValuInterval : 0);
}

Value *tandem::multiplyIn24Bits(Instruction &I, Rewriter &R) {
  if (const APInt *Factor;
      !isSlowMultiply(I, R) || match(I.getOperand(1), m_APInt(Factor)))
    return nullptr;
  return R.ifCheaper(I, narrowProduct(I.getOperand(0), I.getOperand(1), I, R));
}
