//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Walks a region in its present order. Where the next instruction would wait
/// for a vector memory load, it first issues each later load that needs no such
/// wait, with the instructions that compute its address, while registers last:
///
///   %0 = load a            %0 = load a
///   %1 = add %0, 1    =>   %2 = shl b, 2
///   %2 = shl b, 2          %3 = load %2
///   %3 = load %2           %1 = add %0, 1
//===----------------------------------------------------------------------===//

#include "StartLoads.h"
#include "DependenceGraph.h"
#include "tandem/IR/Costs.h"
#include "tandem/IR/Editing.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/raw_ostream.h"

#define DEBUG_TYPE "tandem-start-loads"

using namespace llvm;
using namespace tandem;

namespace {

class LoadStarter {
public:
  LoadStarter(const Program &P, int PressureLimit)
      : G(P, LoadOrder::Free), PressureLimit(PressureLimit) {}

  ArrayRef<Step> reorder(const Region &R);
  bool neededRoom() const { return NeededRoom; }

private:
  bool isLoad(uint32_t U) const { return G.firstNode(U).isVectorMemoryLoad(); }
  /// Whether the edge's end must wait for a load that has not arrived yet.
  bool waits(const Edge &E) const {
    return E.Latency && isLoad(E.From) && Tickets[E.From] > Arrived;
  }
  void issue(uint32_t U);
  void startIndependentLoads();

  DependenceGraph G;
  ReadyList W;
  int PressureLimit;
  std::vector<Step> Order;
  /// By cluster: a load's place among those issued, from 1, or NoIndex. Loads
  /// return in order, so all up to Arrived are there.
  std::vector<uint32_t> Tickets;
  uint32_t Started = 0, Arrived = 0;
  bool NeededRoom = false;
};

} // namespace

void LoadStarter::issue(uint32_t U) {
  for (const Edge &E : G.preds(U))
    if (waits(E))
      Arrived = Tickets[E.From];
  if (isLoad(U))
    Tickets[U] = ++Started;
  append_range(Order, G.steps(U));
  W.issue(U);
}

void LoadStarter::startIndependentLoads() {
  uint32_t Front = W.front(), End = W.windowEnd();
  std::bitset<ReadyList::Window> NeedsWait;
  for (uint32_t U = Front; U != End; ++U) {
    if (W.isIssued(U))
      continue;
    NeedsWait[U - Front] = any_of(G.preds(U), [&](const Edge &E) {
      return waits(E) || (E.From >= Front && NeedsWait[E.From - Front]);
    });
    if (NeedsWait[U - Front] || !isLoad(U) || !G.firstNode(U).IsMovableLoad)
      continue;
    for (uint32_t Next : W.pathTo(U)) {
      if (!W.fits(Next, PressureLimit)) {
        NeededRoom = true;
        return;
      }
      issue(Next);
    }
  }
}

ArrayRef<Step> LoadStarter::reorder(const Region &R) {
  G.build(R);
  Order.clear();
  Tickets.assign(G.size(), NoIndex);
  Started = Arrived = 0;
  for (W.start(G); !W.isDone();) {
    uint32_t U = W.front();
    if (any_of(G.preds(U), [&](const Edge &E) { return waits(E); }))
      startIndependentLoads();
    issue(U);
  }
  return Order;
}

StartedLoads tandem::startLoads(Program &P, int PressureLimit) {
  auto IsSerial = [&](const Block &B) {
    return countRoundTrips(P, B.Steps) > 1;
  };
  if (none_of(P.Blocks, IsSerial))
    return {};

  // A pair can tie the user of one load to the address of another.
  PairKeeper Pairs(P);
  LoadStarter Starter(P, PressureLimit);
  unsigned Saved = 0;
  for (const Region &R : findRegions(P)) {
    unsigned Before = countRoundTrips(P, R.steps(P));
    if (Before < 2)
      continue;
    ArrayRef<Step> Order = Starter.reorder(R);
    assert(Order.size() == R.End - R.Begin && "an instruction was lost");
    unsigned After = countRoundTrips(P, Order);
    LLVM_DEBUG(dbgs() << P.Name << ": bb." << R.BlockIndex << ", steps "
                      << R.Begin << " to " << R.End << ": " << Before
                      << " round trips can become " << After << '\n');
    if (After >= Before)
      continue;
    copy(Order, R.steps(P).begin());
    Saved += Before - After;
  }
  return {Saved, Starter.neededRoom()};
}
