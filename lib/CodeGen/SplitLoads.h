//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Splits a 128-bit LDS load into two of 64 bits.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_CODEGEN_SPLITLOADS_H
#define TANDEM_LIB_CODEGEN_SPLITLOADS_H

#include "Lifting.h"

namespace tandem {

/// Sets Node::IsSplittable.
void findSplittableLoads(LiftedFunction &F);

/// The instruction for \p Part, a node with PartOfLoad. It is in no block yet.
llvm::MachineInstr *buildPartOfLoad(llvm::MachineInstr &Whole,
                                    const Node &Part);

} // namespace tandem

#endif // TANDEM_LIB_CODEGEN_SPLITLOADS_H
