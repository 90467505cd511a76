//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds, for each value of the old graph, the values of the new one that
/// equal it. Every value starts out equal to anything and loses candidates
/// until nothing changes, so loops are proved by induction. Candidates are
/// drawn from the users of the rarest operand, which keeps the work near
/// linear.
//===----------------------------------------------------------------------===//

#include "Graph.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include <numeric>

using namespace llvm;
using namespace tandem::validate;

namespace {

/// The live users of each node, in order.
class UserLists {
public:
  UserLists(const Graph &G, const BitVector &Live) : Starts(G.size() + 2) {
    for (unsigned Id : Live.set_bits())
      for (Term Operand : G.operands(Id))
        ++Starts[Operand.node() + 2];
    std::partial_sum(Starts.begin(), Starts.end(), Starts.begin());
    Users.resize(Starts.back());
    for (unsigned Id : Live.set_bits())
      for (Term Operand : G.operands(Id))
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
  SmallVector<Term, 2> Sorted;
};

class Matcher {
public:
  Matcher(const Graph &Before, const Graph &After)
      : Before(Before), After(After), Pending(Before.liveNodes()),
        OldUsers(Before, Pending), NewUsers(After, After.liveNodes()),
        Sets(Before.size()) {}

  std::optional<Mismatch> run();

private:
  bool holds(Term Old, Term New) const;
  bool operandsHold(unsigned Old, unsigned New) const;
  bool isTwin(unsigned Old, Term New) const;
  bool isEveryChoice(unsigned Old, Term New) const;
  ArrayRef<unsigned> usersNear(const Node &Old, Term New) const;
  const Equals *rarestOperand(unsigned Old) const;
  void seedLeaf(unsigned Old);
  void seed(unsigned Old);
  bool refine(unsigned Old);

  const Graph &Before;
  const Graph &After;
  BitVector Pending;
  UserLists OldUsers;
  UserLists NewUsers;
  std::vector<Equals> Sets;
};

/// Whether a node only passes on (parts of) its operands.
bool isChoice(const Node &N) {
  return N.Kind == NodeKind::Phi || N.Kind == NodeKind::Halves ||
         N.Kind == NodeKind::Partial;
}

} // namespace

bool Matcher::holds(Term Old, Term New) const {
  const Equals &Set = Sets[Old.node()];
  return Set.Anything ||
         binary_search(Set.Sorted, New.negatedIf(Old.isNegated()));
}

bool Matcher::operandsHold(unsigned Old, unsigned New) const {
  ArrayRef<Term> A = Before.operands(Old), B = After.operands(New);
  Symmetry Swaps = Before[Old].Swaps;
  if (A.size() != B.size())
    return false;
  for (size_t I = Swaps == Symmetry::None ? 0 : 2; I != A.size(); ++I)
    if (!holds(A[I], B[I]))
      return false;
  if (Swaps == Symmetry::None)
    return true;
  auto HoldInEitherOrder = [&](Term X, Term Y) {
    return (holds(A[0], X) && holds(A[1], Y)) ||
           (holds(A[0], Y) && holds(A[1], X));
  };
  return HoldInEitherOrder(B[0], B[1]) ||
         (Swaps == Symmetry::Product && HoldInEitherOrder(-B[0], -B[1]));
}

/// Whether two nodes do the same to equal operands.
bool Matcher::isTwin(unsigned Old, Term New) const {
  const Node &A = Before[Old], &B = After[New.node()];
  if (A.Kind != B.Kind || A.Key != B.Key ||
      (!A.Floats && A.From.Block != B.From.Block))
    return false;
  if (!New.isNegated())
    return operandsHold(Old, New.node());
  // The halves of a negated value make up the negated whole.
  return A.Kind == NodeKind::Halves &&
         equal(Before.operands(Old), After.operands(New.node()),
               [&](Term X, Term Y) { return holds(X, -Y); });
}

/// Whether one new value serves, whichever operand the old node chooses.
bool Matcher::isEveryChoice(unsigned Old, Term New) const {
  const Node &Choice = Before[Old], &Other = After[New.node()];
  if (!isChoice(Choice))
    return false;
  // A value made at or after a phi belongs to a later trip round the loop.
  if (Choice.Kind == NodeKind::Phi && Other.Kind != NodeKind::Leaf &&
      New.node() >= After.blockStart(Choice.From.Block))
    return false;
  return all_of(Before.operands(Old), [&](Term V) { return holds(V, New); });
}

/// The users of a new value that are in a block where Old's twin can be.
ArrayRef<unsigned> Matcher::usersNear(const Node &Old, Term New) const {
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
  for (Term Operand : Before.operands(Old)) {
    const Equals &Set = Sets[Operand.node()];
    if (Set.Anything || Set.Sorted.size() >= Fewest)
      continue;
    size_t Work = Set.Sorted.size();
    for (Term New : Set.Sorted)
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
  if (std::optional<Term> Same = After.findLeaf(L))
    Set.Sorted.push_back(*Same);
  // LLVM's pair came from the VOP2 form, so splitting it restores the meaning.
  if (L.first == DotPaired)
    if (std::optional<Term> Split = After.findLeaf({DotVop2, L.second}))
      Set.Sorted.push_back(*Split);
  sort(Set.Sorted);
}

/// Finds the first candidates of a node that still equals anything.
void Matcher::seed(unsigned Old) {
  const Node &N = Before[Old];
  const Equals *Rarest = rarestOperand(Old);
  if (!Rarest && (isChoice(N) || N.Kind == NodeKind::Splat))
    return;

  SmallVector<Term, 2> Found;
  auto Try = [&](unsigned New) {
    if (isTwin(Old, Term(New)))
      Found.emplace_back(New);
    if (N.Kind == NodeKind::Halves && isTwin(Old, -Term(New)))
      Found.push_back(-Term(New));
  };
  if (Rarest) {
    for (Term Operand : Rarest->Sorted)
      for_each(usersNear(N, Operand), Try);
  } else {
    for (unsigned New = After.blockStart(N.From.Block);
         New != After.blockStart(N.From.Block + 1); ++New)
      Try(New);
  }
  if (isChoice(N)) {
    for (Term Operand : Before.operands(Old)) {
      if (&Sets[Operand.node()] != Rarest)
        continue;
      for (Term New : Rarest->Sorted)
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
  NodeKind Kind = Before[Old].Kind;
  if (Kind == NodeKind::Undefined || Kind == NodeKind::Leaf ||
      Kind == NodeKind::Effect)
    return false;
  if (Set.Anything) {
    seed(Old);
    return !Set.Anything;
  }
  // A phi can be its own operand, so the set stays whole while it is read.
  SmallVector<Term, 2> Kept;
  for (Term New : Set.Sorted)
    if (isTwin(Old, New) || isEveryChoice(Old, New))
      Kept.push_back(New);
  if (Kept.size() == Set.Sorted.size())
    return false;
  Set.Sorted = std::move(Kept);
  return true;
}

std::optional<Mismatch> Matcher::run() {
  for (unsigned Old : Pending.set_bits())
    if (Before[Old].Kind == NodeKind::Leaf)
      seedLeaf(Old);
  // The results of effects are equal if their operands are, checked below.
  for (auto [Old, New] : zip_equal(Before.effects(), After.effects()))
    Sets[Old] = {false, {Term(New)}};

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

  for (auto [Index, Old, New] : enumerate(Before.effects(), After.effects()))
    if (!operandsHold(Old, New))
      return Mismatch{static_cast<unsigned>(Index), FirstLost.value_or(Old)};
  return std::nullopt;
}

std::optional<Mismatch> tandem::validate::findMismatch(const Graph &Before,
                                                       const Graph &After) {
  return Matcher(Before, After).run();
}
