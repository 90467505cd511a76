//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps the carry of one addition out of the next one's.
///
/// LLVM merges (x + y) + carry into one instruction, whose carry out is then
/// also set when x + y wraps. The same goes for borrows.
//===----------------------------------------------------------------------===//

#include "Hiding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace tandem;

/// Add or Sub, if \p I is one that may use the carry out of an addition that
/// also has a carry in: an overflow check, or a sum of over two words.
static std::optional<unsigned> carryingOpcode(const Instruction &I) {
  unsigned Bits = I.getType()->getScalarSizeInBits();
  if (const auto *Call = dyn_cast<BinaryOpIntrinsic>(&I)) {
    if (!Call->isSigned() && Call->getBinaryOp() != Instruction::Mul &&
        (isa<WithOverflowInst>(Call) || Bits > 32))
      return Call->getBinaryOp();
  } else if (Bits > 64 && (I.getOpcode() == Instruction::Add ||
                           I.getOpcode() == Instruction::Sub)) {
    return I.getOpcode();
  }
  return std::nullopt;
}

/// Whether some 32-bit word of a sum gets only a carry from the term \p V: the
/// term is 0 or 1, or one of its upper words is zero.
static bool addsOnlyCarry(const Value *V, const DataLayout &Layout) {
  KnownBits Known = computeKnownBits(V, Layout);
  if (Known.getBitWidth() == 32)
    return !isa<Constant>(V) && Known.countMaxActiveBits() <= 1;
  for (unsigned Low = 32; Low + 32 <= Known.getBitWidth(); Low += 32)
    if (Known.extractBits(32, Low).isZero())
      return true;
  return Known.getBitWidth() > 32 && Known.countMaxActiveBits() <= 1;
}

/// Collects the 32-bit results of \p Opcode that \p Operand is put together
/// from.
static void collectWords(Use &Operand, unsigned Opcode,
                         SmallVectorImpl<Use *> &Words, unsigned Depth = 0) {
  Instruction *I =
      computedIn(*cast<Instruction>(Operand.getUser())->getParent(), Operand);
  if (!I || Depth > MaxAnalysisRecursionDepth)
    return;
  bool IsWord = I->getType()->getScalarSizeInBits() == 32;
  // The DAG narrows a wide addition if only one word of it is used or changes.
  bool MayNarrow =
      Depth > 0 || (I->isBinaryOp() && isa<Constant>(I->getOperand(1)) &&
                    computeKnownBits(I->getOperand(1), I->getDataLayout())
                            .countMinTrailingZeros() >= 32);
  if (I->getOpcode() == Opcode && (IsWord || MayNarrow))
    Words.push_back(&Operand);
  else if (isa<ZExtInst, SExtInst, TruncInst, BitCastInst, FreezeInst,
               InsertElementInst, ExtractElementInst>(I) ||
           (!IsWord && (I->isShift() || I->isBitwiseLogicOp())))
    for (Use &Part : I->operands())
      collectWords(Part, Opcode, Words, Depth + 1);
}

void tandem::repairCarries(BasicBlock &Block, Repair &R) {
  for (Instruction &I : Block) {
    std::optional<unsigned> Opcode = carryingOpcode(I);
    if (!Opcode)
      continue;
    SmallVector<Use *> Words;
    for (unsigned Side : {0, 1})
      if ((Side == 0 || Opcode == Instruction::Add) &&
          addsOnlyCarry(I.getOperand(1 - Side), I.getDataLayout()))
        collectWords(I.getOperandUse(Side), *Opcode, Words);
    if (!Words.empty())
      R.report(I, "kept the carry of an earlier sum out of this one's");
    for (Use *Word : Words)
      hide(*Word);
  }
}
