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

/// What the options ask of the optimiser.
struct PipelineGoals {
  /// Removes copies, and orders instructions for issue.
  bool Tunes = true;
  /// Otherwise it keeps those pairs that it can, and forms none.
  bool FormsPairs = true;
  bool SchedulesMemory = true;
};

/// What the phases of the option `memory` did.
struct MemoryChanges {
  unsigned SavedRoundTrips = 0, Tiles = 0, SplitLoads = 0;
  bool RaisesPriority = false;
};

struct PipelineResult {
  /// False if the model saw no gain, and the program is as it was.
  bool IsChanged = false;
  /// By node: why it is not in a pair. Means nothing for one that is.
  std::vector<MissReason> Misses;
  /// By block: the old and the new register of each value that enters it.
  std::vector<std::vector<std::pair<uint8_t, uint8_t>>> EntryMoves;
  MemoryChanges Memory;

  /// Why the instruction that starts at \p S is not in a pair, or None.
  MissReason missOf(const Program &P, Step S) const;
};

/// Takes and leaves a program on physical registers. Its pairs must be legal,
/// but their forms need not be set.
PipelineResult optimize(Program &P, PipelineGoals Goals = {});

} // namespace tandem

#endif // TANDEM_OPT_PIPELINE_H
