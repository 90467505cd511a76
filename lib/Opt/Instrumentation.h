//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The flags that print, verify and disable the phases of the pipeline.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_INSTRUMENTATION_H
#define TANDEM_LIB_OPT_INSTRUMENTATION_H

#include "tandem/IR/Verifier.h"

namespace tandem {

class Instrumentation {
public:
  struct PhaseInfo {
    llvm::StringRef Name;
    bool IsOptional;
  };

  /// Stops with an error if a flag names none of \p Phases.
  explicit Instrumentation(llvm::ArrayRef<PhaseInfo> Phases);

  bool isDisabled(llvm::StringRef Phase) const;
  void before(llvm::StringRef Phase, llvm::StringRef Attempt,
              const Program &P) const;
  void after(llvm::StringRef Phase, llvm::StringRef Attempt, const Program &P,
             PairState Pairs) const;
};

} // namespace tandem

#endif // TANDEM_LIB_OPT_INSTRUMENTATION_H
