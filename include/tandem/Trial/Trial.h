//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Compiles a copy of some kernels, to cost their real machine code.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TRIAL_TRIAL_H
#define TANDEM_TRIAL_TRIAL_H

#include "tandem/Object/CodeObject.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/CodeGen.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace tandem {

/// The machine code of some kernels, from the pipeline that the real
/// compilation uses, Tandem's passes included. A trial prints nothing.
class Trial {
public:
  enum class Size { Own, Other };

  /// \p Kernels are of one module. Fails if the compiler reports an error, as
  /// the real compilation then will.
  static llvm::Expected<Trial> compile(llvm::ArrayRef<llvm::Function *> Kernels,
                                       Size Wave,
                                       const llvm::TargetMachine &TM);

  const CodeObject &object() const { return Object; }
  const DecodedFunction &codeOf(const llvm::Function &Kernel) const {
    return Object.Functions[Results.at(&Kernel).Index];
  }
  /// Whether the compiler had a warning about \p Kernel.
  bool warned(const llvm::Function &Kernel) const {
    return Results.at(&Kernel).Warned;
  }

private:
  struct Result {
    unsigned Index;
    bool Warned;
  };

  CodeObject Object;
  llvm::DenseMap<const llvm::Function *, Result> Results;
};

/// Named metadata that keeps the wave choice from running on a module again.
inline constexpr llvm::StringLiteral SizesChosenMark = "tandem.waves.chosen";

/// Runs the code generator on \p M, as clang does.
llvm::SmallString<0> generateCode(llvm::Module &M, llvm::TargetMachine &TM,
                                  llvm::CodeGenFileType Type);

/// The definitions of gfx11 compute kernels. Graphics shaders are not kernels.
llvm::SmallVector<llvm::Function *> gfx11Kernels(llvm::Module &M,
                                                 const llvm::TargetMachine &TM);

/// Splits \p Kernels into lists for one chip each, as a code object has one.
llvm::SmallVector<llvm::SmallVector<llvm::Function *>, 1>
groupByChip(llvm::ArrayRef<llvm::Function *> Kernels,
            const llvm::TargetMachine &TM);

} // namespace tandem

#endif // TANDEM_TRIAL_TRIAL_H
