//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which way a wave goes where its values do not decide that: to the side of a
/// uniform branch with the most work, and to one exit of an open loop.
///
/// LLVM often turns a branch into a flag that a later branch tests, so the
/// longest path in the graph may be one that no wave can take. The search
/// therefore runs the scalar instructions along each path. Paths that reach a
/// block with the same flags share the rest of it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_OUTLOOK_H
#define TANDEM_LIB_ANALYSIS_OUTLOOK_H

#include "ControlFlow.h"
#include "Values.h"
#include <bitset>
#include <map>

namespace tandem {

class Outlook {
public:
  using SgprSet = std::bitset<sreg::Count>;
  struct Choice {
    /// With MayLeaveLoop, it is the side that stays.
    bool Jumps, MayLeaveLoop;
  };

  Outlook(const DecodedFunction &F, const ControlFlow &Flow);

  /// For the undecided branch that ends \p Block. The first wave to reach it
  /// chooses for all. \p Values are left as they were.
  Choice choose(uint32_t Block, WaveValues &Values);

  double work(uint32_t Block) const { return Work[Block]; }
  /// The block at which \p Loop is left if it is open.
  uint32_t exitOf(uint32_t Loop) const { return Exits[Loop]; }
  const SgprSet &written(uint32_t Loop) const { return Written[Loop]; }

private:
  /// The longest path from some point to the end of the function.
  struct Rest {
    double Work = 0;
    /// Every path leaves the current loop before its next iteration.
    bool LeavesLoop = false;
  };
  /// A block, and the number and value of each of its flags that is known.
  using State = std::vector<uint32_t>;

  void measureRemainders();
  void findFlags();
  State stateAt(uint32_t Block, const WaveValues &Values) const;
  Rest restInGraph(uint32_t From, uint32_t Next, uint32_t Loop) const;
  std::optional<bool> run(uint32_t Block, WaveValues &Values);
  Rest follow(uint32_t From, uint32_t Next, WaveValues &Values, unsigned Forks);

  const DecodedFunction &F;
  const ControlFlow &Flow;
  /// For each block: its work, that of the longest path in the graph from it,
  /// and the SGPRs on which the branches from there on depend.
  std::vector<double> Work, Remaining;
  std::vector<SgprSet> Flags;
  std::vector<std::optional<Choice>> Choices;
  /// For each loop.
  std::vector<uint32_t> Exits;
  std::vector<SgprSet> Written;
  std::map<State, Rest> Known;
  int64_t StepsLeft = 0;
};

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_OUTLOOK_H
