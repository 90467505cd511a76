//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What one wave does in each loop of a function, before trip counts, callees
/// and occupancy come in.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_PROFILE_H
#define TANDEM_LIB_ANALYSIS_PROFILE_H

#include "Behaviour.h"

namespace tandem {

void add(InstCounts &Sum, const InstCounts &More, double Times);

/// What some code asks of a SIMD. Every field is a sum over instructions.
struct Demand {
  InstCounts Counts;
  UnitCycles Busy;
  /// In wave64, the part of Busy that an empty half of the wave skips.
  UnitCycles SecondPass;
  /// Parts of Busy[Unit::Valu].
  Cycles BankStall = 0, Fp64 = 0, Wmma = 0;
  /// The time of a wave that runs alone, and the part that waits for memory.
  Cycles Alone = 0, MemoryStall = 0;
  /// The most that divergence can still add to Busy, Alone and MemoryStall: at
  /// worst, a wave64 wave runs the code once for each of its halves.
  UnitCycles BusyAtRisk;
  Cycles AloneAtRisk = 0, MemoryStallAtRisk = 0;
  /// The bytes that a lane asks for, and those that reach each level for it.
  double BytesPerLane = 0;
  PerLevel Traffic = {};
  double RoundTrips = 0;
  /// Its floating-point and matrix instructions at their best rate.
  Cycles AtPeak = 0;
  /// The waits for memory or a barrier, after each of which the wave may take
  /// the VALU from another.
  double Wakeups = 0;
  /// What the VALU instructions at the lowest priority would lose if each found
  /// the operand cache empty.
  Cycles ColdStall = 0;
  /// With barriers: the time of a workgroup that runs alone.
  double Barriers = 0;
  Cycles GroupAlone = 0;
  double DivergentInstructions = 0;
  /// Bytes of code that may still miss the instruction cache in an outer loop,
  /// and the time to fetch the bytes that are known to miss.
  double FetchedBytes = 0;
  Cycles Fetch = 0;

  void add(const Demand &More, double Times);
  /// Marks the code as divergent. A wave64 wave runs it \p Runs times as
  /// often as a wave32 one, the extra runs with one half empty.
  void diverge(double Runs);
};

struct Profile {
  struct Call {
    /// An index into CodeObject::Functions, or ControlFlow::None.
    uint32_t Callee;
    bool IsDivergent;
    double Share;
    unsigned Phase;
  };

  /// A loop without its inner loops, or the code outside all loops.
  struct Region {
    /// The parts that its barriers divide it into.
    std::vector<Demand> Phases = {{}};
    /// For a loop: the phase of its parent that it is in.
    unsigned PhaseInParent = 0;
    InstCounts Static;
    uint64_t CodeBytes = 0;
    std::vector<Call> Calls;
  };

  Profile(const CodeObject &Object, const ControlFlow &Flow,
          const AssumedLaunch &Launch, const Machine &M,
          const CostOptions &Options);

  /// The region of a loop, or for ControlFlow::None that outside all loops.
  size_t regionOf(uint32_t Loop) const {
    return std::min<size_t>(Loop, Flow.Loops.size());
  }

  /// Instruction \p Index of block \p Block, as the scoreboard takes it.
  TraceStep step(const DecodedFunction &F, uint32_t Block,
                 uint32_t Index) const;

  const ControlFlow &Flow;
  Behaviour Seen;
  /// One for each loop, then the outermost.
  std::vector<Region> Regions;
  /// Under CostOptions::Annotate, without weights.
  std::vector<InstCost> Insts;
};

/// The factor for Demand::diverge.
double divergentBranchRuns(const Machine &M);
double divergentLoopRuns(const Machine &M, const CostOptions &Options);

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_PROFILE_H
