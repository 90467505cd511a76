//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Under -fgpu-rdc, offload LTO and the new offload driver, lld generates the
/// code. The driver then runs as usual, but finds `tandem cc lld` in lld's
/// place.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_LAUNCHER_LINKSTEP_H
#define TANDEM_LIB_LAUNCHER_LINKSTEP_H

#include "BackEnd.h"
#include "DriverPlan.h"

namespace tandem {

bool isLld(const Invocation &Job);
/// Whether this job is the linker wrapper, and may start lld for a gfx11 chip.
bool wrapsGfx11Link(const Invocation &Job);
/// Whether this lld job is for a gfx11 chip.
bool linksGfx11Code(const Invocation &Job);

/// Runs \p Driver with Tandem in place of the lld that \p Plan would use.
llvm::Expected<int> runDriverWithLinkStep(const Launch &Request,
                                          Workspace &Space, Invocation Driver,
                                          const DriverPlan &Plan);

/// Does the lld job \p Link, and returns its exit status.
int runLinkStep(const Launch &Request, Workspace &Space,
                const Invocation &Link);

} // namespace tandem

#endif // TANDEM_LIB_LAUNCHER_LINKSTEP_H
