//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Rewrites that let instructions pair, at the price of a register or of a
/// helper instruction. For example, a pair has no neg modifier:
///
///   %2 = v_mul_f32 -%0, %1    becomes    %3 = v_add_nc_u32 0x80000000, %0
///                                        %2 = v_mul_f32 %3, %1
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_REWRITE_OPERANDREWRITES_H
#define TANDEM_LIB_OPT_REWRITE_OPERANDREWRITES_H

#include "Hoisting.h"
#include "tandem/IR/Webs.h"
#include "llvm/ADT/DenseMap.h"
#include <map>

namespace tandem {

/// Changes one source of some instructions in a region. Places count steps from
/// the region's start. Any subset of a region's rewrites may be applied.
struct OperandRewrite {
  struct User {
    uint32_t Place;
    uint8_t Port;
    /// Both factors are negated first.
    bool FlipsSigns = false;
  };

  /// In ascending order.
  llvm::SmallVector<User, 4> Users;
  /// Computes the new source, with the modifiers applied. It goes before the
  /// first user, unless it is hoisted.
  NodeId Helper = NoIndex;
  /// The step that the helper stands in for.
  uint32_t Replaced = NoIndex;
  bool IsHoisted = false;
  /// The rewrite gives half of a value's readers a copy of the other parity.
  /// Each of them that pairs also frees a reader of the original.
  bool PairsWithOthers = false;

  /// Makes \p N, which is \p U, read the helper's result.
  static void apply(Node &N, User U, Operand NewSource);
};

/// Rewrites that make compares write VCC, where selects can pair on it.
void sinkCompares(Program &P, const Region &R,
                  std::vector<OperandRewrite> &Found);

/// Finds operands that keep instructions from pairing and that a VGPR could
/// hold instead: a negated or absolute value, an SGPR or a constant.
class OperandCopier {
public:
  OperandCopier(Program &P, Webs &W, Hoister &Loops, int PressureLimit)
      : P(P), W(W), Loops(Loops), PressureLimit(PressureLimit) {}

  /// Adds to \p Found, which holds the sunk compares. \p Misses is by place. A
  /// value has one parity, so it can pair beside only half of a tuple's
  /// registers; \p WithTwins gives every second reader a twin, a second copy.
  void find(const Region &R, llvm::ArrayRef<MissReason> Misses, bool WithTwins,
            std::vector<OperandRewrite> &Found);

  bool isInPlace(const OperandRewrite &Hoisted) const {
    return InPlace.contains(Hoisted.Helper);
  }
  void accept(const Region &R, const OperandRewrite &Hoisted);

private:
  struct Value {
    Operand Source;
    bool Neg = false, Abs = false;
    /// The loop that it is invariant in, if any.
    uint32_t LoopIndex = NoIndex;
    /// Otherwise, how often the region has written the source so far.
    unsigned Version = 0;
    bool IsTwin = false;

    bool isPlainVgpr() const { return Source.isVgpr() && !Neg && !Abs; }
    auto tied() const {
      return std::tie(LoopIndex, Source.Kind, Source.Value, Neg, Abs, Version,
                      IsTwin);
    }
    bool operator<(const Value &Other) const { return tied() < Other.tied(); }
  };
  struct Option {
    Value Wanted;
    OperandRewrite::User User;
  };

  bool mayHelp(const Value &V, MissReason Obstacle) const;
  void addOptions(const Node &N, MissReason Obstacle, uint32_t Place,
                  uint32_t LoopIndex,
                  llvm::SmallVectorImpl<Option> &Options) const;
  std::map<Value, OperandRewrite>
  chooseValues(const Region &R, llvm::ArrayRef<MissReason> Misses,
               bool WithTwins, llvm::ArrayRef<OperandRewrite> SunkCompares);
  NodeId helperFor(const Value &V);

  Program &P;
  Webs &W;
  Hoister &Loops;
  int PressureLimit;
  llvm::DenseMap<uint64_t, unsigned> Versions;
  std::map<Value, NodeId> HoistedHelpers;
  llvm::DenseSet<NodeId> InPlace;
};

/// Applies, in each region, the rewrites that save issue slots in a trial.
void rewriteForPairs(Program &P, Webs &W, int PressureLimit);

} // namespace tandem

#endif // TANDEM_LIB_OPT_REWRITE_OPERANDREWRITES_H
