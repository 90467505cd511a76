//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Rules that do 64-bit arithmetic and addresses in 32 bits.
//===----------------------------------------------------------------------===//

#include "Multiplies.h"
#include "Ranges.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

/// The low word of \p V, which as an index counts as signed.
static Value *lowWord(IRBuilder<> &Builder, Value *V) {
  Type *Word = V->getType()->getWithNewBitWidth(32);
  if (Value *Source; match(V, m_ZExtOrSExt(m_Value(Source))) &&
                     V->getType()->getScalarSizeInBits() > 32)
    return Builder.CreateIntCast(Source, Word, match(V, m_SExt(m_Value())));
  return Builder.CreateSExtOrTrunc(V, Word);
}

/// Whether LLVM's own analysis sees that \p V fits.
static bool plainlyFits(const Value *V, unsigned Bits, bool Signed,
                        const DataLayout &Layout) {
  return (Signed ? ComputeMaxSignificantBits(V, Layout)
                 : computeKnownBits(V, Layout).countMaxActiveBits()) <= Bits;
}

namespace {
/// Builds the 32-bit form of one instruction on 64-bit operands.
struct Narrower {
  Value *wrapping();
  Value *wideProduct();
  Value *onWholeOperands();

  Value *low(unsigned N) { return lowWord(R.Builder, I.getOperand(N)); }
  ConstantRange range(unsigned N) { return rangeAt(I.getOperand(N), I, R); }
  Value *widened(Value *V, bool Signed) {
    return R.Builder.CreateIntCast(V, I.getType(), Signed);
  }

  Instruction &I;
  Rewriter &R;
};
} // namespace

/// The low word of the result needs only the low words of the operands.
Value *Narrower::wrapping() {
  std::optional<bool> Signed = signThatFits(rangeAt(&I, I, R), 32);
  if (!Signed || (I.isShift() && !fits(range(1), 5, /*Signed=*/false)))
    return nullptr;
  Value *A = low(0), *B = low(1);
  return widened(
      R.Builder.CreateBinOp(cast<BinaryOperator>(I).getOpcode(), A, B),
      *Signed);
}

/// Factors of 32 bits take one multiply in place of three.
Value *Narrower::wideProduct() {
  std::optional<bool> Signed = signThatFits({range(0), range(1)}, 32);
  auto IsKnown = [&](bool AsSigned) {
    return all_of(I.operand_values(), [&](const Value *Factor) {
      return plainlyFits(Factor, 32, AsSigned, I.getDataLayout());
    });
  };
  if (!Signed || IsKnown(false) || IsKnown(true))
    return nullptr;
  Value *A = widened(low(0), *Signed), *B = widened(low(1), *Signed);
  return R.Builder.CreateMul(A, B);
}

/// The result depends on the high words, so these must add nothing.
Value *Narrower::onWholeOperands() {
  IRBuilder<> &Builder = R.Builder;
  ConstantRange First = range(0);
  if (!signThatFits(First, 32))
    return nullptr;
  if (isa<CastInst>(I)) {
    if (fits(First, 32, /*Signed=*/false))
      return Builder.CreateUIToFP(low(0), I.getType());
    return isa<SIToFPInst>(I) ? Builder.CreateSIToFP(low(0), I.getType())
                              : nullptr;
  }

  ConstantRange Second = range(1);
  std::optional<bool> Signed = signThatFits({First, Second}, 32);
  if (!Signed)
    return nullptr;
  Value *A = low(0), *B = low(1);
  // Sign extension keeps both orders, and zero extension the unsigned one.
  auto Order = [&](ICmpInst::Predicate P) {
    return *Signed ? P : ICmpInst::getUnsignedPredicate(P);
  };
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return Builder.CreateICmp(Order(Compare->getPredicate()), A, B);
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I)) {
    bool IsMin = ICmpInst::isLT(Extreme->getPredicate());
    Intrinsic::ID Id = *Signed ? Extreme->getIntrinsicID()
                       : IsMin ? Intrinsic::umin
                               : Intrinsic::umax;
    return widened(Builder.CreateBinaryIntrinsic(Id, A, B), *Signed);
  }

  unsigned Opcode = I.getOpcode();
  bool IsSignedOperation = is_contained(
      {Instruction::AShr, Instruction::SDiv, Instruction::SRem}, Opcode);
  if ((*Signed && !IsSignedOperation) ||
      (I.isShift() ? !fits(Second, 5, /*Signed=*/false)
                   : !Second.isAllPositive()))
    return nullptr;
  if (!*Signed)
    Opcode = I.isShift()                               ? Instruction::LShr
             : match(&I, m_IDiv(m_Value(), m_Value())) ? Instruction::UDiv
                                                       : Instruction::URem;
  return widened(Builder.CreateBinOp(Instruction::BinaryOps(Opcode), A, B),
                 *Signed);
}

Value *tandem::narrowTo32Bits(Instruction &I, Rewriter &R) {
  if (!isa<BinaryOperator, ICmpInst, MinMaxIntrinsic, SIToFPInst, UIToFPInst>(
          I) ||
      !I.getOperand(0)->getType()->isIntOrIntVectorTy(64) ||
      I.isBitwiseLogicOp() || R.isUniform(&I))
    return nullptr;
  Narrower Narrow{I, R};
  switch (I.getOpcode()) {
  case Instruction::Add:
    // A constant may become the offset of a load.
    return isa<Constant>(I.getOperand(1)) ? nullptr
                                          : R.ifCheaper(I, Narrow.wrapping());
  case Instruction::Sub:
  case Instruction::Shl:
    return R.ifCheaper(I, Narrow.wrapping());
  case Instruction::Mul:
    // A later rule may then find that 24 bits are enough.
    if (Value *Product = Narrow.wrapping())
      return Product;
    return R.ifCheaper(I, Narrow.wideProduct());
  default:
    // LLVM has expanded the other divisions, and only it knows where it may.
    if (I.isIntDivRem() &&
        (!isa<Constant>(I.getOperand(1)) || R.Pass.F.hasMinSize()))
      return nullptr;
    return R.ifCheaper(I, Narrow.onWholeOperands());
  }
}

namespace {
/// An address that is Base + Index * Stride + Constant, in bytes.
struct IndexedAddress {
  Value *Base, *Index;
  APInt Stride, Constant;
};
} // namespace

static std::optional<IndexedAddress> takeApart(GetElementPtrInst &Address) {
  const DataLayout &Layout = Address.getDataLayout();
  unsigned Width = Layout.getIndexTypeSizeInBits(Address.getType());
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Constant(Width, 0);
  if (Address.getType()->isVectorTy() ||
      !Address.collectOffset(Layout, Width, Indices, Constant) ||
      Indices.size() != 1)
    return std::nullopt;
  auto [Index, Stride] = Indices.front();
  if (!Index->getType()->isIntegerTy(Width) || !Stride.isStrictlyPositive() ||
      !Stride.isIntN(FactorBits - 1))
    return std::nullopt;
  Value *Rest;
  if (const APInt *Addend;
      match(Index, m_AddLike(m_Value(Rest), m_APInt(Addend)))) {
    Constant += *Addend * Stride;
    Index = Rest;
  }
  return IndexedAddress{Address.getPointerOperand(), Index, Stride, Constant};
}

/// A load adds a 32-bit offset to a uniform base for free.
Value *tandem::narrowOffset(Instruction &I, Rewriter &R) {
  auto *Address = dyn_cast<GetElementPtrInst>(&I);
  std::optional<IndexedAddress> Parts =
      Address ? takeApart(*Address) : std::nullopt;
  if (!Parts || R.isUniform(Parts->Index))
    return nullptr;
  auto [Base, Index, Stride, Constant] = *Parts;
  bool IsWide = Stride.getBitWidth() == 64;
  const DataLayout &Layout = I.getDataLayout();
  if (!IsWide && (Address->getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS ||
                  Stride.isPowerOf2() ||
                  plainlyFits(Index, FactorBits, /*Signed=*/false, Layout)))
    return nullptr;
  if (IsWide && Stride.isPowerOf2() &&
      plainlyFits(Index, 32 - Stride.logBase2(), /*Signed=*/false, Layout))
    return nullptr;

  ConstantRange Indices = rangeAt(Index, I, R);
  APInt Least = APInt::getZero(Stride.getBitWidth());
  if (IsWide) {
    if (Indices.isEmptySet() || !fits(Indices, 33, /*Signed=*/true))
      return nullptr;
    // The base moves down to where a negative index can reach.
    Least = APIntOps::smin(Least, Indices.getSignedMin() * Stride);
    if (!(Indices.getSignedMax() * Stride - Least).isIntN(32) ||
        (!Least.isZero() && !R.isUniform(Base)))
      return nullptr;
  }
  IRBuilder<> &Builder = R.Builder;
  Value *Offset =
      fullRateProduct(lowWord(Builder, Index), Stride.trunc(32), I, R);
  if (!Offset || (IsWide && !Stride.isPowerOf2() && !R.isUniform(Base) &&
                  !isa<IntrinsicInst>(Offset)))
    return nullptr;
  if (!Least.isZero()) {
    Base = Builder.CreatePtrAdd(Base, Builder.getInt(Least));
    Offset = Builder.CreateAdd(Offset, Builder.getInt(-Least.trunc(32)));
  }
  // The flags hold for each step if all go the same way.
  GEPNoWrapFlags Flags = Indices.isAllNonNegative() &&
                                 Constant.isNonNegative() && IsWide &&
                                 Constant.isIntN(32)
                             ? Address->getNoWrapFlags()
                             : GEPNoWrapFlags::none();
  Value *Result = Builder.CreatePtrAdd(
      Base, Builder.CreateZExt(Offset, Index->getType()), "", Flags);
  return Constant.isZero() ? Result
                           : Builder.CreatePtrAdd(
                                 Result, Builder.getInt(Constant), "", Flags);
}

static Value *joinWords(IRBuilder<> &Builder, Value *Low, Value *High) {
  Value *Words = PoisonValue::get(FixedVectorType::get(Low->getType(), 2));
  Words = Builder.CreateInsertElement(Words, Low, uint64_t(0));
  Words = Builder.CreateInsertElement(Words, High, 1);
  return Builder.CreateBitCast(Words, Builder.getInt64Ty());
}

/// LLVM spends a third multiply on the sign of a 32-bit factor. With the low
/// word of the other factor taken as signed too, two are enough.
Value *tandem::multiplyBySignedWord(Instruction &I, Rewriter &R) {
  Value *Word, *Wide;
  if (!I.getType()->isIntegerTy(64) ||
      !match(&I, m_c_Mul(m_SExt(m_Value(Word)), m_Value(Wide))) ||
      !Word->getType()->isIntegerTy(32) || R.isUniform(Word) ||
      isKnownNonNegative(Word, I.getDataLayout()) ||
      signThatFits(rangeAt(Wide, I, R), 32))
    return nullptr;
  IRBuilder<> &Builder = R.Builder;
  auto HighWord = [&](Value *V) {
    return lowWord(Builder, Builder.CreateLShr(V, 32));
  };
  Value *Low = lowWord(Builder, Wide), *High = HighWord(Wide);
  High = Builder.CreateAdd(High, Builder.CreateLShr(Low, 31));
  Value *Extended = Builder.CreateSExt(Word, I.getType());
  Value *Product =
      Builder.CreateMul(Extended, Builder.CreateSExt(Low, I.getType()));
  Value *Top = HighWord(Product);
  Top = Builder.CreateAdd(Top, Builder.CreateMul(Word, High));
  return joinWords(Builder, lowWord(Builder, Product), Top);
}
