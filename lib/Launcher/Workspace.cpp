//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Runs child processes, and leaves no file behind when a build is interrupted.
//===----------------------------------------------------------------------===//

#include "Workspace.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include <csignal>
#include <cstdlib>

using namespace llvm;
using namespace tandem;

static constexpr int EndingSignals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
static volatile std::sig_atomic_t PendingSignal, RunningChild;

static void deferSignal(int Signal) {
  PendingSignal = Signal;
  if (RunningChild)
    kill(RunningChild, Signal);
}

/// Leaves alone the signals that the caller ignores, as nohup does.
static void setHandlers(void (*Handler)(int)) {
  for (int Signal : EndingSignals)
    if (std::signal(Signal, Handler) == SIG_IGN)
      std::signal(Signal, SIG_IGN);
}

bool Workspace::isInterrupted() { return PendingSignal; }

Expected<std::unique_ptr<Workspace>> Workspace::create() {
  SmallString<128> Folder;
  std::error_code Code = sys::fs::createUniqueDirectory("tandem-cc", Folder);
  if (Code || (Code = sys::fs::make_absolute(Folder)))
    return createStringError("there is no temporary folder: " + Code.message());
  return std::unique_ptr<Workspace>(new Workspace(std::string(Folder)));
}

Workspace::Workspace(std::string Folder) : Folder(std::move(Folder)) {
  setHandlers(deferSignal);
}

Workspace::~Workspace() {
  std::ignore = sys::fs::remove_directories(Folder);
  setHandlers(SIG_DFL);
  if (PendingSignal)
    std::raise(PendingSignal);
}

std::string Workspace::newPath(const Twine &Name) {
  return (Folder + "/" + Twine(++NumPaths) + "-" + Name).str();
}

Expected<std::string> Workspace::writeScript(StringRef Name,
                                             const Invocation &Start) {
  std::string Text = "#!/bin/sh\nexec";
  for (StringRef Word : Start.Words)
    Text += " '" + join(split(Word, '\''), "'\\''") + "'";
  std::string Path = Folder + "/" + Name.str();
  if (Error E = writeContents(Path, Text + " \"$@\"\n"))
    return E;
  if (sys::fs::setPermissions(Path, sys::fs::owner_all) ||
      !sys::fs::can_execute(Path))
    return createStringError("programs in " + sys::path::parent_path(Folder) +
                             " may not run; set TMPDIR to another folder");
  return Path;
}

Finished Workspace::execute(const Invocation &Program, bool HoldMessages,
                            bool IsQuery) {
  if (isInterrupted())
    return {1, "", ""};
  auto Fail = [&](const Twine &Cause) {
    return ("tandem: error: " + Program.tool() + ": " + Cause + "\n").str();
  };
  ErrorOr<std::string> Path = sys::findProgramByName(Program.Words[0]);
  if (!Path)
    return {1, "", Fail(Path.getError().message())};
  SmallVector<StringRef> Words(Program.Words.begin(), Program.Words.end());
  std::string ResponseFile = "@" + newPath("arguments");
  if (!sys::commandLineFitsWithinSystemLimits(*Path, Words)) {
    // -cc1 chooses the tool, and must stay on the command line.
    size_t Kept = Words[1].starts_with("-cc1") ? 2 : 1;
    if (Error E = writeContents(ResponseFile.substr(1), Program.quoted(Kept)))
      return {1, "", Fail(toString(std::move(E)))};
    Words.truncate(Kept);
    Words.push_back(ResponseFile);
  }

  std::string Output = newPath("stdout"), Messages = newPath("stderr"), Problem;
  std::optional<StringRef> Streams[3];
  if (IsQuery) {
    Streams[0] = "";
    Streams[1] = Output;
  }
  if (HoldMessages)
    Streams[2] = Messages;
  sys::ProcessInfo Child = sys::ExecuteNoWait(
      *Path, Words, std::nullopt, Streams, /*MemoryLimit=*/0, &Problem);
  if (Child.Pid == sys::ProcessInfo::InvalidPid)
    return {1, "", Fail(Problem)};
  RunningChild = Child.Pid;
  if (PendingSignal)
    kill(Child.Pid, PendingSignal);
  int Status = sys::Wait(Child, std::nullopt, &Problem).ReturnCode;
  RunningChild = 0;
  Finished Result{Status < 0 ? 1 : Status, contentsOf(Output),
                  contentsOf(Messages)};
  if (Status < 0 && !isInterrupted())
    Result.Messages += Fail(Problem);
  return Result;
}

int Workspace::run(const Invocation &Program) {
  Finished Result = execute(Program, /*HoldMessages=*/false, /*IsQuery=*/false);
  errs() << Result.Messages;
  return Result.Status;
}

Finished Workspace::runHoldingMessages(const Invocation &Program) {
  return execute(Program, /*HoldMessages=*/true, /*IsQuery=*/false);
}

Finished Workspace::query(const Invocation &Program) {
  return execute(Program, /*HoldMessages=*/true, /*IsQuery=*/true);
}

std::string tandem::contentsOf(const Twine &Path) {
  auto File = MemoryBuffer::getFile(Path);
  return File ? (*File)->getBuffer().str() : "";
}

ScopedVariable::ScopedVariable(const char *Name, const Twine &Value)
    : Name(Name), Old(sys::Process::GetEnv(Name)) {
  setenv(Name, Value.str().c_str(), /*overwrite=*/1);
}

ScopedVariable::~ScopedVariable() {
  if (Old)
    setenv(Name, Old->c_str(), /*overwrite=*/1);
  else
    unsetenv(Name);
}
