//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A hoisted value is written at the end of the preheader. That reaches only
/// the lanes that are on there, so no others may come on inside the loop.
//===----------------------------------------------------------------------===//

#include "Hoisting.h"

using namespace llvm;
using namespace tandem;

static bool mayEnableLanes(const Node &N) {
  return !is_contained({ExecWrite::None, ExecWrite::Narrows},
                       classifyExecWrite(N));
}

static size_t firstTerminator(const Program &P, const Block &B) {
  return find_if(B.Steps,
                 [&](Step At) { return P.Nodes[At.Id].IsTerminator; }) -
         B.Steps.begin();
}

/// Whether every lane that runs \p L is on at the end of its preheader. The
/// preheader's terminators and the header must not turn lanes on. Other blocks
/// of the loop may: such a write ends an `if` inside the loop, so it restores
/// only lanes that entered the loop.
static bool entersWithAllLanes(const Program &P, const Loop &L) {
  if (L.Preheader == NoIndex)
    return false;
  const Block &Before = P.Blocks[L.Preheader], &Header = P.Blocks[L.Header];
  return Before.LoopIndex == L.Parent &&
         all_of(drop_begin(Before.Steps, firstTerminator(P, Before)),
                [&](Step At) { return P.Nodes[At.Id].Defs.empty(); }) &&
         none_of(Header.Steps,
                 [&](Step At) { return mayEnableLanes(P.Nodes[At.Id]); });
}

void Hoister::noteWrites(LoopFacts &Into, const Node &N) {
  forEachVgpr(N.Defs, [&](VgprId S) { Into.WrittenVgprs.insert(S); });
  assignScalars(Into.WrittenScalars, N.Defs, true);
  Into.AllowsHoisting &= !N.Clobbers && !N.Op->is(OpId::WholeQuadMode);
}

Hoister::Hoister(Program &P, ArrayRef<Region> Regions, int PressureLimit)
    : P(P), Facts(P.Loops.size()) {
  std::vector<unsigned> Peak;
  for (const Block &B : P.Blocks)
    Peak.push_back(B.LiveOut.size());
  for (const Region &R : Regions)
    Peak[R.BlockIndex] = std::max(Peak[R.BlockIndex], R.PeakPressure);
  for (auto [L, F] : zip(P.Loops, Facts)) {
    F.Room = PressureLimit;
    F.AllowsHoisting = entersWithAllLanes(P, L);
  }
  for (auto [Index, B] : enumerate(P.Blocks))
    for (uint32_t L = B.LoopIndex; L != NoIndex; L = P.Loops[L].Parent) {
      LoopFacts &F = Facts[L];
      F.Room = std::min<int>(F.Room, PressureLimit - Peak[Index]);
      F.AllowsHoisting &= F.Room > 0;
      if (!F.AllowsHoisting)
        continue;
      F.Blocks.push_back(Index);
      for (Step At : B.Steps)
        noteWrites(F, P.Nodes[At.Id]);
    }
}

bool Hoister::isInvariant(uint32_t LoopIndex, Operand Source) const {
  if (LoopIndex == NoIndex)
    return false;
  const LoopFacts &F = Facts[LoopIndex];
  if (!F.AllowsHoisting)
    return false;
  if (Source.isSgpr())
    return !F.WrittenScalars[Source.Value];
  return !Source.isVgpr() || !F.WrittenVgprs.contains(Source.Value);
}

bool Hoister::contains(uint32_t Outer, uint32_t Inner) const {
  while (Inner != NoIndex && Inner != Outer)
    Inner = P.Loops[Inner].Parent;
  return Inner == Outer;
}

void Hoister::hoist(uint32_t LoopIndex, NodeId Helper) {
  assert(Facts[LoopIndex].AllowsHoisting && "the value is not invariant");
  Facts[LoopIndex].Helpers.push_back(Helper);
  for (auto [Other, F] : enumerate(Facts))
    F.Room -= contains(LoopIndex, Other) || contains(Other, LoopIndex);
}

void Hoister::finish() {
  for (auto [L, F] : zip(P.Loops, Facts))
    for (NodeId Helper : F.Helpers) {
      Block &Before = P.Blocks[L.Preheader];
      Before.Steps.insert(Before.Steps.begin() + firstTerminator(P, Before),
                          {Helper});
      VgprId Result = P.Nodes[Helper].Defs[0].Value;
      Before.LiveOut.push_back(Result);
      for (uint32_t Index : F.Blocks)
        P.Blocks[Index].LiveOut.push_back(Result);
    }
}
