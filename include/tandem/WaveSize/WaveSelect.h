//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem-wave-select: chooses each kernel's wave size.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_WAVESIZE_WAVESELECT_H
#define TANDEM_WAVESIZE_WAVESELECT_H

namespace llvm {
class Module;
class TargetMachine;
class raw_ostream; // NOLINT(readability-identifier-naming)
} // namespace llvm

namespace tandem {

class TrialCompiler;

inline constexpr char WaveSelectName[] = "tandem-wave-select";

/// Gives each kernel the wave size that its options ask for, where that is
/// safe, and keeps every call within one size.
/// \returns whether the module changed.
bool selectWaveSizes(llvm::Module &M, TrialCompiler &Trials);

/// Whether this is clang under -S or -save-temps. selectWaveSizes() changes no
/// size there, as clang could not assemble the result.
bool writesAssemblyForClang(const llvm::TargetMachine &TM);

/// The choice for that case, which code generation will not repeat.
/// \returns whether a kernel switched. Then emitMixedAssembly() must take the
/// place of clang's code generation.
bool selectWaveSizesForAssembly(llvm::Module &M, const llvm::TargetMachine &TM);

/// Compiles \p M into assembly that clang accepts in wave32.
void emitMixedAssembly(llvm::Module &M, llvm::TargetMachine &TM,
                       llvm::raw_ostream &Out);

} // namespace tandem

#endif // TANDEM_WAVESIZE_WAVESELECT_H
