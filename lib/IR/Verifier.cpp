//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Checks that a program is well formed.
//===----------------------------------------------------------------------===//

#include "tandem/IR/Verifier.h"
#include "tandem/IR/PairForms.h"
#include "tandem/IR/Printer.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tandem;

/// These return what is wrong, or an empty string.
static StringRef checkNode(const Program &P, const Node &N) {
  for (const Operand &O : concat<const Operand>(N.Defs, N.Srcs)) {
    if (O.isVgpr() &&
        O.Value + O.Width > (O.Value < MaxVgprs ? MaxVgprs : P.NumVgprs))
      return "a VGPR is out of range";
    if (O.isVgpr() && O.Value >= MaxVgprs && N.IsPinned)
      return "a pinned instruction has a virtual VGPR";
  }
  if (!N.IsPlain)
    return N.Neg || N.Abs ? "only a plain instruction can have modifiers" : "";
  if (N.Op->is(OpId::Other) || N.Defs.size() != 1 ||
      N.Srcs.size() != rowOf(N.Op->Id).NumSources)
    return "a plain instruction does not match its row of Opcodes.def";
  return "";
}

static StringRef checkPairAt(const Program &P, ArrayRef<Step> Steps,
                             PairState State) {
  if (P.WaveSize != 32)
    return "wave64 has no pairs";
  if (Steps.size() < 2 || Steps[1].StartsPair)
    return "a pair has no second half";
  if (State == PairState::Stale)
    return "";
  PairHalf Halves[2];
  for (auto [H, At] : zip(Halves, Steps)) {
    PairForms Forms = pairFormsOf(P.Nodes[At.Id]);
    if (At.Form >= Forms.Halves.size())
      return "a half has no such form";
    H = Forms.Halves[At.Form];
  }
  if (is_contained(Halves[1].Srcs, Operand::vgpr(Halves[0].Dst)))
    return "the second half reads the result of the first";
  PairFault Fault = (State == PairState::Legal ? checkPair : checkOperandKinds)(
      Halves[0], Halves[1]);
  return Fault == PairFault::None ? "" : describe(Fault);
}

/// The virtual VGPRs that \p B expects its predecessors to have written.
static SetVector<VgprId> virtualLiveIns(const Program &P, const Block &B) {
  SetVector<VgprId> LiveIn;
  DenseSet<VgprId> Written;
  auto Read = [&](VgprId Vgpr) {
    if (Vgpr >= MaxVgprs && !Written.contains(Vgpr))
      LiveIn.insert(Vgpr);
  };
  for (Step At : B.Steps) {
    forEachVgpr(P.Nodes[At.Id].Srcs, Read);
    forEachVgpr(P.Nodes[At.Id].Defs,
                [&](VgprId Vgpr) { Written.insert(Vgpr); });
  }
  for_each(B.LiveOut, Read);
  return LiveIn;
}

static Error verifySteps(const Program &P, size_t BlockIndex, PairState Pairs,
                         BitVector &Placed) {
  ArrayRef<Step> Steps = P.Blocks[BlockIndex].Steps;
  for (Step At : Steps) {
    if (At.Id >= P.Nodes.size() || Placed[At.Id])
      return createStringError(formatv(
          "bb.{0}: node {1} is missing or is placed twice", BlockIndex, At.Id));
    Placed.set(At.Id);
  }
  for (auto [Index, At] : enumerate(Steps)) {
    const Node &N = P.Nodes[At.Id];
    StringRef Fault = checkNode(P, N);
    if (Fault.empty() && Index && P.Nodes[Steps[Index - 1].Id].IsTerminator &&
        !N.IsBarrier)
      Fault = "it follows a terminator";
    if (Fault.empty() && At.StartsPair)
      Fault = checkPairAt(P, Steps.drop_front(Index), Pairs);
    if (!Fault.empty())
      return createStringError(
          formatv("bb.{0}: {1}: {2}", BlockIndex, N, Fault));
  }
  return Error::success();
}

Error tandem::verify(const Program &P, PairState Pairs) {
  BitVector Placed(P.Nodes.size());
  std::vector<SetVector<VgprId>> LiveIns;
  for (auto [Index, B] : enumerate(P.Blocks)) {
    if (Error Fault = verifySteps(P, Index, Pairs, Placed))
      return Fault;
    LiveIns.push_back(virtualLiveIns(P, B));
  }
  for (auto [Index, B] : enumerate(P.Blocks)) {
    DenseSet<VgprId> LiveOut(from_range, B.LiveOut);
    for (uint32_t Succ : B.Succs) {
      if (Succ >= P.Blocks.size())
        return createStringError(formatv(
            "bb.{0}: its successor bb.{1} does not exist", Index, Succ));
      for (VgprId Vgpr : LiveIns[Succ])
        if (!LiveOut.contains(Vgpr))
          return createStringError(
              formatv("bb.{0}: {1} is live into bb.{2}, but not out of here",
                      Index, Operand::vgpr(Vgpr), Succ));
    }
  }
  return Error::success();
}
