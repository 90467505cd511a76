//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Counter-based random numbers and hashes use both halves of a 32 x 32-bit
/// product. Written apart, these become v_mul_lo_u32 and v_mul_hi_u32, though
/// one v_mad_u64_u32 gives both in the time of either.
//===----------------------------------------------------------------------===//

#include "../Rule.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

/// Bounds the search through the users of a value.
static constexpr unsigned MaxUsers = 32;

static auto firstUsersOf(Value *V) {
  SmallVector<User *, 8> Result;
  for (User *U : V->users()) {
    if (Result.size() == MaxUsers)
      break;
    Result.push_back(U);
  }
  return Result;
}

/// Whether \p Narrow is the low half of \p Wide.
static bool widens(Value *Wide, Value *Narrow) {
  const APInt *Long = nullptr, *Short = nullptr;
  return match(Wide, m_ZExtOrSExt(m_Specific(Narrow))) ||
         (match(Wide, m_APInt(Long)) && match(Narrow, m_APInt(Short)) &&
          Long->trunc(Short->getBitWidth()) == *Short);
}

/// A 64-bit product of \p A and \p B in \p Block.
static Instruction *findWideProduct(Value *A, Value *B,
                                    const BasicBlock &Block) {
  for (User *Extended : firstUsersOf(A)) {
    if (!isa<ZExtInst, SExtInst>(Extended) ||
        !Extended->getType()->isIntegerTy(64))
      continue;
    for (User *Product : firstUsersOf(Extended))
      if (Value *Other = nullptr;
          match(Product, m_c_Mul(m_Specific(Extended), m_Value(Other))) &&
          widens(Other, B) && !Product->use_empty() &&
          cast<Instruction>(Product)->getParent() == &Block)
        return cast<Instruction>(Product);
  }
  return nullptr;
}

Value *tandem::shareProductHalves(Instruction &I, Rewriter &R) {
  Value *A = nullptr, *B = nullptr;
  if (!I.getType()->isIntegerTy(32) ||
      !match(&I, m_Mul(m_Value(A), m_Value(B))))
    return nullptr;
  if (isa<Constant>(A))
    std::swap(A, B);
  Instruction *Wide =
      isa<Constant>(A) ? nullptr : findWideProduct(A, B, *I.getParent());
  // The scalar unit has no instruction for both halves, and a product by a
  // power of two is a shift.
  if (!Wide || R.isUniform(&I) || match(B, m_Power2()))
    return nullptr;

  // The wide product may come later, so this writes it again. Instruction
  // selection merges the two.
  auto Repeat = [&](Value *Factor) {
    auto *Cast = dyn_cast<CastInst>(Factor);
    return Cast ? R.Builder.CreateCast(Cast->getOpcode(), Cast->getOperand(0),
                                       Cast->getType())
                : Factor;
  };
  Value *Left = Repeat(Wide->getOperand(0)),
        *Right = Repeat(Wide->getOperand(1));
  return R.Builder.CreateTrunc(R.Builder.CreateMul(Left, Right), I.getType());
}
