//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The levels of vector memory, and what the addresses of one access cost.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MODEL_MEMORY_H
#define TANDEM_MODEL_MEMORY_H

#include "tandem/Model/Card.h"
#include "tandem/Model/Timing.h"

namespace tandem {

struct MemoryLevel {
  llvm::StringRef Name;
  Cycles Latency;
  /// With every SIMD of the card busy.
  double BytesPerCyclePerSimd;
  /// The capacity that \p Wgps WGPs share; 0 for DRAM.
  double Bytes, Wgps;
};

inline constexpr unsigned L2Level = 2, MaxMemoryLevels = 5;
using MemoryLevels = llvm::SmallVector<MemoryLevel, MaxMemoryLevels>;

/// L0, L1, L2, the Infinity Cache if there is one, and DRAM. The two L0 caches
/// of a WGP count as one.
MemoryLevels memoryLevels(const Card &C);

/// The cache lines that the \p Active lanes touch, each with \p Bytes bytes at
/// its address. There are at most 32 lanes.
unsigned cacheLines(llvm::ArrayRef<uint64_t> Addresses, uint32_t Active,
                    unsigned Bytes);

/// The passes through the LDS banks for the same. Lanes that share an address
/// share a pass, and a bank gives one dword in each.
unsigned ldsPasses(llvm::ArrayRef<uint64_t> Addresses, uint32_t Active,
                   unsigned Bytes);

/// Whichever of the two applies to \p Op: the AccessShape::Passes of 32 lanes.
unsigned passesOf(const Opcode &Op, llvm::ArrayRef<uint64_t> Addresses,
                  uint32_t Active);

/// The share of a piece of code that misses the instruction cache each time
/// that it runs.
double instructionMissRate(uint64_t CodeBytes);

} // namespace tandem

#endif // TANDEM_MODEL_MEMORY_H
