//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Two passes. A temporary, which lives within one region, can often take
/// another value's VGPR after a small change of order. Then any two values are
/// joined if their live ranges do not overlap.
//===----------------------------------------------------------------------===//

#include "Coalescing.h"
#include "tandem/IR/Editing.h"
#include "tandem/IR/LiveRanges.h"
#include "tandem/IR/Printer.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"
#include <numeric>

#define DEBUG_TYPE "tandem-coalesce"

using namespace llvm;
using namespace tandem;

STATISTIC(NumCopies, "Copies removed");

/// The source that \p N gains from overwriting: that of a copy, which then
/// vanishes, or an addend, which lets an FMA pair as fmac.
static const Operand *wantedDestination(const Program &P, const Node &N) {
  if (!N.IsPlain)
    return nullptr;
  if (isCopy(N))
    return &N.Srcs[0];
  if (P.WaveSize != 32 || N.Srcs.size() != 3 || !N.Srcs[2].isVgpr())
    return nullptr;
  // Ignore the modifiers of the factors, which rewrite-operands may remove.
  Node Trial = N;
  Trial.Neg &= 4;
  Trial.Abs &= 4;
  PairForms Apart = pairFormsOf(Trial);
  if (Apart.Halves.empty() &&
      Apart.Obstacle != MissReason::AddendNotDestination)
    return nullptr;
  Trial.Defs[0] = N.Srcs[2];
  return pairFormsOf(Trial).Halves.size() > Apart.Halves.size() ? &N.Srcs[2]
                                                                : nullptr;
}

namespace {

/// Renames the temporaries of a region.
class LocalCoalescer {
public:
  LocalCoalescer(Program &P, const Webs &W);
  void run(MutableArrayRef<Step> Steps);

private:
  /// How far a temporary is followed.
  static constexpr size_t Reach = 128;

  unsigned mentions(Step At, VgprId S) const {
    const Node &N = P.Nodes[At.Id];
    return countVgpr(N.Defs, S) + countVgpr(N.Srcs, S);
  }
  bool isTemporary(VgprId S) const {
    return S >= MaxVgprs && W.Groups[W.GroupOf[S]].Width == 1 && !IsLiveOut[S];
  }
  bool canTake(VgprId Temporary, VgprId Target, ArrayRef<Step> Steps) const;
  void rename(VgprId Temporary, VgprId Target, ArrayRef<Step> Steps);
  bool readSourceInstead(MutableArrayRef<Step> Steps, VgprId Copy,
                         VgprId Source);
  bool writeResultInstead(MutableArrayRef<Step> Steps, VgprId Temporary,
                          VgprId Result);

  Program &P;
  const Webs &W;
  std::vector<unsigned> NumMentions;
  std::vector<bool> IsLiveOut;
};

/// Joins groups whose live ranges do not overlap.
class GlobalCoalescer {
public:
  GlobalCoalescer(const Program &P, const Webs &W)
      : W(W), Ranges(P, /*HoldUnreadLoads=*/false), Joined(P.NumVgprs) {
    std::iota(Joined.begin(), Joined.end(), 0);
  }

  void join(VgprId A, VgprId B);
  VgprId find(VgprId S) {
    while (Joined[S] != S)
      S = Joined[S] = Joined[Joined[S]];
    return S;
  }

private:
  using Segment = LiveRanges::Segment;
  ArrayRef<Segment> rangeOf(VgprId S) const {
    auto It = Grown.find(S);
    return It == Grown.end() ? Ranges[S] : ArrayRef(It->second);
  }
  void absorb(VgprId Into, VgprId From);

  const Webs &W;
  LiveRanges Ranges;
  DenseMap<VgprId, std::vector<Segment>> Grown;
  std::vector<VgprId> Joined;
};

} // namespace

LocalCoalescer::LocalCoalescer(Program &P, const Webs &W)
    : P(P), W(W), NumMentions(P.NumVgprs), IsLiveOut(P.NumVgprs) {
  for (const Node &N : P.Nodes)
    for (ArrayRef<Operand> Operands : {ArrayRef<Operand>(N.Defs), {N.Srcs}})
      forEachVgpr(Operands, [&](VgprId S) { ++NumMentions[S]; });
  for (const Block &B : P.Blocks)
    for (VgprId S : B.LiveOut)
      IsLiveOut[S] = true;
}

bool LocalCoalescer::canTake(VgprId Temporary, VgprId Target,
                             ArrayRef<Step> Steps) const {
  return addsPressure(P, Target) && all_of(Steps, [&](Step At) {
           const Node &N = P.Nodes[At.Id];
           if (!mentions(At, Temporary))
             return true;
           bool IsOutOfReach =
               N.NeedsLowVgprs && Target >= MaxVgprs / 2 && Target < MaxVgprs;
           return !N.IsPinned && !N.IsDpp && !IsOutOfReach &&
                  !(N.IsEarlyClobber && mentions(At, Target));
         });
}

void LocalCoalescer::rename(VgprId Temporary, VgprId Target,
                            ArrayRef<Step> Steps) {
  for (Step At : Steps)
    for (Operand &O : concat<Operand>(P.Nodes[At.Id].Defs, P.Nodes[At.Id].Srcs))
      if (O == Operand::vgpr(Temporary))
        O.Value = Target;
  NumMentions[Target] += std::exchange(NumMentions[Temporary], 0);
}

/// Makes the readers of \p Copy read \p Source. \p Steps begins with the copy.
bool LocalCoalescer::readSourceInstead(MutableArrayRef<Step> Steps, VgprId Copy,
                                       VgprId Source) {
  if (!isTemporary(Copy))
    return false;
  size_t End = 1, Overwrite = 0;
  for (unsigned Left = NumMentions[Copy] - 1; Left; ++End) {
    if (End == Steps.size() || countVgpr(P.Nodes[Steps[End].Id].Defs, Copy))
      return false;
    Left -= mentions(Steps[End], Copy);
    if (!Overwrite && countVgpr(P.Nodes[Steps[End].Id].Defs, Source))
      Overwrite = End;
  }
  Steps = Steps.take_front(End);
  if (!canTake(Copy, Source, Steps) ||
      (Overwrite && !sinkFirst(P, Steps.drop_front(Overwrite),
                               [&](Step At) { return mentions(At, Copy); })))
    return false;
  rename(Copy, Source, Steps);
  return true;
}

/// Makes the writer of \p Temporary write \p Result. \p Steps ends with the
/// instruction that reads the one for the last time and writes the other.
bool LocalCoalescer::writeResultInstead(MutableArrayRef<Step> Steps,
                                        VgprId Temporary, VgprId Result) {
  if (!isTemporary(Temporary) || mentions(Steps.back(), Result) != 1)
    return false;
  size_t Begin = Steps.size();
  for (unsigned Left = NumMentions[Temporary]; Left;) {
    if (!Begin)
      return false;
    Left -= mentions(Steps[--Begin], Temporary);
  }
  Steps = Steps.drop_front(Begin);
  auto UsesResult = [&](Step At) { return mentions(At, Result); };
  if (Steps.size() < 2 || countVgpr(P.Nodes[Steps[0].Id].Srcs, Temporary) ||
      countVgpr(P.Nodes[Steps[0].Id].Defs, Result) ||
      !canTake(Temporary, Result, Steps) ||
      !sinkFirst(P, Steps.drop_back(), UsesResult))
    return false;
  rename(Temporary, Result, Steps);
  return true;
}

void LocalCoalescer::run(MutableArrayRef<Step> Steps) {
  for (size_t I = 0; I != Steps.size(); ++I) {
    const Node &N = P.Nodes[Steps[I].Id];
    const Operand *Wanted = wantedDestination(P, N);
    if (!Wanted || *Wanted == N.Defs[0])
      continue;
    VgprId Source = Wanted->Value, Result = N.Defs[0].Value;
    if (!isCopy(N) || !readSourceInstead(Steps.drop_front(I).take_front(Reach),
                                         Result, Source))
      writeResultInstead(Steps.take_front(I + 1).take_back(Reach), Source,
                         Result);
  }
}

static bool overlap(ArrayRef<LiveRanges::Segment> X,
                    ArrayRef<LiveRanges::Segment> Y) {
  while (!X.empty() && !Y.empty()) {
    if (X[0].Begin < Y[0].End && Y[0].Begin < X[0].End)
      return true;
    (X[0].End < Y[0].End ? X : Y).consume_front();
  }
  return false;
}

void GlobalCoalescer::absorb(VgprId Into, VgprId From) {
  std::vector<Segment> Both;
  for (ArrayRef<Segment> X = rangeOf(Into), Y = rangeOf(From);
       !X.empty() || !Y.empty();) {
    bool TakesX = Y.empty() || (!X.empty() && X[0].Begin < Y[0].Begin);
    Segment Next = (TakesX ? X : Y).consume_front();
    if (!Both.empty() && Both.back().End == Next.Begin)
      Both.back().End = Next.End;
    else
      Both.push_back(Next);
  }
  Grown.erase(From);
  Grown[Into] = std::move(Both);
  Joined[From] = Into;
}

void GlobalCoalescer::join(VgprId A, VgprId B) {
  A = find(A);
  B = find(B);
  if (A < MaxVgprs || B < MaxVgprs || W.GroupOf[A] == W.GroupOf[B])
    return;
  if (W.Groups[W.GroupOf[A]].Width < W.Groups[W.GroupOf[B]].Width)
    std::swap(A, B);
  const VgprGroup &Wide = W.Groups[W.GroupOf[A]],
                  &Narrow = W.Groups[W.GroupOf[B]];
  VgprId Base = A - (B - Narrow.First);
  if (Base < Wide.First || Base + Narrow.Width > Wide.First + Wide.Width)
    return;
  for (unsigned I = 0; I != Narrow.Width; ++I)
    if (overlap(rangeOf(Base + I), rangeOf(Narrow.First + I)))
      return;
  for (unsigned I = 0; I != Narrow.Width; ++I)
    absorb(Base + I, Narrow.First + I);
}

void tandem::coalesce(Program &P, const Webs &W,
                      std::vector<std::vector<VgprId>> &EntryVgprs) {
  PairKeeper Pairs(P);
  std::vector<Region> Regions = findRegions(P);
  LocalCoalescer Local(P, W);
  for (const Region &R : Regions)
    Local.run(R.steps(P));

  GlobalCoalescer Global(P, W);
  for (const Region &R : Regions)
    for (Step At : R.steps(P))
      if (const Operand *Wanted = wantedDestination(P, P.Nodes[At.Id]))
        Global.join(P.Nodes[At.Id].Defs[0].Value, Wanted->Value);
  renameVgprs(P, [&](VgprId S) { return Global.find(S); });
  for (std::vector<VgprId> &Slots : EntryVgprs)
    for (VgprId &S : Slots)
      S = Global.find(S);
  for (Block &B : P.Blocks)
    erase_if(B.Steps, [&](Step At) {
      const Node &N = P.Nodes[At.Id];
      if (!isCopy(N) || N.Defs[0] != N.Srcs[0] ||
          !addsPressure(P, N.Defs[0].Value))
        return false;
      ++NumCopies;
      LLVM_DEBUG(dbgs() << P.Name << ": removing " << N << '\n');
      return true;
    });
}
