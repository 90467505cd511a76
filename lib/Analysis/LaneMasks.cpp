//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reduced, ordered decision diagrams, after Bryant.
//===----------------------------------------------------------------------===//

#include "LaneMasks.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tandem;

/// A result that takes more steps becomes a condition of its own.
static constexpr unsigned MaxSteps = 400;
static constexpr unsigned MaxSearchSteps = 100;

static uint64_t evaluate(unsigned Table, uint64_t A, uint64_t B) {
  return (Table & 1 ? ~A & ~B : 0) | (Table & 2 ? ~A & B : 0) |
         (Table & 4 ? A & ~B : 0) | (Table & 8 ? A & B : 0);
}

void LaneMasks::restart() {
  Conditions.resize(1);
  ++Changes;
}

MaskId LaneMasks::constant(uint64_t Lanes) {
  auto [It, IsNew] = Unique.try_emplace({Lanes, 0}, Nodes.size());
  if (IsNew)
    Nodes.push_back({Lanes, Lanes});
  return It->second;
}

MaskId LaneMasks::choice(uint32_t Condition, MaskId IfFalse, MaskId IfTrue) {
  if (IfFalse == IfTrue)
    return IfTrue;
  auto [It, IsNew] =
      Unique.try_emplace({Make_64(IfFalse, IfTrue), Condition}, Nodes.size());
  if (IsNew)
    Nodes.push_back({surely(IfFalse) & surely(IfTrue),
                     maybe(IfFalse) | maybe(IfTrue),
                     Condition,
                     {IfFalse, IfTrue},
                     1 + std::max(depth(IfFalse), depth(IfTrue))});
  return It->second;
}

MaskId LaneMasks::undecided(uint64_t Surely, uint64_t Maybe) {
  assert(!(Surely & ~Maybe) && "a lane that is surely set may be set");
  MaskId IfFalse = constant(Surely);
  if (Surely == Maybe)
    return IfFalse;
  Conditions.emplace_back();
  return choice(Conditions.size() - 1, IfFalse, constant(Maybe));
}

MaskId LaneMasks::abbreviate(MaskId Mask) {
  assert(depth(Mask) && "a constant needs no abbreviation");
  MaskId Short = undecided(surely(Mask), maybe(Mask));
  Conditions.back() = {assumed(Mask) != surely(Mask), Mask};
  return Short;
}

/// What holds even if \p A and \p B have nothing to do with each other.
LaneMasks::Node LaneMasks::bounds(unsigned Table, MaskId A, MaskId B) const {
  Node Result = {~uint64_t(0), 0};
  for (uint64_t X : {surely(A), maybe(A)})
    for (uint64_t Y : {surely(B), maybe(B)}) {
      Result.Surely &= evaluate(Table, X, Y);
      Result.Maybe |= evaluate(Table, X, Y);
    }
  return Result;
}

/// Returns NoMask once it has used up \p Steps.
MaskId LaneMasks::tryToCombine(unsigned Table, MaskId A, MaskId B,
                               unsigned &Steps) {
  if (Node Range = bounds(Table, A, B); Range.Surely == Range.Maybe)
    return constant(Range.Surely);
  Node X = Nodes[A], Y = Nodes[B];
  // With one variable between them, the two extremes tell the result.
  if (A == B || !X.Condition || !Y.Condition) {
    uint64_t Low = evaluate(Table, X.Surely, Y.Surely),
             High = evaluate(Table, X.Maybe, Y.Maybe);
    if (Low == High)
      return constant(Low);
    MaskId Variable = X.Condition ? A : B;
    if (Low == surely(Variable) && High == maybe(Variable))
      return Variable;
  }
  if (MaskId Known = Combined.lookup({Make_64(A, B), Table}))
    return Known;
  if (!Steps)
    return NoMask;
  --Steps;

  uint32_t Condition = std::max(X.Condition, Y.Condition);
  MaskId Sides[2];
  for (unsigned Side : {0, 1}) {
    Sides[Side] =
        tryToCombine(Table, X.Condition == Condition ? X.Sides[Side] : A,
                     Y.Condition == Condition ? Y.Sides[Side] : B, Steps);
    if (!Sides[Side])
      return NoMask;
  }
  return Combined[{Make_64(A, B), Table}] =
             choice(Condition, Sides[0], Sides[1]);
}

MaskId LaneMasks::combine(unsigned Table, MaskId A, MaskId B) {
  assert(A && B && Table < 16 && "needs two masks and a truth table");
  unsigned Steps = MaxSteps;
  if (MaskId Result = tryToCombine(Table, A, B, Steps))
    return Result;
  Node Range = bounds(Table, A, B);
  return undecided(Range.Surely, Range.Maybe);
}

/// Once it has used up \p Steps, the result may have too many lanes.
uint64_t LaneMasks::search(unsigned Table, MaskId A, MaskId B, uint64_t Lanes,
                           unsigned &Steps) const {
  const Node &X = Nodes[A], &Y = Nodes[B];
  if (A == B || !X.Condition || !Y.Condition)
    return Lanes & (evaluate(Table, X.Surely, Y.Surely) |
                    evaluate(Table, X.Maybe, Y.Maybe));
  Node Range = bounds(Table, A, B);
  Lanes &= Range.Maybe;
  if (!(Lanes & ~Range.Surely) || !Steps)
    return Lanes;
  --Steps;
  uint32_t Condition = std::max(X.Condition, Y.Condition);
  uint64_t Found = Lanes & Range.Surely;
  for (unsigned Side = 0; Side != 2 && Found != Lanes; ++Side)
    Found |= search(Table, X.Condition == Condition ? X.Sides[Side] : A,
                    Y.Condition == Condition ? Y.Sides[Side] : B,
                    Lanes & ~Found, Steps);
  return Found;
}

uint64_t LaneMasks::maybe(unsigned Table, MaskId A, MaskId B) {
  constexpr unsigned NumAnswers = 1021;
  unsigned Steps = MaxSearchSteps;
  if (!depth(A) || !depth(B))
    return search(Table, A, B, ~uint64_t(0), Steps);
  Answers.resize(NumAnswers);
  Answer &Recent = Answers[(Make_64(A, B) * 16 + Table) % NumAnswers];
  if (Recent.A != A || Recent.B != B || Recent.Table != Table) {
    uint64_t Now = evaluate(Table, assumed(A), assumed(B));
    Recent = {A, B, Table, Now | search(Table, A, B, ~Now, Steps)};
  }
  return Recent.Lanes;
}

bool LaneMasks::isAssumed(uint32_t Number, unsigned Nesting) const {
  const Condition &C = Conditions[Number];
  if (!C.StandsFor || !Nesting)
    return C.IsAssumed;
  return assumed(C.StandsFor, Nesting - 1) != surely(C.StandsFor);
}

uint64_t LaneMasks::assumed(MaskId Mask, unsigned Nesting) const {
  MaskId Leaf = Mask;
  while (depth(Leaf)) {
    const Node &N = Nodes[Leaf];
    Leaf =
        N.LeafAt == Changes ? N.Leaf : N.Sides[isAssumed(N.Condition, Nesting)];
  }
  Nodes[Mask].Leaf = Leaf;
  Nodes[Mask].LeafAt = Changes;
  return surely(Leaf);
}

/// With no \p Nesting left, an abbreviation that must change is cut loose from
/// its mask.
void LaneMasks::assume(MaskId Mask, bool Set, unsigned Nesting) {
  auto Best = [&](MaskId Part) { return Set ? maybe(Part) : ~surely(Part); };
  auto Now = [&](MaskId Part) { return Set ? assumed(Part) : ~assumed(Part); };
  while (Now(Mask) != Best(Mask)) {
    const Node &N = Nodes[Mask];
    bool Side = isAssumed(N.Condition, MaxNesting);
    MaskId Other = N.Sides[!Side];
    bool Flips = Now(Other) == Best(Mask) ||
                 popcount(Best(Other)) > popcount(Best(N.Sides[Side]));
    Condition &C = Conditions[N.Condition];
    C.IsAssumed = Side ^ Flips;
    if (!Nesting)
      C.StandsFor = NoMask;
    if (Flips || !Nesting)
      ++Changes;
    if (Flips && C.StandsFor)
      assume(C.StandsFor, C.IsAssumed, Nesting - 1);
    Mask = N.Sides[Side ^ Flips];
  }
}

void LaneMasks::assume(MaskId Mask) {
  assume(Mask, /*Set=*/true, MaxNesting);
  // An abbreviation and the rest of the mask may have asked for opposites.
  if (maybe(Mask) && !assumed(Mask))
    assume(Mask, /*Set=*/true, /*Nesting=*/0);
}
