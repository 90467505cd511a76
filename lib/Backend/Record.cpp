//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The log and the kept files.
//===----------------------------------------------------------------------===//

#include "tandem/Backend/Record.h"
#include "Comparison.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace tandem;

std::string tandem::formatRecord(const CompileJob &Job,
                                 const HookSettings &Settings,
                                 const CompileResult &Result) {
  constexpr StringLiteral Sources[] = {"tandem", "host", "none"};
  constexpr StringLiteral Reasons[] = {"compiled", "faster", "off",    "chip",
                                       "error",    "crash",  "timeout"};
  json::Object Record = Result.Facts;
  Record.try_emplace("chip", asUtf8(Job.Chip));
  Record.try_emplace("kernels", json::Array());
  Record["name"] = asUtf8(Job.Name);
  Record["stack"] = asUtf8(Job.Stack);
  Record["options"] = Settings.effectiveOptions().str();
  Record["used"] = Sources[static_cast<int>(Result.Used)];
  Record["reason"] = Reasons[static_cast<int>(Result.Reason)];
  Record["message"] = asUtf8(Result.Failure);
  Record["seconds"] = Result.Seconds;
  return formatv("{0}\n", json::Value(std::move(Record)));
}

Error tandem::appendToLog(StringRef Path, StringRef Record) {
  std::error_code Code;
  raw_fd_ostream Log(Path, Code, sys::fs::OF_Append);
  if (Code)
    return createFileError(Path, Code);
  Log.SetUnbuffered();
  Expected<sys::fs::FileLocker> Lock = Log.lock();
  if (!Lock)
    return createFileError(Path, Lock.takeError());
  Log << Record;
  Code = Log.error();
  Log.clear_error();
  return Code ? createFileError(Path, Code) : Error::success();
}

Error tandem::writeContents(StringRef Path, StringRef Bytes) {
  // writeToOutput would replace each % in the folder's name.
  if ((!sys::fs::exists(Path) || sys::fs::is_regular_file(Path)) &&
      !sys::path::parent_path(Path).contains('%'))
    return writeToOutput(Path, [&](raw_ostream &OS) {
      OS << Bytes;
      return Error::success();
    });
  std::error_code Code;
  raw_fd_ostream Stream(Path, Code);
  if (!Code) {
    Stream << Bytes;
    Stream.close();
    Code = Stream.error();
    Stream.clear_error();
  }
  return Code ? createFileError(Path, Code) : Error::success();
}

/// The hash tells apart the many compiles that can share a name.
static std::string keptName(const CompileJob &Job, StringRef Code) {
  constexpr size_t LongestStem = 100;
  std::string Stem =
      sys::path::filename(Job.Name).take_front(LongestStem).str();
  for (char &C : Stem)
    if (!isAlnum(C))
      C = '_';
  uint64_t Hash = xxh3_64bits(Code);
  if (Job.HostCode)
    Hash += 3 * xxh3_64bits(Job.HostCode->getBuffer());
  return formatv("{0}-{1:x-16}{2}", Stem, Hash, extensionOf(Job.Kind));
}

static Error keep(const Twine &Folder, StringRef Name, StringRef Bytes) {
  if (std::error_code Code = sys::fs::create_directories(Folder))
    return createFileError(Folder, Code);
  return writeContents((Folder + "/" + Name).str(), Bytes);
}

Error tandem::keepVersions(StringRef Folder, const CompileJob &Job,
                           CompileResult &Result) {
  if (!Result.Code)
    return Error::success();
  std::string Name = keptName(Job, *Result.Code);
  if (Job.HostCode)
    if (Error E = keep(Folder + "/host", Name, Job.HostCode->getBuffer()))
      return E;
  if (Error E = keep(Folder + "/tandem", Name, *Result.Code))
    return E;
  Result.Facts["kept"] = Name;
  return Error::success();
}
