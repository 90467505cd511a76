//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Errors from IR passes.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TRANSFORMS_DIAGNOSTICS_H
#define TANDEM_TRANSFORMS_DIAGNOSTICS_H

namespace llvm {
class DiagnosticInfo;
class LLVMContext;
} // namespace llvm

namespace tandem {

/// LLVMContext::diagnose for an error, except that opt, which exits on the
/// spot, does not leave its output file behind.
void reportError(llvm::LLVMContext &Context, const llvm::DiagnosticInfo &Error);

} // namespace tandem

#endif // TANDEM_TRANSFORMS_DIAGNOSTICS_H
