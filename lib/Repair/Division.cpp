//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Repairs integer divisions that LLVM does in fewer bits than their type has.
///
/// Operands of up to 24 bits are divided as floats, whose quotient can be one
/// too large past 22 bits. And a narrowed signed quotient has no room for the
/// most negative dividend over -1: (short)-32768 / -1 gives -32768.
//===----------------------------------------------------------------------===//

#include "Hiding.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

/// LLVM divides as floats up to this width, which counts the sign.
static constexpr unsigned FloatBits = 24;
/// That is exact for dividends of this width, which does not count the sign.
static constexpr unsigned ExactBits = 22;

namespace {
struct Faults {
  /// The float quotient may be one too large.
  bool Inexact = false;
  /// The narrowed quotient may overflow.
  bool Overflows = false;
  /// The DAG takes large unsigned operands for small negative ones.
  bool TakenAsSigned = false;

  bool any() const { return Inexact || Overflows || TakenAsSigned; }
};
} // namespace

static bool isSigned(const BinaryOperator &Division) {
  return Division.getOpcode() == Instruction::SDiv ||
         Division.getOpcode() == Instruction::SRem;
}

/// For \p X over \p Y, which are the operands of \p Division or lanes of them.
static Faults faultsOf(const BinaryOperator &Division, Value *X, Value *Y,
                       const SimplifyQuery &Facts, const Repair &R) {
  const Function &F = *Division.getFunction();
  unsigned Width = X->getType()->getScalarSizeInBits();
  // These become shifts or multiplications.
  if (Width > 64 || match(Y, m_Power2()) ||
      (isa<Constant>(Y) && Width <= 32 && !F.hasMinSize()))
    return {};

  SimplifyQuery Here = Facts.getWithInstruction(&Division);
  auto SignedBits = [&](const Value *V) {
    return ComputeMaxSignificantBits(V, Here.DL, Here.AC, &Division, Here.DT);
  };
  KnownBits KnownX = computeKnownBits(X, Here);
  KnownBits KnownY = computeKnownBits(Y, Here);
  unsigned BitsX = SignedBits(X), BitsY = SignedBits(Y);
  Faults Found;
  if (isSigned(Division)) {
    Found.Inexact = BitsX == FloatBits && BitsY <= FloatBits;
    Found.Overflows = Division.getOpcode() == Instruction::SDiv &&
                      BitsX < Width && BitsX >= BitsY &&
                      (BitsX <= FloatBits || BitsX == 32) &&
                      !KnownX.isNonNegative() && KnownY.Zero.isZero() &&
                      KnownX.countMaxTrailingZeros() >= BitsX - 1;
    return Found;
  }
  bool IsUnsignedShift = match(Y, m_Shl(m_Power2(), m_Value()));
  Found.Inexact = !IsUnsignedShift && KnownX.countMaxActiveBits() > ExactBits &&
                  KnownX.countMaxActiveBits() <= FloatBits &&
                  KnownY.countMaxActiveBits() <= FloatBits;
  // amdgpu-codegenprepare expands all other divisions before the DAG sees them.
  bool ReachesDag = R.Target.getOptLevel() == CodeGenOptLevel::None ||
                    F.hasOptNone() || isa<Constant>(Y);
  Found.TakenAsSigned = ReachesDag && usesSelectionDag(R.Target) &&
                        Width == 32 && std::max(BitsX, BitsY) <= FloatBits &&
                        !(KnownX.isNonNegative() && KnownY.isNonNegative());
  return Found;
}

/// LLVM narrows each lane by what it knows of that lane alone.
static bool hasFaultyLane(BinaryOperator &Division, const SimplifyQuery &Facts,
                          const Repair &R) {
  IRBuilder<> Builder(&Division);
  auto *Vector = cast<FixedVectorType>(Division.getType());
  return any_of(seq(Vector->getNumElements()), [&](unsigned Lane) {
    Value *X = Builder.CreateExtractElement(Division.getOperand(0), Lane);
    Value *Y = Builder.CreateExtractElement(Division.getOperand(1), Lane);
    bool IsFaulty = faultsOf(Division, X, Y, Facts, R).any();
    for (Value *Probe : {X, Y})
      if (auto *I = dyn_cast<Instruction>(Probe))
        I->eraseFromParent();
    return IsFaulty;
  });
}

/// Replaces \p Division by one for each lane, and returns those.
static SmallVector<BinaryOperator *> scalarize(BinaryOperator &Division) {
  IRBuilder<> Builder(&Division);
  auto *Vector = cast<FixedVectorType>(Division.getType());
  SmallVector<BinaryOperator *> Lanes;
  Value *Result = PoisonValue::get(Vector);
  for (unsigned Lane = 0; Lane != Vector->getNumElements(); ++Lane) {
    Value *X = Builder.CreateExtractElement(Division.getOperand(0), Lane);
    Value *Y = Builder.CreateExtractElement(Division.getOperand(1), Lane);
    Lanes.push_back(
        Builder.Insert(BinaryOperator::Create(Division.getOpcode(), X, Y)));
    Result = Builder.CreateInsertElement(Result, Lanes.back(), Lane);
  }
  Division.replaceAllUsesWith(Result);
  Division.eraseFromParent();
  return Lanes;
}

/// Scales both operands past 24 bits, where LLVM divides exactly. One bit less
/// than 32 leaves room for a signed quotient.
static Value *scaledDivision(IRBuilder<> &Builder, BinaryOperator &Division) {
  bool Signed = isSigned(Division);
  unsigned Shift = 32 - FloatBits - Signed;
  auto Scale = [&](Value *V) {
    return Builder.CreateShl(
        Builder.CreateIntCast(V, Builder.getInt32Ty(), Signed), Shift);
  };
  Value *X = Scale(Division.getOperand(0)), *Y = Scale(Division.getOperand(1));
  Value *Result = Builder.CreateBinOp(Division.getOpcode(), X, Y);
  if (Division.getOpcode() == Instruction::URem)
    Result = Builder.CreateLShr(Result, Shift);
  if (Division.getOpcode() == Instruction::SRem)
    Result = Builder.CreateAShr(Result, Shift);
  return Builder.CreateIntCast(Result, Division.getType(), Signed);
}

/// Negates the dividend instead where the divisor is -1.
static Value *guardedDivision(IRBuilder<> &Builder, BinaryOperator &Division) {
  Value *X = Division.getOperand(0), *Y = Division.getOperand(1);
  Value *Quotient = Builder.CreateSDiv(X, Y);
  Value *Negated = Builder.CreateNeg(X);
  return Builder.CreateSelect(
      Builder.CreateICmpEQ(Y, Constant::getAllOnesValue(Y->getType())), Negated,
      Quotient);
}

static void repairScalar(BinaryOperator &Division, const SimplifyQuery &Facts,
                         Repair &R) {
  Faults Found = faultsOf(Division, Division.getOperand(0),
                          Division.getOperand(1), Facts, R);
  if (!Found.any())
    return;
  if (Found.TakenAsSigned) {
    R.report(Division,
             "kept LLVM from doing an unsigned division as a signed one");
    hide(Division.getOperandUse(0));
    return;
  }
  R.report(Division, Found.Inexact
                         ? "made exact a division that LLVM would do in floats"
                         : "kept a narrowed division by -1 from overflowing");
  IRBuilder<> Builder(&Division);
  Division.replaceAllUsesWith(Found.Inexact
                                  ? scaledDivision(Builder, Division)
                                  : guardedDivision(Builder, Division));
  Division.eraseFromParent();
}

void tandem::repairDivisions(Function &F, Repair &R) {
  SmallVector<BinaryOperator *> Divisions;
  for (Instruction &I : instructions(F))
    if (I.isIntDivRem())
      Divisions.push_back(cast<BinaryOperator>(&I));
  if (Divisions.empty())
    return;

  DominatorTree Dominators(F);
  AssumptionCache Assumptions(F);
  SimplifyQuery Facts(F.getDataLayout(), &Dominators, &Assumptions);
  for (BinaryOperator *Division : Divisions) {
    if (!Division->getType()->isVectorTy())
      repairScalar(*Division, Facts, R);
    else if (hasFaultyLane(*Division, Facts, R))
      for (BinaryOperator *Lane : scalarize(*Division))
        repairScalar(*Lane, Facts, R);
  }
}
