//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A few lines of assembly can ask for endless text or data in many ways, and
/// LLVM's assembler cannot be interrupted. So it runs in a child process, where
/// the operating system holds it to one budget of memory and time.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OBJECT_BUDGET_H
#define TANDEM_LIB_OBJECT_BUDGET_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace tandem {

/// Runs \p Work in a child process, and returns the bytes that it made. The
/// budget grows with \p InputBytes. Fails if the child exceeds it or crashes.
llvm::Expected<std::string>
runWithinBudget(uint64_t InputBytes, llvm::function_ref<std::string()> Work);

/// Ends the child at once, as if its work had returned \p Result.
[[noreturn]] void finishWork(llvm::StringRef Result);

} // namespace tandem

#endif // TANDEM_LIB_OBJECT_BUDGET_H
