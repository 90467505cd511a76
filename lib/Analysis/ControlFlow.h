//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The blocks and loops of a decoded function.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_CONTROLFLOW_H
#define TANDEM_LIB_ANALYSIS_CONTROLFLOW_H

#include "tandem/Object/CodeObject.h"

namespace tandem {

struct ControlFlow {
  static constexpr uint32_t None = ~0u;

  struct Block {
    /// Indices of instructions; End is one past the last.
    uint32_t Begin = 0, End = 0;
    /// Indices of blocks.
    uint32_t Fallthrough = None, Target = None;
    /// The innermost loop.
    uint32_t Loop = None;
    /// A branch on EXEC can skip it, so only some lanes may run it.
    bool IsDivergent = false;
  };

  struct Loop {
    uint32_t Header = 0;
    uint32_t Parent = None;
    unsigned Depth = 1;
    bool IsInnermost = true;
    /// It ends on a test of EXEC, so lanes leave at different times.
    bool IsDivergent = false;
    /// It runs once for each active lane.
    bool VisitsLanes = false;
    /// Its own blocks in order, without those of inner loops.
    std::vector<uint32_t> Blocks;
  };

  explicit ControlFlow(const DecodedFunction &F);

  bool contains(uint32_t LoopIndex, uint32_t BlockIndex) const;

  /// The reachable blocks in reverse post-order, which follows the layout
  /// where it can.
  std::vector<Block> Blocks;
  /// A loop comes before the one that holds it.
  std::vector<Loop> Loops;
  /// For each reachable call: an index into CodeObject::Functions, or None.
  std::vector<uint32_t> Callees;
  bool HasInvalidCode = false;

private:
  void findLoops();
  void classifyBranches(const DecodedFunction &F);
};

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_CONTROLFLOW_H
