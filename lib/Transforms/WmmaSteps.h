//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What tandem-lower-wmma does to a function's WMMAs once they
/// are known to fit it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_TRANSFORMS_WMMASTEPS_H
#define TANDEM_LIB_TRANSFORMS_WMMASTEPS_H

#include "llvm/IR/PassManager.h"

namespace tandem {

struct Chip;

enum class DotFamily : uint8_t {
  Gfx10, ///< No bf16, and both inputs have the same signedness.
  Gfx11,
};

/// Replaces each WMMA with dot instructions and cross-lane moves.
void expandWmmas(llvm::Function &F, DotFamily Family,
                 llvm::FunctionAnalysisManager &Analyses);

/// Rewrites what would make LLVM copy accumulators.
/// \returns whether the function changed.
bool separateAccumulators(llvm::Function &F,
                          llvm::FunctionAnalysisManager &Analyses);

/// Makes use of the register halves that 16-bit accumulators leave spare.
/// \returns whether the function changed.
bool useSpareHalves(llvm::Function &F, const Chip &C,
                    llvm::FunctionAnalysisManager &Analyses);

} // namespace tandem

#endif // TANDEM_LIB_TRANSFORMS_WMMASTEPS_H
