//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds where lanes come back on without an edge that leads them there:
///
///   bb.0: v0 = ...; s0 = s_and_saveexec s1; s_cbranch_execz bb.2
///   bb.1: v0 = ...; exec = s_or exec, s0; store v0; s_endpgm
///   bb.2:           exec = s_or exec, s0; store v0; s_endpgm
///
/// LLVM has copied bb.2 into bb.1. Lanes that skip the `if` come back on there
/// too, and store the v0 of bb.0. Renaming v0 in bb.1 alone is right along
/// every edge, and wrong for them. So v0 is pinned: at both restores, it must
/// hold the same value in both versions.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_EXECRESTORES_H
#define TANDEM_LIB_VALIDATE_EXECRESTORES_H

#include "TargetFacts.h"
#include <map>

namespace tandem::validate {

/// The VGPRs that are pinned at writes to EXEC. The key is the block's number
/// and the count of earlier such writes in it.
using ExecRestores = std::map<std::pair<int, unsigned>, std::bitset<256>>;

ExecRestores findExecRestores(const llvm::MachineFunction &MF,
                              TargetFacts &Target);

/// By an explicit or implicit operand.
bool writesExec(const llvm::MachineInstr &MI, TargetFacts &Target);

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_EXECRESTORES_H
