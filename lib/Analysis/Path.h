//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The path of one wave through a function: how often it runs each block, and
/// where its accesses go.
///
/// A loop runs a few times, until its compares change by steady steps. The wave
/// then skips to the iteration in which one of them flips, so that a loop of
/// any length takes about five iterations and leaves the right values behind. A
/// loop whose end the values do not decide runs twice, and counts as the
/// default.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_PATH_H
#define TANDEM_LIB_ANALYSIS_PATH_H

#include "Outlook.h"
#include <map>

namespace tandem {

/// The first execution of an access, and how it moves from there.
struct AccessSample {
  Addresses First;
  /// For each loop around it, the outermost first: the iteration of First, and
  /// the bytes by which one iteration moves it.
  llvm::SmallVector<double, 4> Iterations;
  llvm::SmallVector<std::optional<int64_t>, 4> Strides;

  uint64_t firstAddress() const {
    return First.Lanes[llvm::countr_zero(First.Active)];
  }
};

struct Path {
  struct BlockCounts {
    double Runs = 0, Jumps = 0;
  };
  struct LoopCounts {
    double Entries = 0, Iterations = 0;
    /// The values did not decide when it ends.
    bool IsOpen = false;
  };

  /// The paths of several waves can be added up.
  unsigned Waves = 1;
  std::vector<BlockCounts> Blocks;
  std::vector<LoopCounts> Loops;
  /// By the index of the instruction.
  std::map<uint32_t, AccessSample> Accesses;
  bool HasOpenBranch = false;
  /// About the instructions that it took to find it.
  uint64_t Steps = 0;
};

/// Holds what the paths through one function share.
class PathFinder {
public:
  /// \p TripCount is for the loops that the values leave open.
  PathFinder(const DecodedFunction &F, const ControlFlow &Flow,
             double TripCount);

  Path follow(WaveValues &Values);

private:
  class Walk;

  uint64_t steps(uint32_t Block) const;

  const DecodedFunction &F;
  const ControlFlow &Flow;
  double TripCount;
  Outlook Ahead;
  uint64_t StepsInAll = 0;
};

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_PATH_H
