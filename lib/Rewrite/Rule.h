//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A rule replaces one instruction by cheaper code with the same bits. It is a
/// function with a row in Rules.def, and a proof in test/Rewrite.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REWRITE_RULE_H
#define TANDEM_LIB_REWRITE_RULE_H

#include "tandem/Target/Step.h"
#include "llvm/IR/IRBuilder.h"

namespace tandem {

struct Rewriter {
  Step &Pass;
  /// It inserts before the instruction that the rule was given.
  llvm::IRBuilder<> &Builder;
};

/// Each returns the value that replaces \p I, or null to leave it.
#define RULE(Name, Run, What)                                                  \
  llvm::Value *Run(llvm::Instruction &I, Rewriter &R);
#include "Rules.def"

/// The step that tries each rule on each instruction.
void applyRules(Step &S);

} // namespace tandem

#endif // TANDEM_LIB_REWRITE_RULE_H
