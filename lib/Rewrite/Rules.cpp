//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Applies the rules of Rules.def.
//===----------------------------------------------------------------------===//

#include "Cost.h"
#include "Rule.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/Local.h"

#define DEBUG_TYPE "tandem-rewrite"

using namespace llvm;
using namespace tandem;

STATISTIC(NumRewritten, "Instructions that a rule replaced");

static cl::list<std::string>
    DisabledRules("tandem-disable-rule", cl::Hidden, cl::CommaSeparated,
                  cl::desc("Rules of tandem-rewrite to leave out"));

namespace {
struct Rule {
  StringLiteral Name;
  Value *(*Run)(Instruction &, Rewriter &);
  StringLiteral What;
  bool IsLate;
};
} // namespace

static const std::vector<Rule> Rules = {
#define RULE(Name, Run, What) {Name, Run, What, false},
#define LATE_RULE(Name, Run, What) {Name, Run, What, true},
#include "Rules.def"
};

bool Rewriter::isUniform(const Value *V) {
  if (!isa<Instruction, Argument>(V))
    return true;
  if (Uniformity.empty()) {
    const UniformityInfo &Info = Pass.get<UniformityInfoAnalysis>();
    for (const Argument &A : Pass.F.args())
      Uniformity[&A] = Info.isUniform(&A);
    // Lanes that leave a loop in different trips see different values.
    for (const Instruction &I : instructions(Pass.F))
      Uniformity[&I] = Info.isUniform(static_cast<const Value *>(&I)) &&
                       none_of(I.uses(), [&](const Use &U) {
                         return Info.isDivergentUse(U);
                       });
  }
  if (auto Known = Uniformity.find(V); Known != Uniformity.end())
    return Known->second;
  InstructionUniformity Kind =
      Pass.get<TargetIRAnalysis>().getInstructionUniformity(V);
  bool Result = Kind == InstructionUniformity::AlwaysUniform ||
                (Kind == InstructionUniformity::Default && !isa<PHINode>(V) &&
                 all_of(cast<User>(V)->operand_values(),
                        [&](const Value *Op) { return isUniform(Op); }));
  return Uniformity[V] = Result;
}

/// The cycles of \p Root and of all that only it needs, apart from \p Kept.
static Cycles exclusiveCycles(Rewriter &R, Instruction &Root,
                              const Value *Kept) {
  constexpr unsigned MostInstructions = 2048;
  SmallSetVector<Instruction *, 16> Dying;
  Dying.insert(&Root);
  SmallDenseMap<Instruction *, unsigned, 16> DyingUses;
  Cycles Total = 0;
  for (unsigned N = 0; N < Dying.size() && N < MostInstructions; ++N) {
    Instruction *I = Dying[N];
    if (!R.isUniform(I) || I->getType()->isFPOrFPVectorTy())
      Total += valuCycles(*I);
    for (Value *Operand : I->operand_values())
      if (auto *Source = dyn_cast<Instruction>(Operand);
          Source && Source != Kept && !isa<PHINode>(Source) &&
          Source->hasNUses(++DyingUses[Source]) &&
          wouldInstructionBeTriviallyDead(Source))
        Dying.insert(Source);
  }
  return Total;
}

Cycles Rewriter::gain(Instruction &Old, Value *New) {
  auto *Root = dyn_cast<Instruction>(New);
  return exclusiveCycles(*this, Old, New) -
         (Root && Root->use_empty() ? exclusiveCycles(*this, *Root, &Old) : 0);
}

static bool isEnabled(const Rule &Each, const Function &F) {
  const OptPassGate &Gate = F.getContext().getOptPassGate();
  return !is_contained(DisabledRules, Each.Name) &&
         (!Gate.isEnabled() ||
          Gate.shouldRunPass(("tandem-rewrite-" + Each.Name).str(),
                             ("function (" + F.getName() + ")").str()));
}

/// Erases what a rule has put before \p I and nothing uses. \p Earlier has the
/// old instructions, nearest first. The rule may have erased some of those.
static void eraseUnused(ArrayRef<WeakVH> Earlier, Instruction &I) {
  Earlier = Earlier.drop_until([](const Value *V) { return V; });
  const Value *Previous = Earlier.empty() ? nullptr : &*Earlier.front();
  for (Instruction *Added = I.getPrevNode(); Added && Added != Previous;) {
    Instruction *Next = Added->getPrevNode();
    if (isInstructionTriviallyDead(Added))
      Added->eraseFromParent();
    Added = Next;
  }
}

/// Users come before their operands, so that a rule sees the root of a tree
/// first.
static SmallVector<WeakVH, 0> usersFirst(Function &F) {
  SmallVector<WeakVH, 0> Order;
  for (BasicBlock *Block : post_order(&F))
    for (Instruction &I : reverse(*Block))
      Order.emplace_back(&I);
  return Order;
}

static void apply(Step &S, bool Late) {
  IRBuilder<> Builder(S.F.getContext());
  Rewriter R{S, Builder};
  SmallVector<WeakVH, 0> Order = usersFirst(S.F);
  for (const Rule &Each : Rules) {
    if (Each.IsLate != Late || !isEnabled(Each, S.F))
      continue;
    bool HasFired = false;
    for (ArrayRef<WeakVH> Rest = Order; !Rest.empty();) {
      auto *I = cast_or_null<Instruction>(Rest.front());
      Rest = Rest.drop_front();
      if (!I || I->use_empty() || isa<PHINode>(I))
        continue;
      Builder.SetInsertPoint(I);
      Value *Replacement = Each.Run(*I, R);
      if (!Replacement) {
        eraseUnused(Rest, *I);
        continue;
      }
      ++NumRewritten;
      HasFired = true;
      S.report(*I, Each.What + " (" + Each.Name + ")");
      I->replaceAllUsesWith(Replacement);
      eraseUnused(Rest, *I);
      RecursivelyDeleteTriviallyDeadInstructions(I);
    }
    if (HasFired) {
      S.invalidate();
      Order = usersFirst(S.F);
    }
  }
}

void tandem::applyRules(Step &S) {
  for (StringRef Name : DisabledRules)
    if (none_of(Rules, [&](const Rule &Each) { return Each.Name == Name; }))
      return S.F.getContext().emitError(
          "-tandem-disable-rule: no rule is called '" + Name + "'");
  apply(S, /*Late=*/false);
}

void tandem::applyLateRules(Step &S) { apply(S, /*Late=*/true); }
