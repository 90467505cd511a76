//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// LLVM's code generator with the plugin in it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_BACKEND_CODEGENERATOR_H
#define TANDEM_LIB_BACKEND_CODEGENERATOR_H

#include "ForeignIr.h"
#include "tandem/Backend/Settings.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Plugins/PassPlugin.h"

namespace tandem {

/// It changes LLVM's flags and the environment, so a process can use only one.
class CodeGenerator {
public:
  explicit CodeGenerator(const CompileJob &Job);

  /// Loads the plugin, and hands it and LLVM their flags.
  llvm::Error load(const HookSettings &Settings);

  llvm::LLVMContext &context() { return Context; }

  /// The bytes of the output.
  llvm::Expected<std::string> generate(ForeignIr &Ir);
  /// Whether generate() has repaired one of LLVM's miscompiles.
  bool hasRepaired() const { return HasRepaired; }

private:
  llvm::Error optimize(llvm::Module &M, llvm::TargetMachine &TM);

  const CompileJob &Job;
  llvm::LLVMContext Context;
  std::optional<llvm::PassPlugin> Plugin;
  /// The first error that was reported to the context.
  std::string FirstError;
  bool HasRepaired = false;
};

} // namespace tandem

#endif // TANDEM_LIB_BACKEND_CODEGENERATOR_H
