//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps the fill of an arithmetic shift out of v_perm_b32.
///
/// When LLVM gathers bytes into a word, it takes the top bytes of `x >> 24` for
/// zeros or for bytes of x, though they are copies of its sign.
//===----------------------------------------------------------------------===//

#include "ByteOrigin.h"
#include "Hiding.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

/// Whether \p I may end up as the `or` or funnel shift that completes a word.
static bool joinsBytes(const Instruction &I) {
  return match(&I, m_CombineOr(m_Or(m_Value(), m_Value()),
                               m_CombineOr(m_Add(m_Value(), m_Value()),
                                           m_Xor(m_Value(), m_Value())))) ||
         match(&I, m_FShl(m_Value(), m_Value(), m_Constant())) ||
         match(&I, m_FShr(m_Value(), m_Value(), m_Constant()));
}

/// Whether \p Operand becomes one of the narrow lanes of a vector.
static bool isPacked(const Use &Operand) {
  const User *Packer = Operand.getUser();
  return Packer->getType()->isVectorTy() &&
         Packer->getType()->getScalarSizeInBits() < 32 &&
         (isa<TruncInst>(Packer) ||
          (isa<InsertElementInst>(Packer) && Operand.getOperandNo() == 1));
}

/// A misread byte among \p Count from \p First, if LLVM knows all of them.
static Use *misreadIn(BasicBlock &Block, Use &Operand, unsigned First,
                      unsigned Count) {
  Use *Misread = nullptr;
  for (unsigned Index = First; Index != First + Count; ++Index) {
    ByteOrigin Origin = originOf(Block, Operand, Index);
    if (Origin.Kind != ByteOrigin::Copied)
      return nullptr;
    if (Origin.Misread)
      Misread = Origin.Misread;
  }
  return Misread;
}

static void repairBytes(BasicBlock &Block, Use &Operand, unsigned Bytes,
                        Repair &R) {
  for (unsigned First = 0; First < Bytes; First += 4)
    while (Use *Misread =
               misreadIn(Block, Operand, First, std::min(4U, Bytes - First))) {
      R.report(*cast<Instruction>(Misread->get()),
               "kept LLVM from losing the sign of a shift among packed bytes");
      hide(*Misread);
    }
}

void tandem::repairSignBytes(BasicBlock &Block, Repair &R) {
  if (none_of(Block, [](const Instruction &I) {
        return I.isArithmeticShift() || isa<SExtInst>(I);
      }))
    return;
  for (Instruction &I : Block) {
    if (!I.getType()->isIntOrIntVectorTy())
      continue;
    unsigned Bytes = I.getType()->getScalarSizeInBits() / 8;
    for (Use &Operand : I.operands())
      if (isPacked(Operand))
        repairBytes(Block, Operand, Bytes, R);
    if (joinsBytes(I) && !I.use_empty())
      repairBytes(Block, *I.use_begin(), Bytes, R);
  }
}
