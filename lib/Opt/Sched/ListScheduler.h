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

  /// For virtual VGPRs. Prefers the instruction that stalls least, and then the
  /// one with the longest path of latencies to the region's end.
  void hideLatency(const Region &R, int PressureLimit);

  /// For physical VGPRs. Runs the model's scoreboard, and departs from the
  /// present order and forms only where that issues sooner or avoids a bank
  /// conflict. Keeps the result if the model prefers it.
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
