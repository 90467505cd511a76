//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Building and tidying the graph of values.
//===----------------------------------------------------------------------===//

#include "ValueGraph.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Allocator.h"

using namespace llvm;
using namespace tandem::validate;

void ValueGraph::beginBlock() {
  BlockStarts.push_back(size());
  Shared.clear();
}

ValueRef ValueGraph::add(ValueNode N, ArrayRef<ValueRef> Inputs) {
  assert((N.Swaps == Symmetry::None || Inputs.size() >= 2) && "none to swap");
  N.FirstOperand = Operands.size();
  N.NumOperands = Inputs.size();
  Operands.insert(Operands.end(), Inputs.begin(), Inputs.end());
  if (N.Kind == ValueKind::Effect)
    Effects.push_back(size());
  else if (N.Kind == ValueKind::Load)
    Loads.push_back(size());
  Nodes.push_back(N);
  return ValueRef(size() - 1);
}

ValueRef ValueGraph::addShared(const ValueNode &N, ArrayRef<ValueRef> Inputs) {
  assert((Inputs.size() == 1 || Inputs.size() == 2) && "the key holds two");
  uint32_t Name = N.Key << 8 | static_cast<uint32_t>(N.Kind);
  auto [Found, IsNew] =
      Shared.try_emplace({Name, Inputs.front().key(), Inputs.back().key()});
  if (IsNew)
    Found->second = add(N, Inputs);
  return Found->second;
}

ValueRef ValueGraph::leaf(uint32_t Kind, uint64_t Payload) {
  auto [Found, IsNew] = LeafValues.try_emplace({Kind, Payload});
  if (IsNew) {
    Found->second =
        add({ValueKind::Leaf, static_cast<uint32_t>(Leaves.size())}, {});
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

  ValueRef resolve(ValueRef V) {
    while (Targets[V.node()].node() != V.node()) {
      ValueRef &Parent = Targets[V.node()];
      Parent = step(Parent);
      V = step(V);
    }
    return V;
  }

  /// Replaces a node whose operands, itself aside, are all one value.
  bool replaceIfTrivial(unsigned Id, ArrayRef<ValueRef> Choices) {
    std::optional<ValueRef> Only;
    for (ValueRef Choice : Choices) {
      Choice = resolve(Choice);
      if (Choice == ValueRef(Id))
        continue;
      if (Choice.node() == Id || (Only && *Only != Choice))
        return false;
      Only = Choice;
    }
    Targets[Id] = Only.value_or(ValueRef());
    return true;
  }

  void replace(unsigned Id, ValueRef V) { Targets[Id] = V; }

private:
  ValueRef step(ValueRef V) const {
    return Targets[V.node()].negatedIf(V.isNegated());
  }

  std::vector<ValueRef> Targets;
};
} // namespace

/// In a cycle with two entries, `a = phi(x, b)` and `b = phi(x, a)` are both x,
/// though neither is trivial alone. Guesses that each phi equals its operands,
/// and drops the guess where they disagree.
static void replacePhiCycles(const ValueGraph &G, ArrayRef<unsigned> Choices,
                             Replacements &Replaced) {
  std::vector<std::optional<ValueRef>> Guess(G.size());
  auto GuessFor = [&](ValueRef V) -> std::optional<ValueRef> {
    V = Replaced.resolve(V);
    if (G[V.node()].Kind != ValueKind::Phi)
      return V;
    if (const std::optional<ValueRef> &Known = Guess[V.node()])
      return Known->negatedIf(V.isNegated());
    return std::nullopt;
  };
  auto Phis = make_filter_range(
      Choices, [&](unsigned Id) { return G[Id].Kind == ValueKind::Phi; });
  constexpr unsigned MaxRounds = 32;
  bool Changed = true;
  for (unsigned Round = 0; Changed && Round != MaxRounds; ++Round) {
    Changed = false;
    for (unsigned Id : Phis) {
      std::optional<ValueRef> Only;
      for (ValueRef Operand : G.operands(Id))
        if (std::optional<ValueRef> V = GuessFor(Operand))
          Only = Only && *Only != *V ? ValueRef(Id) : Only.value_or(*V);
      if (!Only || Only->node() == Id)
        Only = ValueRef(Id);
      Changed |= std::exchange(Guess[Id], Only) != Only;
    }
  }
  if (!Changed)
    for (unsigned Id : Phis)
      Replaced.replace(Id, *Guess[Id]);
}

void ValueGraph::removeTrivialChoices(bool IsIrreducible) {
  std::vector<unsigned> Choices;
  for (unsigned Id = 0; Id != size(); ++Id)
    if (Nodes[Id].Kind == ValueKind::Phi || Nodes[Id].Kind == ValueKind::Halves)
      Choices.push_back(Id);

  Replacements Replaced(size());
  if (IsIrreducible) {
    replacePhiCycles(*this, Choices, Replaced);
    erase_if(Choices, [&](unsigned Id) {
      return Replaced.resolve(ValueRef(Id)) != ValueRef(Id);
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
  for (ValueRef &Operand : Operands)
    Operand = Replaced.resolve(Operand);
}

void ValueGraph::bypassSplats(
    function_ref<bool(unsigned, unsigned, unsigned)> MayBeStale) {
  for (const ValueNode &User : Nodes) {
    for (unsigned I = 0; I != User.NumOperands; ++I) {
      ValueRef &Operand = Operands[User.FirstOperand + I];
      const ValueNode &Splat = Nodes[Operand.node()];
      if (Splat.Kind != ValueKind::Splat)
        continue;
      ValueRef Scalar = Operands[Splat.FirstOperand];
      const ValueNode &Source = Nodes[Scalar.node()];
      if (Source.NumOperands == 0 ||
          !MayBeStale(Source.From.Block, Splat.From.Block, User.From.Block))
        Operand = Scalar.negatedIf(Operand.isNegated());
    }
  }
}

/// Spells out all that the matcher sees of a node within its block. Operands
/// that may be swapped or negated together are put in one standard form.
static SmallVector<uint32_t, 16> signatureOf(const ValueNode &N,
                                             MutableArrayRef<ValueRef> Inputs) {
  if (N.Swaps != Symmetry::None && Inputs[1] < Inputs[0])
    std::swap(Inputs[0], Inputs[1]);
  if (N.Swaps == Symmetry::Product && Inputs[0].isNegated()) {
    Inputs[0] = -Inputs[0];
    Inputs[1] = -Inputs[1];
  }
  SmallVector<uint32_t, 16> Signature = {static_cast<uint32_t>(N.Kind), N.Key,
                                         static_cast<uint32_t>(N.Swaps),
                                         N.Floats};
  for (ValueRef Input : Inputs)
    Signature.push_back(Input.key());
  return Signature;
}

void ValueGraph::mergeDuplicates() {
  BitVector Live = liveNodes();
  Replacements Replaced(size());
  BumpPtrAllocator Signatures;
  DenseMap<ArrayRef<uint32_t>, unsigned> FirstWith;
  for (unsigned Block = 0; Block != BlockStarts.size(); ++Block) {
    FirstWith.clear();
    Signatures.Reset();
    for (unsigned Id = blockStart(Block); Id != blockStart(Block + 1); ++Id) {
      const ValueNode &N = Nodes[Id];
      // Each effect has results of its own. A block has no more phis than
      // there are registers, so those need no merging.
      if (!Live[Id] || N.Kind == ValueKind::Leaf ||
          N.Kind == ValueKind::Effect || N.Kind == ValueKind::Phi)
        continue;
      SmallVector<ValueRef, 12> Inputs;
      for (ValueRef Operand : operands(Id))
        Inputs.push_back(Replaced.resolve(Operand));
      auto [First, IsNew] = FirstWith.try_emplace(
          ArrayRef<uint32_t>(signatureOf(N, Inputs)).copy(Signatures), Id);
      if (!IsNew)
        Replaced.replace(Id, ValueRef(First->second));
    }
  }
  for (ValueRef &Operand : Operands)
    Operand = Replaced.resolve(Operand);
}

BitVector ValueGraph::liveNodes() const {
  BitVector Live(size());
  std::vector<unsigned> Pending;
  auto Reach = [&](unsigned Id) {
    if (!Live.test(Id)) {
      Live.set(Id);
      Pending.push_back(Id);
    }
  };
  for_each(Effects, Reach);
  for_each(Loads, Reach);
  while (!Pending.empty()) {
    unsigned Id = Pending.back();
    Pending.pop_back();
    for (ValueRef Operand : operands(Id))
      Reach(Operand.node());
  }
  return Live;
}
