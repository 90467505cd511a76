//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the WMMA passes.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/Annotations/ReadOptions.h"
#include "tandem/Wmma/Lowering.h"
#include "tandem/Wmma/MachinePasses.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/InitializePasses.h"
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace tandem;

// Registered on loading, so that llc -run-pass finds them.
static const void *const ConstantsPass = registerWmmaConstantsPass();
static const void *const StartsPass = registerWmmaAccumulatorInitPass();
static const void *const DppPass = registerWmmaDppPass();
static const void *const DelaysPass = registerWmmaDelaysPass();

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

struct WmmaPhisPass : FunctionPass {
  static constexpr StringLiteral Name = "tandem-wmma-phis";
  static inline char ID = 0;
  WmmaPhisPass() : FunctionPass(ID) {}
  StringRef getPassName() const override { return Name; }
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<TargetPassConfig>();
    Usage.setPreservesCFG();
  }
  bool runOnFunction(Function &F) override {
    return keepAccumulatorPhisWhole(
        F, getAnalysis<TargetPassConfig>().getTM<TargetMachine>(),
        [&] { return skipFunction(F); });
  }
};

struct WmmaBlocksPass : FunctionPass {
  static constexpr StringLiteral Name = "tandem-wmma-blocks";
  static inline char ID = 0;
  WmmaBlocksPass() : FunctionPass(ID) {}
  StringRef getPassName() const override { return Name; }
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<TargetPassConfig>();
  }
  bool runOnFunction(Function &F) override {
    return finishLongWmmaBlocks(
        F, getAnalysis<TargetPassConfig>().getTM<TargetMachine>(),
        [&] { return skipFunction(F); });
  }
};
} // namespace

static RegisterPass<WmmaBlocksPass> BlocksPass(WmmaBlocksPass::Name,
                                               WmmaBlocksPass::Name);
static RegisterPass<WmmaPhisPass> PhisPass(WmmaPhisPass::Name,
                                           WmmaPhisPass::Name);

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
  insertAfter(B, "early-cse", &WmmaPhisPass::ID);
  insertAfter(B, "amdgpu-rewrite-undef-for-phi", &WmmaBlocksPass::ID);
  insertAfter(B, "peephole-opt", ConstantsPass);
  insertAfter(B, "finalize-isel", DppPass);
  insertAfter(B, "detect-dead-lanes", StartsPass);
  insertAfter(B, "amdgpu-insert-delay-alu", DelaysPass);
}
