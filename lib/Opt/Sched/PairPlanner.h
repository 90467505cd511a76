//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Chooses the pairs of a region.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_SCHED_PAIRPLANNER_H
#define TANDEM_LIB_OPT_SCHED_PAIRPLANNER_H

#include "PairSearch.h"
#include <random>

namespace tandem {

/// Requires the parities of each pair in \p Steps, in any form that agrees with
/// \p Parities, and splits the pairs that have none. Returns how many are left.
size_t adoptPairs(const Program &P, ParityClasses &Parities,
                  llvm::MutableArrayRef<Step> Steps);

/// A list scheduler that looks only at pairs. It issues whatever cannot pair as
/// soon as it can. Then it takes the instruction with the longest chain of
/// pairable successors, and the best partner whose parities can still be met. A
/// greedy choice can block later pairs, so it tries again with noise in the
/// priorities, and searches a small region in full.
class PairPlanner {
public:
  enum class Effort : uint8_t { Quick, Thorough };

  /// \p Misses receives, by node, why it stayed alone.
  PairPlanner(Program &P, ParityClasses &Parities,
              std::vector<MissReason> &Misses)
      : P(P), Parities(Parities), Misses(Misses), G(P) {}

  /// Reorders and pairs \p R, and records the parities that this needs. Keeps
  /// its order unless another gives more pairs.
  void plan(const Region &R, int PressureLimit, Effort How);

private:
  struct Choice {
    uint32_t Partner = NoIndex;
    uint8_t FirstForm = 0, SecondForm = 0;
    int Score = 0;
    MissReason Reason = MissReason::NoPartner;
  };
  struct Plan {
    std::vector<Step> Steps;
    std::vector<std::pair<NodeId, MissReason>> Misses;
    size_t NumPairs = 0, NumMerges = 0;
  };

  bool isPairable(uint32_t U) const { return !Forms[U].Halves.empty(); }
  unsigned prepare(const Region &R);
  void setPriorities(unsigned Attempt);
  void issueAlone(uint32_t U);
  void issuePair(const Match &M);
  void issueUnpairable();
  void collectCandidates();
  void consider(uint32_t First, uint32_t Second, Choice &Best);
  Choice choosePartner(uint32_t First);
  void issueNext();
  bool issueWanted(llvm::ArrayRef<Match> Wanted);
  void attempt(unsigned Number, llvm::ArrayRef<Match> Wanted);

  Program &P;
  ParityClasses &Parities;
  std::vector<MissReason> &Misses;
  DependenceGraph G;
  ReadyList W;
  std::minstd_rand Random;
  int Limit = 0, MemoryLimit = 0;
  std::vector<PairForms> Forms;
  std::vector<int> Heights, Priorities;
  llvm::SmallVector<uint32_t, 32> Candidates;
  Plan Current, Best;
};

} // namespace tandem

#endif // TANDEM_LIB_OPT_SCHED_PAIRPLANNER_H
