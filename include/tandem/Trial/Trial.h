//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Compiles a copy of some kernels, to cost their real machine code.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TRIAL_TRIAL_H
#define TANDEM_TRIAL_TRIAL_H

#include "tandem/Analysis/KernelCost.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/IR/Attributes.h"
#include "llvm/Support/CodeGen.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace tandem {

/// One kernel's machine code, from the pipeline that the real compilation uses,
/// Tandem's passes included.
struct Trial {
  std::shared_ptr<const CodeObject> Object;
  const DecodedFunction *Code;
  /// What the kernel and its options say about its launch.
  CostOptions Launch;
  KernelCost Cost;
  /// Whether the compiler had a warning about the kernel.
  bool Warned;
  /// The steps that changed it.
  llvm::SmallVector<std::string> AppliedSteps;
};

/// Compiles and costs kernels of one module, for the wave choice, the search
/// and remarks. It prints nothing.
class TrialCompiler {
public:
  /// Changes the copy of a kernel before it is compiled.
  using Edit = llvm::function_ref<void(const llvm::Function &Kernel,
                                       llvm::Function &Copy)>;
  /// Gets an error if the compiler reported one on any kernel for the same
  /// chip.
  using Judge = llvm::function_ref<void(llvm::Function &Kernel,
                                        llvm::Expected<const Trial &> Result)>;

  /// Trials copy the settings of \p TM.
  explicit TrialCompiler(const llvm::TargetMachine &TM) : TM(TM) {}

  const llvm::TargetMachine &target() const { return TM; }

  /// Compiles each kernel as it is, unless that was done since its attributes
  /// last changed.
  void compile(llvm::ArrayRef<llvm::Function *> Kernels, Judge Report);
  void compile(llvm::ArrayRef<llvm::Function *> Kernels, Edit Change,
               Judge Report) const;

private:
  const llvm::TargetMachine &TM;
  llvm::DenseMap<std::pair<const llvm::Function *, llvm::AttributeList>, Trial>
      Unedited;
};

/// Named metadata that keeps the wave choice from running on a module again.
inline constexpr llvm::StringLiteral SizesChosenMark = "tandem.waves.chosen";

/// Runs the code generator on \p M, as clang does.
llvm::SmallString<0> generateCode(llvm::Module &M, llvm::TargetMachine &TM,
                                  llvm::CodeGenFileType Type);

/// The definitions of gfx11 compute kernels. Graphics shaders are not kernels.
llvm::SmallVector<llvm::Function *> gfx11Kernels(llvm::Module &M,
                                                 const llvm::TargetMachine &TM);

} // namespace tandem

#endif // TANDEM_TRIAL_TRIAL_H
