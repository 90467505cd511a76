//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Undoes the ways in which editors save text, and drops what only a newer LLVM
/// reads. Every line keeps its number.
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;
using namespace tandem;

/// LLVM's parser rejects a block comment between an instruction and the start
/// of the next statement.
static void blankLeadingComments(std::string &Text) {
  StringRef All = Text;
  bool IsLeading = true;
  for (size_t At = All.contains("/*") ? 0 : All.npos; At < All.size();) {
    StringRef Rest = All.drop_front(At);
    if (Rest.starts_with("/*")) {
      size_t Close = All.find("*/", At + 2);
      if (Close == All.npos)
        return;
      if (IsLeading)
        std::replace_if(
            &Text[At], &Text[Close + 2], [](char C) { return C != '\n'; }, ' ');
      At = Close + 2;
    } else if (Rest.starts_with("//") || is_contained(";\"'", Rest[0])) {
      At = All.find('\n', At + 1);
    } else {
      IsLeading = Rest[0] == '\n' || (IsLeading && isSpace(Rest[0]));
      ++At;
    }
  }
}

/// LLVM 23 computes this hint with a function that LLVM 22 lacks. It affects
/// neither values nor the model.
static void dropPrefetchSizes(std::string &Text) {
  constexpr StringLiteral Directive = ".amdhsa_inst_pref_size";
  for (size_t At = Text.find(Directive); At != Text.npos;
       At = Text.find(Directive, Text.find('\n', At)))
    if (StringRef(Text).drop_front(At).split('\n').first.contains(
            "instprefsize("))
      Text[At] = ';';
}

/// Text that was copied from a terminal or a web page has colour codes and
/// no-break spaces.
static std::string withoutStyling(StringRef Text) {
  std::string Plain;
  Plain.reserve(Text.size());
  while (!Text.empty()) {
    if (Text.consume_front("\x1b[")) {
      Text = Text.ltrim("0123456789;");
      Text = Text.drop_front(Text.starts_with("m") || Text.starts_with("K"));
    } else if (Text.consume_front("\xc2\xa0")) {
      Plain += ' ';
    } else {
      size_t Next = Text.find_first_of("\x1b\xc2", 1);
      Plain += Text.take_front(Next);
      Text = Text.substr(Next);
    }
  }
  return Plain;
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
  Text = withoutStyling(Text);
  blankLeadingComments(Text);
  dropPrefetchSizes(Text);
  return Text;
}
