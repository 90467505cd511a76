//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A pair has no modifiers, and few places for scalars. The helpers that
/// prepare an operand work on its bits, so they are exact, and they can pair
/// themselves.
//===----------------------------------------------------------------------===//

#include "OperandRewrites.h"
#include "tandem/IR/Editing.h"

using namespace llvm;
using namespace tandem;

static uint64_t keyOf(Operand O, unsigned Offset = 0) {
  return uint64_t(O.Kind) << 32 | (O.Value + Offset);
}

/// Whether the validator simplifies \p N by this constant. It could not do so
/// with the constant in a VGPR, and the proof would fail.
static bool foldsConstant(const Node &N, uint32_t Bits) {
  if (N.Op->is(OpId::Cndmask))
    return false;
  return all_of(N.Srcs, [](Operand O) { return O.isConstant(); }) ||
         (N.Op->is(OpId::AddU32) && !(Bits & ~SignBit));
}

/// Whether a VGPR with this value could remove the obstacle.
bool OperandCopier::mayHelp(const Value &V, MissReason Obstacle) const {
  if (V.Source.isVgpr() ? !addsPressure(P, V.Source.Value)
                        : V.Source.isSgpr() && V.Source.Value >= sreg::VccLo)
    return false;
  // One helper cannot apply both.
  if (V.Neg && V.Abs)
    return false;
  if (Obstacle == MissReason::Parity || Obstacle == MissReason::NoPartner)
    return V.isPlainVgpr();
  if (Obstacle == MissReason::OperandLimits)
    return V.LoopIndex != NoIndex &&
           (V.Source.isSgpr() || V.Source.Kind == Operand::Literal);
  return !V.isPlainVgpr();
}

void OperandCopier::addOptions(const Node &N, MissReason Obstacle,
                               uint32_t Place, uint32_t LoopIndex,
                               SmallVectorImpl<Option> &Options) const {
  for (bool Flips : {false, true})
    for (uint8_t Port = 0; Port != std::min<size_t>(N.Srcs.size(), 2); ++Port) {
      Value V{N.Srcs[Port], bool(N.Neg >> Port & 1) != Flips,
              bool(N.Abs >> Port & 1)};
      if (V.Source.isConstant()) {
        if (foldsConstant(N, V.Source.Value))
          continue;
        uint32_t Bits = V.Source.Value & (V.Abs ? ~SignBit : ~0U);
        V = {Operand::constant(V.Neg ? Bits ^ SignBit : Bits)};
      }
      if (Loops.isInvariant(LoopIndex, V.Source))
        V.LoopIndex = LoopIndex;
      else if (V.Source.isReg())
        V.Version = Versions.lookup(keyOf(V.Source));
      if (!mayHelp(V, Obstacle) || (Flips && !(isProduct(N) && N.Neg & 3)) ||
          (V.isPlainVgpr() && Port && N.Srcs[0] == V.Source))
        continue;
      Node Trial = N;
      OperandRewrite::User User{Place, Port, Flips};
      OperandRewrite::apply(Trial, User, Operand::vgpr(P.NumVgprs));
      if (!pairFormsOf(Trial).Halves.empty())
        Options.push_back({V, User});
    }
}

std::map<OperandCopier::Value, OperandRewrite>
OperandCopier::chooseValues(const Region &R, ArrayRef<MissReason> Misses,
                            bool WithTwins,
                            ArrayRef<OperandRewrite> SunkCompares) {
  DenseSet<uint32_t> ReadsVcc;
  for (const OperandRewrite &Condition : SunkCompares)
    for (OperandRewrite::User U : Condition.Users)
      ReadsVcc.insert(U.Place);

  uint32_t LoopIndex = P.Blocks[R.BlockIndex].LoopIndex;
  SmallVector<Option, 16> Options;
  Versions.clear();
  for (auto [Place, At] : enumerate(R.steps(P))) {
    const Node &N = P.Nodes[At.Id];
    if (is_contained({MissReason::Modifier, MissReason::ScalarSrc1,
                      MissReason::TwoScalars, MissReason::OperandLimits,
                      MissReason::Parity, MissReason::NoPartner},
                     Misses[Place]) &&
        addsPressure(P, N.Defs[0].Value)) {
      Node Trial = N;
      if (ReadsVcc.contains(Place))
        Trial.Srcs[2] = Operand::sgpr(sreg::VccLo);
      addOptions(Trial, Misses[Place], Place, LoopIndex, Options);
    }
    for (Operand O : N.Defs)
      for (unsigned I = 0; I != O.Width; ++I)
        ++Versions[keyOf(O, I)];
  }

  std::map<Value, unsigned> Votes;
  for (const Option &O : Options)
    ++Votes[O.Wanted];
  auto Rank = [&](const Option &O) {
    bool IsHoisted = O.Wanted.LoopIndex != NoIndex;
    return std::tuple(IsHoisted && !WithTwins, Votes[O.Wanted], IsHoisted,
                      !O.Wanted.Source.isSgpr(), O.User.Port);
  };
  std::map<Value, OperandRewrite> Chosen;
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
  N.Op = &opcodeOf(V.Neg ? OpId::AddU32 : V.Abs ? OpId::And : OpId::Mov);
  N.Defs = {Operand::vgpr(W.addGroup(P, 1, MaxVgprs))};
  if (V.Neg || V.Abs)
    N.Srcs = {Operand::constant(V.Neg ? SignBit : ~SignBit)};
  N.Srcs.push_back(V.Source);
  N.IsPlain = N.IsRewritten = true;
  P.Nodes.push_back(std::move(N));
  return P.Nodes.size() - 1;
}

void OperandCopier::find(const Region &R, ArrayRef<MissReason> Misses,
                         bool WithTwins, std::vector<OperandRewrite> &Found) {
  std::vector<std::pair<Value, OperandRewrite>> ByUse;
  for (const auto &[V, All] : chooseValues(R, Misses, WithTwins, Found)) {
    OperandRewrite Own, Twin;
    bool Splits = WithTwins && All.Users.size() >= 2;
    for (auto [Index, U] : enumerate(All.Users))
      (Splits && Index % 2 ? Twin : Own).Users.push_back(U);
    if (!V.isPlainVgpr())
      ByUse.emplace_back(V, std::move(Own));
    if (!Splits)
      continue;
    Twin.PairsWithOthers = V.isPlainVgpr();
    ByUse.emplace_back(V, std::move(Twin));
    ByUse.back().first.IsTwin = true;
  }
  sort(ByUse, [](const auto &A, const auto &B) {
    return std::tuple(B.second.Users.size(), A.first) <
           std::tuple(A.second.Users.size(), B.first);
  });

  std::vector<uint16_t> Pressure = R.Pressure;
  int Hoisted = 0;
  for (auto &[V, New] : ByUse) {
    if (V.LoopIndex != NoIndex) {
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

void OperandCopier::accept(const Region &R, const OperandRewrite &Hoisted) {
  if (InPlace.insert(Hoisted.Helper).second)
    Loops.hoist(P.Blocks[R.BlockIndex].LoopIndex, Hoisted.Helper);
}
