//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The launch that a kernel is costed for: what the user stated, and
/// assumptions for the rest.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_LAUNCH_H
#define TANDEM_LIB_ANALYSIS_LAUNCH_H

#include "Values.h"
#include "tandem/Analysis/KernelCost.h"
#include "llvm/ADT/DenseMap.h"

namespace tandem {

/// Each buffer lies in an address range of its own, with this many bits.
inline constexpr unsigned BufferBits = 40;

struct AssumedLaunch {
  /// \p WaveSize is the size to cost \p F in.
  AssumedLaunch(const CodeObject &Object, const DecodedFunction &F,
                const CostOptions &Options, unsigned WaveSize, unsigned Vgprs);

  unsigned groupSize() const { return Group[0] * Group[1] * Group[2]; }
  double numGroups() const { return double(Groups[0]) * Groups[1] * Groups[2]; }

  /// The registers at the start of wave \p Wave of the workgroup \p GroupId.
  void initialize(WaveValues &Values, Extent GroupId, unsigned Wave) const;

  const DecodedFunction &F;
  const Card &Device;
  Extent Group, Groups;
  bool HasGrid;
  /// Some scalar argument has no stated value.
  bool HasGuesses = false;
  Occupancy Resident;
  /// The dwords of the arguments and of the dispatch packet, by address.
  llvm::DenseMap<uint64_t, Scalar> Memory;

private:
  void store(uint64_t Address, uint64_t Bits, unsigned Bytes, Basis From);
  void guess(uint32_t Offset, uint32_t Bytes);
  void setHiddenArgument(const KernelArgument &Argument, unsigned DynamicLds);
  void setArguments(const CostOptions &Options);
};

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_LAUNCH_H
