//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem check: illegal and hazardous pairs.
//===----------------------------------------------------------------------===//

#include "Command.h"
#include "tandem/Object/PairCheck.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tandem;

static Expected<Outcome> runCheck();

static Command Check(
    "check", "Find illegal and hazardous dual-issue pairs",
    "An illegal pair breaks a rule of the encoding, or stands in wave64 code, "
    "where it is skipped. A hazardous pair can read a stale value: two of its "
    "sources in one slot are VGPRs of the same parity, or, on gfx1150 and "
    "gfx11-generic, it reads the result of a DPP instruction. Stock LLVM 22 "
    "emits hazardous pairs; compiling with Tandem removes them.\n\n"
    "Exit status: 0 no findings, 1 findings, 2 a file could not be read.\n\n"
    "Example: tandem check libkernels.so",
    runCheck);
static cl::list<std::string> Files(cl::Positional, cl::OneOrMore,
                                   cl::desc("FILE..."), cl::sub(Check));
static InputFlags Input(Check);
static JsonFlag Json(Check);

namespace {
/// Holds all output back, so that a bad file leaves none.
class Findings {
public:
  void add(const CodeObject &Object);
  void print();
  bool empty() const { return NumFindings == 0; }

private:
  void add(const CodeObject &Object, const DecodedFunction &F,
           const PairFinding &Finding);

  json::Array Entries;
  std::string Lines;
  uint64_t NumFindings = 0, NumHazards = 0, NumPairs = 0, NumFunctions = 0;
  uint64_t NumUndecoded = 0;
};
} // namespace

void Findings::add(const CodeObject &Object, const DecodedFunction &F,
                   const PairFinding &Finding) {
  const DecodedInst &I = F.Insts[Finding.Index];
  ++NumFindings;
  NumHazards += Finding.IsHazard;
  StringRef Kind = Finding.IsHazard ? "hazardous" : "illegal";
  std::string Source = sourceLocation(Object, I);
  if (Json) {
    json::Object Entry{{"file", jsonText(Object.Name)},
                       {"chip", Object.Target->Name},
                       {"kernel", jsonText(F.Name)},
                       {"address", I.Address},
                       {"kind", Kind},
                       {"rule", Finding.Rule},
                       {"reason", Finding.Reason},
                       {"instruction", jsonText(Object.text(F, I))}};
    if (I.AsmLine)
      Entry["line"] = I.AsmLine;
    if (!Source.empty())
      Entry["source"] = jsonText(Source);
    Entries.push_back(std::move(Entry));
    return;
  }
  raw_string_ostream OS(Lines);
  OS << printable(Object.Name) << ':' << position(I) << ": " << Kind
     << " pair in " << printable(F.Name) << " (" << Object.Target->Name
     << (Source.empty() ? "" : ", ") << printable(Source)
     << "): " << Finding.Reason << "\n    " << printable(Object.text(F, I))
     << '\n';
}

void Findings::add(const CodeObject &Object) {
  for (const DecodedFunction &F : Object.Functions) {
    ++NumFunctions;
    for (const DecodedInst &I : F.Insts) {
      NumPairs += I.isPair();
      NumUndecoded += !I.IsValid && !I.isPair();
    }
    for (const PairFinding &Finding : checkPairs(Object, F))
      add(Object, F, Finding);
  }
}

void Findings::print() {
  if (Json)
    return printJson(json::Object{{"findings", std::move(Entries)},
                                  {"functions", NumFunctions},
                                  {"pairs", NumPairs},
                                  {"hazardous", NumHazards},
                                  {"illegal", NumFindings - NumHazards},
                                  {"undecoded_words", NumUndecoded}});
  outs() << Lines << counted(NumPairs, "pair") << " in "
         << counted(NumFunctions, "function") << ": " << NumHazards
         << " hazardous, " << NumFindings - NumHazards << " illegal\n";
  if (NumUndecoded)
    outs() << "Not checked: " << counted(NumUndecoded, "word")
           << " that LLVM cannot decode\n";
}

static Expected<Outcome> runCheck() {
  Expected<ReadOptions> Options = Input.options();
  if (!Options)
    return Options.takeError();
  Options->SourceLines = true;
  Findings All;
  for (StringRef Path : Files)
    if (Error E = forEachCodeObject(Path, *Options, [&](CodeObject Object) {
          All.add(Object);
          return Error::success();
        }))
      return E;
  All.print();
  return All.empty() ? Outcome::Fine : Outcome::Findings;
}
