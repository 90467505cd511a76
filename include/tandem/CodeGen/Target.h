//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which machine functions Tandem works on.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_CODEGEN_TARGET_H
#define TANDEM_CODEGEN_TARGET_H

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace tandem {

struct Chip;

/// The function's own processor, or null if it is not a gfx11 chip.
const Chip *chipOf(const llvm::MachineFunction &MF);

unsigned waveSizeOf(const llvm::MachineFunction &MF);

/// Whether the hardware starts the function: a kernel or a shader.
bool isEntryFunction(const llvm::MachineFunction &MF);

} // namespace tandem

#endif // TANDEM_CODEGEN_TARGET_H
