//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Errors and warnings.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_SUPPORT_DIAGNOSTICS_H
#define TANDEM_SUPPORT_DIAGNOSTICS_H

#include "llvm/ADT/Twine.h"

namespace llvm {
class DiagnosticInfo;
class Function;
class LLVMContext;
} // namespace llvm

namespace tandem {

/// LLVMContext::diagnose for an error, except that opt, which exits on the
/// spot, does not leave its output file behind.
void reportError(llvm::LLVMContext &Context, const llvm::DiagnosticInfo &Error);
void reportError(const llvm::Function &F, const llvm::Twine &Message);

/// The name of a module that is compiled only to be costed. Its warnings would
/// repeat those of the real one.
inline constexpr llvm::StringLiteral TrialModuleName = "<tandem trial>";

/// Writes straight to standard error, so that -Werror cannot make it break a
/// build and -w cannot hide it.
void warn(const llvm::Function &F, const llvm::Twine &Message);

/// For a fault of Tandem's own that it has worked around: a warning, or an
/// error if TANDEM_STRICT is set, as it is in the tests and benchmarks.
void reportOwnFault(const llvm::Function &F, const llvm::Twine &Message);

} // namespace tandem

#endif // TANDEM_SUPPORT_DIAGNOSTICS_H
