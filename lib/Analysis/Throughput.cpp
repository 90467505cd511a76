//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The busiest resource bounds the cost, and the resident waves hide what they
/// can of the rest.
//===----------------------------------------------------------------------===//

#include "Throughput.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tandem;

StringRef tandem::describe(Bottleneck B) {
  switch (B) {
  case Bottleneck::Valu:
    return "VALU issue";
  case Bottleneck::Fp64:
    return "FP64";
  case Bottleneck::Wmma:
    return "WMMA";
  case Bottleneck::Trans:
    return "transcendental unit";
  case Bottleneck::Salu:
    return "scalar issue";
  case Bottleneck::Lds:
    return "LDS bandwidth";
  case Bottleneck::CacheBandwidth:
    return "cache bandwidth";
  case Bottleneck::MemoryBandwidth:
    return "memory bandwidth";
  case Bottleneck::MemoryLatency:
    return "memory latency";
  case Bottleneck::AluLatency:
    return "ALU latency";
  case Bottleneck::InstructionFetch:
    return "instruction fetch";
  }
  llvm_unreachable("unknown bottleneck");
}

Throughput::Throughput(const Chip &Target, const KernelCost &Kernel,
                       double HitRate)
    : Levels(memoryLevels(Target)), HitRate(HitRate),
      Waves(Kernel.Resident.Waves),
      WorkItems(Kernel.WaveSize * Kernel.LaneUse) {
  assert(Waves && WorkItems > 0 && "the kernel's resources must be set");
  if (Kernel.WaveSize == 64)
    EmptyHalves = 2 - double(divideCeil(Kernel.WorkgroupSize, 32)) /
                          divideCeil(Kernel.WorkgroupSize, 64);
}

UnitCycles Throughput::busy(const Demand &D) const {
  UnitCycles Busy = D.Busy;
  for (unsigned U = 0; U != NumUnits; ++U)
    Busy.Values[U] -= EmptyHalves * D.SecondPass.Values[U];
  return Busy;
}

/// The busiest resource that is not on the way to vector memory.
Throughput::Limit Throughput::computeLimit(const Demand &D) const {
  UnitCycles Busy = busy(D);
  Cycles Half = D.Busy[Unit::Valu] / 2;
  Limit Worst{Busy[Unit::Valu], D.Fp64 > Half   ? Bottleneck::Fp64
                                : D.Wmma > Half ? Bottleneck::Wmma
                                                : Bottleneck::Valu};
  for (Limit Other :
       {Limit{Busy[Unit::Trans], Bottleneck::Trans},
        Limit{Busy[Unit::Salu], Bottleneck::Salu},
        Limit{Busy[Unit::Lds], Bottleneck::Lds},
        Limit{Busy[Unit::ScalarMemory], Bottleneck::CacheBandwidth},
        Limit{D.Fetch / Waves, Bottleneck::InstructionFetch}})
    if (Other.Busy > Worst.Busy)
      Worst = Other;
  return Worst;
}

void Throughput::forEachLevel(
    const Demand &D,
    function_ref<void(const MemoryLevel &, double, Cycles)> Visit) const {
  // The scoreboard has already counted the cycles of L0.
  Visit(Levels.front(), 1, busy(D)[Unit::VectorMemory]);
  double Share = 1;
  for (const MemoryLevel &Level : ArrayRef(Levels).drop_front()) {
    Share *= 1 - HitRate;
    if (Level.BytesPerCyclePerSimd)
      Visit(Level, Share,
            D.BytesPerLane * WorkItems / Level.BytesPerCyclePerSimd);
  }
}

void Throughput::cost(const Demand &D, RegionCost &Cost) const {
  Limit Worst = computeLimit(D);
  forEachLevel(D, [&](const MemoryLevel &Level, double Share, Cycles All) {
    if (Share * All > Worst.Busy)
      Worst = {Share * All, &Level == &Levels.front()
                                ? Bottleneck::CacheBandwidth
                                : Bottleneck::MemoryBandwidth};
  });

  Cost.Weighted = D.Counts;
  Cost.Busy = busy(D);
  Cost.BankStall = D.BankStall;
  Cost.Alone = D.Alone - EmptyHalves * D.SecondPass[Unit::Valu];
  Cost.PerWave = sharedCycles(Worst.Busy, Cost.Alone, Waves);
  Cost.PerWorkItem = Cost.PerWave / WorkItems;
  Cost.Limit = Worst.Kind;
  // Latency is the limit if the waves leave the busiest unit mostly idle.
  if (Cost.Alone > Waves * Worst.Busy && Cost.Alone > 2 * Worst.Busy)
    Cost.Limit = 2 * D.MemoryStall > Cost.Alone - Cost.Busy[Unit::Valu]
                     ? Bottleneck::MemoryLatency
                     : Bottleneck::AluLatency;
}

Roofline Throughput::roofline(const Demand &D) const {
  Roofline Result;
  Result.BytesPerWorkItem = D.BytesPerLane;
  Result.ValuOperationsPerWorkItem = D.Counts.valuOperations();
  if (!D.BytesPerLane)
    return Result;
  Cycles Compute = computeLimit(D).Busy;
  forEachLevel(D, [&](const MemoryLevel &Level, double Share, Cycles All) {
    Result.Levels.push_back({Level.Name, Level.BytesPerCyclePerSimd, Share,
                             Share * All, Compute / All, Level.LineBytes});
    Result.IsMemoryBound |= Share * All > Compute;
  });
  return Result;
}
