//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Undoes the ways in which editors save text. Every line keeps its number.
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;
using namespace tandem;

/// LLVM's parser rejects a block comment between an instruction and the start
/// of the next statement.
static void blankLeadingComments(std::string &Text) {
  for (size_t Open = Text.find("/*"); Open != Text.npos;) {
    StringRef All = Text;
    StringRef Before = All.slice(All.rfind('\n', Open) + 1, Open);
    bool IsComment = !Before.contains("//") &&
                     Before.find_first_of(";\"'") == StringRef::npos;
    size_t Close = IsComment ? All.find("*/", Open + 2) : Open;
    if (Close == StringRef::npos)
      return;
    if (Before.trim().empty())
      std::replace_if(
          &Text[Open], &Text[Close + 2], [](char C) { return C != '\n'; }, ' ');
    Open = Text.find("/*", IsComment ? Close + 2 : Text.find('\n', Open));
  }
}

std::string tandem::normalizeAssembly(StringRef Bytes) {
  std::string Converted;
  if (ArrayRef<char> Raw(Bytes.data(), Bytes.size());
      hasUTF16ByteOrderMark(Raw) && convertUTF16ToUTF8String(Raw, Converted))
    Bytes = Converted;
  Bytes.consume_front("\xef\xbb\xbf");
  std::string Text;
  Text.reserve(Bytes.size() + 1);
  while (!Bytes.empty()) {
    auto [Piece, Rest] = Bytes.split('\r');
    Text += Piece;
    if (!Rest.starts_with("\n"))
      Text += '\n';
    Bytes = Rest;
  }
  blankLeadingComments(Text);
  return Text;
}
