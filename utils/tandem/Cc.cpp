//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem cc: a compiler launcher. lib/Launcher does the work.
//===----------------------------------------------------------------------===//

#include "HookFlags.h"
#include "Installation.h"
#include "tandem/Launcher/Launcher.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"
#include <unistd.h>

using namespace llvm;
using namespace tandem;

static Expected<Outcome> runCc();

static Command Cc(
    "cc", "Run a compiler so that its gfx11 kernels go through Tandem",
    "COMPILER is clang 19 or later, hipcc, or ccache in front of one. It does "
    "everything but generate gfx11 code. Where Tandem cannot do that, the "
    "compiler's own code is used, with a warning. The exit status is the "
    "compiler's.\n\n"
    "Example: tandem cc hipcc --offload-arch=gfx1100 -O3 -c kernel.hip",
    runCc);
static HookFlags Hook(Cc);
static ProgramOperands Compiler(Cc, "COMPILER");

static Expected<Outcome> runCc() {
  Launch Request;
  if (Error E = Hook.settings().moveInto(Request.Settings))
    return E;
  if (Error E = exportForChildren(Request.Settings))
    return E;
  Request.Words.assign(Compiler.Words.begin(), Compiler.Words.end());
  Request.Tandem = programPath();
  Request.CacheKey = sys::Process::GetEnv("TANDEM_CACHE_KEY").value_or("");
  // The compiler's status passes through, whatever its value.
  if (std::optional<int> Status = launchCompiler(Request))
    return static_cast<Outcome>(*Status);
  std::vector<const char *> Words = Compiler.Words.vec();
  Words.push_back(nullptr);
  execvp(Words[0], const_cast<char **>(Words.data()));
  return createStringError(Twine("cannot run ") + Words[0] + ": " +
                           sys::StrError());
}
