//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Branch and bound. The instruction with the fewest partners takes each of
/// them in turn, or none. Sets of instructions are bit masks.
//===----------------------------------------------------------------------===//

#include "PairSearch.h"

using namespace llvm;
using namespace tandem;

static constexpr unsigned MaxItems = 24;
/// The pairs that one search may try.
static constexpr unsigned Budget = 400;

namespace {

using Items = uint32_t;

/// The order that dependences and the pairs so far force on the items, which
/// are the pairable instructions.
struct Order {
  /// Later: the items that cannot come before this one. Strictly: those that
  /// cannot be its partner either.
  std::array<Items, MaxItems> Later = {}, Strictly = {};

  bool allows(unsigned A, unsigned B) const {
    return !(Strictly[A] >> B & 1) && !(Strictly[B] >> A & 1);
  }
  void join(unsigned A, unsigned B, unsigned Count) {
    Items Both = 1U << A | 1U << B, After = (Later[A] | Later[B]) & ~Both;
    for (unsigned I = 0; I != Count; ++I)
      if (Later[I] & Both) {
        Later[I] |= After | Both;
        Strictly[I] |= After | Both;
      }
  }
};

class Search {
public:
  Search(ArrayRef<uint32_t> Clusters, ArrayRef<PairForms> Forms,
         ParityClasses &Parities, unsigned ToBeat)
      : Clusters(Clusters), Forms(Forms), Parities(Parities), ToBeat(ToBeat) {}

  std::vector<Match> run(const DependenceGraph &G);

private:
  template <typename Fn> void forEachForm(unsigned A, unsigned B, Fn Visit);
  void extend(Items Left, const Order &Now);

  /// The cluster of each item.
  ArrayRef<uint32_t> Clusters;
  ArrayRef<PairForms> Forms;
  ParityClasses &Parities;
  size_t ToBeat;
  unsigned Tries = 0;
  std::array<Items, MaxItems> Partners = {};
  std::vector<Match> Current, Best;
};

} // namespace

/// Visits the legal forms, with their parities required, until \p Visit
/// returns true.
template <typename Fn>
void Search::forEachForm(unsigned A, unsigned B, Fn Visit) {
  uint32_t First = Clusters[std::min(A, B)], Second = Clusters[std::max(A, B)];
  size_t Checkpoint = Parities.numMerges();
  for (auto [I, X] : enumerate(Forms[First].Halves))
    for (auto [J, Y] : enumerate(Forms[Second].Halves)) {
      bool IsDone = checkOperandKinds(X, Y) == PairFault::None &&
                    Parities.require(X, Y) &&
                    Visit(Match{First, Second, uint8_t(I), uint8_t(J)});
      Parities.undoTo(Checkpoint);
      if (IsDone)
        return;
    }
}

void Search::extend(Items Left, const Order &Now) {
  if (Current.size() > ToBeat) {
    Best = Current;
    ToBeat = Best.size();
  }
  unsigned Item = 0;
  Items Fewest = ~0U;
  for (unsigned A = 0; A != Clusters.size(); ++A) {
    Items Open = Left >> A & 1 ? Partners[A] & Left & ~Now.Strictly[A] : 0;
    for (Items Rest = Open; Rest; Rest &= Rest - 1)
      if (unsigned B = countr_zero(Rest); !Now.allows(A, B))
        Open &= ~(1U << B);
    if (!Open) {
      Left &= ~(1U << A);
    } else if (popcount(Open) < popcount(Fewest)) {
      Item = A;
      Fewest = Open;
    }
  }
  auto IsHopeless = [&] {
    return Tries >= Budget || Current.size() + popcount(Left) / 2 <= ToBeat;
  };
  if (IsHopeless())
    return;
  Items Others = Left & ~(1U << Item);
  for (; Fewest && !IsHopeless(); Fewest &= Fewest - 1) {
    unsigned Partner = countr_zero(Fewest);
    Order Next = Now;
    Next.join(Item, Partner, Clusters.size());
    ++Tries;
    forEachForm(Item, Partner, [&](Match M) {
      Current.push_back(M);
      extend(Others & ~(1U << Partner), Next);
      Current.pop_back();
      return IsHopeless();
    });
  }
  extend(Others, Now);
}

std::vector<Match> Search::run(const DependenceGraph &G) {
  std::vector<Items> Self(G.size()), Later(G.size());
  for (auto [Item, U] : enumerate(Clusters))
    Self[U] = 1U << Item;
  Order Start;
  for (uint32_t U = G.size(); U--;) {
    Items Strictly = 0;
    for (const Edge &E : G.succs(U)) {
      Later[U] |= Self[E.To] | Later[E.To];
      Strictly |= (E.IsAnti ? 0 : Self[E.To]) | Later[E.To];
    }
    if (Self[U]) {
      Start.Later[countr_zero(Self[U])] = Later[U];
      Start.Strictly[countr_zero(Self[U])] = Strictly;
    }
  }
  for (unsigned A = 0; A != Clusters.size(); ++A)
    for (unsigned B = 0; B != A; ++B)
      if (Start.allows(A, B))
        forEachForm(A, B, [&](Match) {
          Partners[A] |= 1U << B;
          Partners[B] |= 1U << A;
          return true;
        });
  extend(maskTrailingOnes<Items>(Clusters.size()), Start);
  return Best;
}

std::vector<Match> tandem::searchPairs(const DependenceGraph &G,
                                       ArrayRef<PairForms> Forms,
                                       ParityClasses &Parities,
                                       unsigned ToBeat) {
  SmallVector<uint32_t, MaxItems> Clusters;
  for (auto [U, Form] : enumerate(Forms))
    if (!Form.Halves.empty())
      Clusters.push_back(U);
  if (Clusters.size() > MaxItems)
    return {};
  return Search(Clusters, Forms, Parities, ToBeat).run(G);
}
