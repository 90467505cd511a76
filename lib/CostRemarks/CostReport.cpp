//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The modelled cost of each kernel, as a remark and as print<tandem-cost>.
//===----------------------------------------------------------------------===//

#include "tandem/Analysis/KernelCost.h"
#include "tandem/CostRemarks/CostRemarks.h"
#include "tandem/Support/Diagnostics.h"
#include "tandem/Support/Options.h"
#include "tandem/Support/Remarks.h"
#include "tandem/Trial/Trial.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace tandem;

using CostVisitor = function_ref<void(const Function &, const KernelCost &)>;

/// Returns the first error.
static Error forEachCost(ArrayRef<Function *> Kernels, TrialCompiler &Trials,
                         CostVisitor Visit) {
  Error First = Error::success();
  Trials.compile(Kernels, [&](Function &Kernel, Expected<const Trial &> Done) {
    if (Done)
      Visit(Kernel, Done->Cost);
    else if (First)
      consumeError(Done.takeError());
    else
      First = Done.takeError();
  });
  return First;
}

static void remarkOnCost(const Function &Kernel, const KernelCost &Cost) {
  using Argument = DiagnosticInfoOptimizationBase::Argument;
  auto Remark = remarkOn<OptimizationRemarkAnalysis>(CostName, "Cost", Kernel);
  Remark << ": " << figure("CyclesPerWorkItem", Cost.PerWorkItem)
         << " modelled cycles per work-item, limited by "
         << Argument("Bottleneck", describe(Cost.Limit)) << "; wave"
         << Argument("WaveSize", Cost.WaveSize) << ", "
         << Argument("Vgprs", Cost.Vgprs) << " VGPRs, "
         << Argument("ScratchBytes", Cost.ScratchBytes) << " bytes of scratch, "
         << Argument("Waves", Cost.Resident.Waves) << " waves per SIMD";
  if (any_of(Cost.Loops, [](const LoopCost &Loop) {
        return is_contained({TripSource::Default, TripSource::Unrolled},
                            Loop.TripsFrom);
      }))
    Remark << "; assumes "
           << figure("TripCount", CostOptions().TripCount, "{0:F0}")
           << " trips per loop of unknown length";
  Kernel.getContext().diagnose(Remark);
}

void tandem::remarkOnCosts(Module &M, TrialCompiler &Trials) {
  if (!wantsAnalysisRemarks(M.getContext(), CostName))
    return;
  SmallVector<Function *> Kernels = gfx11Kernels(M, Trials.target());
  erase_if(Kernels, [](Function *F) { return optionsOrOff(*F).isOff(); });
  // The real compilation is about to report the same error.
  consumeError(forEachCost(Kernels, Trials, remarkOnCost));
}

static void printRegion(const RegionCost &Cost, raw_ostream &Out) {
  Out << formatv("{0:F2} cycles per work-item, limited by {1}; {2:F0} "
                 "instructions, {3:F0} VALU, {4:F0} pairs\n",
                 Cost.PerWorkItem, describe(Cost.Limit),
                 Cost.Static.Instructions, Cost.Static.ValuInstructions,
                 Cost.Static.Pairs);
}

static void printCost(const Function &Kernel, const KernelCost &Cost,
                      raw_ostream &Out) {
  Out << "Modelled cost of kernel '" << Kernel.getName() << "':\n";
  Out << formatv("  wave{0}, {1} VGPRs, {2} SGPRs, {3} bytes of LDS, {4} bytes "
                 "of scratch\n",
                 Cost.WaveSize, Cost.Vgprs, Cost.Sgprs,
                 Cost.LdsBytes + Cost.DynamicLdsBytes, Cost.ScratchBytes);
  Out << formatv("  occupancy: {0} waves per SIMD, limited by {1}\n",
                 Cost.Resident.Waves, describe(Cost.Resident.Limit));
  Out << "  total: ";
  printRegion(Cost, Out);
  for (auto [Index, Loop] : enumerate(Cost.Loops)) {
    Out.indent(2 * Loop.Depth)
        << formatv("{0}loop {1} ({2:P0} of the total), per trip: ",
                   Loop.IsDivergent ? "divergent " : "", Index + 1, Loop.Share);
    printRegion(Loop, Out);
  }
  for (StringRef Assumption : Cost.Assumptions)
    Out << "  " << Assumption << '\n';
}

void tandem::printCosts(Module &M, TrialCompiler &Trials, raw_ostream &Out) {
  SmallVector<Function *> Kernels = gfx11Kernels(M, Trials.target());
  if (Kernels.empty())
    Out << "No gfx11 kernel to cost; name a chip with -mcpu or "
           "\"target-cpu\".\n";
  if (Error E = forEachCost(Kernels, Trials,
                            [&](const Function &F, const KernelCost &Cost) {
                              printCost(F, Cost, Out);
                            }))
    reportError(M.getContext(),
                DiagnosticInfoGeneric("tandem: cannot cost the kernels: " +
                                      toString(std::move(E))));
}
