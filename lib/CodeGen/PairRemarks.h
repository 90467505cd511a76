//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Remarks on the pairs that were formed and missed.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_CODEGEN_PAIRREMARKS_H
#define TANDEM_LIB_CODEGEN_PAIRREMARKS_H

#include "Lifting.h"
#include "llvm/IR/DiagnosticInfo.h"

namespace tandem {

inline constexpr char PairPassName[] = "tandem-pair";
using NV = llvm::DiagnosticInfoOptimizationBase::Argument;

/// What LLVM's own pass had done.
struct StockPairs {
  unsigned Total = 0, Hazardous = 0;
};

using PendingRemarks =
    std::vector<std::unique_ptr<llvm::DiagnosticInfoOptimizationBase>>;

/// Call it between schedule() and lower(). The caller emits the remarks once it
/// knows that this version of the function is kept.
PendingRemarks remarksOnPairs(const LiftedFunction &F,
                              const PipelineResult &Result, StockPairs Stock,
                              const llvm::MachineLoopInfo &Loops);

/// Adds the remarks on what the option `memory` changed in \p MF.
void remarkOnMemory(const llvm::MachineFunction &MF, const MemoryChanges &Done,
                    PendingRemarks &Remarks);

} // namespace tandem

#endif // TANDEM_LIB_CODEGEN_PAIRREMARKS_H
