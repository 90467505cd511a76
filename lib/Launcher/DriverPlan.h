//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The jobs that clang's driver would run for a command, as `-###` prints them.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_LAUNCHER_DRIVERPLAN_H
#define TANDEM_LIB_LAUNCHER_DRIVERPLAN_H

#include "Workspace.h"

namespace tandem {

struct DriverPlan {
  /// Their temporary files are in the workspace.
  std::vector<Invocation> Jobs;
  /// Clang's major version, or 0 for another compiler.
  unsigned Version = 0;
  /// What the driver prints under -v alone, and what it always prints.
  std::string Banner, Diagnostics;
};

/// An error means that the driver refuses the command, or is none that knows
/// `-###`.
llvm::Expected<DriverPlan> askDriver(Workspace &Space, Invocation Command);

} // namespace tandem

#endif // TANDEM_LIB_LAUNCHER_DRIVERPLAN_H
