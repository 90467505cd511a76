//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The simulation behind `tandem run --caches`, and its output.
//===----------------------------------------------------------------------===//

#include "RunCaches.h"
#include "Command.h"
#include "tandem/Model/Occupancy.h"
#include "tandem/Model/Parameters.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

/// Stores and atomics pass through L0 and L1.
static constexpr unsigned FirstLevelWritten = 2;

bool LruCache::touch(uint64_t Line) {
  auto [Place, IsNew] = Places.try_emplace(Line);
  if (!IsNew) {
    Order.splice(Order.begin(), Order, Place->second);
    return true;
  }
  Place->second = Order.insert(Order.begin(), Line);
  if (Order.size() > Capacity) {
    Places.erase(Order.back());
    Order.pop_back();
  }
  return false;
}

CacheSimulator::CacheSimulator(const CodeObject &Object,
                               const DecodedFunction &Kernel,
                               const Card &Device, uint64_t MaxBytes)
    : Object(Object), Kernel(Kernel), Device(Device), MaxBytes(MaxBytes),
      Levels(memoryLevels(Device)) {
  for (const MemoryLevel &Level : drop_end(Levels))
    Caches.emplace_back(std::lround(Device.wgps() / Level.Wgps),
                        LruCache(Level.Bytes / param::CacheLineBytes));
}

void CacheSimulator::beginGroup(unsigned Waves, uint32_t LdsBytes) {
  const KernelInfo &Info = *Kernel.Kernel;
  Occupancy Resident = occupancyOf(
      *Object.Target, {Kernel.WaveSize, Info.AllocatedVgprs, LdsBytes,
                       Waves * Kernel.WaveSize, Info.IsWgpMode});
  if (Recorded.size() >= size_t(Resident.Groups) * Device.wgps() * Waves) {
    replay();
    Recorded.clear();
  }
  FirstWaveOfGroup = Recorded.size();
  Recorded.resize(Recorded.size() + Waves,
                  {unsigned(Groups++ % Device.wgps())});
}

static unsigned passesFor(const MemoryRequest &R) {
  return (R.IsLds ? ldsPasses : cacheLines)(R.Addresses, R.Active, R.Bytes);
}

static unsigned fewestPassesFor(MemoryRequest R) {
  for (auto [Lane, Address] : enumerate(R.Addresses))
    Address = Lane * R.Bytes;
  return passesFor(R);
}

static void appendLines(const MemoryRequest &R, std::vector<uint64_t> &Lines) {
  SmallSetVector<uint64_t, 32> Distinct;
  for (auto [Lane, Address] : enumerate(R.Addresses))
    if (R.Active >> Lane & 1) {
      Distinct.insert(Address / param::CacheLineBytes);
      Distinct.insert((Address + R.Bytes - 1) / param::CacheLineBytes);
    }
  append_range(Lines, Distinct);
}

void CacheSimulator::addAccess(unsigned Wave, const DecodedInst &I, bool Writes,
                               ArrayRef<MemoryRequest> Requests) {
  RecordedWave &Record = Recorded[FirstWaveOfGroup + Wave];
  // The lanes of a flat instruction may be in both.
  for (bool IsLds : {false, true}) {
    unsigned Passes = 0, Fewest = 0;
    for (const MemoryRequest &R : Requests) {
      if (R.IsLds != IsLds)
        continue;
      Passes += passesFor(R);
      Fewest += fewestPassesFor(R);
      if (!IsLds)
        appendLines(R, Record.Lines);
    }
    if (!Passes)
      continue;
    Totals &Sums =
        Instructions.try_emplace({I.Address, IsLds}, Totals{&I, IsLds, Writes})
            .first->second;
    ++Sums.Executions;
    Sums.Passes += Passes;
    Sums.FewestPasses += Fewest;
    Sums.Excess += Passes - std::min(Passes, Fewest);
    if (IsLds)
      continue;
    Record.Accesses.emplace_back(&Sums, Record.Lines.size());
    RecordedBytes += sizeof(Record.Accesses[0]) + Passes * sizeof(uint64_t);
  }
  if (RecordedBytes > MaxBytes)
    replay();
}

void CacheSimulator::serve(unsigned Wgp, uint64_t Line, Totals &By) {
  unsigned Level = By.Writes ? FirstLevelWritten : 0;
  for (; Level != Caches.size(); ++Level) {
    std::vector<LruCache> &Copies = Caches[Level];
    if (Copies[Wgp * Copies.size() / Device.wgps()].touch(Line))
      break;
  }
  ++By.Served[Level];
}

void CacheSimulator::replay() {
  SmallVector<RecordedWave *> Busy(make_pointer_range(Recorded));
  for (size_t Turn = 0; !Busy.empty(); ++Turn) {
    erase_if(Busy, [=](RecordedWave *W) { return Turn == W->Accesses.size(); });
    for (RecordedWave *W : Busy) {
      auto [By, End] = W->Accesses[Turn];
      for (size_t At = Turn ? W->Accesses[Turn - 1].second : 0; At != End; ++At)
        serve(W->Wgp, W->Lines[At], *By);
    }
  }
  for (RecordedWave &W : Recorded)
    W = {W.Wgp};
  RecordedBytes = 0;
}

CacheSimulator::Totals CacheSimulator::sum(bool IsLds) const {
  Totals All;
  for (const Totals &Each : make_second_range(Instructions)) {
    if (Each.IsLds != IsLds)
      continue;
    for (auto Count : {&Totals::Executions, &Totals::Passes, &Totals::Excess})
      All.*Count += Each.*Count;
    for (auto [Sum, Lines] : zip_equal(All.Served, Each.Served))
      Sum += Lines;
  }
  return All;
}

void CacheSimulator::print(raw_ostream &OS) const {
  auto Served = [&](const Totals &T) {
    SmallVector<std::string> Shares;
    for (auto [Level, Lines] : zip_first(Levels, T.Served))
      if (Lines)
        Shares.push_back(
            formatv("{0} {1:P0}", Level.Name, double(Lines) / T.Passes));
    return join(Shares, ", ");
  };
  Totals Memory = sum(/*IsLds=*/false), Lds = sum(/*IsLds=*/true);
  OS << "  simulated   the caches of the " << Device.Name
     << ", empty at the start\n";
  if (Memory.Executions)
    OS << formatv("  memory      {0}, {1:F2} for each access; served by {2}\n",
                  counted(Memory.Passes, "cache line"),
                  double(Memory.Passes) / Memory.Executions, Served(Memory));
  if (Lds.Executions)
    OS << formatv("  LDS         {0} through the banks, {1} of them for "
                  "conflicts\n",
                  Lds.Passes == 1 ? "1 pass" : utostr(Lds.Passes) + " passes",
                  Lds.Excess);
  if (Instructions.empty())
    return;
  constexpr const char *Row = "    {0,-10} {1,-28} {2,10} {3,7:F2} {4,7:F2}  ";
  OS << "  accesses of 32 lanes, with their mean cache lines or LDS passes:\n"
     << formatv("    {0,-10} {1,-28} {2,10} {3,7} {4,7}  served by\n",
                Object.IsAssembly ? "line" : "address", "instruction", "runs",
                "passes", "fewest");
  for (const Totals &T : make_second_range(Instructions)) {
    OS << formatv(Row, position(*T.I), T.I->Op->Name, T.Executions,
                  double(T.Passes) / T.Executions,
                  double(T.FewestPasses) / T.Executions)
       << (T.IsLds ? "LDS" : Served(T));
    if (T.I->SourceLine)
      OS << "  (" << printable(sourceLocation(Object, *T.I)) << ')';
    OS << '\n';
  }
}

json::Object CacheSimulator::toJson() const {
  auto Served = [&](const Totals &T) {
    json::Object ByLevel;
    for (auto [Level, Lines] : zip_first(Levels, T.Served))
      ByLevel[Level.Name] = Lines;
    return ByLevel;
  };
  json::Array Accesses;
  for (const Totals &T : make_second_range(Instructions)) {
    json::Object Access{
        {"address", T.I->Address},
        {"opcode", T.I->Op->Name},
        {"space", T.IsLds ? "lds" : "memory"},
        {"executions", T.Executions},
        {"passes", double(T.Passes) / T.Executions},
        {"fewest_passes", double(T.FewestPasses) / T.Executions}};
    if (!T.IsLds)
      Access["served"] = Served(T);
    if (T.I->AsmLine)
      Access["line"] = T.I->AsmLine;
    if (T.I->SourceLine)
      Access["source"] = jsonText(sourceLocation(Object, *T.I));
    Accesses.push_back(std::move(Access));
  }
  Totals Memory = sum(/*IsLds=*/false), Lds = sum(/*IsLds=*/true);
  return json::Object{
      {"card", Device.Name},         {"lines", Memory.Passes},
      {"served", Served(Memory)},    {"lds_passes", Lds.Passes},
      {"lds_conflicts", Lds.Excess}, {"accesses", std::move(Accesses)}};
}
