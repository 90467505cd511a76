//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the WMMA passes.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/Annotations/ReadOptions.h"
#include "tandem/Wmma/Lowering.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/InitializePasses.h"
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace tandem;

static PreservedAnalyses preservedUnless(bool Changed) {
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

namespace {
struct AnchorWmmaPass : PassInfoMixin<AnchorWmmaPass> {
  static StringRef name() { return "tandem-anchor-wmma"; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    return preservedUnless(anchorWmmaOperands(M));
  }
};

struct LowerWmmaPass : PassInfoMixin<LowerWmmaPass> {
  static StringRef name() { return LowerWmmaName; }
  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    bool Changed = readOptions(M);
    Changed |= lowerWmma(
        M, nullptr,
        Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
    return preservedUnless(Changed);
  }
};

struct LowerWmmaLegacyPass : ModulePass {
  static inline char ID = 0;
  explicit LowerWmmaLegacyPass(TargetMachine &Target)
      : ModulePass(ID), Target(Target) {}
  StringRef getPassName() const override { return LowerWmmaName; }
  bool runOnModule(Module &M) override {
    FunctionAnalysisManager Analyses;
    PassBuilder(&Target).registerFunctionAnalyses(Analyses);
    return lowerWmma(M, &Target, Analyses);
  }

  TargetMachine &Target;
};

template <auto &Run, bool KeepsCfg> struct WmmaIRPass : FunctionPass {
  static inline char ID = 0;
  WmmaIRPass() : FunctionPass(ID) {}
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<TargetPassConfig>();
    if (KeepsCfg)
      Usage.setPreservesCFG();
  }
  bool runOnFunction(Function &F) override {
    const TargetPassConfig &Config = getAnalysis<TargetPassConfig>();
    return Run(F, Config.getTM<TargetMachine>(),
               [&] { return skipFunction(F); });
  }
};

template <auto &Run, bool NeedsSsa = true>
struct WmmaMachinePass : MachineFunctionPass {
  static inline char ID = 0;
  WmmaMachinePass() : MachineFunctionPass(ID) {}
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override {
    return Run(MF, [&] { return skipFunction(MF.getFunction()); });
  }
  MachineFunctionProperties getRequiredProperties() const override {
    MachineFunctionProperties Required;
    return NeedsSsa ? Required.setIsSSA() : Required;
  }
};

struct RowMasksPass : MachineFunctionPass {
  static inline char ID = 0;
  RowMasksPass() : MachineFunctionPass(ID) {}
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<LiveIntervalsWrapperPass>();
    Usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override {
    return renewRowMasks(MF, getAnalysis<LiveIntervalsWrapperPass>().getLIS(),
                         [&] { return skipFunction(MF.getFunction()); });
  }
};
} // namespace

template <typename PassT> static const void *registerAs(StringRef Name) {
  static RegisterPass<PassT> Entry(Name, Name);
  return &PassT::ID;
}

// Registered on loading, so that llc -run-pass finds them.
static const void *const PhisPass =
    registerAs<WmmaIRPass<keepAccumulatorPhisWhole, /*KeepsCfg=*/true>>(
        "tandem-wmma-phis");
static const void *const BlocksPass =
    registerAs<WmmaIRPass<finishLongWmmaBlocks, /*KeepsCfg=*/false>>(
        "tandem-wmma-blocks");
static const void *const DppPass =
    registerAs<WmmaMachinePass<foldWmmaShuffles>>("tandem-wmma-dpp");
static const void *const ConstantsPass =
    registerAs<WmmaMachinePass<inlineWmmaConstants>>("tandem-wmma-constants");
static const void *const AccumulatorInitPass =
    registerAs<WmmaMachinePass<initAccumulatorsInPlace>>("tandem-wmma-starts");
static const void *const MasksPass =
    registerAs<RowMasksPass>("tandem-wmma-masks");
static const void *const DelaysPass =
    registerAs<WmmaMachinePass<trimWmmaDelays, /*NeedsSsa=*/false>>(
        "tandem-wmma-delays");

void tandem::registerWmmaPasses(PassBuilder &Builder) {
  // After the first SROA, and before anything sinks instructions.
  Builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(AnchorWmmaPass());
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != LowerWmmaPass::name())
          return false;
        Passes.addPass(LowerWmmaPass());
        return true;
      });
}

void tandem::addWmmaPasses(const Backend &B) {
  B.Passes.add(new LowerWmmaLegacyPass(B.Target));
  // Only llc has registered this pass by now.
  initializeEarlyCSELegacyPassPass(*PassRegistry::getPassRegistry());
  insertAfter(B, "early-cse", PhisPass);
  insertAfter(B, "amdgpu-rewrite-undef-for-phi", BlocksPass);
  insertAfter(B, "peephole-opt", ConstantsPass);
  insertAfter(B, "finalize-isel", DppPass);
  insertAfter(B, "detect-dead-lanes", AccumulatorInitPass);
  insertAfter(B, "machine-scheduler", MasksPass);
  insertAfter(B, "amdgpu-insert-delay-alu", DelaysPass);
}
