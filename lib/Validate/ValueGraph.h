//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// One version of a function as a graph of values, with no registers left.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_VALUEGRAPH_H
#define TANDEM_LIB_VALIDATE_VALUEGRAPH_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <cassert>
#include <optional>
#include <vector>

namespace tandem::validate {

constexpr uint32_t SignBit = 0x80000000;

/// The 32 bits of a node, or the same with the sign bit flipped. So a neg
/// modifier on x and `xor x, 0x80000000` are the same term, and need no node.
class ValueRef {
public:
  /// The undefined value.
  ValueRef() = default;
  explicit ValueRef(unsigned ValueNode) : Bits(ValueNode * 2) {}

  unsigned node() const { return Bits / 2; }
  bool isNegated() const { return Bits & 1; }
  ValueRef negatedIf(bool Negate) const {
    ValueRef Result;
    Result.Bits = Bits ^ Negate;
    return Result;
  }
  ValueRef operator-() const { return negatedIf(true); }
  uint32_t key() const { return Bits; }
  bool operator==(ValueRef Other) const { return Bits == Other.Bits; }
  bool operator!=(ValueRef Other) const { return Bits != Other.Bits; }
  bool operator<(ValueRef Other) const { return Bits < Other.Bits; }

private:
  uint32_t Bits = 0;
};

enum class ValueKind : uint8_t {
  Undefined,
  Leaf,
  /// A function of its operands, named by its key.
  Operation,
  /// An instruction that keeps its place in its block's list of effects.
  Effect,
  /// A vector load that may move. Both versions must make it, read or not.
  Load,
  /// One operand per predecessor.
  Phi,
  /// The low half of one value and the high half of another.
  Halves,
  /// Its operand in the lanes that were on before EXEC grew; unknown in others.
  Partial,
  /// A VGPR copy of a scalar. Each lane holds what it last copied.
  Splat,
};

/// What may be done to the first two operands.
enum class Symmetry : uint8_t {
  None,
  Commutes,
  /// They commute, and both may be negated at once.
  Product,
};

enum LeafKind : uint32_t {
  EntryValue,
  /// A 32-bit constant without its sign bit.
  Magnitude,
  /// An immediate whose bits depend on the operand that holds it.
  Immediate,
  RegisterName,
  Symbol,
  /// An inline constant of a dot product, per encoding.
  DotVop3,
  DotVop2,
  DotPaired,
  /// Add 2n for the modifiers of source n, and 2n + 1 for flag n.
  FirstAttribute,
};
using Leaf = std::pair<uint32_t, uint64_t>;

/// Where a node came from.
struct ValueOrigin {
  /// The block's place in reverse post-order.
  unsigned Block = 0;
  /// For messages only: an instruction's place and opcode, or a phi's cell.
  unsigned Position = 0;
  unsigned Detail = 0;
};

struct ValueNode {
  ValueKind Kind = ValueKind::Undefined;
  uint32_t Key = 0;
  ValueOrigin From;
  Symmetry Swaps = Symmetry::None;
  /// Whether it may equal a node of another block.
  bool Floats = false;
  /// Whether EXEC is among the operands.
  bool Masked = false;
  unsigned FirstOperand = 0;
  unsigned NumOperands = 0;
};

/// Nodes are numbered in the order of execution, blocks in reverse post-order.
class ValueGraph {
public:
  ValueGraph() : Nodes(1) {}

  unsigned size() const { return Nodes.size(); }
  const ValueNode &operator[](unsigned Id) const { return Nodes[Id]; }
  llvm::ArrayRef<ValueRef> operands(unsigned Id) const {
    return {Operands.data() + Nodes[Id].FirstOperand, Nodes[Id].NumOperands};
  }
  /// The first node of a block. One past the last block gives size().
  unsigned blockStart(unsigned Block) const {
    return Block < BlockStarts.size() ? BlockStarts[Block] : size();
  }
  llvm::ArrayRef<unsigned> effects() const { return Effects; }
  llvm::ArrayRef<unsigned> loads() const { return Loads; }
  Leaf leafOf(unsigned Id) const { return Leaves[Nodes[Id].Key]; }
  /// The undefined value if the graph has no such leaf.
  ValueRef findLeaf(Leaf L) const { return LeafValues.lookup(L); }

  void beginBlock();
  ValueRef add(ValueNode N, llvm::ArrayRef<ValueRef> Inputs);
  /// Like add() for one or two inputs, but reuses an equal node of this block.
  ValueRef addShared(const ValueNode &N, llvm::ArrayRef<ValueRef> Inputs);
  ValueRef leaf(uint32_t Kind, uint64_t Payload);
  ValueRef constant(uint32_t Bits) {
    return leaf(Magnitude, Bits & ~SignBit).negatedIf(Bits & SignBit);
  }
  void setOperand(unsigned Id, unsigned Index, ValueRef V) {
    assert(Index < Nodes[Id].NumOperands && "no such operand");
    Operands[Nodes[Id].FirstOperand + Index] = V;
  }

  /// Replaces each Phi or Halves whose operands are all one value by that
  /// value.
  void removeTrivialChoices(bool IsIrreducible);
  /// Lets users read the scalar behind a splat, unless it has changed since
  /// some lane copied it. \p MayBeStale takes the blocks of the scalar, the
  /// splat and the user.
  void bypassSplats(
      llvm::function_ref<bool(unsigned, unsigned, unsigned)> MayBeStale);
  /// Where a block computes the same from the same operands more than once,
  /// lets all users read the first result. The matcher cannot tell such nodes
  /// apart, and would pair each old one with each new one.
  void mergeDuplicates();
  /// The effects and loads, and the nodes that they depend on.
  llvm::BitVector liveNodes() const;

private:
  std::vector<ValueNode> Nodes;
  std::vector<ValueRef> Operands;
  std::vector<unsigned> BlockStarts;
  std::vector<unsigned> Effects;
  std::vector<unsigned> Loads;
  std::vector<Leaf> Leaves;
  llvm::DenseMap<Leaf, ValueRef> LeafValues;
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, uint32_t>, ValueRef> Shared;
};

/// Why one graph does not compute the other.
struct Mismatch {
  enum KindTy : uint8_t { WrongOperand, MissingLoad, NewLoad } Kind;
  /// An effect or a load of the new graph; for MissingLoad, of the old one.
  unsigned At;
  /// The first node of the old graph that was found to have no equal.
  unsigned Cause;
};

/// Compares two graphs whose effects agree in number, key and block.
std::optional<Mismatch> findMismatch(const ValueGraph &Before,
                                     const ValueGraph &After);

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_VALUEGRAPH_H
