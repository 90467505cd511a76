//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the loads of later blocks that could start at an earlier point.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_MEMORY_LOADBATCH_H
#define TANDEM_LIB_MEMORY_LOADBATCH_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Instructions.h"

namespace llvm {
class AAResults;
class DominatorTree;
class LoopInfo;
} // namespace llvm

namespace tandem {

/// One way out of a conditional branch.
struct BranchEdge {
  llvm::BranchInst *Branch;
  unsigned Successor;

  bool operator==(const BranchEdge &Other) const {
    return Branch == Other.Branch && Successor == Other.Successor;
  }
};

/// A block runs exactly if one of these edges is taken. With none, it runs
/// whenever the start of the batch does.
using Guard = llvm::SmallVector<BranchEdge, 1>;

struct LoadBatch {
  struct Member {
    llvm::Instruction *Load;
    Guard When;
    /// Its lanes have already waited for an earlier load of the batch.
    bool IsLate;
    /// How many of Blocks the walk had entered when it found the load.
    unsigned BlocksBefore;
  };

  llvm::Instruction *Start;
  /// In an order in which they can run.
  llvm::SmallVector<Member> Members;
  llvm::SmallVector<llvm::BasicBlock *> Blocks;
  /// When each branch between the start and a member is reached.
  llvm::DenseMap<llvm::BranchInst *, Guard> BranchGuards;
  /// The first load of the start's own block that cannot be issued at the
  /// start.
  llvm::Instruction *NextStart = nullptr;

  /// Drops the last members, back to one that gains from an early start.
  void dropLastLate();
  void trim();
};

/// What the search reads. Loads has those that are in no batch yet.
struct BatchContext {
  llvm::SmallPtrSet<llvm::Instruction *, 32> Loads;
  llvm::DominatorTree &Dominators;
  llvm::LoopInfo &Loops;
  llvm::AAResults &Aliases;
};

/// \p Start is a load or a conditional branch. The batch has no member unless
/// one of them is late.
LoadBatch findBatch(llvm::Instruction &Start, const BatchContext &Context);

} // namespace tandem

#endif // TANDEM_LIB_MEMORY_LOADBATCH_H
