//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Whether a rewrite pays depends on the partners at hand. So each region is
/// paired on trial with all of its rewrites, and again without those that were
/// of no use.
//===----------------------------------------------------------------------===//

#include "OperandRewrites.h"
#include "Sched/PairPlanner.h"
#include "tandem/IR/Editing.h"
#include "tandem/IR/Printer.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "tandem-rewrite-operands"

using namespace llvm;
using namespace tandem;

STATISTIC(NumRewrites, "Operands copied and compares sunk");
STATISTIC(NumHoisted, "Of those, hoisted out of a loop");

static constexpr unsigned MaxRounds = 4;

void OperandRewrite::apply(Node &N, User U, Operand NewSource) {
  assert(N.IsPlain && "only a plain instruction can be rewritten");
  N.Srcs[U.Port] = NewSource;
  N.Neg = (N.Neg ^ (U.FlipsSigns ? 3 : 0)) & ~(1U << U.Port);
  N.Abs &= ~(1U << U.Port);
  N.IsRewritten = true;
}

namespace {

class Rewriter {
public:
  Rewriter(Program &P, Webs &W, int PressureLimit)
      : P(P), PressureLimit(PressureLimit), Regions(findRegions(P)),
        Loops(P, Regions, PressureLimit), Copier(P, W, Loops, PressureLimit),
        Parities(P, W), Planner(P, Parities, Misses) {}

  void run();

private:
  struct Choice {
    float Slots;
    std::vector<OperandRewrite> Rewrites;
  };

  bool lacksParity(const Region &R) const {
    return any_of(R.steps(P),
                  [&](Step At) { return Misses[At.Id] == MissReason::Parity; });
  }
  std::vector<Step> apply(const Region &R, ArrayRef<OperandRewrite> Rewrites);
  void undo();
  float countSlots(const Region &R, std::vector<Step> Steps);
  float priceOfHoisting(const Region &R,
                        ArrayRef<OperandRewrite> Rewrites) const;
  bool dropUseless(const Region &R, std::vector<OperandRewrite> &Rewrites);
  bool tryOut(const Region &R, std::vector<OperandRewrite> Rewrites,
              Choice &Best);
  std::vector<OperandRewrite> choose(const Region &R);

  Program &P;
  int PressureLimit;
  std::vector<Region> Regions;
  Hoister Loops;
  OperandCopier Copier;
  ParityClasses Parities;
  /// By node, from the latest trial. None for one that found a partner.
  std::vector<MissReason> Misses;
  PairPlanner Planner;
  std::vector<std::pair<NodeId, Node>> Originals;
};

} // namespace

/// Changes the users in place, and returns the region's steps with the helpers.
std::vector<Step> Rewriter::apply(const Region &R,
                                  ArrayRef<OperandRewrite> Rewrites) {
  ArrayRef<Step> Old = R.steps(P);
  std::vector<SmallVector<NodeId, 2>> Before(Old.size());
  std::vector<bool> IsReplaced(Old.size());
  Originals.clear();
  for (const OperandRewrite &Each : Rewrites) {
    for (OperandRewrite::User U : Each.Users) {
      Node &N = P.Nodes[Old[U.Place].Id];
      Originals.emplace_back(Old[U.Place].Id, N);
      OperandRewrite::apply(N, U, P.Nodes[Each.Helper].Defs[0]);
    }
    if (!Each.IsHoisted)
      Before[Each.Users[0].Place].push_back(Each.Helper);
    if (Each.Replaced != NoIndex)
      IsReplaced[Each.Replaced] = true;
  }
  std::vector<Step> Steps;
  for (auto [Place, At] : enumerate(Old)) {
    for (NodeId Helper : Before[Place]) {
      if (!Steps.empty())
        Steps.back().StartsPair = false;
      Steps.push_back({Helper});
    }
    if (!IsReplaced[Place])
      Steps.push_back(At);
  }
  return Steps;
}

void Rewriter::undo() {
  for (auto &[Id, N] : reverse(Originals))
    P.Nodes[Id] = std::move(N);
}

float Rewriter::countSlots(const Region &R, std::vector<Step> Steps) {
  Region Trial = R;
  Trial.BlockIndex = P.Blocks.size();
  Trial.Begin = 0;
  Trial.End = Steps.size();
  P.Blocks.push_back({std::move(Steps)});
  size_t Checkpoint = Parities.numMerges();
  Planner.plan(Trial, PressureLimit, PairPlanner::Effort::Quick);
  Parities.undoTo(Checkpoint);
  Steps = std::move(P.Blocks.back().Steps);
  P.Blocks.pop_back();
  for (auto [Index, At] : enumerate(Steps))
    if (At.StartsPair)
      Misses[At.Id] = Misses[Steps[Index + 1].Id] = MissReason::None;
  return Steps.size() - countPairs(Steps);
}

float Rewriter::priceOfHoisting(const Region &R,
                                ArrayRef<OperandRewrite> Rewrites) const {
  return count_if(Rewrites,
                  [&](const OperandRewrite &Each) {
                    return Each.IsHoisted && !Copier.isInPlace(Each);
                  }) /
         float(DefaultTripCount);
}

/// Drops the rewrites that did not pay in the last trial, and returns whether
/// there were any.
bool Rewriter::dropUseless(const Region &R,
                           std::vector<OperandRewrite> &Rewrites) {
  auto IsAlone = [&](OperandRewrite::User U) {
    return Misses[R.steps(P)[U.Place].Id] != MissReason::None;
  };
  size_t OldSize = Rewrites.size();
  erase_if(Rewrites, [&](const OperandRewrite &Each) {
    // In half issue slots: a user that pairs saves one, and a helper that does
    // not costs two.
    size_t Gain = Each.Users.size() - count_if(Each.Users, IsAlone), Price = 0;
    if (!Each.IsHoisted && Each.Replaced == NoIndex)
      Price = Misses[Each.Helper] == MissReason::None ? 0 : 2;
    return Gain * (1 + Each.PairsWithOthers) <= Price;
  });
  return Rewrites.size() != OldSize;
}

/// Returns whether parities kept an instruction alone in the first trial.
bool Rewriter::tryOut(const Region &R, std::vector<OperandRewrite> Rewrites,
                      Choice &Best) {
  bool LacksParity = false;
  for (unsigned Round = 0; Round != MaxRounds && !Rewrites.empty(); ++Round) {
    float Slots =
        countSlots(R, apply(R, Rewrites)) + priceOfHoisting(R, Rewrites);
    undo();
    LacksParity |= !Round && lacksParity(R);
    if (std::pair(Slots, Rewrites.size()) <
        std::pair(Best.Slots, Best.Rewrites.size()))
      Best = {Slots, Rewrites};
    if (!dropUseless(R, Rewrites))
      break;
  }
  return LacksParity;
}

std::vector<OperandRewrite> Rewriter::choose(const Region &R) {
  Choice Best{countSlots(R, R.steps(P).vec())};
  bool LacksParity = lacksParity(R);
  std::vector<OperandRewrite> Single;
  sinkCompares(P, R, Single);
  std::vector<OperandRewrite> Twins = Single;
  std::vector<MissReason> Obstacles;
  for (Step At : R.steps(P))
    Obstacles.push_back(Misses[At.Id]);
  Copier.find(R, Obstacles, /*WithTwins=*/false, Single);
  if (tryOut(R, std::move(Single), Best) || LacksParity) {
    Copier.find(R, Obstacles, /*WithTwins=*/true, Twins);
    tryOut(R, std::move(Twins), Best);
  }
  return std::move(Best.Rewrites);
}

void Rewriter::run() {
  std::vector<std::pair<const Region *, std::vector<Step>>> Changed;
  for (const Region &R : Regions) {
    if (count_if(R.steps(P), [&](Step At) { return P.Nodes[At.Id].IsPlain; }) <
        2)
      continue;
    std::vector<OperandRewrite> Chosen = choose(R);
    if (Chosen.empty())
      continue;
    Changed.emplace_back(&R, apply(R, Chosen));
    for (const OperandRewrite &Each : Chosen) {
      ++NumRewrites;
      NumHoisted += Each.IsHoisted;
      LLVM_DEBUG(dbgs() << P.Name << ": " << Each.Users.size() << " users read "
                        << P.Nodes[Each.Helper] << '\n');
      if (Each.IsHoisted)
        Copier.accept(R, Each);
    }
  }
  // Later regions first, so that the places of the others hold.
  sort(Changed, [](const auto &A, const auto &B) {
    return A.first->Begin > B.first->Begin;
  });
  for (auto &[R, New] : Changed) {
    std::vector<Step> &Steps = P.Blocks[R->BlockIndex].Steps;
    Steps.insert(Steps.erase(Steps.begin() + R->Begin, Steps.begin() + R->End),
                 New.begin(), New.end());
  }
  Loops.finish();
}

void tandem::rewriteForPairs(Program &P, Webs &W, int PressureLimit) {
  Rewriter(P, W, PressureLimit).run();
}
