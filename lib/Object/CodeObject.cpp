//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Look-ups in a code object.
//===----------------------------------------------------------------------===//

#include "tandem/Object/CodeObject.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace tandem;

std::string CodeObject::text(const DecodedFunction &F,
                             const DecodedInst &I) const {
  if (I.IsValid)
    return decoder(F).text(I.MC);
  auto Pair = partition_point(
      IllegalPairs, [&](const auto &P) { return P.first < I.Address; });
  if (Pair != IllegalPairs.end() && Pair->first == I.Address)
    return Pair->second;
  uint32_t Word = support::endian::read32le(bytesAt(I.Address).data());
  return ".long 0x" + utohexstr(Word, /*LowerCase=*/true, 8);
}

const DecodedFunction *CodeObject::findFunction(StringRef FunctionName) const {
  auto It = find_if(Functions, [&](const DecodedFunction &F) {
    return F.Name == FunctionName;
  });
  return It == Functions.end() ? nullptr : &*It;
}

const DecodedFunction *CodeObject::functionAt(uint64_t Address) const {
  auto It = partition_point(Functions, [&](const DecodedFunction &F) {
    return F.Address + F.Size <= Address;
  });
  return It != Functions.end() && It->Address <= Address ? &*It : nullptr;
}

ArrayRef<uint8_t> CodeObject::bytesAt(uint64_t Address) const {
  auto It = partition_point(Segments, [&](const Segment &S) {
    return S.Address + S.Size <= Address;
  });
  if (It == Segments.end() || Address - It->Address >= It->Bytes.size())
    return {};
  return ArrayRef(It->Bytes).drop_front(Address - It->Address);
}
