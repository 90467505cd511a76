//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Writes kernels as data, and puts the data into a page.
//===----------------------------------------------------------------------===//

#include "Page.h"
#include "tandem/Object/PairCheck.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

static constexpr StringLiteral ReportPage =
#include "ReportPage.inc"
    ;
static constexpr StringLiteral DiffPage =
#include "DiffPage.inc"
    ;

/// Keeps the page small: most figures print as short integers.
static int64_t hundredths(double Value) { return std::llround(100 * Value); }

static StringRef causeOf(StallCause Cause) {
  return Cause == StallCause::None ? "" : describe(Cause);
}

/// The rows are arrays, in the order that Page.js unpacks them.
static void writeInstructions(json::OStream &J, const CostedKernel &K) {
  for (auto [I, Cost] : zip(K.Function.Insts, K.Cost.Insts)) {
    std::string Text = K.Object.text(K.Function, I);
    if (I.Target != DecodedInst::NoIndex)
      Text += "  ; to " + position(K.Function.Insts[I.Target]);
    if (I.Callee != DecodedInst::NoIndex)
      Text += "  ; " + K.Object.Functions[I.Callee].Name;
    J.value({position(I), jsonText(Text), int(Cost.Pipe), hundredths(Cost.Busy),
             hundredths(Cost.BankStall), hundredths(Cost.Stall),
             causeOf(Cost.Cause), Cost.Weight,
             jsonText(sourceLocation(K.Object, I))});
  }
}

std::string tandem::kernelForPage(const CostedKernel &K) {
  json::Object Summary = kernelToJson(K);
  // The longest part, which no page shows.
  Summary.erase("accesses");
  std::string Text;
  raw_string_ostream OS(Text);
  json::OStream J(OS);
  J.object([&] {
    J.attribute("summary", std::move(Summary));
    J.attributeArray("units", [&] {
      for (unsigned Index = 0; Index != NumUnits; ++Index)
        J.value(describe(Unit(Index)));
    });
    J.attributeArray("code", [&] { writeInstructions(J, K); });
    J.attributeArray("faults", [&] {
      for (const PairFinding &Finding : checkPairs(K.Object, K.Function))
        J.value({Finding.Index, Finding.Reason});
    });
    J.attributeArray("events", [&] {
      for (const Timeline::Event &E : K.Cost.Pipeline.Events)
        J.value({E.Wave, E.Index, int(E.Pipe), hundredths(E.At),
                 hundredths(E.Busy), hundredths(E.Stall), causeOf(E.Cause)});
    });
  });
  return Text;
}

static void writePage(raw_ostream &OS, StringRef Markup, const PageData &Data) {
  std::string Text;
  raw_string_ostream TextStream(Text);
  json::OStream J(TextStream);
  Data(J);
  auto [Before, After] = Markup.split("PAGE_DATA");
  OS << Before;
  // Without a '<', no name can end the script element that holds the data.
  interleave(split(Text, '<'), OS, "\\u003c");
  OS << After;
}

HtmlFlag::HtmlFlag(Command &Owner, StringRef Help)
    : opt("html", cl::value_desc("out"), cl::sub(Owner), cl::desc(Help)) {}

Expected<std::vector<OutputFile>> HtmlFlag::files(Page Kind,
                                                  PageData Data) const {
  std::vector<OutputFile> Files;
  if (!getNumOccurrences())
    return Files;
  if (empty())
    return createStringError("--html needs the name of a file");
  Files.push_back(
      {"--html", getValue(), [Kind, Data = std::move(Data)](raw_ostream &OS) {
         writePage(OS, Kind == Page::Report ? ReportPage : DiffPage, Data);
       }});
  return Files;
}
