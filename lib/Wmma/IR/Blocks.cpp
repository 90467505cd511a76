//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Splits blocks that hold very many expanded WMMAs.
///
/// Each expansion is over a hundred instructions. Instruction selection, the
/// two-address pass and the coalescer take more than linear time in the length
/// of a block. The pieces fall through into each other, so they cost no branch,
/// and LLVM joins them again after register allocation. A scheduling barrier at
/// the end of each keeps the regions of the later schedulers short as well.
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "tandem/Memory/Fusion.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

#define DEBUG_TYPE "tandem-wmma-blocks"

using namespace llvm;
using namespace tandem;

STATISTIC(NumSplit, "Long blocks of expanded WMMAs that were split");

static constexpr unsigned ExpansionsInPiece = 8;

/// The first instructions of the expansions in front of which \p Block may end.
static SmallVector<Instruction *> expansionsIn(BasicBlock &Block) {
  unsigned Kind = Block.getContext().getMDKindID(ExpansionStartMetadata);
  SmallVector<Instruction *> Starts;
  for (Instruction &I : Block) {
    // An alloca has a fixed place in the frame only in the entry block.
    if (isa<AllocaInst>(I))
      Starts.clear();
    else if (I.hasMetadata(Kind))
      Starts.push_back(&I);
  }
  return Starts;
}

bool tandem::splitLongBlocks(Function &F) {
  bool Changed = false;
  for (BasicBlock &Block : make_early_inc_range(F)) {
    SmallVector<Instruction *> Starts = expansionsIn(Block);
    if (Starts.size() <= MaxWmmasInShortBlock)
      continue;
    unsigned Pieces = divideCeil(Starts.size(), ExpansionsInPiece);
    assert(Pieces > 1 && "a long block is longer than a piece");
    LLVM_DEBUG(dbgs() << F.getName() << ": " << Starts.size()
                      << " expansions in " << Pieces << " pieces\n");
    // From the end, so that each instruction moves once.
    for (unsigned Piece = Pieces - 1; Piece > 0; --Piece) {
      Instruction *Start = Starts[Piece * ExpansionsInPiece];
      if (splittingMayChangeFusion(*Start))
        continue;
      IRBuilder<> Builder(Start);
      Builder.CreateIntrinsic(Intrinsic::amdgcn_sched_barrier,
                              {Builder.getInt32(0)});
      Block.splitBasicBlock(Start);
    }
    OptimizationRemarkEmitter(&F).emit(
        OptimizationRemark(LowerWmmaName, "SplitBlock", Starts.front())
        << "split a block of " << ore::NV("Wmmas", Starts.size())
        << " expanded WMMAs into " << ore::NV("Pieces", Pieces)
        << " pieces, to save compile time");
    ++NumSplit;
    Changed = true;
  }
  return Changed;
}
