//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Computes loop-invariant operands ahead of their loop.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_REWRITE_HOISTING_H
#define TANDEM_LIB_OPT_REWRITE_HOISTING_H

#include "tandem/IR/Region.h"
#include "llvm/ADT/DenseSet.h"

namespace tandem {

/// Knows what each loop writes, and how many registers it has to spare.
class Hoister {
public:
  Hoister(Program &P, llvm::ArrayRef<Region> Regions, int PressureLimit);

  /// Whether a VGPR could hold \p Source throughout the loop.
  bool isInvariant(uint32_t LoopIndex, Operand Source) const;
  int room(uint32_t LoopIndex) const { return Facts[LoopIndex].Room; }

  /// Reserves a register throughout the loop for the result of \p Helper.
  /// finish() puts the node into the preheader.
  void hoist(uint32_t LoopIndex, NodeId Helper);
  void finish();

private:
  struct LoopFacts {
    llvm::DenseSet<VgprId> WrittenVgprs;
    ScalarSet WrittenScalars;
    std::vector<uint32_t> Blocks;
    std::vector<NodeId> Helpers;
    int Room;
    bool AllowsHoisting = true;
  };

  void noteWrites(LoopFacts &Into, const Node &N);
  bool contains(uint32_t Outer, uint32_t Inner) const;

  Program &P;
  std::vector<LoopFacts> Facts;
};

} // namespace tandem

#endif // TANDEM_LIB_OPT_REWRITE_HOISTING_H
