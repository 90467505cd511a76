//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem-lower-wmma: leaves only WMMAs that their target can select.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_WMMA_LOWERING_H
#define TANDEM_WMMA_LOWERING_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace tandem {

inline constexpr char LowerWmmaName[] = "tandem-lower-wmma";

/// Gives functions the wave size of their WMMAs, packs 16-bit accumulators,
/// expands into dot instructions, and reports what cannot be lowered. \p TM
/// stands in for attributes that a function lacks, and may be null.
/// \returns whether the module changed.
bool lowerWmma(llvm::Module &M, const llvm::TargetMachine *TM,
               llvm::FunctionAnalysisManager &Analyses);

/// A WMMA reads A from lanes that are switched off, but the optimizer would
/// sink the load of A into a divergent branch. This holds the A of each WMMA
/// that will be expanded in its block, until lowerWmma() runs.
/// \returns whether the module changed.
bool anchorWmmaOperands(llvm::Module &M);

/// Stops amdgpu-codegenprepare from breaking the phis of accumulators into
/// scalars. It has to run just before that pass. \p IsSkipped is asked only if
/// there is work to do.
/// \returns whether the function changed.
bool keepAccumulatorPhisWhole(llvm::Function &F, const llvm::TargetMachine &TM,
                              llvm::function_ref<bool()> IsSkipped);

/// Expands and splits the blocks with very many WMMAs, which LLVM is slow to
/// compile. After lowerWmma() with a target machine, this has to run just
/// before instruction selection. \p IsSkipped can only prevent the splitting.
/// \returns whether the function changed.
bool finishLongWmmaBlocks(llvm::Function &F, const llvm::TargetMachine &TM,
                          llvm::function_ref<bool()> IsSkipped);

} // namespace tandem

#endif // TANDEM_WMMA_LOWERING_H
