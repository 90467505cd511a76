//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A mark reads "Tandem VERSION OPTIONS HASH...". It names each function, by a
/// hash, because a linker may join it with code that Tandem never saw.
//===----------------------------------------------------------------------===//

#include "tandem/Object/Mark.h"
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
                               ArrayRef<std::string> Functions) {
  std::string Mark = (Prefix + Version + " " + Options).str();
  for (StringRef Name : Functions)
    Mark += " " + hashOf(Name);
  return Mark;
}

void tandem::applyMarks(StringRef Comments, CodeObject &Object) {
  StringMap<StringRef> OptionsByHash;
  for (StringRef Mark : split(Comments, '\0')) {
    if (!Mark.consume_front(Prefix))
      continue;
    auto [Version, Rest] = Mark.split(' ');
    auto [Options, Hashes] = Rest.split(' ');
    Object.TandemVersion = Version;
    for (StringRef Hash : split(Hashes, ' '))
      OptionsByHash[Hash] = Options;
  }
  for (DecodedFunction &F : Object.Functions)
    if (auto It = OptionsByHash.find(hashOf(F.Name)); It != OptionsByHash.end())
      F.TandemOptions = It->second.str();
}
