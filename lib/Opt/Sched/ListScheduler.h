//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Orders instructions and pairs for time.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_SCHED_LISTSCHEDULER_H
#define TANDEM_LIB_OPT_SCHED_LISTSCHEDULER_H

#include "DependenceGraph.h"
#include "tandem/Model/Scoreboard.h"

namespace tandem {

/// A top-down list scheduler. Pairs and clauses stay whole.
class ListScheduler {
public:
  explicit ListScheduler(Program &P) : P(P), G(P) {}

  /// Before registers are chosen, while the order is still free: takes what
  /// stalls least, then what has the longest latency behind it.
  void hideLatency(const Region &R, int PressureLimit);

  /// After registers are chosen: steps the model's scoreboard, and leaves the
  /// present order and spellings only for what issues sooner or reads its
  /// operands faster. Keeps the result if the model prefers it.
  void smoothIssue(const Region &R);

private:
  /// One legal way to issue a cluster.
  struct Variant {
    Inst I;
    uint8_t PairForms[2];
  };

  void measureHeights();
  void addVariants(uint32_t U);
  llvm::ArrayRef<Variant> variants(uint32_t U) const {
    return {Variants.data() + FirstVariant[U],
            Variants.data() + FirstVariant[U + 1]};
  }
  std::pair<uint32_t, const Variant *> pickSmoothest(const Scoreboard &Board);

  Program &P;
  DependenceGraph G;
  ReadyList W;
  std::vector<Step> Order;
  std::vector<unsigned> Heights, Intervals, ReadyAt;
  std::vector<Variant> Variants;
  std::vector<uint32_t> FirstVariant;
};

} // namespace tandem

#endif // TANDEM_LIB_OPT_SCHED_LISTSCHEDULER_H
