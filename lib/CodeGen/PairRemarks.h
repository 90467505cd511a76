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

namespace llvm {
class MachineOptimizationRemarkEmitter;
} // namespace llvm

namespace tandem {

inline constexpr char PairPassName[] = "tandem-pair";
using NV = llvm::DiagnosticInfoOptimizationBase::Argument;

/// What LLVM's own pass had done.
struct StockPairs {
  unsigned Total = 0, Hazardous = 0;
};

/// Call it between schedule() and lower().
void remarkOnPairs(const LiftedFunction &F, const ScheduleResult &Result,
                   StockPairs Stock, const llvm::MachineLoopInfo &Loops,
                   llvm::MachineOptimizationRemarkEmitter &Remarks);

} // namespace tandem

#endif // TANDEM_LIB_CODEGEN_PAIRREMARKS_H
