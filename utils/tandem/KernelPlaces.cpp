//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Says where each kernel is, in as few words as tell it from the others.
//===----------------------------------------------------------------------===//

#include "KernelPlaces.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tandem;

std::vector<std::string> tandem::describePlaces(ArrayRef<KernelPlace> Places) {
  using Key = std::tuple<StringRef, StringRef, StringRef>;
  std::map<Key, unsigned> Counts;
  for (const KernelPlace &P : Places)
    ++Counts[{P.Kernel, P.File, P.Chip}];
  std::vector<std::string> Result;
  for (const KernelPlace &P : Places) {
    std::string &Text = Result.emplace_back(P.File);
    if (Counts[{P.Kernel, P.File, P.Chip}] > 1)
      Text += (Text.empty() ? "object " : ", object ") + utostr(P.ObjectNumber);
  }
  return Result;
}
