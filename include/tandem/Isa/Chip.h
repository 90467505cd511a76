//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The gfx11 chips that Tandem knows.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ISA_CHIP_H
#define TANDEM_ISA_CHIP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tandem {

inline constexpr unsigned MaxVgprs = 256;
inline constexpr unsigned NumVgprBanks = 4;

struct Chip {
  llvm::StringLiteral Name;
  /// 1536 wave32 VGPRs per SIMD instead of 1024.
  bool HasLargeRegisterFile;
  /// A transcendental's result needs a wait before a VALU instruction reads it.
  bool HasTransUseHazard;
  /// A pair must not read a VGPR that a DPP instruction wrote.
  bool HasPairAfterDppHazard;
  /// RDNA 3.5: scalar float instructions, and one-pass wave64 compares.
  bool IsRdna35;
  /// The code runs on all of the other chips.
  bool IsGeneric;
  /// It shares the CPU's memory.
  bool IsIntegrated;
  bool HasInfinityCache;
};

llvm::ArrayRef<Chip> allChips();

/// Null for any other processor.
const Chip *findChip(llvm::StringRef Name);

} // namespace tandem

#endif // TANDEM_ISA_CHIP_H
