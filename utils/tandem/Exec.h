//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The environment in which tandem exec runs a program.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_EXEC_H
#define TANDEM_UTILS_TANDEM_EXEC_H

#include "tandem/Backend/Settings.h"

namespace tandem {

/// Puts the settings, the hooks and the keys of caches into the environment of
/// this process, for its children to inherit.
llvm::Error hookChildren(const HookSettings &Settings);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_EXEC_H
