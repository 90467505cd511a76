//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Cuts blocks into regions and measures their register pressure.
//===----------------------------------------------------------------------===//

#include "tandem/IR/Region.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SparseSet.h"

using namespace llvm;
using namespace tandem;

namespace {

/// The live VGPRs during a walk from a block's end to its start.
class BackwardLiveness {
public:
  explicit BackwardLiveness(const Program &P) : P(P) {
    Live.setUniverse(P.NumVgprs);
  }
  void startAtEndOf(const Block &B) {
    Live.clear();
    Pressure = 0;
    Scalars = B.ScalarLiveOut;
    for (VgprId S : B.LiveOut)
      add(S);
  }
  void stepOver(const Node &N) {
    forEachVgpr(N.Defs, [&](VgprId S) {
      Pressure -= Live.erase(S) && addsPressure(P, S);
    });
    forEachVgpr(N.Srcs, [&](VgprId S) { add(S); });
    assignScalars(Scalars, N.Defs, false);
    assignScalars(Scalars, N.Srcs, true);
  }
  bool contains(VgprId S) const { return Live.contains(S); }
  unsigned pressure() const { return Pressure; }
  const ScalarSet &scalars() const { return Scalars; }

private:
  void add(VgprId S) {
    Pressure += Live.insert(S).second && addsPressure(P, S);
  }

  const Program &P;
  SparseSet<VgprId, VgprId, llvm::identity, uint32_t> Live;
  unsigned Pressure = 0;
  ScalarSet Scalars;
};

} // namespace

static void measure(Region &R, const Program &P, BackwardLiveness &Live) {
  auto NoteIfLive = [&](VgprId S) {
    if (Live.contains(S))
      R.LiveOut.push_back(S);
  };
  for (Step S : R.steps(P)) {
    forEachVgpr(P.Nodes[S.Id].Defs, NoteIfLive);
    forEachVgpr(P.Nodes[S.Id].Srcs, NoteIfLive);
  }
  R.PeakPressure = Live.pressure();
  R.ScalarLiveOut = Live.scalars();
  R.Pressure.resize(R.End - R.Begin);
  for (size_t I = R.Pressure.size(); I--;) {
    Live.stepOver(P.Nodes[R.steps(P)[I].Id]);
    R.Pressure[I] = Live.pressure();
    R.PeakPressure = std::max(R.PeakPressure, Live.pressure());
  }
  R.EntryPressure = Live.pressure();
}

std::vector<Region> tandem::findRegions(const Program &P) {
  std::vector<Region> Regions;
  BackwardLiveness Live(P);
  for (auto [Index, B] : enumerate(P.Blocks)) {
    Live.startAtEndOf(B);
    for (uint32_t End = B.Steps.size(); End;) {
      uint32_t Begin = End;
      while (Begin && !P.Nodes[B.Steps[Begin - 1].Id].IsBarrier)
        --Begin;
      if (End - Begin < 2) {
        Live.stepOver(P.Nodes[B.Steps[--End].Id]);
        continue;
      }
      Regions.push_back({uint32_t(Index), Begin, End, B.weight()});
      measure(Regions.back(), P, Live);
      End = Begin;
    }
  }
  sort(Regions, [](const Region &A, const Region &B) {
    return std::tuple(A.Weight, A.End - A.Begin, B.BlockIndex, B.Begin) >
           std::tuple(B.Weight, B.End - B.Begin, A.BlockIndex, A.Begin);
  });
  return Regions;
}

unsigned tandem::countPairs(ArrayRef<Step> Steps) {
  return count_if(Steps, [](Step S) { return S.StartsPair; });
}
