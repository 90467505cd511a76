//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Builds live ranges in one walk from the end of the program.
//===----------------------------------------------------------------------===//

#include "LiveRanges.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

namespace {

/// Collects segments from the last to the first.
class SegmentCollector {
public:
  struct Found {
    Slot Owner;
    LiveRanges::Segment Points;
  };

  explicit SegmentCollector(Slot NumSlots)
      : LiveUntil(NumSlots, 0), Earliest(NumSlots, Nothing) {}

  void use(Slot S, uint32_t End) {
    if (LiveUntil[S])
      return;
    LiveUntil[S] = End;
    Open.push_back(S);
  }
  void define(Slot S, uint32_t Begin) {
    uint32_t End = std::exchange(LiveUntil[S], 0);
    if (!End)
      return;
    if (Earliest[S] != Nothing && All[Earliest[S]].Points.Begin <= End) {
      LiveRanges::Segment &Next = All[Earliest[S]].Points;
      Next = {std::min(Begin, Next.Begin), std::max(End, Next.End)};
      return;
    }
    Earliest[S] = All.size();
    All.push_back({S, {Begin, End}});
  }
  void defineTheRest(uint32_t Begin) {
    for (Slot S : Open)
      define(S, Begin);
    Open.clear();
  }

  std::vector<Found> All;

private:
  std::vector<uint32_t> LiveUntil, Earliest;
  std::vector<Slot> Open;
};

} // namespace

/// A load also writes the parts of its result that nobody reads, so reusing
/// them would wait for it. Returns the point where the wait happens anyway.
static uint32_t firstReadOfLoad(const Node &Load, ArrayRef<uint32_t> NextRead,
                                uint32_t After, uint32_t BlockEnd) {
  uint32_t First = BlockEnd;
  forEachSlot(Load.Defs, [&](Slot S) {
    if (NextRead[S] > After)
      First = std::min(First, NextRead[S]);
  });
  return First;
}

LiveRanges::LiveRanges(const Program &P, bool HoldUnreadLoads) {
  for (const Block &B : P.Blocks)
    NumPoints += B.Steps.size() + 1;
  SegmentCollector Collector(P.NumSlots);
  std::vector<uint32_t> NextRead(P.NumSlots, 0);
  uint32_t Point = NumPoints;
  for (const Block &B : reverse(P.Blocks)) {
    uint32_t BlockEnd = Point;
    for (Slot S : B.LiveOut)
      Collector.use(S, BlockEnd);
    for (Step At : reverse(B.Steps)) {
      const Node &N = P.Nodes[At.Id];
      --Point;
      uint32_t Written = N.isLoad() && HoldUnreadLoads
                             ? firstReadOfLoad(N, NextRead, Point, BlockEnd)
                             : Point + 1;
      forEachSlot(N.Defs, [&](Slot S) {
        Collector.use(S, Written);
        Collector.define(S, Point - N.IsEarlyClobber);
      });
      forEachSlot(N.Srcs, [&](Slot S) {
        Collector.use(S, Point);
        NextRead[S] = Point;
      });
      if (N.Clobbers)
        Calls.push_back({Point, N.Clobbers});
    }
    Collector.defineTheRest(--Point);
  }

  FirstSegment.assign(P.NumSlots + 1, 0);
  for (const auto &F : Collector.All)
    ++FirstSegment[F.Owner];
  for (Slot S = 1; S <= P.NumSlots; ++S)
    FirstSegment[S] += FirstSegment[S - 1];
  Segments.resize(Collector.All.size());
  for (const auto &F : Collector.All)
    Segments[--FirstSegment[F.Owner]] = F.Points;
}
