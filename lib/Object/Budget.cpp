//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The child writes its result to a pipe, and then one byte that says what it
/// is.
//===----------------------------------------------------------------------===//

#include "Budget.h"
#include "Stages.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace tandem;

namespace {
enum class Ending : char { Done, FatalError, OutOfMemory };
} // namespace

/// Set only in the child.
static int PipeToParent = -1;

[[noreturn]] static void endChild(StringRef Bytes, Ending How) {
  raw_fd_ostream(PipeToParent, /*shouldClose=*/false, /*unbuffered=*/true)
      << Bytes << static_cast<char>(How);
  _exit(0);
}

void tandem::finishWork(StringRef Result) { endChild(Result, Ending::Done); }

static void lowerLimit(int Resource, uint64_t Value) {
  rlimit Limit{};
  getrlimit(Resource, &Limit);
  Limit.rlim_cur = std::min<uint64_t>(Limit.rlim_cur, Value);
  setrlimit(Resource, &Limit);
}

/// The child inherits its parent's data, which is no part of its budget.
static void limitNewMemory(uint64_t Bytes) {
  constexpr unsigned DataField = 5;
  auto Status = MemoryBuffer::getFileAsStream("/proc/self/statm");
  SmallVector<StringRef> Fields;
  if (Status)
    SplitString((*Status)->getBuffer(), Fields);
  if (uint64_t Pages = 0;
      Fields.size() > DataField && to_integer(Fields[DataField], Pages))
    lowerLimit(RLIMIT_DATA,
               Pages * sys::Process::getPageSizeEstimate() + Bytes);
}

/// The parent's handlers would print, and remove the parent's files.
static void replaceHandlers() {
  for (int Signal : {SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGXCPU})
    std::signal(Signal, SIG_DFL);
  // LLVM uses some buffers without a check that it could allocate them.
  std::signal(SIGSEGV, [](int) {
    if (errno == ENOMEM)
      endChild("", Ending::OutOfMemory);
    std::signal(SIGSEGV, SIG_DFL);
  });
  remove_fatal_error_handler();
  install_fatal_error_handler([](void *, const char *Reason, bool) {
    endChild(Reason, Ending::FatalError);
  });
  remove_bad_alloc_error_handler();
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { endChild("", Ending::OutOfMemory); });
  install_out_of_memory_new_handler();
}

static Error cannotStart() {
  return createStringError("cannot start the assembler: " + sys::StrError());
}

static Error overBudget(const Twine &Amount) {
  return createStringError("assembling it takes more than the limit of " +
                           Amount);
}

Expected<std::string>
tandem::runWithinBudget(uint64_t InputBytes, function_ref<std::string()> Work) {
  uint64_t Memory = 256 * MiB + 64 * InputBytes;
  uint64_t Seconds = 10 + 2 * InputBytes / MiB;
  int Pipe[2];
  if (pipe2(Pipe, O_CLOEXEC))
    return cannotStart();
  pid_t Child = fork();
  if (Child == 0) {
    close(Pipe[0]);
    PipeToParent = Pipe[1];
    replaceHandlers();
    limitNewMemory(Memory);
    lowerLimit(RLIMIT_CPU, Seconds);
    lowerLimit(RLIMIT_CORE, 0);
    finishWork(Work());
  }
  close(Pipe[1]);
  SmallString<0> Bytes;
  Error Failure =
      Child < 0 ? cannotStart() : sys::fs::readNativeFileToEOF(Pipe[0], Bytes);
  close(Pipe[0]);
  int Status = 0;
  if (Child > 0)
    sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0);
  if (Failure)
    return Failure;
  if (WIFSIGNALED(Status) && WTERMSIG(Status) == SIGXCPU)
    return overBudget(Twine(Seconds) + " seconds");
  if (Status || Bytes.empty())
    return createStringError("LLVM's assembler crashed on it, as it does on an "
                             "expression that is nested too deeply");
  auto How = static_cast<Ending>(Bytes.pop_back_val());
  if (How == Ending::OutOfMemory)
    return overBudget(Twine(Memory / MiB) + " MiB of memory");
  if (How == Ending::FatalError)
    return createStringError("LLVM cannot process the input: " + Bytes);
  return std::string(Bytes);
}
