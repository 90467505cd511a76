//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Follows LLVM's parser through macros, repetitions and included files, to
/// give each statement its line in the main file. SourceMgr's own look-ups
/// search every expansion so far, which would take quadratic time.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OBJECT_SOURCELINES_H
#define TANDEM_LIB_OBJECT_SOURCELINES_H

#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"
#include <map>

namespace llvm {
class MCAsmParser;
} // namespace llvm

namespace tandem {

class SourceLines {
public:
  explicit SourceLines(const llvm::SourceMgr &Sources) : Sources(Sources) {}

  /// Call it with the first word of each directive and instruction. Fails on
  /// endless inclusion and on too many expansions.
  llvm::Error enterStatement(llvm::MCAsmParser &Parser, llvm::StringRef Word);
  /// Call it with the place of each note that the parser gives.
  void sawNote(llvm::SMLoc Loc) { LastNote = Loc; }

  /// From 1, or 0 if unknown. Inside a macro, the line of its outermost use.
  uint32_t lineOf(llvm::SMLoc Loc) const;
  /// The text of the file or expansion that holds \p Loc, or empty.
  llvm::StringRef bufferAt(llvm::SMLoc Loc) const;
  /// The size of the files that were read so far.
  uint64_t fileBytes() const { return FileBytes; }

private:
  llvm::Error addBuffer(unsigned Id);
  unsigned bufferIdAt(llvm::SMLoc Loc) const;

  const llvm::SourceMgr &Sources;
  std::map<const char *, unsigned> IdsByStart;
  unsigned NumBuffers = 0;
  uint64_t FileBytes = 0;
  /// The macros and repetitions that are under way.
  unsigned Depth = 0;
  uint32_t OutermostUse = 0;
  llvm::SMLoc LastNote;
};

} // namespace tandem

#endif // TANDEM_LIB_OBJECT_SOURCELINES_H
