//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Gives two values one VGPR, where that saves a copy or lets an FMA pair.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_REWRITE_COALESCING_H
#define TANDEM_LIB_OPT_REWRITE_COALESCING_H

#include "tandem/IR/Webs.h"

namespace tandem {

/// Removes copies, and lets an FMA or dot product overwrite its addend, which
/// is the only form that a pair has. \p EntrySlots follows the renaming.
/// VgprGroup::Original is no longer a valid assignment afterwards.
void coalesce(Program &P, const Webs &W,
              std::vector<std::vector<VgprId>> &EntryVgprs);

} // namespace tandem

#endif // TANDEM_LIB_OPT_REWRITE_COALESCING_H
