//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Checks that each instruction can be encoded with the operands that it has.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_ENCODING_H
#define TANDEM_LIB_VALIDATE_ENCODING_H

#include "TargetFacts.h"
#include "llvm/Support/Error.h"

namespace tandem::validate {

/// An instruction and its block, for messages.
std::string describe(const llvm::MachineInstr &MI);

/// Register classes, ties, early clobbers and the target's own verifier.
llvm::Error checkOperands(const llvm::MachineFunction &MF, TargetFacts &Target);

/// The VOPD rules and the interlock hazard.
llvm::Error checkPairs(const llvm::MachineFunction &MF, TargetFacts &Target);

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_ENCODING_H
