//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// ccache hashes the program that follows it, the arguments and the source. It
/// sees neither Tandem's settings in the environment nor a second program.
//===----------------------------------------------------------------------===//

#include "Ccache.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <unistd.h>

using namespace llvm;
using namespace tandem;

/// The file behind a program's name, or else empty.
static std::string resolveProgram(StringRef Name) {
  SmallString<128> Real;
  ErrorOr<std::string> Path = sys::findProgramByName(Name);
  return !Path || sys::fs::real_path(*Path, Real) ? "" : std::string(Real);
}

static bool namesCcache(StringRef Program) {
  return sys::path::filename(resolveProgram(Program)) == "ccache";
}

bool tandem::isCcache(const Invocation &Command) {
  return namesCcache(Command.Words[0]);
}

Expected<int> tandem::runThroughCcache(const Launch &Request, Workspace &Space,
                                       const Invocation &Command) {
  if (Space.folder().find_first_of(" \t:") != StringRef::npos)
    return createStringError("ccache cannot be given the path " +
                             Space.folder() + "; set TMPDIR to a plainer one");
  Expected<std::string> Launcher =
      Space.writeScript("tandem-cc", {{Request.Tandem, "cc", "--"}});
  if (!Launcher)
    return Launcher.takeError();
  std::string KeyFile = Space.newPath("key");
  if (Error E = writeContents(KeyFile, Request.CacheKey))
    return E;

  // A variable replaces the user's setting, so it must repeat that.
  auto Setting = [&](const char *Key, StringRef Separator) {
    Finished Answer =
        Space.query({{resolveProgram(Command.Words[0]), "--get-config", Key}});
    StringRef Value = StringRef(Answer.Output).trim();
    return Value.empty() ? "" : (Separator + Value).str();
  };
  ScopedVariable Files("CCACHE_EXTRAFILES",
                       KeyFile + Setting("extra_files_to_hash", ":"));
  ScopedVariable Prefix("CCACHE_PREFIX",
                        *Launcher + Setting("prefix_command", " "));
  return Space.run(Command);
}

bool tandem::isPreprocessingForCcache(const Invocation &Command) {
  return Command.has("-E") &&
         namesCcache(formatv("/proc/{0}/exe", getppid()).str());
}

int tandem::preprocessForCcache(const Launch &Request, Workspace &Space,
                                const Invocation &Command) {
  if (int Status = Space.run(Command))
    return Status;
  sys::fs::file_status Compiler;
  std::ignore = sys::fs::status(resolveProgram(Command.Words[0]), Compiler);
  // The line marker goes into the hash. As its file does not exist, ccache
  // also stores no direct result, which it would serve without asking again.
  std::string Marker = formatv(
      "\n# 1 \"/nonexistent/{0}-{1}-{2}\"\n", Request.CacheKey,
      Compiler.getSize(), sys::toTimeT(Compiler.getLastModificationTime()));
  StringRef Output = Command.value("-o");
  return statusOf(Output.empty()
                      ? writeContents("-", Marker)
                      : writeContents(Output, contentsOf(Output) + Marker));
}
