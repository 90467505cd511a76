//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Rules for division and remainder, where the divisor is the same in all
/// lanes.
///
/// Unsigned quotients use the multiply-add of Robison, "N-bit unsigned division
/// via N-bit multiply-add", and signed ones the multiplier of Granlund and
/// Montgomery, "Division by invariant integers using multiplication".
//===----------------------------------------------------------------------===//

#include "Multiplies.h"
#include "Ranges.h"
#include "tandem/Memory/Fusion.h"
#include "tandem/Model/LoopWeight.h"
#include "tandem/Model/Parameters.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

static bool isSigned(const Instruction &Division) {
  return is_contained({Instruction::SDiv, Instruction::SRem},
                      Division.getOpcode());
}

static bool isRemainder(const Instruction &Division) {
  return is_contained({Instruction::URem, Instruction::SRem},
                      Division.getOpcode());
}

/// The divisor, if LLVM would multiply at a quarter of the rate to divide by
/// it.
static const APInt *slowConstantDivisor(Instruction &Division, Rewriter &R) {
  const APInt *Divisor;
  return Division.isIntDivRem() && Division.getType()->isIntOrIntVectorTy(32) &&
                 match(Division.getOperand(1), m_APInt(Divisor)) &&
                 Divisor->popcount() > 1 && Divisor->isIntN(FactorBits - 1) &&
                 !R.Pass.F.hasMinSize() && !R.isUniform(&Division)
             ? Divisor
             : nullptr;
}

/// A small remainder needs only the low 24 bits of quotient times divisor.
Value *tandem::remainderByConstant(Instruction &I, Rewriter &R) {
  Instruction *Division = isRemainder(I) ? &I : divisionOfRemainder(I);
  const APInt *Divisor = Division ? slowConstantDivisor(*Division, R) : nullptr;
  if (!Divisor)
    return nullptr;
  IRBuilder<> &Builder = R.Builder;
  bool Signed = isSigned(*Division);
  Value *X = Division->getOperand(0), *Quotient = Division;
  if (Division == &I)
    Quotient = Builder.CreateBinOp(
        Signed ? Instruction::SDiv : Instruction::UDiv, X, I.getOperand(1));
  Value *Rest = Builder.CreateAdd(
      createMul24(Builder, Quotient, ConstantInt::get(I.getType(), -*Divisor),
                  /*Signed=*/true),
      X);
  if (fits(rangeAt(Quotient, I, R), FactorBits, /*Signed=*/true))
    return Rest;
  return Signed ? Builder.CreateAShr(Builder.CreateShl(Rest, 32 - FactorBits),
                                     32 - FactorBits)
                : Builder.CreateAnd(Rest, maxUIntN(FactorBits));
}

/// A small dividend needs only a small multiplier.
Value *tandem::divideByConstant(Instruction &I, Rewriter &R) {
  const APInt *Divisor = isRemainder(I) ? nullptr : slowConstantDivisor(I, R);
  if (!Divisor)
    return nullptr;
  Value *X = I.getOperand(0);
  ConstantRange Range = rangeAt(X, I, R);
  bool Signed = isSigned(I) && !Range.isAllNonNegative();
  if (!fits(Range, FactorBits, Signed))
    return nullptr;
  uint64_t Most =
      (Signed ? Range.abs() : Range).getUnsignedMax().getZExtValue();
  uint64_t D = Divisor->getZExtValue();
  IRBuilder<> &Builder = R.Builder;
  for (unsigned Shift = 1;; ++Shift) {
    uint64_t Scale = uint64_t(1) << Shift, Multiplier = divideCeil(Scale, D);
    if (!isUIntN(FactorBits - Signed, Multiplier))
      return nullptr;
    // Rounding the multiplier up must add less than 1 / D to any quotient.
    if ((Multiplier * D - Scale) * Most >= Scale)
      continue;
    Value *Factor = ConstantInt::get(I.getType(), Multiplier), *Word;
    if (Shift < 32 && isUIntN(32 - Signed, Most * Multiplier))
      Word = createMul24(Builder, X, Factor, Signed);
    else if (Shift >= 32 && !I.getType()->isVectorTy())
      Word = Builder.CreateIntrinsic(Signed ? Intrinsic::amdgcn_mulhi_i24
                                            : Intrinsic::amdgcn_mulhi_u24,
                                     {}, {X, Factor});
    else
      continue;
    if (!Signed)
      return Builder.CreateLShr(Word, Shift % 32);
    Value *Floor = Builder.CreateAShr(Word, Shift % 32);
    return Builder.CreateAdd(Floor, Builder.CreateLShr(X, 31));
  }
}

namespace {
/// Divides by one value with multiplications. Any divisor can be prepared, even
/// 0 or poison, because the divisions might not be reached.
class Reciprocal {
public:
  /// For operands that fit \p Bits, which is 16, 32 or 64.
  Reciprocal(IRBuilder<> &Builder, Value *Divisor, unsigned Bits, bool Signed);

  /// Gives the result of \p Division, at the builder's place.
  Value *divide(Instruction &Division);

private:
  void prepareUnsigned();
  void prepareSigned();
  Value *leadingZeros(Value *V) {
    return Builder.CreateBinaryIntrinsic(
        Intrinsic::ctlz, Builder.CreateOr(V, 1), Builder.getFalse());
  }
  Value *resized(Value *V, unsigned Width, bool Signed = false) {
    return Builder.CreateIntCast(V, V->getType()->getWithNewBitWidth(Width),
                                 Signed);
  }
  /// \p V in each element of \p X.
  Value *like(Value *X, Value *V) {
    auto *Vector = dyn_cast<FixedVectorType>(X->getType());
    return Vector && !V->getType()->isVectorTy()
               ? Builder.CreateVectorSplat(Vector->getElementCount(), V)
               : V;
  }
  Value *highHalf(Value *X, bool AsSigned);
  Value *divideWords(Value *X, bool WantsRemainder);
  Value *divideLongWords(Value *X, bool WantsRemainder);

  IRBuilder<> &Builder;
  unsigned Bits;
  bool Signed;
  /// These have 32 bits, or 64 for a divisor of 64.
  Value *Magnitude = nullptr, *Sign = nullptr, *Shift = nullptr;
  /// These have twice \p Bits.
  Value *Multiplier = nullptr, *Addend = nullptr;
};
} // namespace

Reciprocal::Reciprocal(IRBuilder<> &Builder, Value *Divisor, unsigned Bits,
                       bool Signed)
    : Builder(Builder), Bits(Bits), Signed(Signed) {
  unsigned Width = std::max(Bits, 32U);
  Magnitude = resized(Builder.CreateFreeze(Divisor), Width, Signed);
  if (Signed) {
    Sign = Builder.CreateAShr(Magnitude, Width - 1);
    Magnitude = Builder.CreateBinaryIntrinsic(Intrinsic::abs, Magnitude,
                                              Builder.getFalse());
  }
  if (Bits < Width)
    Magnitude = resized(resized(Magnitude, Bits), Width);
  Type *Word = Magnitude->getType();
  Magnitude = Builder.CreateBinaryIntrinsic(Intrinsic::umax, Magnitude,
                                            ConstantInt::get(Word, 1));
  if (Bits == 64)
    Multiplier = resized(
        Builder.CreateUDiv(Constant::getAllOnesValue(Word), Magnitude), 128);
  else if (Signed)
    prepareSigned();
  else
    prepareUnsigned();
}

// Both shift the divisor up and divide a constant. LLVM would put a branch
// around any other 64-bit division, which could part float operations.

void Reciprocal::prepareUnsigned() {
  Type *Word = Magnitude->getType(), *Wide = Word->getWithNewBitWidth(2 * Bits);
  Shift =
      Builder.CreateSub(ConstantInt::get(Word, 31), leadingZeros(Magnitude));
  Value *Scaled =
      resized(Builder.CreateShl(
                  Magnitude,
                  Builder.CreateSub(ConstantInt::get(Word, Bits - 1), Shift)),
              2 * Bits);
  Value *Below = Builder.CreateUDiv(
      ConstantInt::get(Wide, APInt::getSignedMaxValue(2 * Bits)), Scaled);
  Below = resized(Below, Bits);
  Value *Above =
      Builder.CreateAdd(Below, ConstantInt::get(Below->getType(), 1));
  // The multiplier is rounded up if that errs by 1 to 2 ^ Shift.
  Value *Error =
      resized(Builder.CreateMul(Above, resized(Magnitude, Bits)), 32);
  Value *RoundsUp = Builder.CreateIsNull(Builder.CreateLShr(
      Builder.CreateSub(Error, ConstantInt::get(Word, 1)), Shift));
  Multiplier = resized(Builder.CreateSelect(RoundsUp, Above, Below), 2 * Bits);
  Addend =
      resized(Builder.CreateSelect(
                  RoundsUp, Constant::getNullValue(Below->getType()), Below),
              2 * Bits);
}

void Reciprocal::prepareSigned() {
  Type *Word = Magnitude->getType(), *Wide = Word->getWithNewBitWidth(2 * Bits);
  Value *Zeros =
      leadingZeros(Builder.CreateSub(Magnitude, ConstantInt::get(Word, 1)));
  Shift = Builder.CreateSub(ConstantInt::get(Word, 31), Zeros);
  Value *Up = resized(
      Builder.CreateSub(ConstantInt::get(Word, Bits - 1), Shift), 2 * Bits);
  Value *Scaled = Builder.CreateShl(resized(Magnitude, 2 * Bits), Up);
  Value *Below =
      resized(Builder.CreateUDiv(
                  ConstantInt::get(Wide, APInt::getSignMask(2 * Bits)), Scaled),
              Bits);
  // This is 2 ^ Bits less than the true multiplier.
  Multiplier =
      resized(Builder.CreateAdd(Below, ConstantInt::get(Below->getType(), 1)),
              2 * Bits, /*Signed=*/true);
}

Value *Reciprocal::highHalf(Value *X, bool AsSigned) {
  Value *Factor = like(X, Multiplier);
  Value *Product =
      Builder.CreateMul(resized(resized(X, Bits), 2 * Bits, AsSigned), Factor);
  if (Addend)
    Product = Builder.CreateAdd(Product, like(X, Addend));
  return resized(AsSigned ? Builder.CreateAShr(Product, Bits)
                          : Builder.CreateLShr(Product, Bits),
                 X->getType()->getScalarSizeInBits());
}

Value *Reciprocal::divideWords(Value *X, bool WantsRemainder) {
  Value *High = highHalf(X, Signed), *Quotient;
  if (Signed) {
    Value *Sum = Builder.CreateAdd(High, X);
    Quotient = Builder.CreateAShr(Sum, like(X, Shift));
    // That is one too low for a negative X, and -(q + 1) is ~q.
    Value *Negative = X;
    if (!WantsRemainder) {
      Value *Signs = like(X, Sign);
      Quotient = Builder.CreateXor(Quotient, Signs);
      Negative = Builder.CreateXor(X, Signs);
    }
    Quotient = Builder.CreateAdd(Quotient, Builder.CreateLShr(Negative, 31));
  } else {
    Quotient = Builder.CreateLShr(High, like(X, Shift));
  }
  return WantsRemainder
             ? Builder.CreateSub(
                   X, Builder.CreateMul(Quotient, like(X, Magnitude)))
             : Quotient;
}

/// An exact multiplier would take a 128-bit division, so this one can give a
/// quotient that is one too low.
Value *Reciprocal::divideLongWords(Value *X, bool WantsRemainder) {
  Value *Size = Signed ? Builder.CreateBinaryIntrinsic(Intrinsic::abs, X,
                                                       Builder.getFalse())
                       : X;
  Value *Divisor = like(X, Magnitude),
        *Estimate = highHalf(Size, /*AsSigned=*/false);
  Value *Rest = Builder.CreateSub(Size, Builder.CreateMul(Estimate, Divisor));
  Value *IsLow = Builder.CreateICmpUGE(Rest, Divisor);
  Value *Result =
      WantsRemainder
          ? Builder.CreateSelect(IsLow, Builder.CreateSub(Rest, Divisor), Rest)
          : Builder.CreateAdd(Estimate, resized(IsLow, 64));
  if (!Signed)
    return Result;
  Value *Negative = Builder.CreateAShr(X, 63);
  if (!WantsRemainder)
    Negative = Builder.CreateXor(Negative, like(X, Sign));
  return Builder.CreateSub(Builder.CreateXor(Result, Negative), Negative);
}

Value *Reciprocal::divide(Instruction &Division) {
  Value *X = resized(Division.getOperand(0), std::max(Bits, 32U), Signed);
  Value *Result = Bits == 64 ? divideLongWords(X, isRemainder(Division))
                             : divideWords(X, isRemainder(Division));
  // A signed quotient can need one bit more than its operands.
  unsigned Width = Division.getType()->getScalarSizeInBits();
  return resized(Result, Width, Signed);
}

/// The narrowest of 16, 32 and 64 bits that holds the operands of \p Division.
static unsigned bitsNeeded(Instruction &Division, Rewriter &R) {
  bool Signed = isSigned(Division);
  unsigned Bits = 16;
  for (Value *Operand : Division.operand_values()) {
    ConstantRange Range = rangeAt(Operand, Division, R);
    while (!fits(Range, Bits, Signed))
      Bits *= 2;
  }
  // 32 bits cannot hold the most negative number over -1.
  return Signed && Bits == 32 && Division.getType()->getScalarSizeInBits() > 32
             ? 64
             : Bits;
}

/// How often \p Block runs for each run of \p Outside, which dominates it.
static double runsPer(const BasicBlock &Block, const BasicBlock &Outside,
                      Step &Pass) {
  double Runs = 1;
  for (const Loop *L = Pass.get<LoopAnalysis>().getLoopFor(&Block);
       L && !L->contains(&Outside); L = L->getParentLoop()) {
    ScalarEvolution &Evolution = Pass.get<ScalarEvolutionAnalysis>();
    unsigned Exact = Evolution.getSmallConstantTripCount(L);
    unsigned Most = Evolution.getSmallConstantMaxTripCount(L);
    Runs *= Exact  ? Exact
            : Most ? std::min(Most, DefaultTripCount)
                   : DefaultTripCount;
  }
  return Runs;
}

/// Before all \p Divisions, and outside the loops that keep \p Divisor.
static Instruction *placeToPrepare(ArrayRef<Instruction *> Divisions,
                                   const Value *Divisor, Step &Pass) {
  DominatorTree &Dominators = Pass.get<DominatorTreeAnalysis>();
  Instruction *Place = Divisions.front();
  for (Instruction *Division : Divisions)
    Place = Dominators.findNearestCommonDominator(Place, Division);
  for (const Loop *L = Pass.get<LoopAnalysis>().getLoopFor(Place->getParent());
       L && L->isLoopInvariant(Divisor); L = L->getParentLoop())
    Place = Dominators[L->getHeader()]->getIDom()->getBlock()->getTerminator();
  return Dominators.dominates(Divisor, Place) ? Place : nullptr;
}

/// Counted in LLVM's code for gfx1100: the VALU cycles that one division saves,
/// and the scalar instructions that preparing adds.
static Cycles saving(const Instruction &Division, unsigned Bits) {
  if (Bits == 64)
    return 30;
  return isRemainder(Division) ? 4 : Bits == 16 ? 6 : 11;
}
static unsigned preparingInstructions(unsigned Bits) {
  return Bits == 16 ? 40 : 130;
}

static unsigned elementsOf(const Value *V) {
  auto *Vector = dyn_cast<FixedVectorType>(V->getType());
  return Vector ? Vector->getNumElements() : 1;
}

/// LLVM puts a branch around a 64-bit division. Without it, a product before
/// the division could fuse with a sum after it.
static bool partsFloatOperations(const Instruction &Division) {
  return Division.getType()->getScalarSizeInBits() > 32 &&
         splittingMayChangeFusion(Division);
}

/// Rewrites all divisions by one value at once, as they share the set-up.
Value *tandem::divideByUniform(Instruction &I, Rewriter &R) {
  if (!I.isIntDivRem() || I.getType()->getScalarSizeInBits() > 64 ||
      R.Pass.F.hasOptSize())
    return nullptr;
  Value *Operand = I.getOperand(1), *Divisor = Operand;
  if (Value *Splat =
          Operand->getType()->isVectorTy() ? getSplatValue(Operand) : nullptr)
    Divisor = Splat;
  if (isa<Constant>(Divisor) || !R.isUniform(Divisor) || R.isUniform(&I) ||
      isKnownToBeAPowerOfTwo(Divisor, I.getDataLayout(), /*OrZero=*/true))
    return nullptr;

  SmallVector<Instruction *> Divisions;
  unsigned Bits = 0;
  for (Use &U : Operand->uses())
    if (auto *Division = cast<Instruction>(U.getUser());
        U.getOperandNo() == 1 && Division->isIntDivRem() &&
        isSigned(*Division) == isSigned(I) && !R.isUniform(Division) &&
        R.Pass.get<DominatorTreeAnalysis>().isReachableFromEntry(
            Division->getParent())) {
      Divisions.push_back(Division);
      Bits = std::max(Bits, bitsNeeded(*Division, R));
    }
  Instruction *Place = placeToPrepare(Divisions, Divisor, R.Pass);
  if (!Place)
    return nullptr;
  Cycles Saved = 0;
  for (Instruction *Division : Divisions)
    Saved += saving(*Division, Bits) * elementsOf(Division) *
             runsPer(*Division->getParent(), *Place->getParent(), R.Pass);
  // The scalar unit works beside the VALU, which hides part of its time.
  if (Saved < 0.5 * preparingInstructions(Bits) * elementsOf(Divisor)) {
    if (Place->getParent() != I.getParent())
      R.Pass.decline(
          I, "too few divisions share this divisor to pay for its reciprocal");
    return nullptr;
  }

  if (any_of(make_pointee_range(Divisions), partsFloatOperations)) {
    R.Pass.decline(I, "a 64-bit division stays, as LLVM might fuse the float "
                      "operations around it");
    return nullptr;
  }

  R.Builder.SetInsertPoint(Place);
  Reciprocal Prepared(R.Builder, Divisor, Bits, isSigned(I));
  for (Instruction *Division : Divisions) {
    if (Division == &I)
      continue;
    R.Builder.SetInsertPoint(Division);
    Division->replaceAllUsesWith(Prepared.divide(*Division));
    Division->eraseFromParent();
  }
  R.Builder.SetInsertPoint(&I);
  return Prepared.divide(I);
}
