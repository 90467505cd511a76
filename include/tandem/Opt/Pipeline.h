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

  /// Why the instruction that starts at \p S is not in a pair, or None.
  MissReason missOf(const Program &P, Step S) const;
};

/// Takes and leaves a program on physical registers. Its pairs must be legal,
/// but their forms need not be set.
PipelineResult optimize(Program &P);

} // namespace tandem

#endif // TANDEM_OPT_PIPELINE_H
