//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the other files of the install or build tree that this program is part
/// of.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_INSTALLATION_H
#define TANDEM_UTILS_TANDEM_INSTALLATION_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace tandem {

/// The absolute path of this program.
std::string programPath();

/// The folder of libraries, if it holds \p File.
llvm::Expected<std::string> findLibraryFolder(llvm::StringRef File);

/// The folder of headers, if it holds \p File.
llvm::Expected<std::string> findIncludeFolder(llvm::StringRef File);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_INSTALLATION_H
