//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// All paths are relative to the program, so that the prefix can be moved.
//===----------------------------------------------------------------------===//

#include "Installation.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

std::string tandem::programPath() {
  static int InProgram;
  return sys::fs::getMainExecutable("tandem", &InProgram);
}

/// The first of the folders, relative to this program, that holds \p File.
static Expected<std::string> findFolder(ArrayRef<StringRef> Folders,
                                        StringRef File) {
  std::string Program = tandem::programPath();
  for (StringRef Folder : Folders) {
    SmallString<128> Path = sys::path::parent_path(Program);
    sys::path::append(Path, Folder);
    sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
    if (sys::fs::exists(Path + "/" + File))
      return std::string(Path);
  }
  return createStringError("cannot find " + Folders.front() + "/" + File +
                           " from the folder of " + Program);
}

Expected<std::string> tandem::findLibraryFolder(StringRef File) {
  return findFolder({TANDEM_INSTALLED_LIB, "../lib"}, File);
}

Expected<std::string> tandem::findIncludeFolder(StringRef File) {
  return findFolder({TANDEM_INSTALLED_INCLUDE, "../include"}, File);
}
