//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Each compile has a process of its own, because LLVM's flags are global.
//===----------------------------------------------------------------------===//

#include "BackEnd.h"
#include "tandem/Backend/Record.h"

using namespace llvm;
using namespace tandem;

static constexpr const char *StackName = "clang";

BackEndResult tandem::runBackEnd(const Launch &Request, Workspace &Space,
                                 const BackEndJob &Job) {
  BackEndResult Result;
  Result.Code = Space.newPath(Job.IsAssembly ? "tandem.s" : "tandem.o");
  Invocation Compile{{Request.Tandem, "compile", Job.Ir, "-o", Result.Code,
                      "--json", "--stack", StackName, "--name=" + Job.Name}};
  Compile.add(Job.Flags);
  if (!Job.Host.empty())
    Compile.add({"--host", Job.Host});
  Finished Answer = Space.query(Compile);
  Result.Messages = std::move(Answer.Messages);

  std::optional<StringRef> Used;
  auto Record = expectedToOptional(json::parse(Answer.Output));
  if (Record && Record->getAsObject())
    Used = Record->getAsObject()->getString("used");
  if (Used) {
    Result.Verdict =
        Used == "tandem" ? BackEndResult::UseTandem : BackEndResult::UseHost;
  } else if (!Request.Settings.Strict && !Workspace::isInterrupted()) {
    // The settings were checked before, so the cause is none of the user's: a
    // full disk, or a process that was killed.
    StringRef Cause = StringRef(Result.Messages).split('\n').first;
    Cause.consume_front("tandem: error: ");
    declineJob(Request, Job.Name, Cause);
    Result.Messages.clear();
    Result.Verdict = BackEndResult::UseHost;
  }
  return Result;
}

bool tandem::declineJob(const Launch &Request, StringRef Name,
                        const Twine &Cause) {
  const HookSettings &Settings = Request.Settings;
  CompileJob Job;
  Job.Name = Name;
  Job.Stack = StackName;
  CompileResult Result;
  Result.Used = Settings.Strict ? CodeSource::None : CodeSource::Host;
  Result.Failure = Cause.str();
  // One write, so that the warnings of a parallel build do not mix.
  errs() << (Settings.Strict ? "tandem: error: " + Job.Name + ": "
                             : "tandem: warning: " + Job.Name + ": using " +
                                   Job.Stack + "'s own code, because ") +
                Result.Failure + "\n";
  if (!Settings.Log.empty())
    consumeError(
        appendToLog(Settings.Log, formatRecord(Job, Settings, Result)));
  return !Settings.Strict;
}

int tandem::statusOf(Error Problem) {
  if (!Problem)
    return 0;
  errs() << "tandem: error: " + toString(std::move(Problem)) + "\n";
  return LaunchFailure;
}
