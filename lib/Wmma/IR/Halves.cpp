//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Follows the results of 16-bit WMMAs, to see whether their other halves are
/// read.
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "WmmaCall.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace tandem;

/// Whether \p U picks single elements, all in \p Half.
static bool picksOnly(const Use &U, unsigned Half) {
  if (auto *Extract = dyn_cast<ExtractElementInst>(U.getUser())) {
    auto *Index = dyn_cast<ConstantInt>(Extract->getIndexOperand());
    return Index && Index->getValue()[0] == (Half == 1);
  }
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(U.getUser());
  unsigned Count = numElements(U->getType());
  return Shuffle && all_of(Shuffle->getShuffleMask(), [&](int Index) {
           return Index < 0 || Index / Count != U.getOperandNo() ||
                  unsigned(Index) % 2 == Half;
         });
}

/// Whether the other halves of \p U reach only the other halves of its user.
static bool keepsHalvesApart(const Use &U, unsigned Half) {
  auto *User = cast<Instruction>(U.getUser());
  if (isAccumulatorOperand(U)) {
    WmmaCall W = *WmmaCall::match(User);
    return W.isNarrow() && W.half() == Half;
  }
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(User)) {
    unsigned Count = numElements(U->getType());
    return !picksOnly(U, Half) && numElements(User->getType()) == Count &&
           all_of(enumerate(Shuffle->getShuffleMask()), [&](auto Lane) {
             int From = Lane.value();
             return From < 0 || From / Count != U.getOperandNo() ||
                    unsigned(From) % 2 == Half || Lane.index() % 2 != Half;
           });
  }
  return isa<PHINode, SelectInst, FreezeInst, InsertElementInst, CastInst,
             UnaryOperator, BinaryOperator>(User) &&
         !User->isIntDivRem() &&
         numElements(User->getType()) == numElements(U->getType());
}

bool tandem::mayReadOtherHalves(ArrayRef<Instruction *> Values, unsigned Half) {
  SmallSetVector<Instruction *, 16> Reached(Values.begin(), Values.end());
  for (unsigned I = 0; I < Reached.size(); ++I)
    for (const Use &U : Reached[I]->uses()) {
      if (keepsHalvesApart(U, Half))
        Reached.insert(cast<Instruction>(U.getUser()));
      else if (!picksOnly(U, Half))
        return true;
    }
  return false;
}

bool tandem::allowInlineConstants(Function &F) {
  bool Changed = false;
  SmallVector<Instruction *> Untied[2];
  for (WmmaCall &W : wmmaCallsIn(F)) {
    if (W.isTied() && isa<Constant>(W.c()) &&
        !mayReadOtherHalves(&W.call(), W.half())) {
      W.setForm(/*Tied=*/false, W.half());
      Changed = true;
    }
    if (W.isNarrow() && !W.isTied())
      Untied[W.half()].push_back(&W.call());
  }
  bool AreSpare = Untied[0].size() + Untied[1].size() > 0 &&
                  !mayReadOtherHalves(Untied[0], 0) &&
                  !mayReadOtherHalves(Untied[1], 1);
  if (AreSpare == F.hasFnAttribute(WmmaSpareHalvesAttribute))
    return Changed;
  if (AreSpare)
    F.addFnAttr(WmmaSpareHalvesAttribute);
  else
    F.removeFnAttr(WmmaSpareHalvesAttribute);
  return true;
}
