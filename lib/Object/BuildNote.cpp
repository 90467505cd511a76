//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A mark reads "Tandem VERSION OPTIONS wave32 HASH... wave64 HASH...". It
/// names each function, by a hash, because a linker may join it with code that
/// Tandem never saw. The marks of older versions have no wave sizes.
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

std::string tandem::formatMark(StringRef Version, StringRef Options,
                               ArrayRef<MarkedFunction> Functions) {
  std::string Mark = (Prefix + Version + " " + Options).str();
  for (unsigned WaveSize : {32, 64}) {
    Mark += " wave" + utostr(WaveSize);
    for (const MarkedFunction &F : Functions)
      if (F.WaveSize == WaveSize)
        Mark += " " + hashOf(F.Name);
  }
  return Mark;
}

Marks::Marks(StringRef Comments) {
  for (StringRef Mark : split(Comments, '\0')) {
    if (!Mark.consume_front(Prefix))
      continue;
    std::tie(Version, Mark) = Mark.split(' ');
    auto [Options, Words] = Mark.split(' ');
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

unsigned Marks::waveSizeOf(StringRef Name) const {
  return ByHash.lookup(hashOf(Name)).WaveSize;
}

void Marks::applyTo(CodeObject &Object) const {
  Object.TandemVersion = Version;
  for (DecodedFunction &F : Object.Functions)
    if (auto It = ByHash.find(hashOf(F.Name)); It != ByHash.end())
      F.TandemOptions = It->second.Options.str();
}
