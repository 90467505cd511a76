//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Tells the cost model what a kernel and its options say about its launch.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TRIAL_LAUNCH_H
#define TANDEM_TRIAL_LAUNCH_H

#include "tandem/Analysis/KernelCost.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/WorkgroupSizes.h"

namespace tandem {

inline CostOptions launchOf(const llvm::Function &Kernel) {
  CostOptions Launch;
  Launch.WorkgroupSize = workgroupSizesOf(Kernel).Expected;
  Launch.DynamicLdsBytes = optionsOrOff(Kernel).DynamicLdsBytes;
  return Launch;
}

} // namespace tandem

#endif // TANDEM_TRIAL_LAUNCH_H
