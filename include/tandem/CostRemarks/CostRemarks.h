//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Remarks on what kernels cost in the model.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_COSTREMARKS_COSTREMARKS_H
#define TANDEM_COSTREMARKS_COSTREMARKS_H

#include "llvm/Support/raw_ostream.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace tandem {

class TrialCompiler;

inline constexpr char CostName[] = "tandem-cost";
inline constexpr char Fp64Name[] = "tandem-fp64";

/// One remark per kernel. Does nothing unless these remarks are on.
void remarkOnCosts(llvm::Module &M, TrialCompiler &Trials);

/// The modelled cost of each kernel and loop.
void printCosts(llvm::Module &M, TrialCompiler &Trials, llvm::raw_ostream &Out);

/// One remark per source line where float values take a detour through double.
/// Does nothing unless these remarks are on.
void remarkOnAccidentalFp64(llvm::Module &M, const llvm::TargetMachine &TM);

} // namespace tandem

#endif // TANDEM_COSTREMARKS_COSTREMARKS_H
