//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The graphics cards and integrated GPUs that a time can be predicted for.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MODEL_CARD_H
#define TANDEM_MODEL_CARD_H

#include "tandem/Isa/Chip.h"

namespace tandem {

struct Card {
  llvm::StringLiteral Name, ChipName;
  unsigned ComputeUnits;
  /// Each has one L1 cache.
  unsigned ShaderArrays;
  /// In MHz: the top clock, and the one sustained with the VALUs fully busy.
  unsigned Clock, LoadedClock;
  unsigned L2MiB, InfinityCacheMiB;
  unsigned InfinityCacheBytesPerCycle;
  unsigned DramGBPerSecond;

  unsigned wgps() const { return ComputeUnits / 2; }
  unsigned simds() const { return ComputeUnits * 2; }
};

llvm::ArrayRef<Card> allCards();

/// Ignores case, spaces and the brand: "7900xtx" finds the RX 7900 XTX. Null
/// for an unknown name.
const Card *findCard(llvm::StringRef Name);

/// The largest card with this chip, or else a similar one.
const Card &defaultCard(const Chip &C);

} // namespace tandem

#endif // TANDEM_MODEL_CARD_H
