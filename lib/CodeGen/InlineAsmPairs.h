//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Checks the pairs that the user wrote in inline assembly.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_CODEGEN_INLINEASMPAIRS_H
#define TANDEM_LIB_CODEGEN_INLINEASMPAIRS_H

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace tandem {

struct Chip;

/// Warns of each hazardous pair. Inline assembly is never changed.
void warnOfInlineAsmPairs(const llvm::MachineFunction &MF, const Chip &Target);

} // namespace tandem

#endif // TANDEM_LIB_CODEGEN_INLINEASMPAIRS_H
