//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Searches a small region for the most pairs.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_SCHED_PAIRSEARCH_H
#define TANDEM_LIB_OPT_SCHED_PAIRSEARCH_H

#include "DependenceGraph.h"
#include "tandem/IR/PairForms.h"
#include "tandem/IR/Parity.h"

namespace tandem {

struct Match {
  /// Clusters. If one overwrites what the other reads, it is the second.
  uint32_t First, Second;
  uint8_t FirstForm, SecondForm;
};

/// The largest set of pairs that some order and \p Parities allow, whatever the
/// register pressure. Empty if the region has too many pairable instructions,
/// or if no set with more than \p ToBeat pairs turns up within the budget.
/// \p Forms is by cluster, and \p Parities is left as it was.
std::vector<Match> searchPairs(const DependenceGraph &G,
                               llvm::ArrayRef<PairForms> Forms,
                               ParityClasses &Parities, unsigned ToBeat);

} // namespace tandem

#endif // TANDEM_LIB_OPT_SCHED_PAIRSEARCH_H
