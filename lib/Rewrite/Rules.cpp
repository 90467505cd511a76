//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Applies the rules of Rules.def.
//===----------------------------------------------------------------------===//

#include "Rule.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/Utils/Local.h"

#define DEBUG_TYPE "tandem-rewrite"

using namespace llvm;
using namespace tandem;

STATISTIC(NumRewritten, "Instructions that a rule replaced");

namespace {
struct Rule {
  StringLiteral Name;
  Value *(*Run)(Instruction &, Rewriter &);
  StringLiteral What;
};
} // namespace

static const std::vector<Rule> Rules = {
#define RULE(Name, Run, What) {Name, Run, What},
#include "Rules.def"
};

/// Users come before their operands, so that a rule sees the root of a tree
/// first.
static SmallVector<WeakVH, 0> usersFirst(Function &F) {
  SmallVector<WeakVH, 0> Order;
  for (BasicBlock *Block : post_order(&F))
    for (Instruction &I : reverse(*Block))
      Order.emplace_back(&I);
  return Order;
}

void tandem::applyRules(Step &S) {
  IRBuilder<> Builder(S.F.getContext());
  Rewriter R{S, Builder};
  SmallVector<WeakVH, 0> Order = usersFirst(S.F);
  for (const Rule &Each : Rules) {
    bool HasFired = false;
    for (Value *V : Order) {
      auto *I = cast_or_null<Instruction>(V);
      if (!I || I->use_empty() || isa<PHINode>(I))
        continue;
      Builder.SetInsertPoint(I);
      Value *Replacement = Each.Run(*I, R);
      if (!Replacement)
        continue;
      ++NumRewritten;
      HasFired = true;
      S.report(*I, Each.What + " (" + Each.Name + ")");
      I->replaceAllUsesWith(Replacement);
      RecursivelyDeleteTriviallyDeadInstructions(I);
    }
    if (HasFired) {
      S.invalidate();
      Order = usersFirst(S.F);
    }
  }
}
