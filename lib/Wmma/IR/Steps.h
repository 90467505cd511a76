//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What tandem-lower-wmma does to a function's WMMAs once they
/// are known to fit it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_WMMA_IR_STEPS_H
#define TANDEM_LIB_WMMA_IR_STEPS_H

#include "llvm/IR/PassManager.h"

namespace tandem {

struct Chip;

enum class DotFamily : uint8_t {
  Gfx10, ///< No bf16, and both inputs have the same signedness.
  Gfx11,
};

/// Marks the first call of each expansion.
inline constexpr llvm::StringLiteral ExpansionStartMetadata =
    "tandem.wmma.start";

/// Longer blocks are expanded late and split, which saves compile time but can
/// cost a little speed. The unrolled loop of a large GEMM stays within this.
inline constexpr unsigned MaxWmmasInShortBlock = 64;

/// Replaces each WMMA with dot instructions and cross-lane moves. With
/// \p MayDefer, most of those in long blocks are left to expandDeferredWmmas(),
/// so that LLVM's IR passes need not walk their code.
void expandWmmas(llvm::Function &F, DotFamily Family, bool MayDefer,
                 llvm::FunctionAnalysisManager &Analyses);

/// \returns whether the function changed.
bool expandDeferredWmmas(llvm::Function &F, DotFamily Family);

/// Splits the blocks that hold very many expansions.
/// \returns whether the function changed.
bool splitLongBlocks(llvm::Function &F);

/// Rewrites what would make LLVM copy accumulators.
/// \returns whether the function changed.
bool separateAccumulators(llvm::Function &F,
                          llvm::FunctionAnalysisManager &Analyses);

/// Makes use of the register halves that 16-bit accumulators leave spare.
/// \returns whether the function changed.
bool useSpareHalves(llvm::Function &F, const Chip &C,
                    llvm::FunctionAnalysisManager &Analyses);

} // namespace tandem

#endif // TANDEM_LIB_WMMA_IR_STEPS_H
