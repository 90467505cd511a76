//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The trip counts of loops whose end the values do not decide.
//===----------------------------------------------------------------------===//

#include "Behaviour.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

static constexpr uint32_t None = ControlFlow::None;

StringRef tandem::describe(TripSource Source) {
  static constexpr StringLiteral Names[] = {
      "code", "user", "default", "unrolled", "remainder", "lanes", "retry"};
  return Names[static_cast<unsigned>(Source)];
}

static bool hasCompareAndSwap(const DecodedFunction &F, const ControlFlow &Flow,
                              const ControlFlow::Loop &L) {
  return any_of(L.Blocks, [&](uint32_t Member) {
    const ControlFlow::Block &B = Flow.Blocks[Member];
    return any_of(ArrayRef(F.Insts).slice(B.Begin, B.End - B.Begin),
                  [](const DecodedInst &I) { return I.Op->IsCompareSwap; });
  });
}

void tandem::countTrips(const DecodedFunction &F, const ControlFlow &Flow,
                        Path &Seen, const CostOptions &Options,
                        unsigned WaveSize, Behaviour &Result) {
  std::vector<Behaviour::Loop> &Loops = Result.Loops;
  Loops.resize(Flow.Loops.size());
  for (auto [L, Counts, Loop] : zip_equal(Flow.Loops, Seen.Loops, Loops)) {
    auto Set = [&, &Loop = Loop](double Trips, TripSource From) {
      Loop.Trips = Trips;
      Loop.From = From;
    };
    double Around =
        L.Parent == None ? Seen.Waves : Seen.Loops[L.Parent].Iterations;
    Loop.Entries = Around ? Counts.Entries / Around : 1;
    const ControlFlow::Block &Header = Flow.Blocks[L.Header];
    auto Stated = Options.LoopTrips.find(positionOf(F.Insts[Header.Begin]));
    if (Stated != Options.LoopTrips.end())
      Set(Stated->second, TripSource::User);
    else if (L.VisitsLanes)
      Set(WaveSize / (Header.IsDivergent ? 4.0 : 1.0), TripSource::Lanes);
    else if (Counts.Entries && !Counts.IsOpen)
      Set(Counts.Iterations / Counts.Entries, TripSource::Code);
    else if (L.IsDivergent && hasCompareAndSwap(F, Flow, L))
      Set(1, TripSource::Retry);
    else
      Set(L.Depth <= MaxWeightedDepth ? Options.TripCount : 1,
          TripSource::Default);
  }
  shareTrips(F, Flow, Seen, Result);
  for (auto [L, Loop] : zip_equal(reverse(Flow.Loops), reverse(Loops)))
    Loop.Weight = Loop.Entries * Loop.Trips *
                  (L.Parent == None ? 1 : Loops[L.Parent].Weight);
}
