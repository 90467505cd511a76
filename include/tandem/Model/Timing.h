//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Issue interval and latency of one instruction, with no neighbours.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MODEL_TIMING_H
#define TANDEM_MODEL_TIMING_H

#include "tandem/Isa/Chip.h"
#include "tandem/Isa/Inst.h"

namespace tandem {

struct Timing {
  /// Cycles until the instruction's unit takes another one.
  unsigned Interval;
  /// Cycles from issue until a dependent instruction can issue.
  unsigned Latency;
};

Timing timingOf(const Inst &I, const Chip &C, unsigned WaveSize);

} // namespace tandem

#endif // TANDEM_MODEL_TIMING_H
