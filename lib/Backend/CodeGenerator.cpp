//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Does the work of opt, llc and ld.lld for one job.
//===----------------------------------------------------------------------===//

#include "CodeGenerator.h"
#include "Child.h"
#include "TargetSetup.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Program.h"
#include "llvm/Target/TargetMachine.h"
#include <cstdlib>

using namespace llvm;
using namespace tandem;

namespace {
/// Keeps the first error and notes repairs. LLVM prints warnings and remarks.
struct ErrorCatcher : DiagnosticHandler {
  std::string &FirstError;
  bool &HasRepaired;

  ErrorCatcher(std::string &FirstError, bool &HasRepaired)
      : FirstError(FirstError), HasRepaired(HasRepaired) {}
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (const auto *Remark = dyn_cast<OptimizationRemark>(&Info))
      HasRepaired |= Remark->getRemarkName() == "Repaired";
    // LLVM only warns when it drops debug info that it cannot use.
    if (Info.getSeverity() != DS_Error &&
        Info.getKind() != DK_DebugMetadataInvalid)
      return false;
    if (FirstError.empty()) {
      raw_string_ostream Stream(FirstError);
      DiagnosticPrinterRawOStream Printer(Stream);
      Info.print(Printer);
    }
    return true;
  }
};
} // namespace

CodeGenerator::CodeGenerator(const CompileJob &Job) : Job(Job) {
  Context.setDiagnosticHandler(
      std::make_unique<ErrorCatcher>(FirstError, HasRepaired));
}

Error CodeGenerator::load(const HookSettings &Settings) {
  initializeTarget();
  // The plugin has its own copy of the options, which it reads from here.
  HookSettings ForPlugin = Settings;
  ForPlugin.Chosen = Settings.effectiveOptions();
  ForPlugin.exportToEnvironment();
  if (Error E = PassPlugin::Load(Job.Plugin).moveInto(Plugin))
    return E;

  std::vector<const char *> Arguments = {"--mllvm"};
  for (const std::string &Flag : Job.LlvmFlags)
    Arguments.push_back(Flag.c_str());
  std::string Problem;
  raw_string_ostream Errors(Problem);
  if (cl::ParseCommandLineOptions(Arguments.size(), Arguments.data(), "",
                                  &Errors))
    return Error::success();
  StringRef Cause = StringRef(Problem).split('\n').first.split("  Try:").first;
  return createStringError(Cause.empty() ? "bad value for --mllvm" : Cause);
}

Error CodeGenerator::optimize(Module &M, TargetMachine &TM) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraphs;
  ModuleAnalysisManager Modules;
  // Among other things, these keep passes off optnone functions.
  PassInstrumentationCallbacks Callbacks;
  StandardInstrumentations Instrumentation(Context, /*DebugLogging=*/false);
  Instrumentation.registerCallbacks(Callbacks, &Modules);
  PassBuilder Builder(&TM, PipelineTuningOptions(), std::nullopt, &Callbacks);
  Plugin->registerPassBuilderCallbacks(Builder);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(CallGraphs);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, CallGraphs, Modules);
  ModulePassManager Passes;
  if (Error E = Builder.parsePassPipeline(Passes, Job.Passes))
    return createStringError("--passes: " + toString(std::move(E)));
  Passes.run(M, Modules);
  return Error::success();
}

static Expected<std::string> link(const CompileJob &Job, StringRef Object) {
  MemoryFile Input, Output, Messages;
  Input.assign(Object);
  if (!Job.LinkerLibraries.empty())
    setenv("LD_LIBRARY_PATH", Job.LinkerLibraries.c_str(), /*overwrite=*/1);
  std::string Problem;
  if (sys::ExecuteAndWait(
          Job.Linker,
          {"ld.lld", "-shared", "--no-undefined", "--threads=1", Input.path(),
           "-o", "-"},
          std::nullopt, {std::nullopt, Output.path(), Messages.path()},
          /*SecondsToWait=*/0, /*MemoryLimit=*/0, &Problem) == 0)
    return Output.contents();
  Problem += Messages.contents();
  return createStringError("cannot link: " +
                           StringRef(Problem).split('\n').first);
}

/// Assemblers before LLVM 21 refuse this directive, which is only a hint.
static std::string withoutPrefetchHint(StringRef Assembly) {
  SmallVector<StringRef, 0> Lines;
  Assembly.split(Lines, '\n');
  erase_if(Lines, [](StringRef Line) {
    return Line.ltrim().starts_with(".amdhsa_inst_pref_size ");
  });
  return join(Lines, "\n");
}

Expected<std::string> CodeGenerator::generate(ForeignIr &Ir) {
  Module &M = *Ir.Code;
  if (!FirstError.empty())
    return refuseIr(Ir.Version, FirstError);
  Expected<std::unique_ptr<TargetMachine>> TM = setUpTarget(Job, Ir);
  if (!TM)
    return TM.takeError();
  if (!Job.Passes.empty())
    if (Error E = optimize(M, **TM))
      return E;

  CodeGenFileType Type = Job.Kind == OutputKind::Assembly
                             ? CodeGenFileType::AssemblyFile
                             : CodeGenFileType::ObjectFile;
  SmallString<0> Bytes;
  raw_svector_ostream Stream(Bytes);
  if (FirstError.empty()) {
    // The passes own a buffer, which reaches the stream when they are
    // destroyed.
    legacy::PassManager Passes;
    Passes.add(new TargetLibraryInfoWrapperPass(M.getTargetTriple()));
    if ((*TM)->addPassesToEmitFile(Passes, Stream, nullptr, Type))
      return createStringError("LLVM cannot write this kind of output");
    Passes.run(M);
  }
  if (!FirstError.empty()) {
    StringRef Cause = FirstError;
    Cause.consume_front("tandem: ");
    return refuseIr(Ir.Version, Cause.trim());
  }
  if (Job.Kind == OutputKind::Linked)
    return link(Job, Bytes);
  if (Job.Kind == OutputKind::Assembly && Ir.Version < 21)
    return withoutPrefetchHint(Bytes);
  return std::string(Bytes);
}
