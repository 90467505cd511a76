//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds, for each value of the old graph, the values of the new one that
/// equal it. Take the old `a = phi(0, b); b = a + 1`, and the same in x and y.
/// At first a and b may equal anything. The 0 narrows a to {0, x}, so b becomes
/// {y}, which removes 0 from a. Then nothing changes, which proves a = x by
/// induction. Candidates come from the users of the operand that has fewest,
/// which keeps the work near linear.
//===----------------------------------------------------------------------===//

#include "ValueGraph.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include <numeric>

using namespace llvm;
using namespace tandem::validate;

namespace {

/// The live users of each node, in order.
class UserLists {
public:
  UserLists(const ValueGraph &G, const BitVector &Live) : Starts(G.size() + 2) {
    for (unsigned Id : Live.set_bits())
      for (ValueRef Operand : G.operands(Id))
        ++Starts[Operand.node() + 2];
    std::partial_sum(Starts.begin(), Starts.end(), Starts.begin());
    Users.resize(Starts.back());
    for (unsigned Id : Live.set_bits())
      for (ValueRef Operand : G.operands(Id))
        Users[Starts[Operand.node() + 1]++] = Id;
  }

  ArrayRef<unsigned> of(unsigned Id) const {
    return {Users.data() + Starts[Id], Users.data() + Starts[Id + 1]};
  }

private:
  std::vector<unsigned> Starts;
  std::vector<unsigned> Users;
};

/// The new values that equal an old one wherever it is defined.
struct Equals {
  bool Anything = true;
  SmallVector<ValueRef, 2> Sorted;
};

class Matcher {
public:
  Matcher(const ValueGraph &Before, const ValueGraph &After)
      : Before(Before), After(After), Pending(Before.liveNodes()),
        OldUsers(Before, Pending), NewUsers(After, After.liveNodes()),
        Sets(Before.size()) {}

  std::optional<Mismatch> run();

private:
  bool holds(ValueRef Old, ValueRef New) const;
  bool operandsHold(unsigned Old, unsigned New) const;
  bool isTwin(unsigned Old, ValueRef New) const;
  bool isEveryChoice(unsigned Old, ValueRef New) const;
  ArrayRef<unsigned> usersNear(const ValueNode &Old, ValueRef New) const;
  const Equals *rarestOperand(unsigned Old) const;
  void seedLeaf(unsigned Old);
  void seed(unsigned Old);
  bool refine(unsigned Old);
  std::optional<Mismatch> compareLoads() const;

  const ValueGraph &Before;
  const ValueGraph &After;
  BitVector Pending;
  UserLists OldUsers;
  UserLists NewUsers;
  std::vector<Equals> Sets;
};

/// Whether a node only passes on (parts of) its operands.
bool isChoice(const ValueNode &N) {
  return N.Kind == ValueKind::Phi || N.Kind == ValueKind::Halves ||
         N.Kind == ValueKind::Partial;
}

} // namespace

bool Matcher::holds(ValueRef Old, ValueRef New) const {
  const Equals &Set = Sets[Old.node()];
  return Set.Anything ||
         binary_search(Set.Sorted, New.negatedIf(Old.isNegated()));
}

bool Matcher::operandsHold(unsigned Old, unsigned New) const {
  ArrayRef<ValueRef> A = Before.operands(Old), B = After.operands(New);
  Symmetry Swaps = Before[Old].Swaps;
  if (A.size() != B.size())
    return false;
  for (size_t I = Swaps == Symmetry::None ? 0 : 2; I != A.size(); ++I)
    if (!holds(A[I], B[I]))
      return false;
  if (Swaps == Symmetry::None)
    return true;
  auto HoldInEitherOrder = [&](ValueRef X, ValueRef Y) {
    return (holds(A[0], X) && holds(A[1], Y)) ||
           (holds(A[0], Y) && holds(A[1], X));
  };
  return HoldInEitherOrder(B[0], B[1]) ||
         (Swaps == Symmetry::Product && HoldInEitherOrder(-B[0], -B[1]));
}

/// Whether two nodes apply the same operation to equal operands.
bool Matcher::isTwin(unsigned Old, ValueRef New) const {
  const ValueNode &A = Before[Old], &B = After[New.node()];
  if (A.Kind != B.Kind || A.Key != B.Key ||
      (!A.Floats && A.From.Block != B.From.Block))
    return false;
  if (!New.isNegated())
    return operandsHold(Old, New.node());
  // The halves of a negated value make up the negated whole.
  return A.Kind == ValueKind::Halves &&
         equal(Before.operands(Old), After.operands(New.node()),
               [&](ValueRef X, ValueRef Y) { return holds(X, -Y); });
}

/// Whether \p New equals every operand of \p Old, as x does in phi(x, undef).
bool Matcher::isEveryChoice(unsigned Old, ValueRef New) const {
  const ValueNode &Choice = Before[Old], &Other = After[New.node()];
  if (!isChoice(Choice))
    return false;
  // A phi reads a value of its own loop from the last trip, not from this one.
  if (Choice.Kind == ValueKind::Phi && Other.Kind != ValueKind::Leaf &&
      New.node() >= After.blockStart(Choice.From.Block))
    return false;
  return all_of(Before.operands(Old),
                [&](ValueRef V) { return holds(V, New); });
}

/// The users of a new value that are in a block where Old's twin can be.
ArrayRef<unsigned> Matcher::usersNear(const ValueNode &Old,
                                      ValueRef New) const {
  ArrayRef<unsigned> Users = NewUsers.of(New.node());
  if (Old.Floats || Users.size() <= 4)
    return Users;
  return {lower_bound(Users, After.blockStart(Old.From.Block)),
          lower_bound(Users, After.blockStart(Old.From.Block + 1))};
}

/// The operand whose equals have the fewest users, if any is defined.
const Equals *Matcher::rarestOperand(unsigned Old) const {
  const Equals *Rarest = nullptr;
  size_t Fewest = SIZE_MAX;
  for (ValueRef Operand : Before.operands(Old)) {
    const Equals &Set = Sets[Operand.node()];
    if (Set.Anything || Set.Sorted.size() >= Fewest)
      continue;
    size_t Work = Set.Sorted.size();
    for (ValueRef New : Set.Sorted)
      Work += usersNear(Before[Old], New).size();
    if (Work < Fewest) {
      Fewest = Work;
      Rarest = &Set;
    }
    if (Fewest <= 4)
      break;
  }
  return Rarest;
}

void Matcher::seedLeaf(unsigned Old) {
  Equals &Set = Sets[Old];
  Set.Anything = false;
  Leaf L = Before.leafOf(Old);
  if (ValueRef Same = After.findLeaf(L); Same.node())
    Set.Sorted.push_back(Same);
  // LLVM pairs a VOP2 dot2acc although that changes its inline constant. Going
  // back to VOP2 is a repair, so it is accepted in this direction only.
  if (L.first == DotPaired)
    if (ValueRef Split = After.findLeaf({DotVop2, L.second}); Split.node())
      Set.Sorted.push_back(Split);
  sort(Set.Sorted);
}

/// Finds the first candidates of a node that still equals anything.
void Matcher::seed(unsigned Old) {
  const ValueNode &N = Before[Old];
  const Equals *Rarest = rarestOperand(Old);
  if (!Rarest && (isChoice(N) || N.Kind == ValueKind::Splat))
    return;

  SmallVector<ValueRef, 2> Found;
  auto Try = [&](unsigned New) {
    if (isTwin(Old, ValueRef(New)))
      Found.emplace_back(New);
    if (N.Kind == ValueKind::Halves && isTwin(Old, -ValueRef(New)))
      Found.push_back(-ValueRef(New));
  };
  if (Rarest) {
    for (ValueRef Operand : Rarest->Sorted)
      for_each(usersNear(N, Operand), Try);
  } else {
    for (unsigned New = After.blockStart(N.From.Block);
         New != After.blockStart(N.From.Block + 1); ++New)
      Try(New);
  }
  if (isChoice(N)) {
    for (ValueRef Operand : Before.operands(Old)) {
      if (&Sets[Operand.node()] != Rarest)
        continue;
      for (ValueRef New : Rarest->Sorted)
        if (isEveryChoice(Old, New.negatedIf(Operand.isNegated())))
          Found.push_back(New.negatedIf(Operand.isNegated()));
      break;
    }
  }
  sort(Found);
  Found.erase(unique(Found), Found.end());
  Sets[Old] = {false, std::move(Found)};
}

/// Brings a node up to date with its operands, and says whether it changed.
bool Matcher::refine(unsigned Old) {
  Equals &Set = Sets[Old];
  ValueKind Kind = Before[Old].Kind;
  if (Kind == ValueKind::Undefined || Kind == ValueKind::Leaf ||
      Kind == ValueKind::Effect)
    return false;
  if (Set.Anything) {
    seed(Old);
    return !Set.Anything;
  }
  // Filters into a copy, because a phi that is its own operand reads this set.
  SmallVector<ValueRef, 2> Kept;
  for (ValueRef New : Set.Sorted)
    if (isTwin(Old, New) || isEveryChoice(Old, New))
      Kept.push_back(New);
  if (Kept.size() == Set.Sorted.size())
    return false;
  Set.Sorted = std::move(Kept);
  return true;
}

std::optional<Mismatch> Matcher::run() {
  for (unsigned Old : Pending.set_bits())
    if (Before[Old].Kind == ValueKind::Leaf)
      seedLeaf(Old);
  // The results of effects are equal if their operands are, checked below.
  for (auto [Old, New] : zip_equal(Before.effects(), After.effects()))
    Sets[Old] = {false, {ValueRef(New)}};

  std::optional<unsigned> FirstLost;
  while (Pending.any()) {
    for (int Old = Pending.find_first(); Old >= 0;
         Old = Pending.find_next(Old)) {
      Pending.reset(Old);
      if (!refine(Old))
        continue;
      if (!FirstLost && Sets[Old].Sorted.empty())
        FirstLost = Old;
      for (unsigned User : OldUsers.of(Old))
        Pending.set(User);
    }
  }

  for (auto [Old, New] : zip_equal(Before.effects(), After.effects()))
    if (!operandsHold(Old, New))
      return Mismatch{Mismatch::WrongOperand, New, FirstLost.value_or(Old)};
  return compareLoads();
}

/// A load can fault even if nothing reads its result, so none may come or go.
std::optional<Mismatch> Matcher::compareLoads() const {
  BitVector IsMatched(After.size());
  for (unsigned Old : Before.loads()) {
    if (Sets[Old].Sorted.empty())
      return Mismatch{Mismatch::MissingLoad, Old, Old};
    for (ValueRef New : Sets[Old].Sorted)
      IsMatched.set(New.node());
  }
  for (unsigned New : After.loads())
    if (!IsMatched[New])
      return Mismatch{Mismatch::NewLoad, New, 0};
  return std::nullopt;
}

std::optional<Mismatch>
tandem::validate::findMismatch(const ValueGraph &Before,
                               const ValueGraph &After) {
  return Matcher(Before, After).run();
}
