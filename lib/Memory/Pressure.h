//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// How many VGPRs machine code in SSA form needs.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_MEMORY_PRESSURE_H
#define TANDEM_LIB_MEMORY_PRESSURE_H

#include "llvm/ADT/BitVector.h"
#include "llvm/CodeGen/MachineFunction.h"

namespace tandem {

/// 0 for a virtual register that is no VGPR.
int vgprsOf(llvm::Register Reg, const llvm::MachineFunction &MF);

/// The VGPRs that the function's attributes leave to the allocator.
int vgprBudget(const llvm::MachineFunction &MF);

/// The point with the most live VGPRs, in the present order of instructions.
struct PressurePeak {
  int Vgprs = 0;
  /// By the index of a virtual register.
  llvm::BitVector Live;
};
PressurePeak findPressurePeak(const llvm::MachineFunction &MF);

} // namespace tandem

#endif // TANDEM_LIB_MEMORY_PRESSURE_H
