//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the restores of EXEC that exist in several copies.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_RESTORES_H
#define TANDEM_LIB_VALIDATE_RESTORES_H

#include "Machine.h"
#include <map>

namespace llvm {
class MachineInstr;
} // namespace llvm

namespace tandem::validate {

/// By block number and by the count of earlier writes to EXEC in that block.
using CopiedRestores = std::map<std::pair<int, unsigned>, std::bitset<256>>;

/// Lanes that skip an `if` follow an edge to one restore, but may come back on
/// at any copy of it. So the VGPRs that are live at one copy, which this
/// returns, must hold the same values in both versions at all of them.
CopiedRestores findCopiedRestores(const llvm::MachineFunction &MF,
                                  Machine &Target);

/// By an explicit or implicit operand.
bool writesExec(const llvm::MachineInstr &MI, Machine &Target);

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_RESTORES_H
