//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Chooses the order, the pairs and the VGPRs of a function.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_SCHEDULE_SCHEDULER_H
#define TANDEM_SCHEDULE_SCHEDULER_H

#include "tandem/Schedule/Spelling.h"

namespace tandem {

struct ScheduleResult {
  /// False if the model saw no gain, and the program is as it was.
  bool IsChanged = false;
  /// By node: why it is not in a pair. Means nothing for one that is.
  std::vector<Miss> Misses;
  /// By block: the old and the new register of each value that enters it.
  std::vector<std::vector<std::pair<uint8_t, uint8_t>>> EntryMoves;

  /// Why the first step of an instruction or pair stands alone.
  Miss missOf(const Program &P, Step S) const;
};

/// Takes and leaves a program on physical registers. Its pairs must be legal,
/// but their spellings need not be set.
ScheduleResult schedule(Program &P);

/// The registers that are live into each block of a program on physical
/// registers. Also sets Block::LiveOut.
std::vector<VgprSet> computeLiveness(Program &P);

/// Turns the registers that are live after \p N into those live before it.
void stepBackward(const Node &N, VgprSet &Live);

} // namespace tandem

#endif // TANDEM_SCHEDULE_SCHEDULER_H
