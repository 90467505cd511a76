//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Writes a command's files, and keeps a slip from destroying the user's.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_OUTPUTFILES_H
#define TANDEM_UTILS_TANDEM_OUTPUTFILES_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem/UniqueID.h"
#include <functional>
#include <map>

namespace tandem {

struct OutputFile {
  /// The flag that named the file, for messages.
  std::string Flag;
  /// "-" is standard output.
  std::string Path;
  std::function<void(llvm::raw_ostream &)> Write;
  /// The file gets the new value of what was read from it.
  bool UpdatesInput = false;
};

/// Whether \p Path is "-", or another name of the same file or pipe.
bool isStandardOutput(llvm::StringRef Path);

/// Whether \p Path is a file of source text or IR, by its extension.
bool holdsSource(llvm::StringRef Path);

/// Whether \p Path holds source, assembly, IR or machine code, for any
/// processor.
bool holdsCode(llvm::StringRef Path);

/// The files that one command reads and writes.
class OutputFiles {
public:
  /// Protects \p Path, unless this command wrote it.
  void addInput(llvm::StringRef Path);

  /// Fails if a file cannot be written, or if that would destroy an input, code
  /// or an output that nothing has read. Call it before the work starts.
  llvm::Error check(llvm::ArrayRef<OutputFile> Files) const;

  /// Replaces all regular files or none, following links and keeping modes.
  /// FIFOs and devices are written directly.
  llvm::Error write(llvm::ArrayRef<OutputFile> Files);

private:
  llvm::Error checkOne(const OutputFile &File,
                       llvm::ArrayRef<OutputFile> Earlier) const;

  std::map<llvm::sys::fs::UniqueID, std::string> Inputs;
  /// By real path, the files that were written, and whether they were then
  /// read.
  llvm::StringMap<bool> WasRead;
};

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_OUTPUTFILES_H
