//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which values are live where, for estimates of register pressure.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_WMMA_IR_LIVEVALUES_H
#define TANDEM_LIB_WMMA_IR_LIVEVALUES_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Function.h"

namespace tandem {

using ValueSet = llvm::SmallSetVector<llvm::Value *, 32>;
using LiveVisitor =
    llvm::function_ref<void(llvm::Instruction &, const ValueSet &)>;

/// Walks each block backwards, and shows what is live \p After and \p Before
/// each instruction. The phis of a block count as defined all at once.
void walkLiveValues(llvm::Function &F, LiveVisitor After, LiveVisitor Before);

} // namespace tandem

#endif // TANDEM_LIB_WMMA_IR_LIVEVALUES_H
