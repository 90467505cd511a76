//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Lays flags over the settings in the environment, and derives the cache key.
//===----------------------------------------------------------------------===//

#include "HookFlags.h"
#include "Installation.h"
#include "OutputFiles.h"
#include "llvm-c/Core.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"
#include <cstdlib>

using namespace llvm;
using namespace tandem;

static StringRef optionsHelp() {
  static const std::string Help =
      ("Tandem's options, comma-separated: " + OptionsSummary +
       ". The default wave size is keep")
          .str();
  return Help;
}

HookFlags::HookFlags(Command &Owner)
    : OptionStrings("options", cl::value_desc("list"), cl::sub(Owner),
                    cl::desc(optionsHelp())),
      Strict("strict", cl::sub(Owner),
             cl::desc("Fail where Tandem cannot do the job, instead of using "
                      "the host compiler's code")),
      Always("always", cl::sub(Owner),
             cl::desc("Use Tandem's code even where the host compiler's is "
                      "modelled faster")),
      TimeLimit("time-limit", cl::value_desc("seconds"), cl::sub(Owner),
                helpWithDefault("The limit for one compile, or 0 for none",
                                HookSettings().TimeLimit)),
      Log("log", cl::value_desc("file"), cl::sub(Owner),
          cl::desc("Append one line of JSON for each compile")),
      Keep("keep", cl::value_desc("folder"), cl::sub(Owner),
           cl::desc("Keep both versions of the code, in FOLDER/host and "
                    "FOLDER/tandem")) {}

template <typename T> static void layOver(T &Setting, const cl::opt<T> &Flag) {
  if (Flag.getNumOccurrences())
    Setting = Flag.getValue();
}

/// A log can be long, and can quote assembly in a message.
static bool isLog(StringRef Path) {
  if (!sys::fs::is_regular_file(Path))
    return false;
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  return File && (*File)->getBuffer().starts_with("{\"");
}

Expected<HookSettings> HookFlags::settings() const {
  Expected<HookSettings> Result = HookSettings::fromEnvironment();
  if (!Result)
    return Result;
  for (StringRef Text : OptionStrings)
    if (Error E = Result->Chosen.apply(Text))
      return E;
  if (TimeLimit.getNumOccurrences())
    if (Error E = Result->parseTimeLimit(TimeLimit))
      return E;
  layOver(Result->Strict, Strict);
  layOver(Result->Always, Always);
  layOver(Result->Log, Log);
  layOver(Result->Keep, Keep);
  if (!Log.empty() && !isLog(Log) && holdsCode(Log))
    return createStringError("--log would append to " + Log +
                             ", which holds code; name another file");
  return Result;
}

Error tandem::exportForChildren(const HookSettings &Settings) {
  Expected<std::string> Key = cacheKey(Settings);
  if (!Key)
    return Key.takeError();
  Settings.exportToEnvironment();
  setenv("TANDEM_COMMAND", programPath().c_str(), /*overwrite=*/1);
  setenv("TANDEM_CACHE_KEY", Key->c_str(), /*overwrite=*/1);
  return Error::success();
}

Expected<std::string> tandem::cacheKey(const HookSettings &Settings) {
  constexpr StringLiteral Core = "libTandemCore.so";
  Expected<std::string> Folder = findLibraryFolder(Core);
  if (!Folder)
    return Folder.takeError();
  unsigned Major = 0, Minor = 0, Patch = 0;
  LLVMGetVersion(&Major, &Minor, &Patch);
  // A new folder must fill, even if the same kernels were compiled before.
  SmallString<128> Keep(Settings.Keep);
  if (!Keep.empty())
    if (std::error_code Code = sys::fs::make_absolute(Keep))
      return createFileError(Keep, Code);
  std::string Text =
      formatv("{0}.{1}.{2} {3} {4} {5} {6:E6} {7}", Major, Minor, Patch,
              Settings.effectiveOptions().str(), Settings.Strict,
              Settings.Always, Settings.TimeLimit, Keep);
  for (const std::string &Path : {programPath(), *Folder + "/" + Core.str()}) {
    auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
    if (!File)
      return createFileError(Path, File.getError());
    Text += formatv(" {0}", xxh3_64bits((*File)->getBuffer()));
  }
  return formatv("tandem-" TANDEM_VERSION "-{0:x-16}", xxh3_64bits(Text)).str();
}
