//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Rewrites that make instructions pairable at a price.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_SCHEDULE_REWRITES_H
#define TANDEM_LIB_SCHEDULE_REWRITES_H

#include "Hoisting.h"
#include "Webs.h"
#include "llvm/ADT/DenseMap.h"
#include <map>

namespace tandem {

/// Changes one source of some instructions in a region. Places count steps from
/// the region's start. Any subset of a region's rewrites may be applied.
struct Rewrite {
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
  NodeId Helper = Nothing;
  /// The step that the helper stands in for.
  uint32_t Replaced = Nothing;
  bool IsHoisted = false;
  /// Each user that pairs takes along one that kept the old source.
  bool PairsWithOthers = false;

  /// Makes \p N, which is \p U, read the helper's result.
  static void apply(Node &N, User U, Operand NewSource);
};

/// Rewrites that make compares write VCC, where selects can pair on it.
void steerConditions(Program &P, const Region &R, std::vector<Rewrite> &Found);

/// Finds operands that keep instructions from pairing and that a VGPR could
/// hold instead: a negated or absolute value, an SGPR or a constant.
class OperandCopier {
public:
  OperandCopier(Program &P, Webs &W, Hoister &Loops, int PressureLimit)
      : P(P), W(W), Loops(Loops), PressureLimit(PressureLimit) {}

  /// \p Found holds the steered conditions. \p Misses is by place. A shared
  /// value has one parity, which suits only half of a tuple; \p WithTwins gives
  /// every second reader a second copy.
  void find(const Region &R, llvm::ArrayRef<Miss> Misses, bool WithTwins,
            std::vector<Rewrite> &Found);

  bool isInPlace(const Rewrite &Hoisted) const {
    return InPlace.contains(Hoisted.Helper);
  }
  void accept(const Region &R, const Rewrite &Hoisted);

private:
  struct Value {
    Operand Source;
    bool Neg = false, Abs = false;
    /// The loop that it is invariant in, if any.
    uint32_t LoopIndex = Nothing;
    /// Otherwise, the writes to the source so far.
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
    Rewrite::User User;
  };

  bool mayHelp(const Value &V, Miss Obstacle) const;
  void addOptions(const Node &N, Miss Obstacle, uint32_t Place,
                  uint32_t LoopIndex,
                  llvm::SmallVectorImpl<Option> &Options) const;
  std::map<Value, Rewrite> chooseValues(const Region &R,
                                        llvm::ArrayRef<Miss> Misses,
                                        bool WithTwins,
                                        llvm::ArrayRef<Rewrite> Steered);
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

#endif // TANDEM_LIB_SCHEDULE_REWRITES_H
