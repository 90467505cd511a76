//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Repairs two selection patterns that give a zero the wrong sign.
///
/// `0 - x` is folded into its user as `-x`, which is -0 for x = +0. And
/// `(half)(a * b)` becomes a mixed FMA that adds +0, which turns -0 into +0.
//===----------------------------------------------------------------------===//

#include "Hiding.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownFPClass.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

static bool hasPositiveZero(Value *V) {
  auto *Lanes = dyn_cast<Constant>(V);
  if (!Lanes || !V->getType()->isVectorTy())
    return match(V, m_PosZeroFP());
  return any_of(seq(cast<FixedVectorType>(V->getType())->getNumElements()),
                [&](unsigned Lane) {
                  Constant *Element = Lanes->getAggregateElement(Lane);
                  return Element && Element->isNullValue();
                });
}

/// Whether the user may take a negation as a modifier, and show a zero's sign.
static bool mayShowNegation(const Use &Result) {
  const auto *User = cast<Instruction>(Result.getUser());
  return User->getParent() == cast<Instruction>(Result.get())->getParent() &&
         !isa<StoreInst, PHINode, ReturnInst, FCmpInst>(User) &&
         !canIgnoreSignBitOfZero(Result);
}

void tandem::repairZeroMinus(Function &F, Repair &R) {
  if (!usesSelectionDag(R.Target) ||
      F.getFnAttribute("no-signed-zeros-fp-math").getValueAsBool())
    return;
  for (Instruction &I : instructions(F))
    if (I.getOpcode() == Instruction::FSub && !I.hasNoSignedZeros() &&
        hasPositiveZero(I.getOperand(0)) && any_of(I.uses(), mayShowNegation) &&
        !computeKnownFPClass(I.getOperand(1), F.getDataLayout())
             .isKnownNever(fcPosZero | fcPosSubnormal)) {
      R.report(I, "kept LLVM from taking 0 - x for -x");
      hide(I.getOperandUse(0));
    }
}

void tandem::repairHalfZero(MachineInstr &MI, Repair &R) {
  // The result comes first, and each source follows its modifiers.
  constexpr unsigned AddendModifiers = 5, Addend = 6, Negate = 1;
  // A zero that the program itself adds is still in a register.
  if (opcodeOf(MI).is(OpId::MixToLowHalf, OpId::MixToHighHalf,
                      OpId::MixToHalf) &&
      !MI.getFlag(MachineInstr::FmNsz) && MI.getOperand(Addend).isImm() &&
      MI.getOperand(Addend).getImm() == 0 &&
      MI.getOperand(AddendModifiers).getImm() == 0) {
    R.report(MI, "kept the sign of a zero product that is rounded to half");
    MI.getOperand(AddendModifiers).setImm(Negate);
  }
}
