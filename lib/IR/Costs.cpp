//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the cycle model says of a program.
//===----------------------------------------------------------------------===//

#include "tandem/IR/Costs.h"
#include "tandem/IR/PairForms.h"
#include "tandem/Model/Scoreboard.h"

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
