//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The part of the shuffle rewrites that works on machine code.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_REWRITE_SHUFFLES_H
#define TANDEM_REWRITE_SHUFFLES_H

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace tandem {

inline constexpr char QuietShufflesName[] = "tandem-quiet-shuffles";

/// Removes the quieting of shuffled floats that are quiet already. \p MF must
/// be in SSA form. \returns whether it changed.
bool dropQuietingOfShuffles(llvm::MachineFunction &MF);

} // namespace tandem

#endif // TANDEM_REWRITE_SHUFFLES_H
