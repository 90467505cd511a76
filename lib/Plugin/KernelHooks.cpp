//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the passes that look at whole kernels.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/Annotations/ReadOptions.h"
#include "tandem/CostRemarks/CostRemarks.h"
#include "tandem/Search/Search.h"
#include "tandem/Trial/Trial.h"
#include "tandem/WaveSize/WaveSelect.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace tandem;

std::unique_ptr<TargetMachine> tandem::plainTargetFor(const Module &M) {
  std::string Ignored;
  const Triple &TT = M.getTargetTriple();
  const Target *T =
      TT.isAMDGCN() ? TargetRegistry::lookupTarget(TT, Ignored) : nullptr;
  return std::unique_ptr<TargetMachine>(
      T ? T->createTargetMachine(TT, "", "", TargetOptions(), std::nullopt)
        : nullptr);
}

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

struct WaveSelectPass : PassInfoMixin<WaveSelectPass> {
  static StringRef name() { return WaveSelectName; }
  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    readOptions(M);
    std::unique_ptr<TargetMachine> TM = plainTargetFor(M);
    if (!TM)
      return PreservedAnalyses::all();
    TrialCompiler Trials(*TM);
    return selectWaveSizes(M, Trials) ? PreservedAnalyses::none()
                                      : PreservedAnalyses::all();
  }
};

struct CostPrinterPass : PassInfoMixin<CostPrinterPass> {
  static StringRef name() { return "print<tandem-cost>"; }
  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    readOptions(M);
    if (std::unique_ptr<TargetMachine> TM = plainTargetFor(M)) {
      TrialCompiler Trials(*TM);
      printCosts(M, Trials, errs());
      remarkOnAccidentalFp64(M, *TM);
    }
    return PreservedAnalyses::all();
  }
};

/// The first pass of code generation in clang, llc and lld.
struct KernelsLegacyPass : ModulePass {
  static inline char ID = 0;
  const TargetMachine &TM;

  explicit KernelsLegacyPass(const TargetMachine &TM)
      : ModulePass(ID), TM(TM) {}
  StringRef getPassName() const override { return WaveSelectName; }
  bool runOnModule(Module &M) override {
    // Through LLVM's C API, only the target machine may know the triple.
    bool Changed = M.getTargetTriple().empty();
    if (Changed)
      M.setTargetTriple(TM.getTargetTriple());
    Changed |= readOptions(M);
    TrialCompiler Trials(TM);
    Changed |= selectWaveSizes(M, Trials);
    Changed |= searchStrategies(M, Trials);
    remarkOnCosts(M, Trials);
    remarkOnAccidentalFp64(M, TM);
    return Changed;
  }
};
} // namespace

template <typename PassT>
static bool addIfNamed(StringRef Name, ModulePassManager &Passes,
                       ArrayRef<PassBuilder::PipelineElement>) {
  if (Name != PassT::name())
    return false;
  Passes.addPass(PassT());
  return true;
}

void tandem::registerKernelPasses(PassBuilder &Builder) {
  // Early, because only the first LTO partition keeps the annotations.
  auto AddReadOptions = [](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(ReadOptionsPass());
  };
  Builder.registerPipelineStartEPCallback(AddReadOptions);
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(AddReadOptions);
  Builder.registerPipelineParsingCallback(addIfNamed<ReadOptionsPass>);
  Builder.registerPipelineParsingCallback(addIfNamed<WaveSelectPass>);
  Builder.registerPipelineParsingCallback(addIfNamed<CostPrinterPass>);
}

void tandem::addKernelPasses(const Backend &B) {
  B.Passes.add(new KernelsLegacyPass(B.Target));
}

bool tandem::beforeCodeGeneration(Module &M, TargetMachine &TM,
                                  CodeGenFileType Type,
                                  raw_pwrite_stream &Out) {
  // This is the only hook that llc -enable-new-pm calls.
  warnIfBackendIsClosed(M);
  if (!M.getTargetTriple().isAMDGCN() ||
      Type != CodeGenFileType::AssemblyFile || !writesAssemblyForClang(TM))
    return false;
  readOptions(M);
  if (!selectWaveSizesForAssembly(M, TM))
    return false;
  emitMixedAssembly(M, TM, Out);
  return true;
}
