//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Orders instructions and pairs for time.
//===----------------------------------------------------------------------===//

#include "ListScheduler.h"
#include "tandem/IR/Costs.h"
#include "tandem/IR/PairForms.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

static constexpr unsigned MaxCandidates = 16;

/// A cycle lost to a bank conflict counts this many times a stall, because
/// other waves can fill a stall, but a conflict occupies the VALU.
static constexpr Cycles BankStallWeight = 4;

void ListScheduler::measureHeights() {
  Heights.assign(G.size(), 0);
  Intervals.resize(G.size());
  for (uint32_t U = G.size(); U--;) {
    const Node &N = G.firstNode(U);
    Timing T = timingOf(P, N);
    Intervals[U] = T.Pipe == Unit::Valu ? T.Interval : !N.IsMarker;
    Heights[U] = N.Defs.empty() ? 0 : T.Latency;
    for (const Edge &E : G.succs(U))
      Heights[U] = std::max(Heights[U], Heights[E.To] + E.Latency);
  }
}

void ListScheduler::hideLatency(const Region &R, int PressureLimit) {
  G.build(R);
  measureHeights();
  ReadyAt.assign(G.size(), 0);
  Order.clear();
  int MemoryLimit = std::min<int>(PressureLimit, R.PeakPressure);
  unsigned Now = 0;
  bool InWmmaRun = false;
  auto Rank = [&](uint32_t U) {
    bool EndsRun = InWmmaRun && !G.firstNode(U).Op->isWmma();
    return std::tuple(std::max(ReadyAt[U], Now), EndsRun, ~Heights[U]);
  };
  for (W.start(G); !W.isDone();) {
    uint32_t Best = W.front();
    unsigned Seen = 0;
    for (uint32_t U = W.nextReady(Best + 1);
         U != NoIndex && ++Seen != MaxCandidates; U = W.nextReady(U + 1))
      if (Rank(U) < Rank(Best) &&
          W.fits(U,
                 G.firstNode(U).AccessesMemory ? MemoryLimit : PressureLimit))
        Best = U;
    Now = std::max(Now, ReadyAt[Best]);
    for (const Edge &E : G.succs(Best))
      ReadyAt[E.To] = std::max(ReadyAt[E.To], Now + E.Latency);
    Now += Intervals[Best];
    InWmmaRun = G.firstNode(Best).Op->isWmma();
    append_range(Order, G.steps(Best));
    W.issue(Best);
  }
  copy(Order, R.steps(P).begin());
}

void ListScheduler::addVariants(uint32_t U) {
  ArrayRef<Step> Steps = G.steps(U);
  Variants.push_back(
      {instAt(P, Steps), {Steps.front().Form, Steps.back().Form}});
  if (!Steps[0].StartsPair)
    return;
  PairForms First = pairFormsOf(P.Nodes[Steps[0].Id]);
  PairForms Second = pairFormsOf(P.Nodes[Steps[1].Id]);
  for (auto [I, A] : enumerate(First.Halves))
    for (auto [J, B] : enumerate(Second.Halves)) {
      if ((I == Steps[0].Form && J == Steps[1].Form) ||
          checkPair(A, B) != PairFault::None)
        continue;
      Variant &V = Variants.emplace_back();
      static_cast<Operation &>(V.I) = asOperation(A);
      V.I.Y = asOperation(B);
      V.PairForms[0] = I;
      V.PairForms[1] = J;
    }
}

std::pair<uint32_t, const ListScheduler::Variant *>
ListScheduler::pickSmoothest(const Scoreboard &Board) {
  std::pair<uint32_t, const Variant *> Best = {W.front(),
                                               variants(W.front()).data()};
  if (G.firstNode(W.front()).IsMarker)
    return Best;
  Cycles Lowest = HUGE_VAL;
  unsigned Seen = 0;
  for (uint32_t U = W.front();
       U != NoIndex && Lowest && Seen++ != MaxCandidates;
       U = W.nextReady(U + 1)) {
    if (G.firstNode(U).IsMarker)
      continue;
    const Inst &I = variants(U).front().I;
    Cycles Stall = Board.earliestIssue(I) - Board.now();
    if (Stall >= Lowest)
      continue;
    for (const Variant &V : variants(U)) {
      Cycles Loss = Stall + BankStallWeight * Board.supply().stall(
                                                  V.I, *P.Target, P.WaveSize);
      if (Loss < Lowest) {
        Lowest = Loss;
        Best = {U, &V};
      }
    }
  }
  return Best;
}

void ListScheduler::smoothIssue(const Region &R) {
  G.build(R);
  Variants.clear();
  FirstVariant.assign(1, 0);
  for (uint32_t U = 0; U != G.size(); ++U) {
    addVariants(U);
    FirstVariant.push_back(Variants.size());
  }
  Order.clear();
  Scoreboard Board(*P.Target, P.WaveSize, Sync::Dependences);
  for (W.start(G); !W.isDone();) {
    auto [U, V] = pickSmoothest(Board);
    append_range(Order, G.steps(U));
    if (V->I.isPair()) {
      Board.issue(V->I);
      Order.end()[-2].Form = V->PairForms[0];
      Order.end()[-1].Form = V->PairForms[1];
    } else {
      forEachInst(P, G.steps(U), [&](const Inst &I) { Board.issue(I); });
    }
    W.issue(U);
  }
  if (sharedCycles(Board.busy(Unit::Valu), Board.now(), P.Waves) <
      costOf(P, R.steps(P)).Time)
    copy(Order, R.steps(P).begin());
}
