//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A regular file is written beside its place and then renamed. LLVM's
/// writeToOutput does the same, but also to links and FIFOs, and loses the
/// mode.
//===----------------------------------------------------------------------===//

#include "OutputFiles.h"
#include "tandem/Object/Reader.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <csignal>
#include <filesystem>
#include <unistd.h>

using namespace llvm;
using namespace tandem;
namespace fs = sys::fs;

static bool isDevice(StringRef Path) {
  return fs::get_file_type(Path) == fs::file_type::character_file;
}

bool tandem::isStandardOutput(StringRef Path) {
  fs::file_status File, Output;
  return Path == "-" ||
         (!fs::status(Path, File) && !fs::status(STDOUT_FILENO, Output) &&
          fs::equivalent(File, Output) && !isDevice(Path));
}

/// Where \p Path leads. Unlike fs::real_path, this needs no file at the end.
static std::string realPath(StringRef Path) {
  std::error_code Code;
  std::filesystem::path End = std::filesystem::absolute(Path.str(), Code);
  constexpr unsigned MaxLinks = 40;
  for (unsigned Links = 0;
       Links < MaxLinks && std::filesystem::is_symlink(End, Code); ++Links)
    End = End.parent_path() / std::filesystem::read_symlink(End, Code);
  std::filesystem::path Real = std::filesystem::weakly_canonical(End, Code);
  return Code ? End : Real;
}

bool tandem::holdsSource(StringRef Path) {
  uint64_t Size = 0;
  return fs::is_regular_file(Path) && !fs::file_size(Path, Size) && Size &&
         is_contained({".inc", ".ll", ".mir", ".cl", ".hip", ".cu", ".cuh",
                       ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".py"},
                      sys::path::extension(realPath(Path)).lower());
}

bool tandem::holdsCode(StringRef Path) {
  if (!fs::is_regular_file(Path))
    return false;
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File || !(*File)->getBufferSize())
    return false;
  if (holdsSource(Path) ||
      is_contained({".s", ".asm"},
                   sys::path::extension(realPath(Path)).lower()))
    return true;
  // Not every magic counts: a buffer of zeros has that of a COFF object.
  StringRef Start = (*File)->getBuffer().take_front(4096);
  if (Start.starts_with("\177ELF") || Start.contains(".amdgcn_target") ||
      is_contained({file_magic::bitcode, file_magic::archive,
                    file_magic::offload_bundle, file_magic::offload_binary,
                    file_magic::offload_bundle_compressed},
                   identify_magic(Start)))
    return true;
  bool IsFound = false;
  consumeError(forEachCodeObject(**File, {}, [&](const CodeObject &) {
    IsFound = true;
    return Error::success();
  }));
  return IsFound;
}

static Error cannotWrite(const OutputFile &File, const Twine &Why) {
  return createStringError("cannot write " + File.Path + ": " + Why);
}

static Error failIf(const OutputFile &File, std::error_code Code) {
  return Code ? cannotWrite(File, Code.message()) : Error::success();
}

void OutputFiles::addInput(StringRef Path) {
  fs::UniqueID Id;
  if (auto Written = WasRead.find(realPath(Path)); Written != WasRead.end())
    Written->second = true;
  else if (Path != "-" && !fs::getUniqueID(Path, Id))
    Inputs.emplace(Id, Path);
}

Error OutputFiles::checkOne(const OutputFile &File,
                            ArrayRef<OutputFile> Earlier) const {
  if (File.Path == "-" || isDevice(File.Path))
    return Error::success();
  std::string Real = realPath(File.Path);
  for (const OutputFile &Other : Earlier)
    if (Other.Path != "-" &&
        (realPath(Other.Path) == Real || fs::equivalent(Other.Path, Real)))
      return createStringError(Other.Flag + " and " + File.Flag +
                               " name the same file");

  fs::file_status Status;
  std::error_code Code = fs::status(File.Path, Status);
  if (Code == std::errc::no_such_file_or_directory)
    return failIf(
        File, fs::access(sys::path::parent_path(Real), fs::AccessMode::Write));
  if (fs::is_directory(Status))
    Code = make_error_code(std::errc::is_a_directory);
  if (Code)
    return failIf(File, Code);
  if (auto Input = Inputs.find(Status.getUniqueID());
      Input != Inputs.end() && !File.UpdatesInput)
    return createStringError(File.Flag + " would overwrite the input " +
                             Input->second);
  // The superuser may write to any file, so the mode is tested too.
  if (!(Status.permissions() & fs::all_write) || !fs::can_write(File.Path))
    return cannotWrite(File, "the file is read-only");
  if (auto Written = WasRead.find(Real); Written != WasRead.end())
    return Written->second
               ? Error::success()
               : createStringError(File.Flag + " would overwrite an earlier "
                                               "output that nothing has read");
  if (holdsCode(File.Path))
    return createStringError(File.Flag + " would overwrite " + File.Path +
                             ", which holds code; name another file, or "
                             "remove this one first");
  return Error::success();
}

Error OutputFiles::check(ArrayRef<OutputFile> Files) const {
  for (auto [Index, File] : enumerate(Files))
    if (Error E = checkOne(File, Files.take_front(Index)))
      return E;
  return Error::success();
}

static Error writeTo(raw_fd_ostream &OS, const OutputFile &File) {
  File.Write(OS);
  OS.flush();
  std::error_code Code = OS.error();
  OS.clear_error();
  return failIf(File, Code);
}

static Error writeDirectly(const OutputFile &File) {
  // A FIFO whose reader has left must give an error, not end the program.
  scope_exit Restore(
      [Old = std::signal(SIGPIPE, SIG_IGN)] { std::signal(SIGPIPE, Old); });
  std::error_code Code;
  raw_fd_ostream OS(File.Path, Code);
  return Code ? failIf(File, Code) : writeTo(OS, File);
}

/// Gives \p Copy the owner and mode of the file that it replaces, and fills it.
static Error writeCopy(fs::TempFile &Copy, const OutputFile &File) {
  // Either may fail: only the superuser can give a file away, and some file
  // systems have no modes.
  if (fs::file_status Old; !fs::status(File.Path, Old)) {
    std::ignore =
        fs::changeFileOwnership(Copy.FD, Old.getUser(), Old.getGroup());
    std::ignore = fs::setPermissions(Copy.FD, Old.permissions());
  }
  raw_fd_ostream OS(Copy.FD, /*shouldClose=*/false);
  return writeTo(OS, File);
}

Error OutputFiles::write(ArrayRef<OutputFile> Files) {
  std::vector<std::pair<fs::TempFile, const OutputFile *>> Copies;
  scope_exit Discard([&] {
    for (fs::TempFile &Copy : make_first_range(Copies))
      consumeError(Copy.discard());
  });
  SmallVector<const OutputFile *> Direct, Printed;
  for (const OutputFile &File : Files) {
    if (isStandardOutput(File.Path)) {
      Printed.push_back(&File);
      continue;
    }
    // TempFile would replace each % in the folder's name.
    std::string Folder = sys::path::parent_path(realPath(File.Path)).str();
    if ((fs::exists(File.Path) && !fs::is_regular_file(File.Path)) ||
        !fs::can_write(Folder) || is_contained(Folder, '%')) {
      Direct.push_back(&File);
      continue;
    }
    auto Copy = fs::TempFile::create(Folder + "/tandem-%%%%%%%%.tmp");
    if (!Copy)
      return cannotWrite(File, toString(Copy.takeError()));
    Copies.emplace_back(std::move(*Copy), &File);
    if (Error E = writeCopy(Copies.back().first, File))
      return E;
  }
  for (const OutputFile *File : Direct)
    if (Error E = writeDirectly(*File))
      return E;
  for (auto &[Copy, File] : Copies) {
    // The number of a replaced input may soon belong to another file.
    if (fs::UniqueID Id; !fs::getUniqueID(File->Path, Id))
      Inputs.erase(Id);
    if (Error E = Copy.keep(realPath(File->Path)))
      return cannotWrite(*File, toString(std::move(E)));
  }
  for (const OutputFile &File : Files)
    if (!is_contained(Printed, &File) && fs::is_regular_file(File.Path))
      WasRead[realPath(File.Path)] = false;
  for (const OutputFile *File : Printed)
    File->Write(outs());
  return Error::success();
}
