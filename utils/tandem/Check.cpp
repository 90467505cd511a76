//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem check: illegal and hazardous pairs, and barriers that come too early.
//===----------------------------------------------------------------------===//

#include "Command.h"
#include "Progress.h"
#include "tandem/Object/FlowCheck.h"
#include "tandem/Object/PairCheck.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tandem;

static Expected<Outcome> runCheck();

static Command Check(
    "check", "Find illegal and hazardous dual-issue pairs",
    "An illegal pair breaks a rule of the encoding, or stands in wave64 code, "
    "where it is skipped. A hazardous pair can read a wrong value: two of its "
    "sources in one slot are VGPRs of the same parity, or it gives dot2acc an "
    "inline constant, or, on gfx1150 and gfx11-generic, it reads the result of "
    "a DPP instruction. Their count is an upper bound on real failures. Stock "
    "LLVM 22 emits hazardous pairs; compiling with Tandem removes them.\n\n"
    "A barrier that a write to LDS can reach with no wait gets a warning, "
    "which "
    "leaves the exit status alone.\n\n"
    "Exit status: 0 no findings, 1 findings, 2 some code could not be read.\n\n"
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
  Expected<Outcome> finish();

  /// A line for each piece of code that could not be checked.
  std::vector<std::string> Unread;

private:
  void add(const CodeObject &Object, const DecodedFunction &F,
           const PairFinding &Finding);
  void add(const CodeObject &Object, const DecodedFunction &F,
           const EarlyBarrier &Early);
  void addLine(const CodeObject &Object, const DecodedFunction &F,
               const DecodedInst &I, const Twine &What, StringRef Reason);
  std::string summary() const;
  Error refuse() const;
  void print();

  json::Array Entries, Warnings;
  std::string Lines;
  uint64_t NumFindings = 0, NumHazards = 0, NumPairs = 0, NumFunctions = 0;
  uint64_t NumWarnings = 0, NumUndecoded = 0;
};
} // namespace

static json::Object entryFor(const CodeObject &Object, const DecodedFunction &F,
                             const DecodedInst &I, StringRef Kind,
                             StringRef Rule, StringRef Reason) {
  json::Object Entry{{"file", jsonText(Object.Name)},
                     {"chip", Object.Target->Name},
                     {"kernel", jsonText(F.Name)},
                     {"address", I.Address},
                     {"kind", Kind},
                     {"rule", Rule},
                     {"reason", Reason.str()},
                     {"instruction", jsonText(Object.text(F, I))}};
  if (I.AsmLine)
    Entry["line"] = I.AsmLine;
  if (I.SourceLine)
    Entry["source"] = jsonText(sourceLocation(Object, I));
  return Entry;
}

void Findings::addLine(const CodeObject &Object, const DecodedFunction &F,
                       const DecodedInst &I, const Twine &What,
                       StringRef Reason) {
  std::string Source = sourceLocation(Object, I);
  raw_string_ostream(Lines)
      << printable(Object.Name) << ':' << position(I) << ": " << What << " in "
      << printable(F.Name) << " (" << Object.Target->Name
      << (Source.empty() ? "" : ", ") << printable(Source) << "): " << Reason
      << "\n    " << printable(Object.text(F, I)) << '\n';
}

void Findings::add(const CodeObject &Object, const DecodedFunction &F,
                   const PairFinding &Finding) {
  const DecodedInst &I = F.Insts[Finding.Index];
  ++NumFindings;
  NumHazards += Finding.IsHazard;
  StringRef Kind = Finding.IsHazard ? "hazardous" : "illegal";
  if (Json)
    Entries.push_back(
        entryFor(Object, F, I, Kind, Finding.Rule, Finding.Reason));
  else
    addLine(Object, F, I, Kind + " pair", Finding.Reason);
}

void Findings::add(const CodeObject &Object, const DecodedFunction &F,
                   const EarlyBarrier &Early) {
  const DecodedInst &I = F.Insts[Early.Barrier], &Write = F.Insts[Early.Write];
  ++NumWarnings;
  std::string Reason = "the LDS write at " +
                       std::string(Write.AsmLine ? "line " : "") +
                       position(Write) + " can reach it with no wait";
  if (Json)
    Warnings.push_back(entryFor(Object, F, I, "warning", "barrier", Reason));
  else
    addLine(Object, F, I, "warning: barrier", Reason);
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
    for (const EarlyBarrier &Early : findEarlyBarriers(Object, F))
      add(Object, F, Early);
    if (const DecodedInst *I = findUndecodedInstruction(F))
      Unread.push_back(Object.Name + ":" + position(*I) + ": not read: '" +
                       Object.text(F, *I) + "' in " + F.Name + " is no " +
                       Object.Target->Name.str() +
                       " instruction that LLVM can decode");
  }
}

std::string Findings::summary() const {
  return counted(NumPairs, "pair") + " in " +
         counted(NumFunctions, "function") + ": " + utostr(NumHazards) +
         " hazardous, " + utostr(NumFindings - NumHazards) + " illegal";
}

Error Findings::refuse() const {
  // A library repeats a line for each of its source files.
  SetVector<StringRef> Distinct(Unread.begin(), Unread.end());
  return createStringError(join(Distinct, "\n") + "\nThe rest has " +
                           summary());
}

void Findings::print() {
  if (Json)
    return printJson(json::Object{{"findings", std::move(Entries)},
                                  {"warnings", std::move(Warnings)},
                                  {"functions", NumFunctions},
                                  {"pairs", NumPairs},
                                  {"hazardous", NumHazards},
                                  {"illegal", NumFindings - NumHazards},
                                  {"undecoded_words", NumUndecoded}});
  outs() << Lines << summary() << '\n';
  if (NumWarnings)
    outs() << counted(NumWarnings, "warning") << " about barriers\n";
  if (NumUndecoded)
    outs() << "Not checked: " << counted(NumUndecoded, "word")
           << " that LLVM cannot decode and no path reaches\n";
}

Expected<Outcome> Findings::finish() {
  if (!Unread.empty())
    return refuse();
  print();
  return NumFindings ? Outcome::Findings : Outcome::Fine;
}

static Expected<Outcome> runCheck() {
  Expected<ReadOptions> Options = Input.options();
  if (!Options)
    return Options.takeError();
  Findings All;
  Options->SourceLines = true;
  Options->Unread = &All.Unread;
  Progress Meter;
  size_t NumObjects = 0;
  for (size_t Index : seq(Files.size()))
    if (Error E =
            forEachCodeObject(Files[Index], *Options, [&](CodeObject Object) {
              Meter.showFile(Index, Files.size(), "code object", NumObjects++);
              All.add(Object);
              return Error::success();
            }))
      return E;
  Meter.clear();
  return All.finish();
}
