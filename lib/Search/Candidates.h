//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the search tries, and for which kernels.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_SEARCH_CANDIDATES_H
#define TANDEM_LIB_SEARCH_CANDIDATES_H

#include "tandem/Support/Options.h"
#include "tandem/Trial/Trial.h"
#include "llvm/IR/Function.h"

namespace tandem {

/// Another way to compile a kernel: one function attribute.
struct Strategy {
  llvm::StringRef Attribute;
  std::string Value;
  /// For remarks; it completes "is faster with ...".
  std::string Description;
  /// The modelled gain that it must show, as a margin for the model's error.
  double RequiredGain;

  void applyTo(llvm::Function &Kernel) const {
    Kernel.addFnAttr(Attribute, Value);
  }
};

/// Whether the IR of \p Kernel suggests that it will spill.
/// A first trial doubles its compile time, so search=quick asks this before.
bool isWorthFirstTrial(llvm::Function &Kernel, const llvm::TargetMachine &TM);

/// What could beat the \p First code of \p Kernel, in the order to try them.
/// None overrides a choice of the kernel's author.
llvm::SmallVector<Strategy, 0> candidatesFor(const llvm::Function &Kernel,
                                             const Trial &First,
                                             const Options &Chosen);

} // namespace tandem

#endif // TANDEM_LIB_SEARCH_CANDIDATES_H
