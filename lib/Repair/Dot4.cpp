//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps products out of v_dot4 where LLVM would form a wrong one.
///
/// LLVM turns a sum of two or more products of bytes into v_dot4, but does not
/// check that the factors are only bytes, that the sum fits 32 bits, or that
/// each step of the chain is an addition: a*b + (c*d << 4) adds 4. And if a
/// sum has one product twice, LLVM may take a byte that it lacks in its place.
//===----------------------------------------------------------------------===//

#include "ByteOrigin.h"
#include "Hiding.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

static unsigned bitsIn(const Value *V) {
  return V->getType()->getScalarSizeInBits();
}

/// With either sign. The DAG knows this of values from other blocks too.
static bool fitsByte(const Value *V, const DataLayout &Layout) {
  return computeKnownBits(V, Layout).countMaxActiveBits() <= 8 ||
         ComputeMaxSignificantBits(V, Layout) <= 8;
}

/// Whether LLVM takes \p Factor for a byte. It does if it can trace byte 0 to a
/// source but not byte 1, which also holds for `x & 0x1ff`.
static bool passesForByte(Use &Factor) {
  const BasicBlock &Block = *cast<Instruction>(Factor.getUser())->getParent();
  return originOf(Block, Factor, 0).Kind == ByteOrigin::Copied &&
         (originOf(Block, Factor, 1).Kind != ByteOrigin::Copied ||
          fitsByte(Factor, Block.getDataLayout()));
}

static bool isByte(Use &Factor, const BasicBlock &Block) {
  return !originOf(Block, Factor, 0).Misread &&
         fitsByte(Factor, Block.getDataLayout());
}

static bool passesForByteProduct(Instruction &I) {
  return (I.getOpcode() == Instruction::Mul ||
          match(&I, m_Intrinsic<Intrinsic::amdgcn_mul_u24>()) ||
          match(&I, m_Intrinsic<Intrinsic::amdgcn_mul_i24>())) &&
         passesForByte(I.getOperandUse(0)) && passesForByte(I.getOperandUse(1));
}

static bool isShiftedByte(Use &Factor) {
  auto *Shift = dyn_cast<Instruction>(Factor);
  return Shift && match(Shift, m_Shl(m_Value(), m_Constant())) &&
         passesForByte(Shift->getOperandUse(0));
}

/// Whether the DAG may move a shift from \p Factor to a product of bytes.
static bool shiftsProduct(Use &Factor) {
  User *Product = Factor.getUser();
  if (!match(Product, m_Mul(m_Value(), m_Value())) || !isShiftedByte(Factor))
    return false;
  Use &Other = Product->getOperandUse(1 - Factor.getOperandNo());
  return passesForByte(Other) || isShiftedByte(Other);
}

static bool isAddition(const Instruction &I) {
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return Address->getSourceElementType()->isIntegerTy(8) &&
           I.getDataLayout().getIndexTypeSizeInBits(I.getType()) == 32;
  return I.getOpcode() == Instruction::Add ||
         match(&I, m_Intrinsic<Intrinsic::vector_reduce_add>());
}

/// The DAG turns a - (b - c) into a + (c - b).
static bool mayBecomeAddition(const Instruction &I) {
  return isAddition(I) ||
         match(&I, m_Sub(m_Value(), m_Sub(m_Value(), m_Value())));
}

/// Whether \p I may leave no node in the DAG, whose vectors are split and whose
/// narrow integers are widened.
static bool mayVanish(const Instruction &I) {
  return isa<TruncInst, FreezeInst, ExtractElementInst, InsertElementInst,
             ShuffleVectorInst>(I) ||
         (isa<ZExtInst, SExtInst>(I) && bitsIn(&I) <= 32);
}

/// Whether the DAG may turn the extension \p I into a mask. It does not for
/// `zext (mul nuw i16)` or `sext (mul nsw i16)`, which lose no bits.
static bool mayBecomeMask(const Instruction &I) {
  const auto *Narrow = dyn_cast<Instruction>(I.getOperand(0));
  if (!Narrow || Narrow->getOpcode() != Instruction::Mul || bitsIn(Narrow) < 16)
    return true;
  return isa<SExtInst>(I) ? !Narrow->hasNoSignedWrap()
                          : !Narrow->hasNoUnsignedWrap();
}

/// Whether one sum may have \p Product, or lanes of it, as several terms.
static bool mayCountTwice(const Instruction &Product) {
  return Product.getType()->isVectorTy() ||
         count_if(Product.users(), [](const User *U) {
           return isAddition(*cast<Instruction>(U));
         }) > 1;
}

/// The value from which the factor \p V is cut, and the bit at which it starts.
static std::pair<Value *, int64_t> fieldOf(Value *V) {
  int64_t Start = 0;
  for (unsigned Depth = 0; Depth != MaxAnalysisRecursionDepth; ++Depth) {
    Value *Source = nullptr;
    uint64_t Amount = 0;
    if (match(V, m_Shr(m_Value(Source), m_ConstantInt(Amount))))
      Start += int64_t(Amount);
    else if (match(V, m_Shl(m_Value(Source), m_ConstantInt(Amount))))
      Start -= int64_t(Amount);
    else if (match(V, m_ExtractElt(m_Value(Source), m_ConstantInt(Amount))))
      Start += int64_t(Amount * bitsIn(V));
    else if (!V->getType()->isVectorTy() &&
             (isa<TruncInst, ZExtInst, SExtInst>(V) ||
              match(V, m_And(m_Value(), m_ConstantInt()))))
      Source = cast<Instruction>(V)->getOperand(0);
    else
      break;
    V = Source;
  }
  return {V, Start};
}

namespace {
/// The sums of one block. Two sums that share a term count as one.
class Sums {
public:
  explicit Sums(BasicBlock &Block);

  bool isProduct(Instruction &I) const { return Products.contains(&I); }
  bool empty() const { return Products.empty(); }
  /// How many other terms of the sum of \p Term are products of bytes.
  unsigned productsBeside(Instruction &Term) const;
  /// Whether \p V is a product of bytes, or the DAG may reduce it to one.
  bool leadsToProduct(Value *V, unsigned Depth = 0) const;
  /// Whether an earlier call was given the same product in the same sum.
  bool isRepeated(Use &Term);

private:
  const BasicBlock &Block;
  SmallPtrSet<Instruction *, 8> Products;
  EquivalenceClasses<Instruction *> Terms;
  /// By the leader of each class that has an addition.
  DenseMap<Instruction *, unsigned> ProductCounts;
  using Field = std::pair<Value *, int64_t>;
  DenseSet<std::tuple<Instruction *, Field, Field>> SeenProducts;
};
} // namespace

Sums::Sums(BasicBlock &Block) : Block(Block) {
  for (Instruction &I : Block)
    if (passesForByteProduct(I))
      Products.insert(&I);
  if (Products.empty())
    return;

  for (Instruction &I : Block) {
    Terms.insert(&I);
    // A wide extension vanishes too, if the sum is cut to 32 bits again.
    if (mayBecomeAddition(I) || mayVanish(I) || isa<ZExtInst, SExtInst>(I))
      for (Value *Operand : I.operands())
        if (Instruction *Term = computedIn(Block, Operand))
          Terms.unionSets(&I, Term);
  }
  for (Instruction &I : Block)
    if (mayBecomeAddition(I))
      ProductCounts[Terms.getLeaderValue(&I)] = 0;
  for (Instruction *Product : Products)
    if (auto It = ProductCounts.find(Terms.getLeaderValue(Product));
        It != ProductCounts.end())
      It->second += mayCountTwice(*Product) ? 2 : 1;
}

unsigned Sums::productsBeside(Instruction &Term) const {
  unsigned Count = ProductCounts.lookup(Terms.getLeaderValue(&Term));
  return Count && isProduct(Term) ? Count - 1 : Count;
}

bool Sums::leadsToProduct(Value *V, unsigned Depth) const {
  Instruction *I = computedIn(Block, V);
  if (!I || !I->getType()->isIntOrIntVectorTy() ||
      Depth > MaxAnalysisRecursionDepth)
    return false;
  // The DAG moves the addition of a constant out of a shift or a product.
  return isProduct(*I) || ((mayVanish(*I) || isa<ZExtInst, SExtInst>(I) ||
                            match(I, m_Add(m_Value(), m_Constant()))) &&
                           any_of(I->operands(), [&](Value *Operand) {
                             return leadsToProduct(Operand, Depth + 1);
                           }));
}

bool Sums::isRepeated(Use &Term) {
  Value *Narrow = nullptr;
  match(Term.get(), m_ZExtOrSExtOrSelf(m_Value(Narrow)));
  auto *Product = dyn_cast<Instruction>(Narrow);
  if (!Product || !isProduct(*Product) || Product->getType()->isVectorTy())
    return false;
  Field A = fieldOf(Product->getOperand(0)),
        B = fieldOf(Product->getOperand(1));
  return !SeenProducts
              .insert({Terms.getLeaderValue(Product), std::min(A, B),
                       std::max(A, B)})
              .second;
}

void tandem::repairDot4(BasicBlock &Block, Repair &R) {
  Sums Found(Block);
  if (Found.empty())
    return;
  SmallSetVector<Use *, 8> ToHide;
  for (Instruction &Term : Block) {
    if (!Found.productsBeside(Term))
      continue;
    if (Found.isProduct(Term) &&
        (bitsIn(&Term) > 32 || !isByte(Term.getOperandUse(0), Block) ||
         !isByte(Term.getOperandUse(1), Block))) {
      R.report(Term, "kept a product that is too wide for it out of a dot4");
      for (Use &Result : Term.uses())
        if (computedIn(Block, Result.getUser()))
          ToHide.insert(&Result);
    }
    if (isAddition(Term) && Found.productsBeside(Term) >= 4)
      for (Use &Operand : Term.operands())
        if (Found.isRepeated(Operand) && ToHide.insert(&Operand))
          R.report(Term, "kept a repeated product out of a dot4");
    bool IsExtension = isa<ZExtInst, SExtInst>(Term);
    if (isa<PHINode>(Term) || isAddition(Term) ||
        (IsExtension ? !mayVanish(Term) || !mayBecomeMask(Term)
                     : mayVanish(Term)))
      continue;
    for (Use &Operand : Term.operands())
      if ((Found.leadsToProduct(Operand) || shiftsProduct(Operand)) &&
          ToHide.insert(&Operand))
        R.report(Term, "kept LLVM from taking this for an addition in a dot4");
  }
  for (Use *Operand : ToHide)
    hide(*Operand);
}
