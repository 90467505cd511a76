//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Forward dataflow over instructions or blocks.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_OBJECT_DATAFLOW_H
#define TANDEM_OBJECT_DATAFLOW_H

#include "tandem/Object/CodeObject.h"
#include "llvm/ADT/BitVector.h"

namespace tandem {

/// The state before each of \p Size places, merged over all paths to it. Every
/// place starts with StateTy(). Step(Index, State) carries a state over one
/// place. Merge(Into, From) says whether it changed Into. Successors(Index) is
/// a range of indices, of which those past \p Size are ignored.
template <typename StateTy, typename EdgesTy, typename StepTy, typename MergeTy>
std::vector<StateTy> solveForward(size_t Size, EdgesTy Successors, StepTy Step,
                                  MergeTy Merge) {
  std::vector<StateTy> Before(Size);
  llvm::BitVector Stale(Size, true);
  while (Stale.any())
    for (unsigned Index : Stale.set_bits()) {
      Stale.reset(Index);
      StateTy After = Before[Index];
      Step(Index, After);
      for (uint32_t Next : Successors(Index))
        if (Next < Size && Merge(Before[Next], After))
          Stale.set(Next);
    }
  return Before;
}

/// The same for the instructions of \p F.
template <typename StateTy, typename StepTy, typename MergeTy>
std::vector<StateTy> solveForward(const DecodedFunction &F, StepTy Step,
                                  MergeTy Merge) {
  auto Successors = [&](uint32_t Index) {
    const DecodedInst &I = F.Insts[Index];
    return std::array{I.fallsThrough() ? Index + 1 : DecodedInst::NoIndex,
                      I.Target};
  };
  return solveForward<StateTy>(F.Insts.size(), Successors, Step, Merge);
}

} // namespace tandem

#endif // TANDEM_OBJECT_DATAFLOW_H
