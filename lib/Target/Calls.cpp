//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which functions an IR function calls.
//===----------------------------------------------------------------------===//

#include "tandem/Target/Calls.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;
using namespace tandem;

Function *tandem::calleeOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call ? dyn_cast<Function>(
                    Call->getCalledOperand()->stripPointerCastsAndAliases())
              : nullptr;
}

Function *tandem::knownCallee(const CallBase &Call) {
  auto *Symbol =
      dyn_cast<GlobalValue>(Call.getCalledOperand()->stripPointerCasts());
  Function *Callee = calleeOf(Call);
  if (!Symbol || !Callee || Symbol->isInterposable() ||
      Callee->isInterposable())
    return nullptr;
  return Callee;
}

SetVector<Function *> tandem::reachableFunctions(Function &Root) {
  SetVector<Function *> Result;
  Result.insert(&Root);
  for (unsigned Next = 0; Next < Result.size(); ++Next)
    for (const Instruction &I : instructions(*Result[Next]))
      if (Function *Callee = calleeOf(I))
        Result.insert(Callee);
  return Result;
}
