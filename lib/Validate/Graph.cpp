//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Building and tidying the graph of values.
//===----------------------------------------------------------------------===//

#include "Graph.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Allocator.h"

using namespace llvm;
using namespace tandem::validate;

std::optional<Term> Graph::findLeaf(Leaf L) const {
  auto Found = LeafValues.find(L);
  if (Found == LeafValues.end())
    return std::nullopt;
  return Found->second;
}

void Graph::beginBlock() {
  BlockStarts.push_back(size());
  Shared.clear();
}

Term Graph::add(Node N, ArrayRef<Term> Inputs) {
  N.FirstOperand = Operands.size();
  N.NumOperands = Inputs.size();
  Operands.insert(Operands.end(), Inputs.begin(), Inputs.end());
  if (N.Kind == NodeKind::Effect)
    Effects.push_back(size());
  Nodes.push_back(N);
  return Term(size() - 1);
}

Term Graph::addShared(const Node &N, ArrayRef<Term> Inputs) {
  uint32_t Name = N.Key << 8 | static_cast<uint32_t>(N.Kind);
  auto [Found, IsNew] =
      Shared.try_emplace({Name, Inputs.front().key(), Inputs.back().key()});
  if (IsNew)
    Found->second = add(N, Inputs);
  return Found->second;
}

Term Graph::leaf(uint32_t Kind, uint64_t Payload) {
  auto [Found, IsNew] = LeafValues.try_emplace({Kind, Payload});
  if (IsNew) {
    Found->second =
        add({NodeKind::Leaf, static_cast<uint32_t>(Leaves.size())}, {});
    Leaves.emplace_back(Kind, Payload);
  }
  return Found->second;
}

namespace {
/// Union-find over values: each node stands for itself or for another value.
class Replacements {
public:
  explicit Replacements(unsigned Size) {
    Targets.reserve(Size);
    for (unsigned Id = 0; Id != Size; ++Id)
      Targets.emplace_back(Id);
  }

  Term resolve(Term V) {
    while (Targets[V.node()].node() != V.node()) {
      Term &Parent = Targets[V.node()];
      Parent = step(Parent);
      V = step(V);
    }
    return V;
  }

  /// Replaces a node whose operands, itself aside, are all one value.
  bool replaceIfTrivial(unsigned Id, ArrayRef<Term> Choices) {
    std::optional<Term> Only;
    for (Term Choice : Choices) {
      Choice = resolve(Choice);
      if (Choice == Term(Id))
        continue;
      if (Choice.node() == Id || (Only && *Only != Choice))
        return false;
      Only = Choice;
    }
    Targets[Id] = Only.value_or(Term());
    return true;
  }

  void replace(unsigned Id, Term V) { Targets[Id] = V; }

private:
  Term step(Term V) const { return Targets[V.node()].negatedIf(V.isNegated()); }

  std::vector<Term> Targets;
};
} // namespace

/// Replaces phis that only pass one outside value round among themselves, as
/// those of a cycle with two entries can. Each starts out as its first operand,
/// and stands for itself once its operands disagree.
static void replacePhiCycles(const Graph &G, ArrayRef<unsigned> Choices,
                             Replacements &Replaced) {
  std::vector<std::optional<Term>> Guess(G.size());
  auto GuessFor = [&](Term V) -> std::optional<Term> {
    V = Replaced.resolve(V);
    if (G[V.node()].Kind != NodeKind::Phi)
      return V;
    if (const std::optional<Term> &Known = Guess[V.node()])
      return Known->negatedIf(V.isNegated());
    return std::nullopt;
  };
  auto Phis = make_filter_range(
      Choices, [&](unsigned Id) { return G[Id].Kind == NodeKind::Phi; });
  constexpr unsigned MaxRounds = 32;
  bool Changed = true;
  for (unsigned Round = 0; Changed && Round != MaxRounds; ++Round) {
    Changed = false;
    for (unsigned Id : Phis) {
      std::optional<Term> Only;
      for (Term Operand : G.operands(Id))
        if (std::optional<Term> V = GuessFor(Operand))
          Only = Only && *Only != *V ? Term(Id) : Only.value_or(*V);
      if (!Only || Only->node() == Id)
        Only = Term(Id);
      Changed |= std::exchange(Guess[Id], Only) != Only;
    }
  }
  if (!Changed)
    for (unsigned Id : Phis)
      Replaced.replace(Id, *Guess[Id]);
}

void Graph::removeTrivialChoices(bool IsIrreducible) {
  std::vector<unsigned> Choices;
  for (unsigned Id = 0; Id != size(); ++Id)
    if (Nodes[Id].Kind == NodeKind::Phi || Nodes[Id].Kind == NodeKind::Halves)
      Choices.push_back(Id);

  Replacements Replaced(size());
  if (IsIrreducible) {
    replacePhiCycles(*this, Choices, Replaced);
    erase_if(Choices, [&](unsigned Id) {
      return Replaced.resolve(Term(Id)) != Term(Id);
    });
  }
  // Each round clears one level of nested loops.
  for (size_t Previous = 0; Previous != Choices.size();) {
    Previous = Choices.size();
    size_t Kept = 0;
    for (unsigned Id : Choices)
      if (!Replaced.replaceIfTrivial(Id, operands(Id)))
        Choices[Kept++] = Id;
    Choices.resize(Kept);
  }
  for (Term &Operand : Operands)
    Operand = Replaced.resolve(Operand);
}

void Graph::bypassSplats(
    function_ref<bool(unsigned, unsigned, unsigned)> MayBeStale) {
  for (const Node &User : Nodes) {
    for (unsigned I = 0; I != User.NumOperands; ++I) {
      Term &Operand = Operands[User.FirstOperand + I];
      const Node &Splat = Nodes[Operand.node()];
      if (Splat.Kind != NodeKind::Splat)
        continue;
      Term Scalar = Operands[Splat.FirstOperand];
      const Node &Source = Nodes[Scalar.node()];
      if (Source.NumOperands == 0 ||
          !MayBeStale(Source.From.Block, Splat.From.Block, User.From.Block))
        Operand = Scalar.negatedIf(Operand.isNegated());
    }
  }
}

/// Spells out all that the matcher sees of a node within its block. Operands
/// that may be swapped or negated together are put in one standard form.
static SmallVector<uint32_t, 16> signatureOf(const Node &N,
                                             MutableArrayRef<Term> Inputs) {
  if (N.Swaps != Symmetry::None && Inputs[1] < Inputs[0])
    std::swap(Inputs[0], Inputs[1]);
  if (N.Swaps == Symmetry::Product && Inputs[0].isNegated()) {
    Inputs[0] = -Inputs[0];
    Inputs[1] = -Inputs[1];
  }
  SmallVector<uint32_t, 16> Signature = {static_cast<uint32_t>(N.Kind), N.Key,
                                         static_cast<uint32_t>(N.Swaps),
                                         N.Floats};
  for (Term Input : Inputs)
    Signature.push_back(Input.key());
  return Signature;
}

void Graph::mergeDuplicates() {
  BitVector Live = liveNodes();
  Replacements Replaced(size());
  BumpPtrAllocator Signatures;
  DenseMap<ArrayRef<uint32_t>, unsigned> FirstWith;
  for (unsigned Block = 0; Block != BlockStarts.size(); ++Block) {
    FirstWith.clear();
    Signatures.Reset();
    for (unsigned Id = blockStart(Block); Id != blockStart(Block + 1); ++Id) {
      const Node &N = Nodes[Id];
      // Each effect has results of its own. A block has no more phis than
      // there are registers, so those need no merging.
      if (!Live[Id] || N.Kind == NodeKind::Leaf || N.Kind == NodeKind::Effect ||
          N.Kind == NodeKind::Phi)
        continue;
      SmallVector<Term, 12> Inputs;
      for (Term Operand : operands(Id))
        Inputs.push_back(Replaced.resolve(Operand));
      auto [First, IsNew] = FirstWith.try_emplace(
          ArrayRef<uint32_t>(signatureOf(N, Inputs)).copy(Signatures), Id);
      if (!IsNew)
        Replaced.replace(Id, Term(First->second));
    }
  }
  for (Term &Operand : Operands)
    Operand = Replaced.resolve(Operand);
}

BitVector Graph::liveNodes() const {
  BitVector Live(size());
  std::vector<unsigned> Pending;
  auto Reach = [&](unsigned Id) {
    if (!Live.test(Id)) {
      Live.set(Id);
      Pending.push_back(Id);
    }
  };
  for (unsigned Effect : Effects)
    Reach(Effect);
  while (!Pending.empty()) {
    unsigned Id = Pending.back();
    Pending.pop_back();
    for (Term Operand : operands(Id))
      Reach(Operand.node());
  }
  return Live;
}
