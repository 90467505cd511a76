//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Splits a `clang -cc1` job that generates gfx11 code: clang runs the front
/// end and the optimiser, and Tandem generates the code.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_LAUNCHER_COMPILESTEP_H
#define TANDEM_LIB_LAUNCHER_COMPILESTEP_H

#include "BackEnd.h"

namespace tandem {

bool generatesGfx11Code(const Invocation &Job);

/// Writes the output of \p Job, and returns its exit status. \p Assembler is
/// the job that assembles that output, if any; it is done here too.
int runCompileStep(const Launch &Request, Workspace &Space,
                   const Invocation &Job, const Invocation *Assembler);

} // namespace tandem

#endif // TANDEM_LIB_LAUNCHER_COMPILESTEP_H
