//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// From the demands of one wave to cycles at the kernel's occupancy, and to a
/// time.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_THROUGHPUT_H
#define TANDEM_LIB_ANALYSIS_THROUGHPUT_H

#include "Profile.h"

namespace tandem {

class Throughput {
public:
  Throughput(const AssumedLaunch &Launch, unsigned WaveSize);

  /// Sets GroupAlone for the code between two barriers.
  void closePhase(Demand &D) const;

  /// Fills all of \p Cost but its static counts and code size.
  void cost(const Demand &D, RegionCost &Cost) const;
  Roofline roofline(const Demand &D) const;
  /// \p Clock is in MHz, or 0 for the card's.
  Prediction predict(const Demand &D, double Clock) const;

private:
  struct Limit {
    Cycles Busy = 0;
    Bottleneck Kind = Bottleneck::Valu;
  };

  UnitCycles busy(const Demand &D) const;
  Cycles alone(const Demand &D) const;
  Cycles levelCycles(const Demand &D, unsigned Level) const;
  /// The busiest resource, without and with the way to vector memory.
  Limit computeLimit(const Demand &D) const;
  Limit limit(const Demand &D) const;
  /// With \p NumGroups workgroups on each WGP.
  Cycles perWave(const Demand &D, double NumGroups) const;

  const AssumedLaunch &Launch;
  MemoryLevels Levels;
  /// On one WGP, and the share of the WGPs that get any.
  double Groups, WgpsInUse = 1;
  double GroupWaves;
  /// The waves of one workgroup on each SIMD that it uses.
  double Together;
  double WorkItems;
  /// The share of wave64 waves whose second half is empty.
  double EmptyHalves = 0;
};

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_THROUGHPUT_H
