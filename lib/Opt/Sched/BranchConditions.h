//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps the condition of a branch where LLVM's last peephole looks for it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_SCHED_BRANCHCONDITIONS_H
#define TANDEM_LIB_OPT_SCHED_BRANCHCONDITIONS_H

#include "tandem/IR/Program.h"

namespace tandem {

/// Moves each `s_and vcc, exec, mask` that LLVM can fold down to its branch.
void sinkBranchConditions(Program &P);

} // namespace tandem

#endif // TANDEM_LIB_OPT_SCHED_BRANCHCONDITIONS_H
