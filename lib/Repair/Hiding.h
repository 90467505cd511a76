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
#include "tandem/Repair/Fences.h"

namespace tandem {

/// Hides a virtual register from one user, until the last si-fold-operands.
void hide(llvm::MachineOperand &Operand);

/// \p V if the DAG of \p Block computes it, and null if it only reads it.
llvm::Instruction *computedIn(const llvm::BasicBlock &Block, llvm::Value *V);

} // namespace tandem

#endif // TANDEM_LIB_REPAIR_HIDING_H
