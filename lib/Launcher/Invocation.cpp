//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Searches and edits a list of arguments.
//===----------------------------------------------------------------------===//

#include "Invocation.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace tandem;

StringRef Invocation::tool() const { return sys::path::filename(Words[0]); }

bool Invocation::has(StringRef Word) const { return is_contained(Words, Word); }

std::vector<StringRef> Invocation::suffixes(StringRef Prefix) const {
  std::vector<StringRef> Result;
  for (StringRef Word : Words)
    if (Word.consume_front(Prefix))
      Result.push_back(Word);
  return Result;
}

std::vector<StringRef> Invocation::values(StringRef Flag) const {
  if (Flag.ends_with("="))
    return suffixes(Flag);
  std::vector<StringRef> Result;
  for (size_t I = 1; I + 1 < Words.size(); ++I)
    if (Words[I] == Flag)
      Result.emplace_back(Words[++I]);
  return Result;
}

StringRef Invocation::value(StringRef Flag) const {
  std::vector<StringRef> All = values(Flag);
  return All.empty() ? "" : All.back();
}

void Invocation::add(ArrayRef<std::string> More) { append_range(Words, More); }

void Invocation::addFirst(StringRef Flag) {
  auto IsFlag = [](StringRef Word) {
    return Word.starts_with("-") || Word.starts_with("@");
  };
  Words.insert(find_if(drop_begin(Words), IsFlag), Flag.str());
}

void Invocation::remove(StringRef Word) { erase(Words, Word); }

void Invocation::removeWithValue(StringRef Flag) {
  if (Flag.ends_with("=")) {
    erase_if(Words, [&](StringRef Word) { return Word.starts_with(Flag); });
    return;
  }
  for (auto It = find(Words, Flag); Words.end() - It >= 2;
       It = find(Words, Flag))
    Words.erase(It, It + 2);
}

void Invocation::setOutput(StringRef Path) {
  removeWithValue("-o");
  add({"-o", Path.str()});
}

Expected<Invocation> Invocation::expanded() const {
  for (StringRef File : suffixes("@"))
    if (sys::fs::exists(File) && !sys::fs::is_regular_file(File))
      return createStringError("the response file " + File +
                               " can be read only once");
  SmallVector<const char *> Arguments;
  for (const std::string &Word : Words)
    Arguments.push_back(Word.c_str());
  BumpPtrAllocator Memory;
  if (Error E = cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                    .expandResponseFiles(Arguments))
    return E;
  return Invocation{{Arguments.begin(), Arguments.end()}};
}

std::string Invocation::quoted(size_t First) const {
  std::string Text;
  raw_string_ostream Stream(Text);
  for (StringRef Word : drop_begin(Words, First))
    sys::printArg(Stream << ' ', Word, /*Quote=*/true);
  return Text + '\n';
}
