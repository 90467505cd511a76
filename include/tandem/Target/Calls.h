//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which functions an IR function calls.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TARGET_CALLS_H
#define TANDEM_TARGET_CALLS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class CallBase;
class Function;
class Instruction;
} // namespace llvm

namespace tandem {

/// clang emits the body of each OpenCL kernel a second time, as a callable
/// function with this prefix and the kernel's annotations.
inline constexpr llvm::StringLiteral KernelCopyPrefix = "__clang_ocl_kern_imp_";

/// The function that \p I names, through aliases. Null unless it is a direct
/// call.
llvm::Function *calleeOf(const llvm::Instruction &I);

/// The function that \p Call is sure to reach, through aliases. Null if the
/// call is indirect or the linker may replace its target's body.
llvm::Function *knownCallee(const llvm::CallBase &Call);

/// \p Root, then every function that it reaches by direct calls, declarations
/// included.
llvm::SetVector<llvm::Function *> reachableFunctions(llvm::Function &Root);

} // namespace tandem

#endif // TANDEM_TARGET_CALLS_H
