//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The resident waves queue for the units and for memory, and hide each other's
/// stalls. Where there are barriers, whole workgroups take the place of waves.
//===----------------------------------------------------------------------===//

#include "Throughput.h"
#include "tandem/Model/Parameters.h"
#include "llvm/ADT/STLExtras.h"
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

Throughput::Throughput(const AssumedLaunch &Launch, unsigned WaveSize)
    : Launch(Launch), Levels(memoryLevels(Launch.Device)),
      Groups(Launch.Resident.Groups),
      GroupWaves(divideCeil(Launch.groupSize(), WaveSize)),
      WorkItems(Launch.groupSize() / GroupWaves) {
  bool IsWgpMode = !Launch.F.Kernel || Launch.F.Kernel->IsWgpMode;
  Together = std::max(GroupWaves / (IsWgpMode ? 4 : 2), 1.0);
  if (WaveSize == 64)
    EmptyHalves = 2 - divideCeil(Launch.groupSize(), 32) / GroupWaves;
  if (Launch.HasGrid) {
    double PerWgp = Launch.numGroups() / Launch.Device.wgps();
    Groups = std::min(Groups, std::ceil(PerWgp));
    WgpsInUse = std::min(PerWgp, 1.0);
  }
}

UnitCycles Throughput::busy(const Demand &D) const {
  UnitCycles Busy = D.Busy;
  for (unsigned U = 0; U != NumUnits; ++U)
    Busy.Values[U] -= EmptyHalves * D.SecondPass.Values[U];
  // A wave that wakes is older than the running one half of the time. Unless
  // that one has raised its priority, it then loses its cached operands.
  if (D.ColdStall && Groups * GroupWaves > param::SimdsPerWgp)
    Busy[Unit::Valu] +=
        D.ColdStall * std::min(D.Wakeups / 2 / D.Counts.ValuInstructions, 1.0);
  return Busy;
}

Cycles Throughput::alone(const Demand &D) const {
  return D.Alone - EmptyHalves * D.SecondPass[Unit::Valu];
}

Cycles Throughput::levelCycles(const Demand &D, unsigned Level) const {
  // The scoreboard has already counted the cycles of L0.
  if (!Level)
    return busy(D)[Unit::VectorMemory];
  double Rivals = std::max(WgpsInUse, 1 / Levels[Level].Wgps);
  return D.Traffic[Level] * WorkItems * Rivals /
         Levels[Level].BytesPerCyclePerSimd;
}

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
        Limit{D.Fetch / Launch.Resident.Waves, Bottleneck::InstructionFetch}})
    if (Other.Busy > Worst.Busy)
      Worst = Other;
  return Worst;
}

Throughput::Limit Throughput::limit(const Demand &D) const {
  Limit Worst = computeLimit(D);
  for (unsigned Level = 0; Level != Levels.size(); ++Level)
    if (Cycles Time = levelCycles(D, Level); Time > Worst.Busy)
      Worst = {Time, Level <= L2Level ? Bottleneck::CacheBandwidth
                                      : Bottleneck::MemoryBandwidth};
  return Worst;
}

/// sharedCycles for a mean number of customers. Below one, some SIMDs idle.
static Cycles queue(Cycles Busy, Cycles Alone, double Count) {
  Alone = std::max(Alone, Busy);
  if (Count <= 1 || !Alone)
    return Alone / Count;
  unsigned Fewer = Count;
  double Part = Count - Fewer;
  return 1 / ((1 - Part) / sharedCycles(Busy, Alone, Fewer) +
              Part / sharedCycles(Busy, Alone, Fewer + 1));
}

void Throughput::closePhase(Demand &D) const {
  // The waves of a workgroup cannot hide its barrier from each other.
  Cycles Idle = std::min<Cycles>(D.Barriers * param::BarrierLatency, alone(D));
  D.GroupAlone =
      Idle + Together * queue(limit(D).Busy, alone(D) - Idle, Together);
}

Cycles Throughput::perWave(const Demand &D, double NumGroups) const {
  double Waves = NumGroups * GroupWaves / param::SimdsPerWgp;
  Cycles Busy = limit(D).Busy;
  if (!D.Barriers)
    return queue(Busy, alone(D), Waves);
  return queue(Together * Busy, D.GroupAlone, Waves / Together) / Together;
}

void Throughput::cost(const Demand &D, RegionCost &Cost) const {
  Limit Worst = limit(D);
  Cost.Weighted = D.Counts;
  Cost.Busy = busy(D);
  Cost.BankStall = D.BankStall;
  Cost.RoundTrips = D.RoundTrips;
  Cost.Alone = alone(D);
  Cost.PerWave = perWave(D, Groups);
  Cost.PerWorkItem = Cost.PerWave / WorkItems;
  Cost.Limit = Worst.Kind;
  // Latency is the limit if the waves leave the busiest unit mostly idle.
  double Waves = std::ceil(Groups * GroupWaves / param::SimdsPerWgp);
  Cycles Turn = D.Barriers ? D.GroupAlone : Cost.Alone;
  if (Turn > Waves * Worst.Busy && Turn > 2 * Worst.Busy)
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
  for (auto [Index, Level] : enumerate(Levels)) {
    Cycles Time = levelCycles(D, Index);
    Cycles ForAll =
        Index ? D.BytesPerLane * WorkItems / Level.BytesPerCyclePerSimd : Time;
    Result.Levels.push_back({Level.Name, Level.BytesPerCyclePerSimd,
                             Index ? D.Traffic[Index] / D.BytesPerLane : 1,
                             Time, Compute / ForAll});
    Result.IsMemoryBound |= Time > Compute;
  }
  return Result;
}

Prediction Throughput::predict(const Demand &D, double Clock) const {
  const Card &Device = Launch.Device;
  auto Round = [&](double NumGroups) {
    return NumGroups ? NumGroups * GroupWaves / param::SimdsPerWgp *
                           perWave(D, NumGroups)
                     : 0;
  };
  // The launch lasts as long as the WGP with the most workgroups.
  double OnWgp = std::ceil(Launch.numGroups() / Device.wgps());
  Cycles Total = std::floor(OnWgp / Groups) * Round(Groups) +
                 Round(std::fmod(OnWgp, Groups));

  double Waves = Launch.numGroups() * GroupWaves / Device.simds();
  if (!Clock) {
    double Load =
        Total ? std::min(Waves * busy(D)[Unit::Valu] / Total, 1.0) : 0;
    Clock = Device.Clock - Load * (Device.Clock - Device.LoadedClock);
  }
  double Microseconds = Total / Clock + param::LaunchMicroseconds;
  double DramBytes =
      D.Traffic[Levels.size() - 1] * Launch.numGroups() * Launch.groupSize();
  return {&Device, Microseconds, Clock,
          Waves * D.AtPeak * (1 - EmptyHalves / 2) /
              (Microseconds * Device.Clock),
          DramBytes / (1000.0 * Device.DramGBPerSecond * Microseconds)};
}
