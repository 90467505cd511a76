//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Forward dataflow over the control flow of a decoded function.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OBJECT_DATAFLOW_H
#define TANDEM_LIB_OBJECT_DATAFLOW_H

#include "tandem/Object/CodeObject.h"
#include "llvm/ADT/BitVector.h"

namespace tandem {

/// The state before each instruction of \p F, merged over all paths to it.
/// Every instruction starts with StateTy(). Step(Index, State) carries a state
/// over one instruction. Merge(Into, From) says whether it changed Into.
template <typename StateTy, typename StepTy, typename MergeTy>
std::vector<StateTy> solveForward(const DecodedFunction &F, StepTy Step,
                                  MergeTy Merge) {
  std::vector<StateTy> Before(F.Insts.size());
  llvm::BitVector Stale(F.Insts.size(), true);
  while (Stale.any())
    for (unsigned Index : Stale.set_bits()) {
      Stale.reset(Index);
      const DecodedInst &I = F.Insts[Index];
      StateTy After = Before[Index];
      Step(Index, After);
      for (uint32_t Next :
           {I.fallsThrough() ? Index + 1 : DecodedInst::NoIndex, I.Target})
        if (Next < Before.size() && Merge(Before[Next], After))
          Stale.set(Next);
    }
  return Before;
}

} // namespace tandem

#endif // TANDEM_LIB_OBJECT_DATAFLOW_H
