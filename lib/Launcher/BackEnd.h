//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Calls `tandem compile`, which holds the policy that all hooks share.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_LAUNCHER_BACKEND_H
#define TANDEM_LIB_LAUNCHER_BACKEND_H

#include "Workspace.h"
#include "tandem/Launcher/Launcher.h"

namespace tandem {

/// The status of a command that Tandem has failed.
constexpr int LaunchFailure = 2;

struct BackEndJob {
  /// Paths. Host is empty if the host's code is not at hand.
  std::string Ir, Host;
  /// What the user calls it: the source, or the link's output.
  std::string Name;
  bool IsAssembly = false;
  /// The flags of `tandem compile` for what lives outside the IR.
  std::vector<std::string> Flags;
};

struct BackEndResult {
  enum { UseTandem, UseHost, Failed } Verdict = Failed;
  /// The path of Tandem's code.
  std::string Code;
  std::string Messages;
};

BackEndResult runBackEnd(const Launch &Request, Workspace &Space,
                         const BackEndJob &Job);

/// Reports and logs that \p Name cannot go through Tandem, for a cause that
/// lies before the back end. Returns whether the host's code may be used.
bool declineJob(const Launch &Request, llvm::StringRef Name,
                const llvm::Twine &Cause);

/// Prints \p Problem, if any, and returns the exit status for it.
int statusOf(llvm::Error Problem);

} // namespace tandem

#endif // TANDEM_LIB_LAUNCHER_BACKEND_H
