//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What a compile leaves for the user to look at: a line of the log, and both
/// versions of the code.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_BACKEND_RECORD_H
#define TANDEM_BACKEND_RECORD_H

#include "tandem/Backend/Policy.h"

namespace tandem {

/// The record as one line of JSON, with its line break.
std::string formatRecord(const CompileJob &Job, const HookSettings &Settings,
                         const CompileResult &Result);

/// Safe while other processes append to the same file.
llvm::Error appendToLog(llvm::StringRef Path, llvm::StringRef Record);

/// Writes the versions that exist to \p Folder /host and \p Folder /tandem, and
/// adds their name to the result's facts.
llvm::Error keepVersions(llvm::StringRef Folder, const CompileJob &Job,
                         CompileResult &Result);

/// Writes a regular file whole or not at all. "-", a pipe and a device are
/// written to, not replaced.
llvm::Error writeContents(llvm::StringRef Path, llvm::StringRef Bytes);

} // namespace tandem

#endif // TANDEM_BACKEND_RECORD_H
