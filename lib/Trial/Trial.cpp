//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A trial has its own context and target machine, so that it shares no state
/// with the compilation around it, and can run on any LTO thread.
//===----------------------------------------------------------------------===//

#include "tandem/Trial/Trial.h"
#include "tandem/Object/Reader.h"
#include "tandem/Support/Diagnostics.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/Calls.h"
#include "tandem/Target/FunctionTarget.h"
#include "tandem/Target/Step.h"
#include "tandem/Target/WorkgroupSizes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

#define DEBUG_TYPE "tandem-trial"

using namespace llvm;
using namespace tandem;

STATISTIC(NumCompiled, "Kernels compiled on trial");

/// Symbols do not always spell the IR name, so the copy names its kernels.
static std::string trialName(size_t Index) {
  return "tandem.trial." + std::to_string(Index);
}

namespace {
struct SilentHandler : DiagnosticHandler {
  std::string FirstError;
  StringSet<> WarnedFunctions;

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Error && FirstError.empty()) {
      raw_string_ostream Stream(FirstError);
      DiagnosticPrinterRawOStream Printer(Stream);
      Info.print(Printer);
    }
    if (const auto *Missed = dyn_cast<DiagnosticInfoOptimizationFailure>(&Info))
      WarnedFunctions.insert(Missed->getFunction().getName());
    return true;
  }
  bool isAnalysisRemarkEnabled(StringRef) const override { return false; }
  bool isMissedOptRemarkEnabled(StringRef) const override { return false; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return false; }
  bool isAnyRemarkEnabled() const override { return false; }
};
} // namespace

/// Bitcode of the kernels and their callees. It has no debug info, so that -g
/// cannot change a decision.
static SmallVector<char, 0> extract(ArrayRef<Function *> Kernels) {
  SmallPtrSet<const GlobalValue *, 32> Needed;
  for (Function *Kernel : Kernels)
    Needed.insert_range(reachableFunctions(*Kernel));
  ValueToValueMapTy Map;
  std::unique_ptr<Module> Copy = CloneModule(
      *Kernels.front()->getParent(), Map, [&](const GlobalValue *GV) {
        const GlobalObject *Target = GV->getAliaseeObject();
        return !isa_and_nonnull<Function>(Target) || Needed.contains(Target);
      });
  StripDebugInfo(*Copy);
  Copy->setModuleInlineAsm("");
  Copy->getOrInsertNamedMetadata(SizesChosenMark);
  for (auto [Index, Kernel] : enumerate(Kernels))
    Map[Kernel]->setName(trialName(Index));
  SmallVector<char, 0> Bitcode;
  raw_svector_ostream Stream(Bitcode);
  WriteBitcodeToFile(*Copy, Stream);
  return Bitcode;
}

static std::unique_ptr<TargetMachine> targetLike(const TargetMachine &TM,
                                                 const Chip &Processor) {
  TargetOptions Options = TM.Options;
  Options.StackUsageOutput.clear();
  Options.MCOptions.SplitDwarfFile.clear();
  return std::unique_ptr<TargetMachine>(TM.getTarget().createTargetMachine(
      TM.getTargetTriple(), Processor.Name, TM.getTargetFeatureString(),
      Options, TM.getRelocationModel(), TM.getCodeModel(), TM.getOptLevel()));
}

SmallString<0> tandem::generateCode(Module &M, TargetMachine &TM,
                                    CodeGenFileType Type) {
  SmallString<0> Bytes;
  raw_svector_ostream Stream(Bytes);
  // The passes own a buffer, which reaches the stream when they are destroyed.
  {
    legacy::PassManager Passes;
    Passes.add(createTargetTransformInfoWrapperPass(TM.getTargetIRAnalysis()));
    Passes.add(new TargetLibraryInfoWrapperPass(M.getTargetTriple()));
    if (!TM.addPassesToEmitFile(Passes, Stream, nullptr, Type))
      Passes.run(M);
  }
  return Bytes;
}

static MemoryBufferRef bufferOf(ArrayRef<char> Bytes) {
  return {StringRef(Bytes.data(), Bytes.size()), TrialModuleName};
}

static CostOptions launchOf(const Function &Kernel) {
  CostOptions Launch;
  Launch.WorkgroupSize = workgroupSizesOf(Kernel).Expected;
  Launch.DynamicLdsBytes = optionsOrOff(Kernel).DynamicLdsBytes;
  return Launch;
}

/// \p Kernels are for one chip, as a code object has one.
static Expected<std::vector<Trial>>
compileTogether(ArrayRef<Function *> Kernels, TrialCompiler::Edit Change,
                const TargetMachine &TM) {
  if (TargetPassConfig::hasLimitedCodeGenPipeline())
    return createStringError(
        "the pipeline is cut short by " +
        TargetPassConfig::getLimitedCodeGenPipelineReason());
  NumCompiled += Kernels.size();
  LLVM_DEBUG(dbgs() << "trial of " << Kernels.size() << " kernels, from "
                    << Kernels.front()->getName() << '\n');
  // Without a gate of its own, the trial would count for -opt-bisect-limit.
  OptPassGate RunEverything;
  LLVMContext Context;
  Context.setOptPassGate(RunEverything);
  Context.setDiscardValueNames(true);
  auto OwnedHandler = std::make_unique<SilentHandler>();
  const SilentHandler &Handler = *OwnedHandler;
  Context.setDiagnosticHandler(std::move(OwnedHandler));

  Expected<std::unique_ptr<Module>> Copy =
      parseBitcodeFile(bufferOf(extract(Kernels)), Context);
  if (!Copy)
    return Copy.takeError();
  std::unique_ptr<TargetMachine> Target =
      targetLike(TM, *chipOf(*Kernels.front(), &TM));
  for (auto [Index, Kernel] : enumerate(Kernels))
    Change(*Kernel, *(*Copy)->getFunction(trialName(Index)));
  (*Copy)->setDataLayout(Target->createDataLayout());
  SmallString<0> Bytes =
      generateCode(**Copy, *Target, CodeGenFileType::ObjectFile);
  if (!Handler.FirstError.empty())
    return createStringError(StringRef(Handler.FirstError).rtrim());

  Expected<std::vector<CodeObject>> Objects = readCodeObjects(bufferOf(Bytes));
  if (!Objects)
    return Objects.takeError();
  auto Object = std::make_shared<const CodeObject>(std::move(Objects->front()));
  std::vector<Trial> Done;
  for (auto [Index, Kernel] : enumerate(Kernels)) {
    const DecodedFunction *Code = Object->findFunction(trialName(Index));
    const Function *Compiled = (*Copy)->getFunction(trialName(Index));
    if (!Code || !Code->Kernel || !Compiled)
      return createStringError("'" + Kernel->getName() +
                               "' has no kernel descriptor");
    CostOptions Launch = launchOf(*Kernel);
    Done.push_back(
        {Object, Code, Launch, costKernel(*Object, *Code, Launch),
         Handler.WarnedFunctions.contains(Code->Name),
         to_vector_of<std::string>(stepsIn(*Compiled, AppliedStepsAttribute))});
  }
  return Done;
}

void TrialCompiler::compile(ArrayRef<Function *> Kernels, Edit Change,
                            Judge Report) const {
  MapVector<const Chip *, SmallVector<Function *>> ByChip;
  for (Function *Kernel : Kernels)
    ByChip[chipOf(*Kernel, &TM)].push_back(Kernel);
  for (ArrayRef<Function *> Group : make_second_range(ByChip)) {
    Expected<std::vector<Trial>> Done = compileTogether(Group, Change, TM);
    std::string Failure = toString(Done.takeError());
    for (auto [Index, Kernel] : enumerate(Group)) {
      if (Done)
        Report(*Kernel, (*Done)[Index]);
      else
        Report(*Kernel, createStringError(Failure));
    }
  }
}

void TrialCompiler::compile(ArrayRef<Function *> Kernels, Judge Report) {
  SmallVector<Function *> New;
  for (Function *Kernel : Kernels) {
    auto Known = Unedited.find({Kernel, Kernel->getAttributes()});
    if (Known == Unedited.end())
      New.push_back(Kernel);
    else
      Report(*Kernel, Known->second);
  }
  compile(
      New, [](const Function &, Function &) {},
      [&](Function &Kernel, Expected<const Trial &> Result) {
        if (Result)
          Unedited.try_emplace({&Kernel, Kernel.getAttributes()}, *Result);
        Report(Kernel, std::move(Result));
      });
}

SmallVector<Function *> tandem::gfx11Kernels(Module &M,
                                             const TargetMachine &TM) {
  SmallVector<Function *> Kernels;
  for (Function &F : M)
    if (F.getCallingConv() == CallingConv::AMDGPU_KERNEL &&
        !F.isDeclarationForLinker() && chipOf(F, &TM))
      Kernels.push_back(&F);
  return Kernels;
}
