//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the author of a kernel could change, ranked by the cycles at stake.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ANALYSIS_ADVICE_H
#define TANDEM_ANALYSIS_ADVICE_H

#include "tandem/Analysis/KernelCost.h"

namespace tandem {

struct Advice {
  /// A fixed name, such as "lds-conflicts". docs/advice.md lists them.
  llvm::StringRef Kind;
  /// The cause and a remedy, as a sentence.
  std::string Text;
  /// The instruction to look at: an index into DecodedFunction::Insts.
  uint32_t Index = 0;
  /// What the model would save if the cause were gone, and its part of the
  /// kernel's cycles, from 0 to 1.
  Cycles PerWorkItem = 0;
  double Share = 0;
};

/// The few pieces that matter, the largest first. \p Cost is that of \p F under
/// CostOptions::Annotate.
std::vector<Advice> adviseOn(const CodeObject &Object, const DecodedFunction &F,
                             const KernelCost &Cost);

} // namespace tandem

#endif // TANDEM_ANALYSIS_ADVICE_H
