//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The build note that says which functions Tandem compiled, and with which
/// options. It is an .ident string, which assemblers and linkers keep in
/// .comment.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_OBJECT_BUILDNOTE_H
#define TANDEM_OBJECT_BUILDNOTE_H

#include "tandem/Object/CodeObject.h"
#include "llvm/ADT/StringMap.h"

namespace tandem {

struct NotedFunction {
  /// Of its symbol.
  std::string Name;
  unsigned WaveSize = 32;
};

std::string formatBuildNote(llvm::StringRef Version, llvm::StringRef Options,
                            llvm::ArrayRef<NotedFunction> Functions);

/// What the build notes in a .comment section say. It refers to that section.
class BuildNotes {
public:
  explicit BuildNotes(llvm::StringRef Comments);

  /// 0 if no build note gives one, or if two functions of this name differ.
  unsigned waveSizeOf(llvm::StringRef Name) const;

  /// Records the version in \p Object, and the options in its functions.
  void applyTo(CodeObject &Object) const;

private:
  struct Entry {
    llvm::StringRef Options;
    unsigned WaveSize = 0;
  };
  llvm::StringRef Version;
  llvm::StringMap<Entry> ByHash;
};

} // namespace tandem

#endif // TANDEM_OBJECT_BUILDNOTE_H
