//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Chooses the order, the pairs and the VGPRs of a function.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_OPT_PIPELINE_H
#define TANDEM_OPT_PIPELINE_H

#include "tandem/IR/PairForms.h"

namespace tandem {

struct PipelineResult {
  /// False if the model saw no gain, and the program is as it was.
  bool IsChanged = false;
  /// By node: why it is not in a pair. Means nothing for one that is.
  std::vector<MissReason> Misses;
  /// By block: the old and the new register of each value that enters it.
  std::vector<std::vector<std::pair<uint8_t, uint8_t>>> EntryMoves;

  /// Why the first step of an instruction or pair stands alone.
  MissReason missOf(const Program &P, Step S) const;
};

/// Takes and leaves a program on physical registers. Its pairs must be legal,
/// but their spellings need not be set.
PipelineResult schedule(Program &P);

/// The registers that are live into each block of a program on physical
/// registers. Also sets Block::LiveOut.
std::vector<VgprSet> computeLiveness(Program &P);

/// Turns the registers that are live after \p N into those live before it.
void stepBackward(const Node &N, VgprSet &Live);

} // namespace tandem

#endif // TANDEM_OPT_PIPELINE_H
