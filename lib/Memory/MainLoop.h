//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Puts an unrolled copy of a loop in front of it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_MEMORY_MAINLOOP_H
#define TANDEM_LIB_MEMORY_MAINLOOP_H

#include "TripTests.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace tandem {

/// All that emitMainLoop() needs, so that it can work without analyses.
struct UnrollPlan {
  /// In LCSSA form. Its latch is its only way out.
  llvm::Loop *L;
  /// In reverse post-order.
  llvm::SmallVector<llvm::BasicBlock *> Blocks;
  unsigned Copies;
  llvm::SmallVector<TripTest, 2> Tests;
  /// Whether a lane may enter the main loop; computed in the preheader.
  llvm::Value *MayEnter;
  /// The lanes of a wave enter and leave the main loop together.
  bool StaysTogether;
  unsigned WaveSize;
  /// The loads that may move above the earlier copies.
  llvm::SmallPtrSet<llvm::Instruction *, 8> EarlyLoads;
};

/// The original loop stays as it is, and does the trips that are left over.
void emitMainLoop(const UnrollPlan &Plan);

} // namespace tandem

#endif // TANDEM_LIB_MEMORY_MAINLOOP_H
