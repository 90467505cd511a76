//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// How many waves fit on one SIMD.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MODEL_OCCUPANCY_H
#define TANDEM_MODEL_OCCUPANCY_H

#include "tandem/Isa/Chip.h"

namespace tandem {

struct ResourceUse {
  unsigned WaveSize = 32;
  unsigned Vgprs = 0;
  /// Per workgroup.
  unsigned LdsBytes = 0;
  /// In work-items; 0 counts as one wave.
  unsigned WorkgroupSize = 0;
  /// A workgroup may spread over both CUs of a WGP.
  bool IsWgpMode = true;
};

enum class OccupancyLimit : uint8_t {
  WaveSlots, ///< Every slot is in use.
  Vgprs,
  Lds,
  WorkgroupSize, ///< The slots that are left hold no whole workgroup.
};
llvm::StringRef describe(OccupancyLimit Limit);

struct Occupancy {
  /// On the fullest SIMD; at least 1.
  unsigned Waves = 1;
  OccupancyLimit Limit = OccupancyLimit::WaveSlots;
  /// Workgroups on one WGP.
  unsigned Groups = 1;
  /// Waves per SIMD over all four. It is under 1 if some have none.
  double Mean = 1;
};

/// gfx11-generic counts as a chip with the small register file.
Occupancy occupancyOf(const Chip &C, const ResourceUse &Use);

/// The waves that the register file alone allows.
unsigned wavesForVgprs(const Chip &C, unsigned WaveSize, unsigned Vgprs);

/// The most VGPRs that allow as many waves as \p Vgprs do. On gfx11-generic
/// this holds for both sizes of register file.
unsigned maxVgprsAtSameOccupancy(const Chip &C, unsigned WaveSize,
                                 unsigned Vgprs);

} // namespace tandem

#endif // TANDEM_MODEL_OCCUPANCY_H
