//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the kernel passes share to explain themselves.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_SUPPORT_REMARKS_H
#define TANDEM_SUPPORT_REMARKS_H

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Remarks/RemarkStreamer.h"
#include "llvm/Support/FormatVariadic.h"

namespace tandem {

inline bool isRemarkRecorded(llvm::LLVMContext &Context, llvm::StringRef Pass) {
  llvm::remarks::RemarkStreamer *Record = Context.getMainRemarkStreamer();
  return Record && Record->matchesFilter(Pass);
}

/// Some remarks cost a trial compilation, so passes ask first.
inline bool wantsMissedRemarks(llvm::LLVMContext &Context,
                               llvm::StringRef Pass) {
  return isRemarkRecorded(Context, Pass) ||
         Context.getDiagHandlerPtr()->isMissedOptRemarkEnabled(Pass);
}

inline bool wantsAnalysisRemarks(llvm::LLVMContext &Context,
                                 llvm::StringRef Pass) {
  return isRemarkRecorded(Context, Pass) ||
         Context.getDiagHandlerPtr()->isAnalysisRemarkEnabled(Pass);
}

/// The source line of \p At, or else of \p F.
inline llvm::DiagnosticLocation locationOf(const llvm::Function &F,
                                           const llvm::Instruction *At) {
  if (At && At->getDebugLoc() && At->getDebugLoc().getLine())
    return At->getDebugLoc();
  return F.getSubprogram();
}

/// Starts a remark with the name of \p F. It lies at \p At, or else at \p F.
template <typename Remark>
Remark remarkOn(const char *Pass, llvm::StringRef Name, const llvm::Function &F,
                const llvm::Instruction *At = nullptr) {
  Remark Result(Pass, Name, locationOf(F, At), &F.getEntryBlock());
  Result << llvm::DiagnosticInfoOptimizationBase::Argument("Function",
                                                           F.getName());
  return Result;
}

inline llvm::DiagnosticInfoOptimizationBase::Argument
figure(llvm::StringRef Key, double Value, const char *Format = "{0:F2}") {
  return {Key, llvm::formatv(Format, Value).str()};
}

} // namespace tandem

#endif // TANDEM_SUPPORT_REMARKS_H
