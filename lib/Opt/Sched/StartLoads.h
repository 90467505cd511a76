//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Starts independent loads before the wave waits for an earlier one.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_SCHED_STARTLOADS_H
#define TANDEM_LIB_OPT_SCHED_STARTLOADS_H

#include "tandem/IR/Program.h"

namespace tandem {

struct StartedLoads {
  /// Not weighted by loop depth.
  unsigned SavedRoundTrips = 0;
  /// Some load stayed behind for want of registers.
  bool NeedsRoom = false;
};

/// For virtual VGPRs. Changes a region only if that saves a round trip to
/// memory.
StartedLoads startLoads(Program &P, int PressureLimit);

} // namespace tandem

#endif // TANDEM_LIB_OPT_SCHED_STARTLOADS_H
