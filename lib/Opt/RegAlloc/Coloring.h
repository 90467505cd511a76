//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Chooses a physical register for each virtual VGPR.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_REGALLOC_COLORING_H
#define TANDEM_LIB_OPT_REGALLOC_COLORING_H

#include "tandem/IR/Parity.h"

namespace tandem {

/// Registers from Program::Usable that give the pairs their parities and spread
/// operands over the banks, as far as there is room. Empty if the values do not
/// fit at all.
VgprAssignment chooseRegisters(const Program &P, const Webs &W,
                               const ParityClasses &Parities);

/// The same for a program that still has LLVM's order. It starts from LLVM's
/// registers and moves one group at a time, so it cannot fail.
VgprAssignment improveRegisters(const Program &P, const Webs &W,
                                const ParityClasses &Parities);

/// For a program whose order has changed since it got \p Old. If it can, it
/// moves only the groups that now meet another. Empty if the values do not fit.
/// \p IsFromLlvm says that \p Old came from improveRegisters().
VgprAssignment repairRegisters(const Program &P, const Webs &W,
                               const ParityClasses &Parities,
                               const VgprAssignment &Old, bool IsFromLlvm);

} // namespace tandem

#endif // TANDEM_LIB_OPT_REGALLOC_COLORING_H
