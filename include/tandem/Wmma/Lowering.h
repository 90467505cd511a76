//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// All that Tandem does to a WMMA, D = A x B + C. A WMMA stays native on gfx11,
/// or is expanded into dot instructions. The parts of lib/Wmma, in the order in
/// which they run; lib/Plugin/WmmaHooks.cpp places them:
///
///   tandem-anchor-wmma     IR/Lowering   expanded: keeps A out of branches
///   tandem-lower-wmma      IR/Lowering   checks the target and the wave size
///                          IR/Expansion  expanded: writes the dots
///                          IR/Tuples     native: a tuple for each accumulator
///                          IR/Repacking  native: 16-bit ones scaled in place
///                          IR/Packing    native: two 16-bit ones in a tuple
///                          IR/Halves     native: finds the unread halves
///   tandem-wmma-phis       IR/Tuples     native: keeps their phis whole
///   tandem-wmma-loads      IR/SharedLoads           native: A, B loaded once
///   tandem-wmma-repack     IR/Repacking             native: A, B by v_perm
///   tandem-wmma-blocks     IR/Blocks     expanded: splits long blocks
///   tandem-wmma-dpp        Machine/Dpp   expanded: folds moves into dots
///   tandem-wmma-constants  Machine/Constants        native: C inline
///   tandem-wmma-starts     Machine/AccumulatorInit  native: C set in place
///   tandem-wmma-masks      Machine/RowMasks         native: selects on VCC
///   (in the optimiser)     Tiles/TileBanks          native: A, B, C in 3 banks
///   tandem-wmma-delays     Machine/Delays           native: no wait on C
///
/// Each function here returns whether it changed the code.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_WMMA_LOWERING_H
#define TANDEM_WMMA_LOWERING_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class LiveIntervals;
class MachineFunction;
class TargetMachine;
} // namespace llvm

namespace tandem {

struct Step;

inline constexpr char LowerWmmaName[] = "tandem-lower-wmma";

/// On a function in which nothing reads the halves that its untied 16-bit WMMAs
/// leave undefined. The hardware happens to keep them, and some kernels count
/// on that, so without this attribute D stays in the registers of C.
inline constexpr llvm::StringLiteral WmmaSpareHalvesAttribute =
    "tandem-wmma-spare-halves";
/// On a function whose WMMAs were expanded into dot instructions.
inline constexpr llvm::StringLiteral WmmaExpandedAttribute =
    "tandem-wmma-expanded";

/// Lanes 16 to 31, by which the selects of shared loads choose in wave32.
inline constexpr uint32_t OddRowMask = 0xffff0000;

/// Whether optnone or -opt-bisect-limit skips the pass. Ask it only if there is
/// work to do, as each question counts for the limit.
using SkipQuery = llvm::function_ref<bool()>;

/// Gives functions the wave size of their WMMAs, packs 16-bit accumulators,
/// expands into dot instructions, and reports what cannot be lowered. \p TM
/// stands in for attributes that a function lacks, and may be null.
bool lowerWmma(llvm::Module &M, const llvm::TargetMachine *TM,
               llvm::FunctionAnalysisManager &Analyses);

/// A WMMA reads A from lanes that are switched off, but the optimizer would
/// sink the load of A into a divergent branch. This holds the A of each WMMA
/// that will be expanded in its block, until lowerWmma() runs.
bool anchorWmmaOperands(llvm::Module &M);

/// Stops amdgpu-codegenprepare from breaking the phis of accumulators into
/// scalars. It has to run just before that pass.
bool keepAccumulatorPhisWhole(llvm::Function &F, const llvm::TargetMachine &TM,
                              SkipQuery IsSkipped);

/// Lets lanes 16 apart each do half of the LDS loads of A and B. It has to run
/// after the load and store vectorizer.
void shareWmmaLoads(Step &S);

/// Packs the halves of transposed operands that were not shared.
void permuteWmmaHalves(Step &S);

/// Expands and splits the blocks with very many WMMAs, which LLVM is slow to
/// compile. After lowerWmma() with a target machine, this has to run just
/// before instruction selection. \p IsSkipped can only prevent the splitting.
bool finishLongWmmaBlocks(llvm::Function &F, const llvm::TargetMachine &TM,
                          SkipQuery IsSkipped);

// The first three need SSA form. Inlining must come before dead instructions
// are removed, and initialising after the last machine-cse.
bool foldWmmaShuffles(llvm::MachineFunction &MF, SkipQuery IsSkipped);
bool inlineWmmaConstants(llvm::MachineFunction &MF, SkipQuery IsSkipped);
bool initAccumulatorsInPlace(llvm::MachineFunction &MF, SkipQuery IsSkipped);
bool trimWmmaDelays(llvm::MachineFunction &MF, SkipQuery IsSkipped);

/// It has to run between the scheduler and the register allocator.
bool renewRowMasks(llvm::MachineFunction &MF, llvm::LiveIntervals &Intervals,
                   SkipQuery IsSkipped);

} // namespace tandem

#endif // TANDEM_WMMA_LOWERING_H
