//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The child is a fork and no new program, which saves loading LLVM a second
/// time.
//===----------------------------------------------------------------------===//

#include "Child.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"
#include <cmath>
#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace tandem;

[[noreturn]] static void failSystemCall(StringRef Name) {
  reportFatalUsageError(Name + ": " + sys::StrError());
}

MemoryFile::MemoryFile() {
  // Otherwise the file could get the number of a closed standard stream.
  if (sys::Process::FixupStandardFileDescriptors())
    failSystemCall("open");
  Descriptor = memfd_create("tandem", 0);
  if (Descriptor < 0)
    failSystemCall("memfd_create");
}

MemoryFile::~MemoryFile() { close(Descriptor); }

std::string MemoryFile::path() const {
  return "/proc/self/fd/" + std::to_string(Descriptor);
}

void MemoryFile::assign(StringRef Bytes) {
  if (ftruncate(Descriptor, 0))
    failSystemCall("ftruncate");
  raw_fd_ostream Stream(Descriptor, /*shouldClose=*/false);
  Stream.seek(0);
  Stream << Bytes;
}

std::string MemoryFile::contents() const {
  auto Buffer = MemoryBuffer::getOpenFile(Descriptor, "", /*FileSize=*/-1);
  if (!Buffer)
    failSystemCall("read");
  return (*Buffer)->getBuffer().str();
}

/// The default action of the alarm ends the process, wherever it hangs.
static void setAlarm(double Seconds) {
  std::signal(SIGALRM, SIG_DFL);
  sigset_t Alarm;
  sigemptyset(&Alarm);
  sigaddset(&Alarm, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &Alarm, nullptr);
  constexpr int64_t PerSecond = 1'000'000;
  auto Microseconds = static_cast<int64_t>(std::ceil(Seconds * PerSecond));
  itimerval Timer{{}, {Microseconds / PerSecond, Microseconds % PerSecond}};
  setitimer(ITIMER_REAL, &Timer, nullptr);
}

[[noreturn]] static void onFatalError(void *Failure, const char *Reason, bool) {
  static_cast<MemoryFile *>(Failure)->assign(Reason);
  _exit(1);
}

[[noreturn]] static void beChild(double Seconds, function_ref<Error()> Work,
                                 MemoryFile &Failure, MemoryFile &Printed) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sys::Process::PreventCoreFiles();
  dup2(Printed.descriptor(), STDOUT_FILENO);
  dup2(Printed.descriptor(), STDERR_FILENO);
  remove_fatal_error_handler();
  install_fatal_error_handler(onFatalError, &Failure);
  setAlarm(Seconds);
  Failure.assign(toString(Work()));
  outs().flush();
  _exit(0);
}

ChildOutcome tandem::runInChild(double Seconds, function_ref<Error()> Work) {
  MemoryFile Failure, Printed;
  // This is replaced unless something calls exit() behind the work's back.
  Failure.assign("LLVM ended the compile");
  // A host that ignores this signal hands that on, and no status would be kept.
  std::signal(SIGCHLD, SIG_DFL);
  outs().flush();
  pid_t Child = fork();
  if (Child == 0)
    beChild(Seconds, Work, Failure, Printed);
  int Status = 0;
  if (Child < 0 || sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0) < 0)
    return {ChildOutcome::Failed, "cannot start a process: " + sys::StrError()};

  ChildOutcome Outcome{ChildOutcome::Done, Failure.contents(),
                       Printed.contents()};
  if (WIFSIGNALED(Status) && WTERMSIG(Status) == SIGALRM) {
    Outcome.End = ChildOutcome::TimedOut;
    Outcome.Failure = formatv("the compile ran past the time limit of {0} s; "
                              "--time-limit or TANDEM_TIME_LIMIT raises it",
                              format("%g", Seconds));
  } else if (WIFSIGNALED(Status)) {
    Outcome.End = ChildOutcome::Crashed;
    Outcome.Failure =
        formatv("the compile crashed ({0})", strsignal(WTERMSIG(Status)));
  } else if (!Outcome.Failure.empty()) {
    Outcome.End = ChildOutcome::Failed;
  }
  return Outcome;
}
