//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Small changes to a program that several rewrites need.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_EDITING_H
#define TANDEM_IR_EDITING_H

#include "tandem/IR/PairForms.h"
#include "tandem/IR/Region.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace tandem {

/// How many of \p Operands cover the VGPR.
unsigned countVgpr(llvm::ArrayRef<Operand> Operands, VgprId S);

/// Whether one writes a register that the other reads or writes.
bool mustKeepOrder(const Node &A, const Node &B);

/// Whether \p N moves one VGPR to another.
bool isCopy(const Node &N);

/// Moves the first step, and those that depend on it, behind the last other one
/// for which \p MustPrecede holds. Changes nothing and returns false if such a
/// step depends on the first, or if a memory access would move or lose its
/// clause.
bool sinkFirst(const Program &P, llvm::MutableArrayRef<Step> Steps,
               llvm::function_ref<bool(Step)> MustPrecede);

void renameVgprs(Program &P, llvm::function_ref<VgprId(VgprId)> NewName);

/// Splits all pairs while it lives, so that steps can be moved one by one. Then
/// it joins those whose halves are still neighbours.
class PairKeeper {
public:
  explicit PairKeeper(Program &P);
  PairKeeper(const PairKeeper &) = delete;
  ~PairKeeper();

private:
  Program &P;
  std::vector<NodeId> Partner;
};

} // namespace tandem

#endif // TANDEM_IR_EDITING_H
