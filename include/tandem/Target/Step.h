//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A step is an optimisation of LLVM IR with a row in lib/Plugin/Steps.def,
/// which makes it a pass. It runs on optimised gfx11 functions whose options
/// ask for it, and obeys optnone, -opt-bisect-limit and -opt-disable.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TARGET_STEP_H
#define TANDEM_TARGET_STEP_H

#include "llvm/ADT/Twine.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class Instruction;
class TargetMachine;
} // namespace llvm

namespace tandem {

/// One run of a step on one function.
struct Step {
  const char *Name;
  llvm::Function &F;
  const llvm::TargetMachine &Target;
  llvm::FunctionAnalysisManager &Analyses;
  bool Changed = false;

  /// Any of LLVM's function analyses, computed when it is first asked for.
  template <typename Analysis> typename Analysis::Result &get() {
    return Analyses.getResult<Analysis>(F);
  }
  /// Drops the results of get() that a change has outdated.
  void invalidate(
      const llvm::PreservedAnalyses &Kept = llvm::PreservedAnalyses::none()) {
    Analyses.invalidate(F, Kept);
  }

  /// Call this for each change. It gives the remark and the trace. \p What
  /// completes "in 'kernel', ...".
  void report(const llvm::Instruction &At, const llvm::Twine &What);
  /// Says in a missed remark why code that the step is meant for stays as it
  /// is.
  void decline(const llvm::Instruction &At, const llvm::Twine &Why) const;
};

/// The function attributes through which the search steers steps, and learns
/// which of them changed a function. Each holds names, separated by commas.
inline constexpr llvm::StringLiteral SkippedStepsAttribute =
    "tandem-skipped-steps";
inline constexpr llvm::StringLiteral AppliedStepsAttribute =
    "tandem-applied-steps";
/// The search's limit on the copies of a loop's body. Without it, a step picks
/// one.
inline constexpr llvm::StringLiteral UnrollLimitAttribute =
    "tandem-unroll-limit";

llvm::SmallVector<llvm::StringRef> stepsIn(const llvm::Function &F,
                                           llvm::StringRef Attribute);
void addStepTo(llvm::Function &F, llvm::StringRef Attribute,
               llvm::StringRef Name);

} // namespace tandem

#endif // TANDEM_TARGET_STEP_H
