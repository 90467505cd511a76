//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads and sets the wave size of IR functions.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TARGET_FUNCTIONTARGET_H
#define TANDEM_TARGET_FUNCTIONTARGET_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/PassManager.h"
#include <optional>

namespace llvm {
class Instruction;
class TargetMachine;
} // namespace llvm

namespace tandem {

struct Chip;

// In all of these, \p TM stands in for attributes that a function lacks. It is
// null in opt, which writes its -mcpu and -mattr into every function.

/// Null unless \p F is compiled for gfx11.
const Chip *chipOf(const llvm::Function &F, const llvm::TargetMachine *TM);

/// The size that the target features of \p F ask for, if any.
std::optional<unsigned> namedWaveSize(const llvm::Function &F,
                                      const llvm::TargetMachine *TM);

/// The size that a gfx11 function is compiled for.
unsigned waveSizeOf(const llvm::Function &F, const llvm::TargetMachine *TM);

/// Changes \p F alone. Call matchCalleeWaveSizes() afterwards.
void setWaveSize(llvm::Function &F, unsigned Size,
                 const llvm::TargetMachine *TM);

/// Whether \p I is one of the two mbcnt that give the lane number.
bool isPartOfLaneNumber(const llvm::Instruction &I);

/// Moves \p Kernel to the other size. Each wavefrontsize() that it reaches
/// keeps its value, and on the way to wave64 so does its own lane number. Call
/// matchCalleeWaveSizes() afterwards.
void switchWaveSize(llvm::Function &Kernel, const llvm::TargetMachine *TM);

/// Makes every direct call stay within one wave size, by cloning the callees
/// that have the other size. A callee that cannot be cloned is an error. Calls
/// from other targets, from functions under `off` and from those that \p Skip
/// accepts are left alone. Originals that lose their last use are erased.
/// \returns whether the module changed.
bool matchCalleeWaveSizes(
    llvm::Module &M, const llvm::TargetMachine *TM,
    llvm::function_ref<bool(const llvm::Function &)> Skip = nullptr);

/// Offers UniformityInfoAnalysis to a pass that seldom needs it. To require it
/// from the pipeline would slow down every function.
llvm::FunctionAnalysisManager uniformityAnalyses(const llvm::TargetMachine &TM);

} // namespace tandem

#endif // TANDEM_TARGET_FUNCTIONTARGET_H
