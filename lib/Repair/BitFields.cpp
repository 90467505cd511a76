//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Repairs two mistakes about the bit-field intrinsics. LLVM drops an unsigned
/// extract from a small negative number, and counts the sign bits of a signed
/// one as if the hardware read more than five bits of the width.
//===----------------------------------------------------------------------===//

#include "Hiding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

void tandem::repairBitFields(BasicBlock &Block, Repair &R) {
  const DataLayout &Layout = Block.getDataLayout();
  for (Instruction &I : Block) {
    if (!I.getType()->isIntegerTy(32))
      continue;
    Value *Source;
    uint64_t Offset, Width;
    if (match(&I, m_Intrinsic<Intrinsic::amdgcn_sbfe>(m_Value(), m_Value(),
                                                      m_ConstantInt(Width))) &&
        Width > 32) {
      R.report(I, "cut the width of a bit field to the five bits that count");
      I.setOperand(2, ConstantInt::get(I.getType(), Width % 32));
    } else if (match(&I, m_Intrinsic<Intrinsic::amdgcn_ubfe>(
                             m_Value(Source), m_ConstantInt(Offset),
                             m_ConstantInt(Width))) &&
               Offset % 32 == 0 &&
               ComputeNumSignBits(Source, Layout) >= 32 - Width % 32 &&
               !isKnownNonNegative(Source, Layout)) {
      R.report(I, "kept LLVM from dropping the mask of a bit field");
      hide(I.getOperandUse(0));
    }
  }
}
