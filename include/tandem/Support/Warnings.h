//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Warnings that a result may be wrong, or that Tandem has a fault.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_SUPPORT_WARNINGS_H
#define TANDEM_SUPPORT_WARNINGS_H

#include "llvm/ADT/Twine.h"

namespace llvm {
class Function;
} // namespace llvm

namespace tandem {

/// The name of a module that is compiled only to be costed. Its warnings would
/// repeat those of the real one.
inline constexpr llvm::StringLiteral TrialModuleName = "<tandem trial>";

/// Writes straight to standard error, so that -Werror cannot make it break a
/// build and -w cannot hide it.
void warn(const llvm::Function &F, const llvm::Twine &Message);

void reportError(const llvm::Function &F, const llvm::Twine &Message);

/// For a fault of Tandem's own that it has worked around: a warning, or an
/// error if TANDEM_STRICT is set, as it is in the tests and benchmarks.
void reportOwnFault(const llvm::Function &F, const llvm::Twine &Message);

} // namespace tandem

#endif // TANDEM_SUPPORT_WARNINGS_H
