//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the cycle model says of a program.
//===----------------------------------------------------------------------===//

#include "tandem/IR/Costs.h"
#include "tandem/IR/PairForms.h"
#include "tandem/Model/Scoreboard.h"
#include "llvm/ADT/DenseMap.h"

using namespace llvm;
using namespace tandem;

static Inst instOf(const Node &N) {
  Inst I;
  static_cast<Operation &>(I) = N;
  I.IsDpp = N.IsDpp;
  return I;
}

Timing tandem::timingOf(const Program &P, const Node &N) {
  return N.IsMarker ? Timing{0, 0} : timingOf(instOf(N), *P.Target, P.WaveSize);
}

Inst tandem::instAt(const Program &P, ArrayRef<Step> Steps) {
  if (!Steps[0].StartsPair)
    return instOf(P.Nodes[Steps[0].Id]);
  auto HalfAt = [&](Step S) {
    return asOperation(pairFormsOf(P.Nodes[S.Id]).Halves[S.Form]);
  };
  Inst I;
  static_cast<Operation &>(I) = HalfAt(Steps[0]);
  I.Y = HalfAt(Steps[1]);
  return I;
}

unsigned tandem::countRoundTrips(const Program &P, ArrayRef<Step> Steps) {
  SmallDenseMap<VgprId, unsigned, 32> ArrivesAfter;
  unsigned Waited = 0, Started = 0;
  for (Step At : Steps) {
    const Node &N = P.Nodes[At.Id];
    if (Waited != Started)
      forEachVgpr(N.Srcs, [&](VgprId S) {
        Waited = std::max(Waited, ArrivesAfter.lookup(S));
      });
    if (!N.isVectorMemoryLoad())
      continue;
    Started = Waited + 1;
    forEachVgpr(N.Defs, [&](VgprId S) { ArrivesAfter[S] = Started; });
  }
  return Started;
}

uint64_t tandem::countRoundTrips(const Program &P) {
  uint64_t Total = 0;
  for (const Block &B : P.Blocks)
    Total += uint64_t(B.weight()) * countRoundTrips(P, B.Steps);
  return Total;
}

Cost tandem::costOf(const Program &P, ArrayRef<Step> Steps) {
  Scoreboard Board(*P.Target, P.WaveSize, Sync::Dependences);
  Cost Total;
  forEachInst(P, Steps, [&](const Inst &I) {
    Board.issue(I);
    Total.Slots += I.Op->isValu();
  });
  Total.ValuBusy = Board.busy(Unit::Valu);
  Total.Time = sharedCycles(Total.ValuBusy, Board.now(), P.Waves);
  return Total;
}

Cost tandem::costOf(const Program &P) {
  Cost Total;
  for (const Block &B : P.Blocks) {
    Cost Once = costOf(P, B.Steps);
    Total.Time += B.weight() * Once.Time;
    Total.ValuBusy += B.weight() * Once.ValuBusy;
    Total.Slots += B.weight() * Once.Slots;
  }
  return Total;
}
