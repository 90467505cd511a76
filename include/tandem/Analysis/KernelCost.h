//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The modelled cost of a decoded kernel and of its loops. It serves reports,
/// remarks and the choice of wave size.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ANALYSIS_KERNELCOST_H
#define TANDEM_ANALYSIS_KERNELCOST_H

#include "tandem/Model/Card.h"
#include "tandem/Model/LoopWeight.h"
#include "tandem/Model/Occupancy.h"
#include "tandem/Model/Simd.h"
#include "tandem/Object/CodeObject.h"
#include <map>
#include <memory>

namespace tandem {

/// Work-items or workgroups along x, y and z.
using Extent = std::array<uint32_t, 3>;

/// The value of a kernel argument, as an integer or as a real number.
struct StatedArgument {
  int64_t Integer = 0;
  std::optional<double> Real;
};

/// The line of \p I in an assembly file, or else its address.
inline uint64_t positionOf(const DecodedInst &I) {
  return I.AsmLine ? I.AsmLine : I.Address;
}

struct CostOptions {
  /// 64 costs wave32 code as if it had been compiled for wave64: pairs taken
  /// apart, the wave64 issue table and occupancy. 0 costs it as it is.
  unsigned WaveSize = 0;
  /// 0 takes the required size, or else the largest allowed up to 256.
  unsigned WorkgroupSize = 0;
  /// The shape of a workgroup. It overrides WorkgroupSize.
  std::optional<Extent> Group;
  /// In work-items. With it, KernelCost::Time is set.
  std::optional<Extent> Grid;
  /// The LDS that the launch adds to the kernel's own.
  unsigned DynamicLdsBytes = 0;
  /// Null takes the chip's default card.
  const Card *Device = nullptr;
  /// In MHz; 0 takes the card's.
  double Clock = 0;
  /// By the argument's index. Those that are no scalars are ignored.
  std::map<unsigned, StatedArgument> Arguments;
  /// The iterations of each loop that the code and the arguments leave open,
  /// down to a depth of three.
  double TripCount = DefaultTripCount;
  /// The iterations of single loops, by the positionOf their headers.
  std::map<uint64_t, double> LoopTrips;
  /// The share of the bytes reaching a cache level that it serves. If unset,
  /// this follows from the addresses.
  std::optional<double> HitRate;
  /// In wave64, a divergent loop runs as long as both halves of the wave would
  /// one after the other. That bounds its cost for any trip counts.
  bool WorstCaseDivergentLoops = false;
  /// Fills KernelCost::Insts and KernelCost::Timeline.
  bool Annotate = false;
};

enum class Bottleneck : uint8_t {
  Valu,
  Fp64,
  Wmma,
  Trans,
  Salu,
  Lds,
  /// L0, L1 or L2, or the scalar cache.
  CacheBandwidth,
  /// The Infinity Cache or DRAM: the kernel is memory-bound.
  MemoryBandwidth,
  /// Too few waves to hide these.
  MemoryLatency,
  AluLatency,
  InstructionFetch,
};
/// Short and lower case: "VALU issue", "memory latency".
llvm::StringRef describe(Bottleneck B);

/// Instruction counts. A pair is one VALU instruction and two operations.
struct InstCounts {
  double Instructions = 0;
  double ValuInstructions = 0;
  double Pairs = 0;
  /// Instructions that wait for a VGPR bank.
  double BankConflicts = 0;
  double Fp64 = 0, Transcendentals = 0, Wmmas = 0;

  double valuOperations() const { return ValuInstructions + Pairs; }
};

/// One run of a kernel, or one iteration of a loop with its inner loops.
struct RegionCost {
  /// Each instruction of the region once.
  InstCounts Static;
  /// Weighted by trip counts, with callees.
  InstCounts Weighted;
  uint64_t CodeBytes = 0;

  /// SIMD cycles per wave at the kernel's occupancy.
  Cycles PerWave = 0;
  /// The figure to compare, also between wave sizes.
  Cycles PerWorkItem = 0;
  /// The time of one wave with the SIMD to itself.
  Cycles Alone = 0;
  /// Per wave. Busy[Unit::Valu] includes BankStall.
  UnitCycles Busy;
  Cycles BankStall = 0;
  /// How often the wave waits for vector memory, one wait after the other.
  double RoundTrips = 0;
  Bottleneck Limit = Bottleneck::Valu;
};

/// Where a loop's trip count comes from.
enum class TripSource : uint8_t {
  Code, ///< Constants, the launch and the stated arguments.
  User,
  Default,
  /// An unrolled loop and its remainder share the default.
  Unrolled,
  Remainder,
  Lanes, ///< It visits each active lane.
  Retry, ///< It repeats a compare-and-swap, which is taken to succeed.
};
llvm::StringRef describe(TripSource Source);

struct LoopCost : RegionCost {
  /// Indices into DecodedFunction::Insts: the first instruction of the header,
  /// and the first and last of the loop in the layout.
  uint32_t Header = 0, First = 0, Last = 0;
  /// From 1.
  unsigned Depth = 1;
  /// Iterations per run of the kernel.
  double Weight = 1;
  /// Iterations each time that it is entered.
  double Trips = 1;
  TripSource TripsFrom = TripSource::Default;
  /// Lanes leave it at different times.
  bool IsDivergent = false;
  /// Its part of the kernel's cycles, from 0 to 1.
  double Share = 0;
};

/// One level of the memory system.
struct RooflineLevel {
  llvm::StringRef Name;
  /// With every SIMD of the chip busy.
  double BytesPerCyclePerSimd = 0;
  /// The bytes that reach this level, over those that the lanes request. As
  /// whole lines move, it can be above 1.
  double AssumedShare = 0;
  /// The cycles per wave that this share takes.
  Cycles PerWave = 0;
  /// The level is the limit once more than this share reaches it. Above 1, it
  /// never is.
  double BreakEvenShare = 0;
};

struct Roofline {
  /// Bytes that vector memory instructions request, scratch included.
  double BytesPerWorkItem = 0;
  double ValuOperationsPerWorkItem = 0;
  /// The distinct bytes that the launch touches at known addresses.
  double FootprintBytes = 0;
  /// Nearest first.
  std::vector<RooflineLevel> Levels;
  /// Some level takes longer than the arithmetic.
  bool IsMemoryBound = false;
};

/// How much the analysis knows about the addresses of an access.
enum class AddressPattern : uint8_t {
  Known,
  /// They depend on arguments that were not stated, or on loaded values.
  Guessed,
  /// Each lane has an address of its own from loaded values, taken as random.
  Gather,
  /// They could not be followed, and are taken to be consecutive.
  Assumed,
};
llvm::StringRef describe(AddressPattern Pattern);

/// One LDS or vector memory instruction.
struct AccessCost {
  /// An index into DecodedFunction::Insts.
  uint32_t Index = 0;
  bool IsLds = false;
  AddressPattern Pattern = AddressPattern::Assumed;
  /// Executions per run of the kernel.
  double Weight = 0;
  /// For 32 lanes: cache lines, or passes through the LDS banks; and the same
  /// if the lanes had consecutive addresses.
  double Passes = 0, FewestPasses = 0;
  /// From its issue to its data, on average.
  Cycles Latency = 0;
  /// For a load from vector memory: 1, plus the round trips that the wave has
  /// already waited for in this iteration.
  unsigned RoundTrip = 0;
};

/// The time of a launch on a card.
struct Prediction {
  const Card *Device = nullptr;
  double Microseconds = 0;
  /// In MHz.
  double Clock = 0;
  /// Against floating-point and matrix instructions at their best rate, and
  /// against the bandwidth of DRAM.
  double ShareOfPeak = 0, ShareOfBandwidth = 0;
};

/// One instruction, in one wave that has the SIMD to itself.
struct InstCost {
  /// Executions per run of the kernel.
  double Weight = 0;
  unsigned LoopDepth = 0;
  Unit Pipe = Unit::None;
  /// Cycles on its unit, of which BankStall are due to VGPR banks.
  Cycles Busy = 0, BankStall = 0;
  /// How long the wave waits before it, and why.
  Cycles Stall = 0;
  StallCause Cause = StallCause::None;
};

/// The start of the costliest loop, or of a kernel with none, in a few waves.
struct Timeline {
  struct Event : Issued {
    unsigned Wave = 0;
    /// An index into DecodedFunction::Insts.
    uint32_t Index = 0;
  };

  unsigned Waves = 0;
  Cycles Length = 0;
  /// In order of issue; at most a few thousand.
  std::vector<Event> Events;
};

struct KernelCost : RegionCost {
  unsigned WaveSize = 32;
  unsigned Vgprs = 0, Sgprs = 0;
  /// LdsBytes is the static part.
  unsigned LdsBytes = 0, DynamicLdsBytes = 0, ScratchBytes = 0;
  unsigned WorkgroupSize = 0;
  Occupancy Resident;
  /// The share of lanes that the workgroup size fills.
  double LaneUse = 1;
  /// The share of the weighted instructions under a divergent branch or loop.
  double DivergentShare = 0;
  bool HasDivergentLoop = false;

  /// Lines of the instruction cache, callees included.
  uint64_t CodeLines = 0;
  bool FitsInstructionCache = true;

  Roofline Memory;
  std::optional<Prediction> Time;
  /// In layout order.
  std::vector<LoopCost> Loops;
  std::vector<AccessCost> Accesses;
  /// Whole sentences, for the user.
  std::vector<std::string> Assumptions;

  /// Under CostOptions::Annotate. Insts is parallel to DecodedFunction::Insts.
  std::vector<InstCost> Insts;
  Timeline Pipeline;
};

/// Costs the functions of one code object, each callee once.
class CostAnalysis {
public:
  explicit CostAnalysis(const CodeObject &Object, CostOptions Options = {});
  ~CostAnalysis();

  /// \p F is one of the object's kernels or device functions.
  KernelCost cost(const DecodedFunction &F);

private:
  struct Impl;
  std::unique_ptr<Impl> State;
};

inline KernelCost costKernel(const CodeObject &Object, const DecodedFunction &F,
                             const CostOptions &Options = {}) {
  return CostAnalysis(Object, Options).cost(F);
}

} // namespace tandem

#endif // TANDEM_ANALYSIS_KERNELCOST_H
