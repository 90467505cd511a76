//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A select in a pair reads its condition from VCC. So a compare that feeds
/// only selects moves down to them and writes VCC, if that is free there.
//===----------------------------------------------------------------------===//

#include "OperandRewrites.h"
#include "tandem/IR/Editing.h"

using namespace llvm;
using namespace tandem;

static const Operand Vcc = Operand::sgpr(sreg::VccLo);

/// How far the selects may be from their compare.
static constexpr uint32_t Reach = 128;

/// By step: whether VCC holds a value before it, or is written by it.
static std::vector<bool> findVccUses(const Program &P, const Region &R) {
  ArrayRef<Step> Steps = R.steps(P);
  std::vector<bool> IsBusy(Steps.size());
  bool IsLive = R.ScalarLiveOut[sreg::VccLo];
  for (size_t I = Steps.size(); I--;) {
    const Node &N = P.Nodes[Steps[I].Id];
    bool Writes = overlaps(N.Defs, Vcc);
    IsLive = (IsLive && !Writes) || overlaps(N.Srcs, Vcc);
    IsBusy[I] = IsLive || Writes;
  }
  return IsBusy;
}

static bool isCompare(const Node &N) {
  return N.Op->is(OpId::Compare) && !N.IsPinned && !N.IsDpp &&
         N.Defs.size() == 1 && N.Defs[0].isSgpr() && N.Defs[0].Width == 1 &&
         N.Defs[0].Value < sreg::VccLo && !overlaps(N.Srcs, Vcc);
}

/// The selects that read the result of the compare at \p Place. None if
/// anything else may read it, or if the compare cannot move to the first of
/// them.
static SmallVector<OperandRewrite::User, 4>
findSelects(const Program &P, const Region &R, uint32_t Place) {
  ArrayRef<Step> Steps = R.steps(P);
  const Node &Compare = P.Nodes[Steps[Place].Id];
  Operand Mask = Compare.Defs[0];
  SmallVector<OperandRewrite::User, 4> Users;
  for (uint32_t I = Place + 1; I != Steps.size(); ++I) {
    const Node &N = P.Nodes[Steps[I].Id];
    if (overlaps(N.Srcs, Mask)) {
      if (!N.IsPlain || !N.Op->is(OpId::Cndmask) || N.MustStayAlone ||
          N.Srcs[0] == Mask || N.Srcs[1] == Mask || I - Place > Reach)
        return {};
      Users.push_back({I, 2});
    } else if (Users.empty() && mustKeepOrder(Compare, N)) {
      return {};
    }
    if (overlaps(N.Defs, Mask))
      return Users;
    if (I - Place > 8 * Reach)
      return {};
  }
  if (R.ScalarLiveOut[Mask.Value])
    return {};
  return Users;
}

void tandem::sinkCompares(Program &P, const Region &R,
                          std::vector<OperandRewrite> &Found) {
  std::vector<bool> IsBusy;
  for (auto [Place, At] : enumerate(R.steps(P))) {
    if (!isCompare(P.Nodes[At.Id]))
      continue;
    OperandRewrite New{findSelects(P, R, Place)};
    if (New.Users.empty())
      continue;
    if (IsBusy.empty())
      IsBusy = findVccUses(P, R);
    auto Span = make_range(IsBusy.begin() + New.Users.front().Place,
                           IsBusy.begin() + New.Users.back().Place + 1);
    if (is_contained(Span, true))
      continue;
    fill(Span, true);
    New.Replaced = Place;
    New.Helper = P.Nodes.size();
    Node Compare = P.Nodes[At.Id];
    Compare.Defs[0] = Vcc;
    Compare.IsRewritten = true;
    P.Nodes.push_back(std::move(Compare));
    Found.push_back(std::move(New));
  }
}
