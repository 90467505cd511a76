//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Hides a value from the folds of instruction selection, behind an arithmetic
/// fence that leaves no instruction behind.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_REPAIR_FENCES_H
#define TANDEM_REPAIR_FENCES_H

namespace llvm {
class TargetMachine;
class Use;
} // namespace llvm

namespace tandem {

/// Whether only SelectionDAG selects instructions. GlobalISel has other folds,
/// and cannot translate a fence.
bool usesSelectionDag(const llvm::TargetMachine &Target);

/// Hides an integer, a float or a vector of them from one user, until the end
/// of instruction selection. Needs usesSelectionDag().
void hide(llvm::Use &Operand);

} // namespace tandem

#endif // TANDEM_REPAIR_FENCES_H
