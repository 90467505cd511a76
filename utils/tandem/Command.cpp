//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The flags and output that commands share.
//===----------------------------------------------------------------------===//

#include "Command.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <list>

using namespace llvm;
using namespace tandem;

static std::vector<Command *> &registry() {
  static std::vector<Command *> Commands;
  return Commands;
}

Command::Command(StringRef Name, StringRef Summary, StringRef Details,
                 Handler Run)
    : SubCommand(Name, Summary), Details(Details), Run(Run) {
  registry().push_back(this);
}

ArrayRef<Command *> Command::all() { return registry(); }

JsonFlag::JsonFlag(Command &Owner)
    : opt("json", cl::desc("Print the result as JSON"), cl::sub(Owner)) {}

InputFlags::InputFlags(Command &Owner)
    : Cpu("mcpu", cl::value_desc("chip"), cl::sub(Owner),
          cl::desc("Read only this chip's code. Assembly that names no chip is "
                   "read as this one, or else as gfx1100")),
      Wave("wave", cl::value_desc("32|64"), cl::sub(Owner),
           cl::desc("The wave size of code without a kernel descriptor")) {}

Expected<ReadOptions> InputFlags::options() const {
  ReadOptions Result{findChip(Cpu), Wave};
  if (Cpu.getNumOccurrences() && !Result.Target)
    return createStringError(
        "unknown chip '" + Cpu + "'; the valid ones are " +
        join(map_range(allChips(),
                       [](const Chip &C) -> StringRef { return C.Name; }),
             ", "));
  if (Wave.getNumOccurrences() && Wave != 32 && Wave != 64)
    return createStringError("--wave must be 32 or 64");
  return Result;
}

json::Value tandem::jsonText(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

std::string tandem::printable(StringRef Text) {
  std::string Result;
  for (unsigned char C : json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text))
    if (C < ' ' || C == 0x7f)
      Result += C == '\t' ? " " : "\\x" + utohexstr(C, /*LowerCase=*/true, 2);
    else
      Result += C;
  return Result;
}

cl::desc tandem::helpWithDefault(StringRef Help, double Default) {
  // A flag only refers to its help.
  static std::list<std::string> Texts;
  raw_string_ostream(Texts.emplace_back())
      << Help << format(" (default %.15g)", Default);
  return StringRef(Texts.back());
}

std::string tandem::counted(uint64_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

std::string tandem::position(const DecodedInst &I) {
  return I.AsmLine ? utostr(I.AsmLine)
                   : "0x" + utohexstr(I.Address, /*LowerCase=*/true);
}

std::string tandem::sourceLocation(const CodeObject &Object,
                                   const DecodedInst &I) {
  if (!I.SourceLine)
    return "";
  return Object.SourceFiles[I.SourceFile] + ":" + utostr(I.SourceLine);
}

void tandem::printJson(const json::Value &Document) {
  outs() << formatv("{0:2}", Document) << '\n';
}
