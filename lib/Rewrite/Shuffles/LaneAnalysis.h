//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What is known of each single lane of a wave.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REWRITE_SHUFFLES_LANEANALYSIS_H
#define TANDEM_LIB_REWRITE_SHUFFLES_LANEANALYSIS_H

#include "LaneMoves.h"
#include "tandem/Target/Step.h"
#include "llvm/Support/KnownBits.h"

namespace tandem {

/// Works on demand and within a budget. Its answers hold until the code
/// changes.
class LaneAnalysis {
public:
  explicit LaneAnalysis(Step &Pass);

  /// The operand that \p I moves between lanes, if it is a shuffle.
  static const llvm::Use *shuffledOperand(const llvm::Instruction &I);
  /// The lanes that \p Shuffle reads, if they are the same in every run.
  std::optional<LaneMap> mapOf(const llvm::Instruction &Shuffle);
  /// The lanes in which the result of \p I can have an effect.
  LaneSet neededLanes(const llvm::Instruction &I);

  LaneSet allLanes() const { return llvm::maskTrailingOnes<LaneSet>(WaveSize); }

private:
  /// One entry for each lane, or one for all.
  llvm::ArrayRef<llvm::KnownBits> bitsOf(const llvm::Value *V);
  std::vector<llvm::KnownBits> computeBits(const llvm::Value *V);
  /// The lanes in which \p Condition may equal \p Outcome.
  LaneSet lanesWith(const llvm::Value *Condition, bool Outcome);
  /// The lanes that may run \p Block.
  LaneSet lanesIn(const llvm::BasicBlock *Block);
  LaneSet neededBy(const llvm::Use &U);

  Step &Pass;
  unsigned WaveSize;
  llvm::DenseMap<const llvm::Value *, std::vector<llvm::KnownBits>> Bits;
  llvm::DenseMap<const llvm::Value *, LaneSet> Needed;
  unsigned UsesSeen = 0;
};

} // namespace tandem

#endif // TANDEM_LIB_REWRITE_SHUFFLES_LANEANALYSIS_H
