//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What a machine function's target is.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TARGET_MACHINETARGET_H
#define TANDEM_TARGET_MACHINETARGET_H

#include "tandem/Isa/TargetBindings.h"

namespace llvm {
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace tandem {

struct Chip;

const TargetBindings &bindingsOf(const llvm::MachineFunction &MF);
const Opcode &opcodeOf(const llvm::MachineInstr &MI);
OpSuffix suffixOf(const llvm::MachineInstr &MI);
/// One form of an opcode. Stops with an error if LLVM lacks it.
const llvm::MCInstrDesc &descOf(const llvm::MachineFunction &MF, OpId Id,
                                OpSuffix Suffix = OpSuffix::None);
/// Whether \p MI has exactly that form.
bool hasForm(const llvm::MachineInstr &MI, OpId Id,
             OpSuffix Suffix = OpSuffix::None);

/// The function's own processor, or null if it is not a gfx11 chip.
const Chip *chipOf(const llvm::MachineFunction &MF);

unsigned waveSizeOf(const llvm::MachineFunction &MF);

/// Whether the hardware starts the function: a kernel or a shader.
bool isEntryFunction(const llvm::MachineFunction &MF);

} // namespace tandem

#endif // TANDEM_TARGET_MACHINETARGET_H
