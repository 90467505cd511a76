//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Errors and warnings.
//===----------------------------------------------------------------------===//

#include "tandem/Support/Diagnostics.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"
#include <mutex>

using namespace llvm;

void tandem::reportError(LLVMContext &Context, const DiagnosticInfo &Error) {
  auto *Handler = const_cast<DiagnosticHandler *>(Context.getDiagHandlerPtr());
  Handler->HasErrors = true;
  if (Handler->handleDiagnostics(Error))
    return;
  sys::RunInterruptHandlers();
  Context.diagnose(Error);
}

void tandem::warn(const Function &F, const Twine &Message) {
  if (F.getParent()->getName() == TrialModuleName)
    return;
  // Full LTO generates code on several threads.
  static std::mutex Printing;
  std::lock_guard<std::mutex> Lock(Printing);
  WithColor::warning() << "tandem: in '" << F.getName() << "': " << Message
                       << '\n';
}

void tandem::reportError(const Function &F, const Twine &Message) {
  F.getContext().emitError("tandem: in '" + F.getName() + "': " + Message);
}

void tandem::reportOwnFault(const Function &F, const Twine &Message) {
  std::string Strict = sys::Process::GetEnv("TANDEM_STRICT").value_or("");
  std::string Full = Message.str() +
                     ". This is a fault in Tandem: please report it with this "
                     "message, the command line and the bitcode (-emit-llvm)";
  if (Strict.empty() || Strict == "0")
    warn(F, Full);
  else
    reportError(F, Full);
}
