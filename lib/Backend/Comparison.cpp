//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A change of back end must not cost speed, so both versions are costed.
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "tandem/Analysis/KernelCost.h"
#include "tandem/Object/FlowCheck.h"
#include "tandem/Object/PairCheck.h"
#include "tandem/Object/Reader.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

std::optional<CodeObject> tandem::readWhole(MemoryBufferRef Code,
                                            StringRef Chip) {
  auto Objects = expectedToOptional(readCodeObjects(Code, {findChip(Chip)}));
  if (!Objects || Objects->size() != 1)
    return std::nullopt;
  for (const DecodedFunction &F : Objects->front().Functions)
    for (const DecodedInst &I : F.Insts)
      if (!I.IsValid && !I.isPair())
        return std::nullopt;
  return std::move(Objects->front());
}

unsigned tandem::countFindings(const CodeObject &Object) {
  unsigned Count = 0;
  for (const DecodedFunction &F : Object.Functions)
    Count += checkPairs(Object, F).size() + findEarlyBarriers(Object, F).size();
  return Count;
}

std::optional<CycleComparison> tandem::compareCycles(const CodeObject &Ours,
                                                     const CodeObject &Host,
                                                     const Options &Chosen) {
  CostOptions Launch;
  Launch.WorkgroupSize = Chosen.GroupSize;
  Launch.DynamicLdsBytes = Chosen.DynamicLdsBytes;
  CostAnalysis OurCosts(Ours, Launch), HostCosts(Host, Launch);
  CycleComparison Result;
  double LogRatio = 0;
  for (const DecodedFunction &Kernel : Ours.Functions) {
    if (!Kernel.Kernel)
      continue;
    const DecodedFunction *Other = Host.findFunction(Kernel.Name);
    if (!Other || !Other->Kernel)
      return std::nullopt;
    double OurCycles = OurCosts.cost(Kernel).PerWorkItem;
    double HostCycles = HostCosts.cost(*Other).PerWorkItem;
    if (OurCycles > 0 && HostCycles > 0)
      LogRatio += std::log(HostCycles / OurCycles);
    Result.Kernels.push_back(json::Object{{"name", asUtf8(Kernel.Name)},
                                          {"tandem_cycles", OurCycles},
                                          {"host_cycles", HostCycles}});
  }
  if (Result.Kernels.empty())
    return std::nullopt;
  // The model's iterations leave differences of this size between equal code.
  constexpr double Noise = 1e-5;
  Result.HostIsFaster = LogRatio / Result.Kernels.size() < -Noise;
  return Result;
}
