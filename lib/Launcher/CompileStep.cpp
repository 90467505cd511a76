//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The job becomes up to three: the source to IR, the IR to the host's code,
/// and the IR to Tandem's. Only the messages of the code that is used are
/// shown.
//===----------------------------------------------------------------------===//

#include "CompileStep.h"
#include "tandem/Isa/Chip.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace tandem;

/// The most bitcode for which the host's code is made only to be compared.
/// Up to here the front end takes most of the time. Beyond it, a second code
/// generator would slow the build by more than half, and so large a module
/// seldom comes out of the host with no finding.
static constexpr uint64_t LargestComparedIr = 256 << 10;

/// After version 23, clang names the chip in the triple: amdgpu11.00. Such a
/// job must not pass for another chip's, which gets no warning.
static bool targetsGfx11(const Invocation &Job) {
  StringRef Triple = Job.value("-triple");
  return Triple.starts_with("amdgpu11") ||
         (Triple.starts_with("amdg") && findChip(Job.value("-target-cpu")));
}

bool tandem::generatesGfx11Code(const Invocation &Job) {
  return Job.has("-cc1") && targetsGfx11(Job) &&
         (Job.has("-emit-obj") || Job.has("-S")) &&
         // Of several actions, as -Xclang can add, the last one counts.
         none_of(Job.Words, [](StringRef Word) {
           return is_contained({"-emit-llvm", "-emit-llvm-bc", "-fsyntax-only"},
                               Word);
         });
}

static StringRef codeGenLevel(const Invocation &Job) {
  StringRef Level;
  for (StringRef Given : Job.suffixes("-O"))
    Level = Given.empty() ? "1" : Given;
  if (Level.empty())
    return Job.value("-x").starts_with("cl") && !Job.has("-cl-opt-disable")
               ? "2"
               : "0";
  if (Level == "s" || Level == "z")
    return "2";
  if (Level == "g")
    return "1";
  return is_contained({"0", "1", "2"}, Level) ? Level : "3";
}

/// The job that writes the IR which Tandem takes. This function alone decides
/// how much of the optimiser the host runs: today, all of it.
static Invocation irJob(Invocation Job, const std::string &Ir) {
  Job.remove("-emit-obj");
  Job.remove("-S");
  // The order of uses affects the code.
  Job.add({"-emit-llvm-bc", "-emit-llvm-uselists"});
  Job.setOutput(Ir);
  return Job;
}

/// The job that finishes what irJob() began, with the host's code generator.
static Invocation hostCodeJob(Invocation Job, const std::string &Ir,
                              const std::string &Code) {
  // OpenCL has a default level of its own, which IR has not.
  std::string Level = "-O" + codeGenLevel(Job).str();
  // The driver ends each job with "-x LANGUAGE INPUT".
  Job.Words.erase(find(reverse(Job.Words), "-x").base() - 1, Job.Words.end());
  // irJob() has linked these libraries, and written these files.
  for (StringRef Flag :
       {"-mlink-builtin-bitcode", "-mlink-bitcode-file", "-dependency-file",
        "-header-include-file", "-serialize-diagnostic-file",
        "-opt-record-file", "-ftime-trace=", "-stats-file="})
    Job.removeWithValue(Flag);
  Job.add({Level, "-disable-llvm-passes", "-x", "ir", Ir});
  Job.setOutput(Code);
  return Job;
}

/// Clang tells its code generator to fuse only when it reads source.
static bool fusesEverywhere(const Invocation &Job) {
  StringRef Mode = Job.value("-ffp-contract=");
  return (Mode.empty() ? Job.has("-cl-fast-relaxed-math") : Mode == "fast") &&
         Job.value("-x") != "ir";
}

static std::vector<std::string> backEndFlags(const Invocation &Job) {
  std::vector<std::string> Flags = {"--mtriple=" + Job.value("-triple").str(),
                                    "--mcpu=" + Job.value("-target-cpu").str(),
                                    "-O" + codeGenLevel(Job).str(),
                                    fusesEverywhere(Job) ? "--fp-contract=fast"
                                                         : "--fp-contract=on"};
  constexpr std::pair<const char *, const char *> Spellings[] = {
      {"-target-feature", "--default-mattr="},
      {"-mllvm", "--mllvm="},
      {"-Rpass=", "--mllvm=-pass-remarks="},
      {"-Rpass-missed=", "--mllvm=-pass-remarks-missed="},
      {"-Rpass-analysis=", "--mllvm=-pass-remarks-analysis="}};
  for (auto [Clang, Ours] : Spellings)
    for (StringRef Value : Job.values(Clang))
      Flags.push_back(Ours + Value.str());
  return Flags;
}

/// Applies the user's warning flags to what LLVM has printed in the back end.
static void printBackEndMessages(const Invocation &Job, StringRef Messages) {
  bool IsMuted = Job.has("-w") || Job.has("-Wno-pass-failed");
  std::string Kept;
  while (!Messages.empty()) {
    StringRef Line;
    std::tie(Line, Messages) = Messages.split('\n');
    if (!IsMuted || !Line.starts_with("warning: ") || Line.contains("tandem"))
      Kept += Line.str() + '\n';
  }
  errs() << Kept;
}

namespace {
class CompileStep {
public:
  CompileStep(const Launch &Request, Workspace &Space, const Invocation &Job,
              const Invocation *Assembler)
      : Request(Request), Space(Space), Job(Job), Assembler(Assembler),
        Work{Space.newPath("ir.bc"), "", Job.value("-main-file-name").str(),
             Job.has("-S"), backEndFlags(Job)} {}

  int run();

private:
  bool isHostCodeWorthMaking() const;
  void makeHostCode();
  int runUnchanged();
  int useHostCode();
  int useTandemCode(const BackEndResult &Ours);

  const Launch &Request;
  Workspace &Space;
  const Invocation &Job;
  const Invocation *Assembler;
  BackEndJob Work;
  /// Held back until it is certain that the job will not run again.
  Finished FrontEnd, Host;
};
} // namespace

bool CompileStep::isHostCodeWorthMaking() const {
  if (!Request.Settings.Keep.empty())
    return true;
  uint64_t Size = 0;
  return !Request.Settings.Always && !sys::fs::file_size(Work.Ir, Size) &&
         Size <= LargestComparedIr;
}

void CompileStep::makeHostCode() {
  Work.Host = Space.newPath(Work.IsAssembly ? "host.s" : "host.o");
  Host = Space.query(hostCodeJob(Job, Work.Ir, Work.Host));
}

int CompileStep::runUnchanged() {
  int Status = Space.run(Job);
  return Status || !Assembler ? Status : Space.run(*Assembler);
}

int CompileStep::useHostCode() {
  // From IR, clang would fuse less, and report errors with no source line.
  bool CanRunAgain = sys::fs::is_regular_file(Job.Words.back());
  if (CanRunAgain && fusesEverywhere(Job))
    return runUnchanged();
  if (Work.Host.empty())
    makeHostCode();
  if (CanRunAgain && Host.Status)
    return runUnchanged();
  errs() << FrontEnd.Messages + Host.Messages;
  if (Host.Status)
    return Host.Status;
  int Status = statusOf(writeContents(Job.value("-o"), contentsOf(Work.Host)));
  return Status || !Assembler ? Status : Space.run(*Assembler);
}

int CompileStep::useTandemCode(const BackEndResult &Ours) {
  if (Error E = writeContents(Job.value("-o"), contentsOf(Ours.Code)))
    return statusOf(std::move(E));
  if (!Assembler)
    return 0;
  // The host's assembler knows only the wave size that the host chose, so
  // Tandem makes the object too. To the user, this is the same compile.
  ScopedVariable NoLog("TANDEM_LOG", ""), NoKeep("TANDEM_KEEP", "");
  BackEndResult Object =
      runBackEnd(Request, Space,
                 {Work.Ir, "", Work.Name, /*IsAssembly=*/false, Work.Flags});
  if (Object.Verdict != BackEndResult::UseTandem)
    return Space.run(*Assembler);
  return statusOf(
      writeContents(Assembler->value("-o"), contentsOf(Object.Code)));
}

int CompileStep::run() {
  constexpr std::pair<const char *, const char *> SecondOutputs[] = {
      {"-split-dwarf-output", "-gsplit-dwarf"},
      {"-stack-usage-file", "-fstack-usage"}};
  auto Decline = [&](const Twine &Cause) {
    return declineJob(Request, Work.Name, Cause) ? runUnchanged()
                                                 : LaunchFailure;
  };
  for (auto [Flag, UsersFlag] : SecondOutputs)
    if (Job.has(Flag))
      return Decline(Twine("Tandem cannot write the file of ") + UsersFlag);
  if (StringRef Triple = Job.value("-triple"); !Triple.starts_with("amdgcn"))
    return Decline("Tandem's LLVM does not know the triple " + Triple);

  FrontEnd = Space.runHoldingMessages(irJob(Job, Work.Ir));
  if (FrontEnd.Status) {
    errs() << FrontEnd.Messages;
    return FrontEnd.Status;
  }
  if (isHostCodeWorthMaking()) {
    makeHostCode();
    // The fault is in the user's code, and clang has the best words for it.
    if (Host.Status)
      return useHostCode();
  }
  BackEndResult Ours = runBackEnd(Request, Space, Work);
  if (Ours.Verdict == BackEndResult::UseHost) {
    int Status = useHostCode();
    if (!Status)
      errs() << Ours.Messages;
    return Status;
  }
  errs() << FrontEnd.Messages;
  printBackEndMessages(Job, Ours.Messages);
  return Ours.Verdict == BackEndResult::Failed ? LaunchFailure
                                               : useTandemCode(Ours);
}

int tandem::runCompileStep(const Launch &Request, Workspace &Space,
                           const Invocation &Job, const Invocation *Assembler) {
  return CompileStep(Request, Space, Job, Assembler).run();
}
