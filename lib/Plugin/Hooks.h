//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Each feature's registration with the two pass managers.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_PLUGIN_HOOKS_H
#define TANDEM_LIB_PLUGIN_HOOKS_H

#include "llvm/Support/CodeGen.h"
#include "llvm/Support/raw_ostream.h"
#include <memory>

namespace llvm {
class Module;
class PassBuilder;
class TargetMachine;
class TargetPassConfig;
namespace legacy {
class PassManagerBase;
} // namespace legacy
} // namespace llvm

namespace tandem {

/// A code generation pipeline for amdgcn, before any pass has been added.
struct Backend {
  llvm::TargetMachine &Target;
  llvm::legacy::PassManagerBase &Passes;
  llvm::TargetPassConfig &Config;
};

void registerKernelPasses(llvm::PassBuilder &Builder);
/// Options, the wave choice and cost remarks.
void addKernelPasses(const Backend &B);
/// \returns whether it has generated the code itself.
bool beforeCodeGeneration(llvm::Module &M, llvm::TargetMachine &TM,
                          llvm::CodeGenFileType Type,
                          llvm::raw_pwrite_stream &Out);

/// opt does not hand its target machine to plugins. It writes -mcpu and -mattr
/// into each function, so one that names neither will do. Null unless \p M is
/// for amdgcn.
std::unique_ptr<llvm::TargetMachine> plainTargetFor(const llvm::Module &M);

void registerStepPasses(llvm::PassBuilder &Builder);
void addStepPasses(const Backend &B);
void addSpillPasses(const Backend &B);

void registerWmmaPasses(llvm::PassBuilder &Builder);
void addWmmaPasses(const Backend &B);

void addPairingPasses(const Backend &B);

void addRepairPasses(const Backend &B);

/// Leaves the note that says how a code object was compiled.
void addBuildNotePasses(const Backend &B);

void addDebugPasses(const Backend &B);

/// Runs the pass \p Inserted after each run of the stock pass \p StockName.
void insertAfter(const Backend &B, const char *StockName, const void *Inserted);
/// Runs it before each run. LLVM must add that stock pass by its ID.
void insertBefore(const Backend &B, const char *StockName,
                  const void *Inserted);

} // namespace tandem

#endif // TANDEM_LIB_PLUGIN_HOOKS_H
