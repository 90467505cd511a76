//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem exec: puts the hooks of utils/python and utils/comgr into the
/// environment, and then becomes the program.
//===----------------------------------------------------------------------===//

#include "Exec.h"
#include "HookFlags.h"
#include "Installation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <cstdlib>
#include <unistd.h>

using namespace llvm;
using namespace tandem;

static Expected<Outcome> runExec();

static Command Exec(
    "exec", "Run a program so that its gfx11 kernels go through Tandem",
    "Hooks Triton, tinygrad, hiprtc and OpenCL, in the program and in its "
    "children. Where Tandem cannot do the job, their own code is used, with a "
    "warning. The exit status is the program's.\n\n"
    "Example: tandem exec --log=kernels.jsonl -- python3 model.py",
    runExec);
static HookFlags Hook(Exec);
static ProgramOperands Program(Exec, "PROGRAM");

static std::string variable(StringRef Name) {
  return sys::Process::GetEnv(Name).value_or("");
}

static void setVariable(const char *Name, const Twine &Value) {
  setenv(Name, Value.str().c_str(), /*overwrite=*/1);
}

/// Puts \p Entry first in a list that colons separate.
static void prepend(const char *Name, StringRef Entry) {
  std::string Old = variable(Name);
  if (StringRef(Old).split(':').first != Entry)
    setVariable(Name, Entry + (Old.empty() ? "" : ":" + Old));
}

static Error exportHooks() {
  constexpr StringLiteral ShimName = "libTandemComgr.so";
  Expected<std::string> Libraries =
      findLibraryFolder(("tandem/preload/" + ShimName).str());
  if (!Libraries)
    return Libraries.takeError();
  if (StringRef(*Libraries).find_first_of(":;") != StringRef::npos)
    return createStringError("a search path cannot hold " + *Libraries +
                             "; move Tandem to a path without : or ;");
  prepend("PYTHONPATH", *Libraries + "/tandem/python");

  std::string Folder = *Libraries + "/tandem/preload";
  std::string Shim = Folder + "/" + ShimName.str();
  setVariable("TANDEM_COMGR_SHIM", Shim);
  // LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not.
  if (StringRef(Shim).contains(' ')) {
    prepend("LD_LIBRARY_PATH", Folder);
    Shim = ShimName;
  }
  prepend("LD_PRELOAD", Shim);
  // AddressSanitizer would refuse to start behind a preloaded library.
  prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
  return Error::success();
}

/// Libraries above the hooks keep finished code in caches of their own, which
/// would serve it with and without Tandem.
static void separateCaches() {
  SmallString<128> Home, Cache;
  sys::path::home_directory(Home);
  sys::path::cache_directory(Cache);
  std::string Key = variable("TANDEM_CACHE_KEY");
  auto AddKey = [&](const char *Name, StringRef Separator,
                    const Twine &Default = "") {
    std::string Old = variable(Name);
    if (!StringRef(Old).ends_with(Key))
      setVariable(Name, (Old.empty() ? Default.str() : Old) + Separator + Key);
  };
  // The Python hook keys tinygrad's kernels, but a script that sets PYTHONPATH
  // loses that hook and keeps the comgr shim.
  if (variable("CACHEDB") != ":memory:")
    AddKey("CACHEDB", ".", Cache + "/tinygrad/cache.db");
  AddKey("CUPY_CACHE_DIR", "/", Home + "/.cupy/kernel_cache");
  AddKey("PYOPENCL_BUILD_OPTIONS", " -DTANDEM_CACHE_KEY=");
  AddKey("TORCH_COMPILE_CACHE_KEY_TAG", "+");
  // PyTorch would not create another folder for its few hiprtc kernels.
  setVariable("USE_PYTORCH_KERNEL_CACHE", "0");
  // Only MIOpen's default folder is named after its version. Moving that one
  // could serve an old MIOpen's kernels to a new one.
  if (!variable("MIOPEN_CUSTOM_CACHE_DIR").empty())
    AddKey("MIOPEN_CUSTOM_CACHE_DIR", "/");
}

Error tandem::hookChildren(const HookSettings &Settings) {
  if (Error E = exportForChildren(Settings))
    return E;
  if (Error E = exportHooks())
    return E;
  separateCaches();
  return Error::success();
}

static Expected<Outcome> runExec() {
  Expected<HookSettings> Settings = Hook.settings();
  if (!Settings)
    return Settings.takeError();
  if (Error E = hookChildren(*Settings))
    return E;
  std::vector<const char *> Words(Program.Words.begin(), Program.Words.end());
  Words.push_back(nullptr);
  execvp(Words[0], const_cast<char **>(Words.data()));
  return createStringError(Twine("cannot run ") + Words[0] + ": " +
                           sys::StrError());
}
