//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Asks the driver for its jobs, and chooses how to run them:
///
/// - If a -cc1 job generates gfx11 code, the launcher runs all jobs itself.
/// - If a link may generate it, the driver runs with a stand-in for lld. Such a
///   plan cannot be replayed, because the driver writes some of its inputs.
/// - Anything else passes through.
//===----------------------------------------------------------------------===//

#include "tandem/Launcher/Launcher.h"
#include "Ccache.h"
#include "CompileStep.h"
#include "LinkStep.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace tandem;

static bool mentionsGfx11(const Invocation &Command) {
  return any_of(Command.Words, [](StringRef Word) {
    return Word.starts_with("-") && Word.contains("gfx11") &&
           (Word.contains("arch=") || Word.contains("cpu=") ||
            Word.contains("target="));
  });
}

/// What messages and the log call a whole command.
static std::string nameOf(const Invocation &Command) {
  StringRef Output = Command.value("-o");
  return (Output.empty() ? Command.tool() : Output).str();
}

/// The job that assembles the output of job \p Index, as under -save-temps.
static const Invocation *findAssembler(ArrayRef<Invocation> Jobs,
                                       size_t Index) {
  for (const Invocation &Job : Jobs.drop_front(Index + 1))
    if (Job.has("-cc1as") && Job.Words.back() == Jobs[Index].value("-o"))
      return &Job;
  return nullptr;
}

/// Like the driver, leaves no output of a failed command.
static void removeOutputs(ArrayRef<Invocation> Jobs) {
  for (const Invocation &Job : Jobs)
    for (StringRef Output : {Job.value("-o"), Job.value("-output=")})
      if (sys::fs::is_regular_file(Output))
        std::ignore = sys::fs::remove(Output);
}

/// The driver chooses colours by its standard error, which was a file when it
/// was asked. A flag for the driver would change the symbol names that it
/// hashes.
static void restoreColors(DriverPlan &Plan, const Invocation &Command) {
  if (!errs().has_colors() || sys::Process::GetEnv("NO_COLOR") ||
      Command.has("-fno-color-diagnostics") ||
      Command.has("-fno-diagnostics-color") ||
      Command.value("-fdiagnostics-color=") == "never")
    return;
  for (Invocation &Job : Plan.Jobs)
    if (Job.has("-cc1"))
      Job.Words.insert(find(Job.Words, "-cc1") + 1, "-fcolor-diagnostics");
}

static int runJobs(const Launch &Request, Workspace &Space,
                   const DriverPlan &Plan, bool IsVerbose) {
  errs() << (IsVerbose ? Plan.Banner : "") + Plan.Diagnostics;
  const Invocation *Assembler = nullptr;
  for (auto [Index, Job] : enumerate(Plan.Jobs)) {
    if (IsVerbose)
      errs() << Job.quoted();
    int Status = 0;
    if (generatesGfx11Code(Job)) {
      Assembler = findAssembler(Plan.Jobs, Index);
      Status = runCompileStep(Request, Space, Job, Assembler);
    } else if (linksGfx11Code(Job)) {
      Status = runLinkStep(Request, Space, Job);
    } else if (&Job != Assembler) {
      Status = Space.run(Job);
    }
    if (Status) {
      removeOutputs(Job);
      return Status;
    }
  }
  return 0;
}

/// Before clang 20, the linker wrapper has a code generator of its own.
static bool wrapperGeneratesCode(const DriverPlan &Plan,
                                 const Invocation &Command) {
  return Plan.Version < 20 && any_of(Plan.Jobs, wrapsGfx11Link) &&
         (Command.has("-fgpu-rdc") || Command.has("-fopenmp") ||
          !Command.suffixes("-foffload-lto").empty());
}

/// An error is a cause for which Tandem cannot take part.
static Expected<std::optional<int>> intercept(const Launch &Request,
                                              const Invocation &Command) {
  bool IsForCcache = isPreprocessingForCcache(Command);
  if (Request.Settings.Chosen.isOff() && !IsForCcache)
    return std::nullopt;
  Expected<Invocation> Expanded = Command.expanded();
  if (!Expanded)
    return Expanded.takeError();
  if (!IsForCcache && any_of(Expanded->Words, [](StringRef Word) {
        return is_contained({"-###", "-fdriver-only", "-cc1", "-E"}, Word);
      }))
    return std::nullopt;
  if (isLld(Command) && !linksGfx11Code(*Expanded))
    return std::nullopt;

  std::unique_ptr<Workspace> Space;
  if (Error E = Workspace::create().moveInto(Space))
    return E;
  if (IsForCcache)
    return preprocessForCcache(Request, *Space, Command);
  if (isLld(Command))
    return runLinkStep(Request, *Space, *Expanded);
  if (isCcache(Command))
    return runThroughCcache(Request, *Space, Command);

  Expected<DriverPlan> Plan = askDriver(*Space, Command);
  if (!Plan) {
    std::string Cause = toString(Plan.takeError());
    if (!mentionsGfx11(*Expanded))
      return std::nullopt;
    // Most often the command is wrong, and the compiler's message is enough.
    if (int Status = Space->run(Command))
      return Status;
    if (declineJob(Request, nameOf(Command), Cause))
      return 0;
    removeOutputs(*Expanded);
    return LaunchFailure;
  }
  if (any_of(Plan->Jobs, generatesGfx11Code)) {
    // The driver has the usual words for a missing tool.
    for (const Invocation &Job : Plan->Jobs)
      if (!sys::fs::can_execute(Job.Words[0]))
        return std::nullopt;
    // The driver writes a compilation database itself, but not under -###.
    if (!Expanded->suffixes("-MJ").empty()) {
      Invocation DriverOnly = Command;
      DriverOnly.addFirst("-fdriver-only");
      Space->query(DriverOnly);
    }
    restoreColors(*Plan, *Expanded);
    return runJobs(Request, *Space, *Plan, Expanded->has("-v"));
  }
  if (wrapperGeneratesCode(*Plan, *Expanded))
    return createStringError("this clang's linker wrapper generates the code "
                             "itself; use --no-offload-new-driver");
  if (any_of(Plan->Jobs, linksGfx11Code) || any_of(Plan->Jobs, wrapsGfx11Link))
    return runDriverWithLinkStep(Request, *Space, Command, *Plan);
  return std::nullopt;
}

std::optional<int> tandem::launchCompiler(const Launch &Request) {
  Invocation Command{Request.Words};
  Expected<std::optional<int>> Status = intercept(Request, Command);
  if (Status)
    return *Status;
  std::string Cause = toString(Status.takeError());
  Invocation Expanded =
      expectedToOptional(Command.expanded()).value_or(Command);
  if (mentionsGfx11(Expanded) && !declineJob(Request, nameOf(Expanded), Cause))
    return LaunchFailure;
  return std::nullopt;
}
