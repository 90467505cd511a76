//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A rule replaces one instruction by cheaper code with the same bits. It is a
/// function with a row in Rules.def, and a proof in test/Rewrite.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REWRITE_RULE_H
#define TANDEM_LIB_REWRITE_RULE_H

#include "tandem/Model/Timing.h"
#include "tandem/Target/Step.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueMap.h"

namespace tandem {

struct Rewriter {
  Step &Pass;
  /// It inserts before the instruction that the rule was given.
  llvm::IRBuilder<> &Builder;

  /// Whether \p V is the same in all lanes. Unlike LLVM's analysis, this also
  /// knows the instructions that rules have added.
  bool isUniform(const llvm::Value *V);

  /// The VALU cycles of the instructions that die with \p Old, less those that
  /// only \p New needs. Build \p New first. Uniform integer work is free, as it
  /// runs on the scalar unit.
  Cycles gain(llvm::Instruction &Old, llvm::Value *New);
  /// \p New if it gains, and otherwise null. \p Bonus is for what the rule
  /// knows better, such as a fold into a user.
  llvm::Value *ifCheaper(llvm::Instruction &Old, llvm::Value *New,
                         Cycles Bonus = 0) {
    return New && gain(Old, New) + Bonus > 0 ? New : nullptr;
  }

  /// Entries go with their values, and do not pass to replacements.
  struct UniformityConfig : llvm::ValueMapConfig<const llvm::Value *> {
    enum { FollowRAUW = false };
  };
  llvm::ValueMap<const llvm::Value *, bool, UniformityConfig> Uniformity{};
};

/// Each returns the value that replaces \p I, or null to leave it. What a rule
/// has built in vain is erased.
#define RULE(Name, Run, What)                                                  \
  llvm::Value *Run(llvm::Instruction &I, Rewriter &R);
#define LATE_RULE RULE
#include "Rules.def"

/// The steps that try each rule on each instruction.
void applyRules(Step &S);
void applyLateRules(Step &S);

} // namespace tandem

#endif // TANDEM_LIB_REWRITE_RULE_H
