//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A pair has no modifiers, and few places for scalars. The helpers that
/// prepare an operand work on its bits, so they are exact, and they can pair
/// themselves.
//===----------------------------------------------------------------------===//

#include "Editing.h"
#include "Rewrites.h"

using namespace llvm;
using namespace tandem;

static constexpr uint32_t SignBit = 0x80000000;

static uint64_t keyOf(Operand O, unsigned Offset = 0) {
  return uint64_t(O.Kind) << 32 | (O.Value + Offset);
}

void OperandCopier::addOptions(const Node &N, uint32_t Place,
                               uint32_t LoopIndex,
                               SmallVectorImpl<Option> &Options) const {
  // One that can pair already lacks only a partner with the same scalars.
  bool IsPairable = !spell(N).Halves.empty();
  for (bool Flips : {false, true})
    for (uint8_t Port = 0; Port != std::min<size_t>(N.Srcs.size(), 2); ++Port) {
      Value V{N.Srcs[Port], bool(N.Neg >> Port & 1) != Flips,
              bool(N.Abs >> Port & 1), Nothing, 0};
      if (V.Source.isConstant()) {
        uint32_t Bits = V.Source.Value & (V.Abs ? ~SignBit : ~0U);
        V = {Operand::constant(V.Neg ? Bits ^ SignBit : Bits), false, false,
             Nothing, 0};
      }
      bool IsReadable = V.Source.isVgpr()
                            ? addsPressure(P, V.Source.Value) && V.Neg != V.Abs
                            : !(V.Neg && V.Abs);
      if (!IsReadable || (V.Source.isSgpr() && V.Source.Value >= sreg::VccLo) ||
          (Flips && !(isProduct(N) && N.Neg & 3)))
        continue;
      if (Loops.isInvariant(LoopIndex, V.Source))
        V.LoopIndex = LoopIndex;
      else if (V.Source.isReg())
        V.Version = Versions.lookup(keyOf(V.Source));
      if (IsPairable && (V.LoopIndex == Nothing || V.Source.isVgpr() ||
                         V.Source.Kind == Operand::Inline))
        continue;
      Node Trial = N;
      Rewrite::User User{Place, Port, Flips};
      Rewrite::apply(Trial, User, Operand::vgpr(P.NumSlots));
      if (!spell(Trial).Halves.empty())
        Options.push_back({V, User});
    }
}

std::map<OperandCopier::Value, Rewrite>
OperandCopier::chooseValues(const Region &R, ArrayRef<Miss> Misses,
                            ArrayRef<Rewrite> Steered) {
  DenseSet<uint32_t> ReadsVcc;
  for (const Rewrite &Condition : Steered)
    for (Rewrite::User U : Condition.Users)
      ReadsVcc.insert(U.Place);

  uint32_t LoopIndex = P.Blocks[R.BlockIndex].LoopIndex;
  SmallVector<Option, 16> Options;
  Versions.clear();
  for (auto [Place, At] : enumerate(R.steps(P))) {
    const Node &N = P.Nodes[At.Id];
    if (is_contained({Miss::Modifier, Miss::ScalarSrc1, Miss::OperandLimits},
                     Misses[At.Id]) &&
        addsPressure(P, N.Defs[0].Value)) {
      Node Trial = N;
      if (ReadsVcc.contains(Place))
        Trial.Srcs[2] = Operand::sgpr(sreg::VccLo);
      addOptions(Trial, Place, LoopIndex, Options);
    }
    for (Operand O : N.Defs)
      for (unsigned I = 0; I != O.Width; ++I)
        ++Versions[keyOf(O, I)];
  }

  std::map<Value, unsigned> Votes;
  for (const Option &O : Options)
    ++Votes[O.Wanted];
  auto Rank = [&](const Option &O) {
    return std::tuple(O.Wanted.LoopIndex != Nothing, Votes[O.Wanted],
                      !O.Wanted.Source.isSgpr(), O.User.Port);
  };
  std::map<Value, Rewrite> Chosen;
  for (ArrayRef<Option> Rest = Options; !Rest.empty();) {
    ArrayRef<Option> Own = Rest.take_while(
        [&](const Option &O) { return O.User.Place == Rest[0].User.Place; });
    Rest = Rest.drop_front(Own.size());
    const Option &Best =
        *max_element(Own, [&](const Option &A, const Option &B) {
          return Rank(A) < Rank(B);
        });
    Chosen[Best.Wanted].Users.push_back(Best.User);
  }
  return Chosen;
}

NodeId OperandCopier::helperFor(const Value &V) {
  Node N;
  N.Op = &plainOpcode(V.Neg   ? DualOp::AddU32
                      : V.Abs ? DualOp::And
                              : DualOp::Mov);
  N.Defs = {Operand::vgpr(W.addGroup(P, 1, MaxVgprs))};
  if (V.Neg || V.Abs)
    N.Srcs = {Operand::constant(V.Neg ? SignBit : ~SignBit)};
  N.Srcs.push_back(V.Source);
  N.IsPlain = N.IsRewritten = true;
  P.Nodes.push_back(std::move(N));
  return P.Nodes.size() - 1;
}

void OperandCopier::find(const Region &R, ArrayRef<Miss> Misses,
                         std::vector<Rewrite> &Found) {
  std::map<Value, Rewrite> Chosen = chooseValues(R, Misses, Found);
  std::vector<std::pair<Value, Rewrite>> ByUse(Chosen.begin(), Chosen.end());
  sort(ByUse, [](const auto &A, const auto &B) {
    return std::tuple(B.second.Users.size(), A.first) <
           std::tuple(A.second.Users.size(), B.first);
  });

  std::vector<uint16_t> Pressure = R.Pressure;
  int Hoisted = 0;
  for (auto &[V, New] : ByUse) {
    if (V.LoopIndex != Nothing) {
      auto [It, IsNew] = HoistedHelpers.try_emplace(V);
      New.Helper = It->second = IsNew ? helperFor(V) : It->second;
      New.IsHoisted = isInPlace(New) || Hoisted++ < Loops.room(V.LoopIndex);
    }
    if (!New.IsHoisted) {
      auto Span = make_range(Pressure.begin() + New.Users.front().Place,
                             Pressure.begin() + New.Users.back().Place + 1);
      if (*max_element(Span) >= PressureLimit)
        continue;
      for (uint16_t &Count : Span)
        ++Count;
      New.Helper = helperFor(V);
    }
    Found.push_back(std::move(New));
  }
}

void OperandCopier::accept(const Region &R, const Rewrite &Hoisted) {
  if (InPlace.insert(Hoisted.Helper).second)
    Loops.hoist(P.Blocks[R.BlockIndex].LoopIndex, Hoisted.Helper);
}
