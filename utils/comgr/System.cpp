//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Files, the cache, and the process that runs `tandem compile`.
//===----------------------------------------------------------------------===//

#include "System.h"
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

using namespace tandem::comgr;
namespace fs = std::filesystem;

std::string tandem::comgr::variable(const char *Name) {
  const char *Value = getenv(Name);
  return Value ? Value : "";
}

Verdict tandem::comgr::decline(const std::string &Reason) {
  if (variable("TANDEM_STRICT") == "1") {
    fprintf(stderr, "tandem: error: %s\n", Reason.c_str());
    return Verdict::Failed;
  }
  fprintf(stderr, "tandem: warning: %s; using comgr's own code\n",
          Reason.c_str());
  return Verdict::Declined;
}

/// Empty if the file cannot be read.
static std::string readFile(const std::string &Path) {
  std::ostringstream Bytes;
  Bytes << std::ifstream(Path, std::ios::binary).rdbuf();
  return Bytes.str();
}

static bool writeFile(const std::string &Path, const std::string &Bytes) {
  std::ofstream Stream(Path, std::ios::binary);
  Stream << Bytes;
  Stream.close();
  return Stream.good();
}

/// Runs a command with its standard output in a file. Returns an errno value.
static int spawnAndWait(Words Command, const std::string &Output,
                        int &WaitStatus) {
  std::vector<char *> Arguments;
  for (std::string &Word : Command)
    Arguments.push_back(Word.data());
  Arguments.push_back(nullptr);

  posix_spawn_file_actions_t Files;
  posix_spawn_file_actions_init(&Files);
  posix_spawn_file_actions_addopen(&Files, STDOUT_FILENO, Output.c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  // A host may ignore SIGCHLD, but `tandem compile` waits for a child.
  sigset_t Signals;
  sigemptyset(&Signals);
  sigaddset(&Signals, SIGCHLD);
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  posix_spawnattr_setsigdefault(&Attributes, &Signals);
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETSIGDEF);

  pid_t Child;
  int Problem = posix_spawn(&Child, Arguments[0], &Files, &Attributes,
                            Arguments.data(), environ);
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Files);
  // If the host reaps the child first, the status is lost and stays as it was.
  while (!Problem && waitpid(Child, &WaitStatus, 0) < 0 && errno == EINTR)
    ;
  return Problem;
}

static Verdict runTandemIn(const std::string &Folder, const Words &Flags,
                           const File &Bitcode, std::string &Code) {
  std::string Input = Folder + "/input.bc", Object = Folder + "/code.o",
              Output = Folder + "/record.json";
  if (!writeFile(Input, Bitcode.Bytes) || !writeFile(Object, Code))
    return decline("cannot write into " + Folder);
  Words Command = {variable("TANDEM_COMMAND"), "compile", Input, "-o", Object};
  Command.insert(Command.end(), {"--stack=comgr", "--host=" + Object,
                                 "--name=" + Bitcode.Name, "--json"});
  Command.insert(Command.end(), Flags.begin(), Flags.end());

  int WaitStatus = 0;
  if (int Problem = spawnAndWait(Command, Output, WaitStatus))
    return decline("cannot run " + Command[0] + ": " + strerror(Problem));
  if (WIFEXITED(WaitStatus) && WEXITSTATUS(WaitStatus) == 2)
    return Verdict::Failed;
  std::string Record = readFile(Output);
  if (WaitStatus != 0 || Record.empty())
    return decline(Command[0] + " ended without a result");

  // Quotes inside JSON strings are escaped, so no name can look like the field.
  auto Says = [&](const std::string &Reason) {
    return Record.find("\"reason\":\"" + Reason + '"') != std::string::npos;
  };
  if (!Says("compiled") && !Says("faster"))
    return Verdict::Declined;
  Code = readFile(Object);
  return Code.empty() ? decline("cannot read " + Object) : Verdict::Chosen;
}

Verdict tandem::comgr::runTandem(const Words &Flags, const File &Bitcode,
                                 std::string &Code) {
  std::error_code Ignored;
  std::string Folder = fs::temp_directory_path(Ignored) / "tandem-XXXXXX";
  if (!mkdtemp(Folder.data()))
    return decline("cannot create " + Folder + ": " + strerror(errno));
  Verdict Result = runTandemIn(Folder, Flags, Bitcode, Code);
  fs::remove_all(Folder, Ignored);
  return Result;
}

/// The folder of comgr's cache, or empty.
static std::string cacheFolder(const Library &Comgr) {
  if (Comgr.majorVersion() < 3 || variable("AMD_COMGR_CACHE") == "0")
    return "";
  for (auto [Name, Rest] : {std::pair("AMD_COMGR_CACHE_DIR", ""),
                            std::pair("XDG_CACHE_HOME", "/comgr"),
                            std::pair("HOME", "/.cache/comgr")})
    if (std::string Folder = variable(Name); !Folder.empty())
      return Folder + Rest;
  return "";
}

CacheEntry::CacheEntry(const Library &Comgr, const Words &Flags,
                       const File &Bitcode) {
  std::string Folder = cacheFolder(Comgr);
  if (Folder.empty())
    return;
  Words Parts = Flags;
  Parts.insert(Parts.end(), {variable("TANDEM_CACHE_KEY"),
                             variable("TANDEM_OPTIONS"), Bitcode.Bytes});
  for (const std::string &Part : Parts)
    Key += std::to_string(Part.size()) + ':' + Part;
  // comgr prunes the files that have this prefix.
  Path = Folder + "/llvmcache-tandem-" +
         std::to_string(std::hash<std::string>()(Key));
}

std::optional<std::string> CacheEntry::load() const {
  std::string Bytes = Path.empty() ? "" : readFile(Path);
  if (Bytes.size() <= Key.size() || Bytes.compare(0, Key.size(), Key) != 0)
    return std::nullopt;
  return Bytes.substr(Key.size());
}

void CacheEntry::store(const std::string &Code) const {
  if (Path.empty())
    return;
  // comgr has made the folder, unless it has found a reason not to cache.
  std::string Temporary = Path + "-XXXXXX";
  int Descriptor = mkstemp(Temporary.data());
  if (Descriptor < 0)
    return;
  close(Descriptor);
  if (!writeFile(Temporary, Key + Code) ||
      rename(Temporary.c_str(), Path.c_str()) != 0)
    unlink(Temporary.c_str());
}
