//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Liveness of physical VGPRs.
//===----------------------------------------------------------------------===//

#include "tandem/IR/Liveness.h"

using namespace llvm;
using namespace tandem;

void tandem::stepBackward(const Node &N, VgprSet &Live) {
  if (N.Clobbers)
    Live = Live & ~*N.Clobbers;
  forEachVgpr(N.Defs, [&](VgprId S) { Live.reset(S); });
  forEachVgpr(N.Srcs, [&](VgprId S) { Live.set(S); });
}

static VgprSet liveOutOf(const Program &P, const Block &B,
                         ArrayRef<VgprSet> LiveIn) {
  VgprSet Live = B.Returns ? P.Preserved : VgprSet();
  for (uint32_t Succ : B.Succs)
    Live |= LiveIn[Succ];
  return Live;
}

std::vector<VgprSet> tandem::computeLiveness(Program &P) {
  assert(P.NumVgprs == MaxVgprs && "the program has virtual VGPRs");
  std::vector<VgprSet> LiveIn(P.Blocks.size());
  std::vector<VgprSet> Passing(P.Blocks.size(), VgprSet::below(MaxVgprs));
  for (auto [Index, B] : enumerate(P.Blocks))
    for (Step S : reverse(B.Steps)) {
      stepBackward(P.Nodes[S.Id], LiveIn[Index]);
      stepBackward(P.Nodes[S.Id], Passing[Index]);
    }
  for (bool Changed = true; Changed;) {
    Changed = false;
    for (size_t Index = P.Blocks.size(); Index--;) {
      VgprSet In = LiveIn[Index] |
                   (liveOutOf(P, P.Blocks[Index], LiveIn) & Passing[Index]);
      Changed |= !(In == LiveIn[Index]);
      LiveIn[Index] = In;
    }
  }
  for (Block &B : P.Blocks) {
    B.LiveOut.clear();
    liveOutOf(P, B, LiveIn).forEach([&](VgprId S) { B.LiveOut.push_back(S); });
  }
  return LiveIn;
}
