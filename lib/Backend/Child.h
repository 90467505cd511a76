//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Runs work that may crash or hang in a process of its own.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_BACKEND_CHILD_H
#define TANDEM_LIB_BACKEND_CHILD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include <string>

namespace tandem {

/// A file in memory that child processes inherit. However they end, it leaves
/// nothing on disk.
class MemoryFile {
public:
  MemoryFile();
  ~MemoryFile();
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;

  int descriptor() const { return Descriptor; }
  /// A name by which this process and its children can open it.
  std::string path() const;
  void assign(llvm::StringRef Bytes);
  std::string contents() const;

private:
  int Descriptor;
};

struct ChildOutcome {
  enum { Done, Failed, Crashed, TimedOut } End = Done;
  /// The cause, unless it is Done.
  std::string Failure;
  /// Its standard output and standard error.
  std::string Printed;
};

/// Runs \p Work in a fork of this process for at most \p Seconds, or without a
/// limit if that is 0. A fatal error of LLVM counts as an error of the work.
ChildOutcome runInChild(double Seconds, llvm::function_ref<llvm::Error()> Work);

} // namespace tandem

#endif // TANDEM_LIB_BACKEND_CHILD_H
