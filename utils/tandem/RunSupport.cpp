//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Modelled cycles of executed code, and launch sizes.
//===----------------------------------------------------------------------===//

#include "RunSupport.h"
#include "tandem/Model/Occupancy.h"

using namespace llvm;
using namespace tandem;

void CycleCounter::addGroup(MutableArrayRef<Trace> Waves, uint32_t LdsBytes) {
  const KernelInfo &Info = *Kernel.Kernel;
  ResourceUse Use;
  Use.WaveSize = Kernel.WaveSize;
  Use.Vgprs = Info.AllocatedVgprs;
  // A generated launch offers all free LDS, which says nothing about its use.
  Use.LdsBytes = FillsSimd ? Info.LdsBytes : LdsBytes;
  Use.WorkgroupSize = Waves.size() * Kernel.WaveSize;
  Use.IsWgpMode = Info.IsWgpMode;
  Resident = occupancyOf(Target, Use).Waves;
  // A group's waves are spread over the SIMDs of its WGP or CU.
  WavesPerGroup = divideCeil(Waves.size(), Info.IsWgpMode ? 4 : 2);
  for (Trace &Wave : Waves) {
    Waiting.push_back(std::move(Wave));
    if (Waiting.size() >= Resident)
      simulateWaiting();
  }
}

void CycleCounter::simulateWaiting() {
  if (Waiting.empty() || !Total)
    return;
  if (Waiting != Previous) {
    std::vector<size_t> Position(FillsSimd ? Resident : Waiting.size());
    auto NextStep = [&](unsigned Wave) -> TraceStep {
      const Trace &T = Waiting[Wave % Waiting.size()];
      if (Position[Wave] == T.size())
        return {};
      auto [I, HalfIsEmpty] = T[Position[Wave]++];
      size_t Next = Position[Wave];
      return {I, Next < T.size() && T[Next].getPointer() != I + 1, HalfIsEmpty};
    };
    SimdResult Result = simulate(Machine{&Target, Kernel.WaveSize},
                                 Position.size(), NextStep, WavesPerGroup);
    double Own = 0, Simulated = 0;
    for (size_t Wave = 0; Wave < Position.size(); ++Wave) {
      Simulated += Position[Wave];
      Own += Wave < Waiting.size() ? Position[Wave] : 0;
    }
    PreviousCycles = Result.Total * Own / std::max(Simulated, 1.0);
  }
  *Total += PreviousCycles;
  Previous = std::exchange(Waiting, {});
}

std::vector<StringRef> tandem::kernelSymbols(ArrayRef<CodeObject> Objects) {
  std::vector<StringRef> Symbols;
  for (const CodeObject &Object : Objects)
    for (const DecodedFunction &F : Object.Functions)
      if (F.Kernel)
        Symbols.push_back(F.Name);
  return Symbols;
}

Expected<SmallVector<uint64_t, 3>> tandem::parseDimensions(StringRef Flag,
                                                           StringRef Text,
                                                           uint64_t Min,
                                                           uint64_t Max) {
  SmallVector<StringRef, 3> Parts;
  Text.split(Parts, ',');
  SmallVector<uint64_t, 3> Values(Parts.size());
  for (auto [Part, Value] : zip_equal(Parts, Values))
    if (Parts.size() > 3 || Part.getAsInteger(10, Value) || Value < Min ||
        Value > Max)
      return createStringError("--" + Flag + "=" + Text +
                               ": expected one to three numbers from " +
                               Twine(Min) + " to " + Twine(Max));
  return Values;
}

Expected<Dim3> tandem::parseSize(StringRef Flag, StringRef Text) {
  auto Values = parseDimensions(Flag, Text, 1, UINT32_MAX);
  if (!Values)
    return Values.takeError();
  Dim3 Size = {1, 1, 1};
  copy(*Values, Size.begin());
  return Size;
}

json::Object tandem::countsToJson(const ExecutionCounts &Counts) {
  return json::Object{{"waves", Counts.Waves},
                      {"instructions", Counts.Instructions},
                      {"valu_slots", Counts.ValuSlots},
                      {"pairs", Counts.Pairs}};
}
