//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Runs a compiler's command so that Tandem generates its gfx11 code, and the
/// compiler does everything else.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LAUNCHER_LAUNCHER_H
#define TANDEM_LAUNCHER_LAUNCHER_H

#include "tandem/Backend/Settings.h"

namespace tandem {

struct Launch {
  /// The compiler and its arguments.
  std::vector<std::string> Words;
  /// These must also be in the environment, for `tandem compile` to inherit.
  HookSettings Settings;
  /// The path of the tandem program, and the key of its build and settings.
  std::string Tandem, CacheKey;
};

/// The command's exit status, or nothing if Tandem has no part in the command
/// and the caller must run it as it is.
std::optional<int> launchCompiler(const Launch &Request);

} // namespace tandem

#endif // TANDEM_LAUNCHER_LAUNCHER_H
