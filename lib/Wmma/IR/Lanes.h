//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the lanes of a wave have in common.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_WMMA_IR_LANES_H
#define TANDEM_LIB_WMMA_IR_LANES_H

#include "WmmaCall.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PassManager.h"

namespace tandem {

/// The blocks that every launched lane of a wave enters together.
class FullWaveBlocks {
public:
  FullWaveBlocks(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

  bool contains(const llvm::BasicBlock *Block) const {
    return IsKernel && !Divergent.contains(Block);
  }

private:
  /// Any other function may be entered with lanes off.
  bool IsKernel;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 16> Divergent;
};

/// Finds the integers and pointers that are the same in lanes i and i ^ 16,
/// such as `x % 16 + y * 16` in a group that is known to be 32 wide.
class RowCopies {
public:
  RowCopies(llvm::Function &F, const FullWaveBlocks &Full,
            llvm::UniformityInfo &Uniformity);

  bool isCopied(const llvm::Use &U) const { return !differingBits(U); }

private:
  uint64_t differingBits(const llvm::Use &U) const;
  uint64_t differingBitsOf(const llvm::Instruction &I) const;

  const FullWaveBlocks &Full;
  llvm::UniformityInfo &Uniformity;
  /// Both rows lie on one line of the workgroup, and differ only in bit 4 of x.
  bool RowsShareLine;
  llvm::DenseMap<const llvm::Value *, uint64_t> Bits;
};

/// Guesses the value of an integer or an address in a lane of the first wave,
/// on the first trip of each loop. What is unknown counts as 0, so the result
/// is only good for estimates of cost.
class LaneSampler {
public:
  explicit LaneSampler(const llvm::DominatorTree &Dominators)
      : Dominators(Dominators) {}

  uint64_t sample(llvm::Value *V, unsigned Lane, unsigned Depth = 0);

private:
  uint64_t evaluate(llvm::Value *V, unsigned Lane, unsigned Depth);

  const llvm::DominatorTree &Dominators;
  llvm::DenseMap<std::pair<llvm::Value *, unsigned>, uint64_t> Known;
};

} // namespace tandem

#endif // TANDEM_LIB_WMMA_IR_LANES_H
