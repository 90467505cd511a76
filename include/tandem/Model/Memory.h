//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The levels of vector memory.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MODEL_MEMORY_H
#define TANDEM_MODEL_MEMORY_H

#include "tandem/Model/Timing.h"

namespace tandem {

struct MemoryLevel {
  llvm::StringRef Name;
  unsigned LineBytes;
  Cycles Latency;
  /// With every SIMD of the chip busy; 0 where none is published.
  double BytesPerCyclePerSimd;
};

/// Nearest first. Graphics cards take the figures of gfx1100, and integrated
/// chips those of gfx1151.
llvm::SmallVector<MemoryLevel, 5> memoryLevels(const Chip &C);

/// The mean latency beyond that of the first level, if each cache serves
/// \p HitRate of what reaches it.
Cycles missCycles(const Chip &C, double HitRate);

/// The share of a piece of code that misses the instruction cache each time
/// that it runs.
double instructionMissRate(uint64_t CodeBytes);

} // namespace tandem

#endif // TANDEM_MODEL_MEMORY_H
