//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Lane masks as functions of the conditions that the values leave undecided.
///
/// Both sides of a divergent branch on such a condition are followed, each with
/// all lanes on. But no lane takes both, and LLVM relies on that: one side may
/// overwrite a register that only the other reads. So each undecided compare is
/// a variable, and a mask is a decision diagram over the variables, with plain
/// masks as its leaves.
///
///   v_cmp_lt_f32 vcc_lo, 0, v1      ; vcc = c ? all : none
///   s_and_saveexec_b32 s0, vcc_lo   ; exec = c ? all : none, so assume c
///   s_xor_b32 s0, exec_lo, s0       ; s0 = c ? none : all
///   s_and_not1_saveexec_b32 s0, s0  ; exec = c ? none : all, so assume not c
///   s_or_b32 exec_lo, exec_lo, s0   ; exec = all
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_LANEMASKS_H
#define TANDEM_LIB_ANALYSIS_LANEMASKS_H

#include "llvm/ADT/DenseMap.h"
#include <vector>

namespace tandem {

/// Equal masks have equal numbers.
using MaskId = uint32_t;
inline constexpr MaskId NoMask = 0;

class LaneMasks {
public:
  /// The truth table of a bitwise operation is its result for these operands.
  static constexpr unsigned First = 0b1100, Second = 0b1010;
  static constexpr unsigned And = First & Second, Or = First | Second,
                            AndNot = First & ~Second;

  /// Starts another wave. It numbers its conditions anew, and so mostly needs
  /// the same diagrams as the one before.
  void restart();

  MaskId constant(uint64_t Lanes);
  /// A mask that depends on a new condition.
  MaskId undecided(uint64_t Surely, uint64_t Maybe);
  MaskId combine(unsigned Table, MaskId A, MaskId B);
  /// A new condition that stands for \p Mask, to keep diagrams small. An
  /// assumption about it is passed on to the conditions of \p Mask.
  MaskId abbreviate(MaskId Mask);
  /// The most conditions on one path through the diagram.
  unsigned depth(MaskId Mask) const { return Nodes[Mask].Depth; }

  /// The lanes that are set under all assumptions, and under some.
  uint64_t surely(MaskId Mask) const { return Nodes[Mask].Surely; }
  uint64_t maybe(MaskId Mask) const { return Nodes[Mask].Maybe; }
  /// The lanes that may be set in a combination, without making it.
  uint64_t maybe(unsigned Table, MaskId A, MaskId B);
  /// Whether \p Outer has the lanes of \p Inner under all assumptions.
  bool covers(MaskId Outer, MaskId Inner) {
    return Outer == Inner || !maybe(AndNot, Inner, Outer);
  }

  /// The lanes that are set under the current assumptions.
  uint64_t assumed(MaskId Mask) const { return assumed(Mask, MaxNesting); }
  /// Changes few assumptions, so that the most lanes of \p Mask are set.
  void assume(MaskId Mask);

private:
  struct Node {
    uint64_t Surely = 0, Maybe = 0;
    /// From 1, and 0 for a leaf. Later conditions are nearer to the root.
    uint32_t Condition = 0;
    /// If it is false, and if it is true.
    MaskId Sides[2] = {};
    uint32_t Depth = 0;
    /// The leaf that the assumptions led to, and the value of Changes then.
    mutable MaskId Leaf = NoMask;
    mutable uint32_t LeafAt = 0;
  };
  struct Condition {
    bool IsAssumed = true;
    /// An abbreviation follows this mask, unless that once led to a conflict.
    MaskId StandsFor = NoMask;
  };
  /// A recent result of maybe.
  struct Answer {
    MaskId A = NoMask, B = NoMask;
    unsigned Table = 0;
    uint64_t Lanes = 0;
  };

  /// Abbreviations within abbreviations are followed this deep.
  static constexpr unsigned MaxNesting = 4;

  bool isAssumed(uint32_t Number, unsigned Nesting) const;
  uint64_t assumed(MaskId Mask, unsigned Nesting) const;
  void assume(MaskId Mask, bool Set, unsigned Nesting);
  MaskId choice(uint32_t Condition, MaskId IfFalse, MaskId IfTrue);
  Node bounds(unsigned Table, MaskId A, MaskId B) const;
  MaskId tryToCombine(unsigned Table, MaskId A, MaskId B, unsigned &Steps);
  uint64_t search(unsigned Table, MaskId A, MaskId B, uint64_t Lanes,
                  unsigned &Steps) const;

  using Key = std::pair<uint64_t, uint32_t>;
  std::vector<Node> Nodes = {{}};
  llvm::DenseMap<Key, MaskId> Unique, Combined;
  std::vector<Condition> Conditions = {{}};
  std::vector<Answer> Answers;
  /// Counts the changes to assumptions.
  uint32_t Changes = 1;
};

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_LANEMASKS_H
