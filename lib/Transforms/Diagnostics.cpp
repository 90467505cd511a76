//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Errors from IR passes.
//===----------------------------------------------------------------------===//

#include "tandem/Transforms/Diagnostics.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Signals.h"

using namespace llvm;

void tandem::reportError(LLVMContext &Context, const DiagnosticInfo &Error) {
  auto *Handler = const_cast<DiagnosticHandler *>(Context.getDiagHandlerPtr());
  Handler->HasErrors = true;
  if (Handler->handleDiagnostics(Error))
    return;
  sys::RunInterruptHandlers();
  Context.diagnose(Error);
}
