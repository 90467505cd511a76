//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the passes that look at whole kernels.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/Transforms/ReadOptions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace tandem;

namespace {
struct ReadOptionsPass : PassInfoMixin<ReadOptionsPass> {
  static StringRef name() { return "tandem-read-options"; }
  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    // No analysis reads what it changes.
    readOptions(M);
    return PreservedAnalyses::all();
  }
};

struct KernelsLegacyPass : ModulePass {
  static inline char ID = 0;
  KernelsLegacyPass() : ModulePass(ID) {}
  StringRef getPassName() const override { return "tandem-wave-select"; }
  bool runOnModule(Module &M) override { return readOptions(M); }
};
} // namespace

void tandem::registerKernelPasses(PassBuilder &Builder) {
  // Early, because only the first LTO partition keeps the annotations.
  auto AddReadOptions = [](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(ReadOptionsPass());
  };
  Builder.registerPipelineStartEPCallback(AddReadOptions);
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(AddReadOptions);
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != ReadOptionsPass::name())
          return false;
        Passes.addPass(ReadOptionsPass());
        return true;
      });
}

void tandem::addKernelPasses(const Backend &B) {
  B.Passes.add(new KernelsLegacyPass);
}
