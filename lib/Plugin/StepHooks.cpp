//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Makes a pass of each row of Steps.def, for code generation and for opt.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/Repair/Fences.h"
#include "tandem/Rewrite/Shuffles.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/FunctionTarget.h"
#include "tandem/Target/Step.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace tandem;

namespace tandem {
#define STEP(Name, Run, ...) void Run(Step &S);
#include "Steps.def"
} // namespace tandem

namespace {
struct StepRow {
  const char *Name;
  void (*Run)(Step &);
  bool (Options::*IsOn)() const;
  const char *StockPass;
  char ID = 0;

  /// GlobalISel fuses float operations across blocks, has no fence to stop it,
  /// and miscompiles some of the code that rules emit.
  bool appliesTo(const Function &F, const TargetMachine &TM) const {
    return TM.getOptLevel() != CodeGenOptLevel::None && usesSelectionDag(TM) &&
           chipOf(F, &TM) && (optionsOrOff(F).*IsOn)() &&
           !is_contained(stepsIn(F, SkippedStepsAttribute), Name);
  }
};

/// Steps have analyses of their own, so that the pipeline computes none for a
/// function that they have no interest in.
class StepRunner {
public:
  explicit StepRunner(TargetMachine &Target)
      : Target(Target), Builder(&Target) {
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(CallGraphs);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, CallGraphs, Modules);
  }

  bool run(const StepRow &Row, Function &F) {
    Step S{Row.Name, F, Target, Functions};
    Row.Run(S);
    Functions.clear();
    if (S.Changed)
      addStepTo(F, AppliedStepsAttribute, Row.Name);
    assert(!(S.Changed && verifyFunction(F, &errs())) && "a step broke the IR");
    return S.Changed;
  }

private:
  TargetMachine &Target;
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraphs;
  ModuleAnalysisManager Modules;
};

struct StepLegacyPass : FunctionPass {
  explicit StepLegacyPass(StepRow &Row) : FunctionPass(Row.ID), Row(Row) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<TargetPassConfig>();
  }
  bool runOnFunction(Function &F) override {
    auto &Target = getAnalysis<TargetPassConfig>().getTM<TargetMachine>();
    if (!Row.appliesTo(F, Target) || skipFunction(F))
      return false;
    if (!Runner)
      Runner.emplace(Target);
    return Runner->run(Row, F);
  }

  const StepRow &Row;
  std::optional<StepRunner> Runner;
};

struct StepPass : PassInfoMixin<StepPass> {
  explicit StepPass(const StepRow &Row) : Row(&Row) {}
  static StringRef name() { return "tandem-step"; }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (!Target)
      Target = plainTargetFor(*F.getParent());
    return Target && Row->appliesTo(F, *Target) &&
                   StepRunner(*Target).run(*Row, F)
               ? PreservedAnalyses::none()
               : PreservedAnalyses::all();
  }

  const StepRow *Row;
  std::unique_ptr<TargetMachine> Target;
};

/// The one rewrite that works on machine code.
struct QuietShufflesPass : MachineFunctionPass {
  static inline char ID = 0;
  QuietShufflesPass() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override {
    const Function &F = MF.getFunction();
    return chipOf(F, &MF.getTarget()) && optionsOrOff(F).rewrites() &&
           !skipFunction(F) && dropQuietingOfShuffles(MF);
  }
};
} // namespace

static RegisterPass<QuietShufflesPass> QuietShufflesEntry(QuietShufflesName,
                                                          QuietShufflesName);

/// \p Line gives each row its own instance, and so its own pass ID.
template <int Line> static const StepRow *registerStep(StepRow Fields) {
  static StepRow Row = Fields;
  static const PassInfo Info(
      Row.Name, Row.Name, &Row.ID,
      []() -> Pass * { return new StepLegacyPass(Row); },
      /*isCFGOnly=*/false, /*is_analysis=*/false);
  PassRegistry::getPassRegistry()->registerPass(Info);
  return &Row;
}

// At load time, because llc looks up -stop-after before it builds a pipeline.
static const std::vector<const StepRow *> Rows = {
#define STEP(Name, Run, Option, StockPass)                                     \
  registerStep<__LINE__>({Name, Run, &Options::Option, StockPass}),
#include "Steps.def"
};

void tandem::registerStepPasses(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        auto Row =
            find_if(Rows, [&](const StepRow *R) { return Name == R->Name; });
        if (Row != Rows.end())
          Passes.addPass(StepPass(**Row));
        return Row != Rows.end();
      });
}

void tandem::addStepPasses(const Backend &B) {
  if (B.Target.getOptLevel() == CodeGenOptLevel::None)
    return;
  for (const StepRow *Row : Rows)
    insertAfter(B, Row->StockPass, &Row->ID);
  insertAfter(B, "peephole-opt", &QuietShufflesPass::ID);
}
