//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the repairs of machine code share.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REPAIR_MACHINEINSTRS_H
#define TANDEM_LIB_REPAIR_MACHINEINSTRS_H

#include "tandem/Target/MachineTarget.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

namespace tandem {

/// Whether \p MI may access memory that another work-item can write or, for a
/// store, read. Private memory and memory that stays constant do not count.
bool accessesSharedMemory(const llvm::MachineInstr &MI);

/// Without their modifiers, and without an operand tied to the result.
llvm::SmallVector<llvm::MachineOperand *, 3> sourcesOf(llvm::MachineInstr &MI);

/// Starts a v_mov_b32 into a new VGPR before \p User.
llvm::MachineInstrBuilder buildMove(llvm::MachineInstr &User,
                                    OpSuffix Suffix = OpSuffix::E32);

/// Passes a constant or scalar source through a new VGPR.
void moveToVgpr(llvm::MachineOperand &Source);

} // namespace tandem

#endif // TANDEM_LIB_REPAIR_MACHINEINSTRS_H
