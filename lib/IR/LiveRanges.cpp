//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Builds live ranges in one walk from the end of the program.
//===----------------------------------------------------------------------===//

#include "tandem/IR/LiveRanges.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

namespace {

/// Collects segments from the last to the first.
class SegmentCollector {
public:
  struct Found {
    VgprId Owner;
    LiveRanges::Segment Points;
  };

  explicit SegmentCollector(VgprId NumVgprs)
      : LiveUntil(NumVgprs, 0), Earliest(NumVgprs, NoIndex) {}

  void use(VgprId S, uint32_t End) {
    if (LiveUntil[S])
      return;
    LiveUntil[S] = End;
    Open.push_back(S);
  }
  void define(VgprId S, uint32_t Begin) {
    uint32_t End = std::exchange(LiveUntil[S], 0);
    if (!End)
      return;
    if (Earliest[S] != NoIndex && All[Earliest[S]].Points.Begin <= End) {
      LiveRanges::Segment &Next = All[Earliest[S]].Points;
      Next = {std::min(Begin, Next.Begin), std::max(End, Next.End)};
      return;
    }
    Earliest[S] = All.size();
    All.push_back({S, {Begin, End}});
  }
  void defineTheRest(uint32_t Begin) {
    for (VgprId S : Open)
      define(S, Begin);
    Open.clear();
  }

  std::vector<Found> All;

private:
  std::vector<uint32_t> LiveUntil, Earliest;
  std::vector<VgprId> Open;
};

} // namespace

/// The first point at which any of the load's result is read. The wave waits
/// for the load there, so its unread registers can be reused from then on with
/// no further wait.
static uint32_t firstReadOfLoad(const Node &Load, ArrayRef<uint32_t> NextRead,
                                uint32_t After, uint32_t BlockEnd) {
  uint32_t First = BlockEnd;
  forEachVgpr(Load.Defs, [&](VgprId S) {
    if (NextRead[S] > After)
      First = std::min(First, NextRead[S]);
  });
  return First;
}

LiveRanges::LiveRanges(const Program &P, bool HoldUnreadLoads) {
  for (const Block &B : P.Blocks)
    NumPoints += B.Steps.size() + 1;
  SegmentCollector Collector(P.NumVgprs);
  std::vector<uint32_t> NextRead(P.NumVgprs, 0);
  uint32_t Point = NumPoints;
  for (const Block &B : reverse(P.Blocks)) {
    uint32_t BlockEnd = Point;
    for (VgprId S : B.LiveOut)
      Collector.use(S, BlockEnd);
    for (Step At : reverse(B.Steps)) {
      const Node &N = P.Nodes[At.Id];
      --Point;
      uint32_t Written = N.isLoad() && HoldUnreadLoads
                             ? firstReadOfLoad(N, NextRead, Point, BlockEnd)
                             : Point + 1;
      forEachVgpr(N.Defs, [&](VgprId S) {
        Collector.use(S, Written);
        Collector.define(S, Point - N.IsEarlyClobber);
      });
      forEachVgpr(N.Srcs, [&](VgprId S) {
        Collector.use(S, Point);
        NextRead[S] = Point;
      });
      if (N.Clobbers)
        Calls.push_back({Point, N.Clobbers});
    }
    Collector.defineTheRest(--Point);
  }

  FirstSegment.assign(P.NumVgprs + 1, 0);
  for (const auto &F : Collector.All)
    ++FirstSegment[F.Owner];
  for (VgprId S = 1; S <= P.NumVgprs; ++S)
    FirstSegment[S] += FirstSegment[S - 1];
  Segments.resize(Collector.All.size());
  for (const auto &F : Collector.All)
    Segments[--FirstSegment[F.Owner]] = F.Points;
}
