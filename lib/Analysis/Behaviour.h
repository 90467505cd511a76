//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the waves of a launch do in one function, on average: how often they
/// run each block and loop, and what their accesses cost. It comes from the
/// paths of the waves of one workgroup, and of one wave in some of the others.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_BEHAVIOUR_H
#define TANDEM_LIB_ANALYSIS_BEHAVIOUR_H

#include "Launch.h"
#include "Path.h"
#include "tandem/Model/Memory.h"

namespace tandem {

/// One figure for each level of memory.
using PerLevel = std::array<double, MaxMemoryLevels>;

/// \p Count positions, \p Stride bytes apart.
struct Repetition {
  uint64_t Stride = 0;
  double Count = 1;
  /// The stride is a guess, so an overlap with others would be by chance.
  bool IsApart = false;
};

struct Behaviour {
  struct Block {
    /// Runs in one iteration of its loop, and in one run of the function.
    double Share = 1, Weight = 0;
    /// It usually ends in a taken branch.
    bool Jumps = false;
  };

  struct Loop {
    /// Entries in one iteration of its parent, and iterations in each.
    double Entries = 1, Trips = 1;
    /// Iterations in one run of the function.
    double Weight = 0;
    TripSource From = TripSource::Default;
  };

  struct Access : AccessCost {
    uint32_t Block = 0;
    /// In the first wave that runs it; unset if none does.
    std::optional<AccessSample> Sample;
    /// Where it goes in each wave of the workgroup that runs it.
    llvm::SmallVector<uint64_t> InWaves;
    /// How it moves with each bit of the workgroup's number, the lowest first.
    llvm::SmallVector<Repetition, 0> OverGroups;
    /// The cache lines of a whole wave.
    double Lines = 0;
    /// Its block runs, but never with a lane on.
    bool IsEmpty = false;

    /// The bytes that reach each level, per execution and work-item.
    PerLevel Traffic = {};
    Cycles MissCycles = 0;
  };

  /// \p WaveSize is the size to cost the function in.
  Behaviour(const CodeObject &Object, const ControlFlow &Flow,
            const AssumedLaunch &Launch, const CostOptions &Options,
            unsigned WaveSize);

  std::vector<Block> Blocks;
  std::vector<Loop> Loops;
  /// By the index of the instruction.
  std::map<uint32_t, Access> Accesses;
  /// The Count of each bit of the workgroup's number: 2, or less at the top of
  /// an axis.
  llvm::SmallVector<double> GroupBits;
  double FootprintBytes = 0;
  bool HasOpenBranch = false;
};

/// Sets the Traffic and MissCycles of each access, and the footprint.
void modelCaches(Behaviour &Result, const ControlFlow &Flow,
                 const AssumedLaunch &Launch, std::optional<double> HitRate);

/// Sets the Loops of \p Result from its Accesses and the sum \p Seen of some
/// paths, which loses the runs of blocks that the trip counts leave no work.
void countTrips(const DecodedFunction &F, const ControlFlow &Flow, Path &Seen,
                const CostOptions &Options, unsigned WaveSize,
                Behaviour &Result);
/// The part of that which concerns unrolled loops.
void shareTrips(const DecodedFunction &F, const ControlFlow &Flow, Path &Seen,
                Behaviour &Result);

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_BEHAVIOUR_H
