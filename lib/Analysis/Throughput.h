//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// From the demands of one wave to cycles at the kernel's occupancy.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_THROUGHPUT_H
#define TANDEM_LIB_ANALYSIS_THROUGHPUT_H

#include "Profile.h"
#include "tandem/Model/Memory.h"

namespace tandem {

class Throughput {
public:
  /// \p Kernel needs its wave size, workgroup size, occupancy and lane use.
  Throughput(const Chip &Target, const KernelCost &Kernel, double HitRate);

  /// Fills all of \p Cost but its static counts and code size.
  void cost(const Demand &D, RegionCost &Cost) const;
  Roofline roofline(const Demand &D) const;

private:
  struct Limit {
    Cycles Busy = 0;
    Bottleneck Kind = Bottleneck::Valu;
  };

  UnitCycles busy(const Demand &D) const;
  Limit computeLimit(const Demand &D) const;
  /// Calls \p Visit with each level of known bandwidth, the share that reaches
  /// it, and its cycles if everything did.
  void
  forEachLevel(const Demand &D,
               llvm::function_ref<void(const MemoryLevel &, double, Cycles)>
                   Visit) const;

  llvm::SmallVector<MemoryLevel, 5> Levels;
  double HitRate;
  unsigned Waves;
  double WorkItems;
  /// The share of wave64 waves whose second half is empty.
  double EmptyHalves = 0;
};

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_THROUGHPUT_H
