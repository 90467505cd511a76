//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Stops a wrong fold by hiding one of its inputs from LLVM.
///
/// A hidden value passes through an arithmetic fence, which no fold looks into.
/// Once the fold has had its turn the fence becomes a copy, so it leaves no
/// instruction behind.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REPAIR_HIDING_H
#define TANDEM_LIB_REPAIR_HIDING_H

#include "Repair.h"

namespace tandem {

/// Whether only SelectionDAG selects instructions. GlobalISel has other folds,
/// and cannot translate a fence.
bool usesSelectionDag(const llvm::TargetMachine &Target);

/// Hides an integer, a float or a vector of them from one user, until the end
/// of instruction selection. Needs usesSelectionDag().
void hide(llvm::Use &Operand);

/// Hides a virtual register from one user, until the last si-fold-operands.
void hide(llvm::MachineOperand &Operand);

/// \p V if the DAG of \p Block computes it, and null if it only reads it.
llvm::Instruction *computedIn(const llvm::BasicBlock &Block, llvm::Value *V);

} // namespace tandem

#endif // TANDEM_LIB_REPAIR_HIDING_H
