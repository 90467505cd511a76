//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the loops of a kernel, and how many trips a launch made through each.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_EQUIV_LOOPS_H
#define TANDEM_LIB_EQUIV_LOOPS_H

#include "tandem/Emulator/Wave.h"

namespace tandem::emu {

struct KernelLoop {
  const BoundInst *Header;
  /// The instructions that branch or fall back to the header.
  llvm::SmallVector<const BoundInst *, 1> Latches;

  /// The mean trips of a wave that enters the loop, or 0 if none does.
  double tripsIn(const Dispatch &Launch) const;
};

/// \p Kernel, and the functions that it calls directly or through others.
std::vector<const DecodedFunction *>
reachableFunctions(const CodeObject &Object, const DecodedFunction &Kernel);

/// The loops of reachableFunctions.
std::vector<KernelLoop> findLoops(BoundCode &Code,
                                  const DecodedFunction &Kernel);

} // namespace tandem::emu

#endif // TANDEM_LIB_EQUIV_LOOPS_H
