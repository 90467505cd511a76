//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The steps of tandem-lower-wmma. Those that may leave the function as it is
/// return whether they changed it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_WMMA_IR_STEPS_H
#define TANDEM_LIB_WMMA_IR_STEPS_H

#include "tandem/Wmma/Lowering.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

namespace llvm {
class Instruction;
} // namespace llvm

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

bool expandDeferredWmmas(llvm::Function &F, DotFamily Family);

/// Splits the blocks that hold very many expansions.
bool splitLongBlocks(llvm::Function &F);

/// Rewrites what would make LLVM copy accumulators.
bool separateAccumulators(llvm::Function &F,
                          llvm::FunctionAnalysisManager &Analyses);

/// Where the elements of a 16-bit accumulator are scaled in pairs, scales the
/// whole tile.
bool scaleWholeTiles(llvm::Function &F);

/// Makes use of the register halves that 16-bit accumulators leave spare.
bool useSpareHalves(llvm::Function &F, const Chip &C,
                    llvm::FunctionAnalysisManager &Analyses);

/// \p Values hold 16-bit results in one \p Half of each register. Whether any
/// user may read the other half.
bool mayReadOtherHalves(llvm::ArrayRef<llvm::Instruction *> Values,
                        unsigned Half);

/// Only an untied WMMA whose other halves are spare can take a constant as C.
/// Unties those that may be, and tells the machine passes.
bool allowInlineConstants(llvm::Function &F);

} // namespace tandem

#endif // TANDEM_LIB_WMMA_IR_STEPS_H
