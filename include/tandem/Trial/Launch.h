//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Tells the cost model what a kernel's options say about its launch.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TRIAL_LAUNCH_H
#define TANDEM_TRIAL_LAUNCH_H

#include "tandem/Analysis/KernelCost.h"
#include "tandem/Support/Options.h"

namespace tandem {

inline CostOptions launchOf(const llvm::Function &Kernel) {
  Options Chosen = optionsOrOff(Kernel);
  CostOptions Launch;
  Launch.WorkgroupSize = Chosen.GroupSize;
  Launch.DynamicLdsBytes = Chosen.DynamicLdsBytes;
  return Launch;
}

} // namespace tandem

#endif // TANDEM_TRIAL_LAUNCH_H
