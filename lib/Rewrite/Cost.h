//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What IR instructions cost on the VALU, in the model's cycles for wave32.
///
/// This is an estimate from before instruction selection. It knows the common
/// folds, and counts an instruction that can be half of a pair as cheaper.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REWRITE_COST_H
#define TANDEM_LIB_REWRITE_COST_H

#include "tandem/Model/Timing.h"
#include "llvm/IR/Instruction.h"

namespace tandem {

/// For an instruction whose lanes differ.
Cycles valuCycles(const llvm::Instruction &I);

} // namespace tandem

#endif // TANDEM_LIB_REWRITE_COST_H
