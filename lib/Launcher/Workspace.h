//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The temporary folder of one launch, and the programs that run in it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_LAUNCHER_WORKSPACE_H
#define TANDEM_LIB_LAUNCHER_WORKSPACE_H

#include "Invocation.h"
#include "tandem/Backend/Record.h"
#include "llvm/ADT/Twine.h"
#include <memory>

namespace tandem {

struct Finished {
  int Status = 0;
  /// Its standard output and standard error, where they were captured.
  std::string Output, Messages;
};

/// While one exists, a signal that would end this process ends the running
/// child instead. It takes effect here once the folder is removed.
class Workspace {
public:
  static llvm::Expected<std::unique_ptr<Workspace>> create();
  ~Workspace();
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;

  llvm::StringRef folder() const { return Folder; }
  /// A path in the folder that no call has returned before.
  std::string newPath(const llvm::Twine &Name);

  /// Writes a program \p Name into the folder, which runs \p Start with its own
  /// arguments added, and returns its path.
  llvm::Expected<std::string> writeScript(llvm::StringRef Name,
                                          const Invocation &Start);

  /// Runs a program with this process's standard streams.
  int run(const Invocation &Program);
  /// The same, but holds back its standard error.
  Finished runHoldingMessages(const Invocation &Program);
  /// Runs a program with no input, and captures all that it prints.
  Finished query(const Invocation &Program);

  static bool isInterrupted();

private:
  explicit Workspace(std::string Folder);
  Finished execute(const Invocation &Program, bool HoldMessages, bool IsQuery);

  std::string Folder;
  unsigned NumPaths = 0;
};

/// The file's bytes, or nothing if it cannot be read.
std::string contentsOf(const llvm::Twine &Path);

/// Sets an environment variable, and restores it at the end of the scope.
class ScopedVariable {
public:
  ScopedVariable(const char *Name, const llvm::Twine &Value);
  ~ScopedVariable();
  ScopedVariable(const ScopedVariable &) = delete;
  ScopedVariable &operator=(const ScopedVariable &) = delete;

private:
  const char *Name;
  std::optional<std::string> Old;
};

} // namespace tandem

#endif // TANDEM_LIB_LAUNCHER_WORKSPACE_H
