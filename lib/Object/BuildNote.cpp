//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A build note reads "Tandem VERSION OPTIONS wave32 HASH... wave64 HASH...".
/// It names each function, by a hash, because a linker may join it with code
/// that Tandem never saw. The build notes of older versions have no wave sizes.
//===----------------------------------------------------------------------===//

#include "tandem/Object/BuildNote.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace tandem;

static constexpr StringLiteral Prefix = "Tandem ";

static std::string hashOf(StringRef Name) {
  return utohexstr(Lo_32(xxh3_64bits(Name)), /*LowerCase=*/true, 8);
}

std::string tandem::formatBuildNote(StringRef Version, StringRef Options,
                                    ArrayRef<NotedFunction> Functions) {
  std::string Note = (Prefix + Version + " " + Options).str();
  for (unsigned WaveSize : {32, 64}) {
    Note += " wave" + utostr(WaveSize);
    for (const NotedFunction &F : Functions)
      if (F.WaveSize == WaveSize)
        Note += " " + hashOf(F.Name);
  }
  return Note;
}

BuildNotes::BuildNotes(StringRef Comments) {
  for (StringRef Note : split(Comments, '\0')) {
    if (!Note.consume_front(Prefix))
      continue;
    std::tie(Version, Note) = Note.split(' ');
    auto [Options, Words] = Note.split(' ');
    unsigned WaveSize = 0;
    for (StringRef Word : split(Words, ' ')) {
      if (Word == "wave32" || Word == "wave64") {
        WaveSize = Word == "wave64" ? 64 : 32;
        continue;
      }
      auto [It, IsNew] = ByHash.try_emplace(Word);
      bool Agrees = IsNew || It->second.WaveSize == WaveSize;
      It->second = {Options, Agrees ? WaveSize : 0};
    }
  }
}

unsigned BuildNotes::waveSizeOf(StringRef Name) const {
  return ByHash.lookup(hashOf(Name)).WaveSize;
}

void BuildNotes::applyTo(CodeObject &Object) const {
  Object.TandemVersion = Version;
  for (DecodedFunction &F : Object.Functions)
    if (auto It = ByHash.find(hashOf(F.Name)); It != ByHash.end())
      F.TandemOptions = It->second.Options.str();
}
