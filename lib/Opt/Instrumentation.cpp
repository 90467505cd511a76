//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The flags that print, verify and disable the phases of the pipeline.
//===----------------------------------------------------------------------===//

#include "Instrumentation.h"
#include "tandem/IR/Printer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/PrintPasses.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"

using namespace llvm;
using namespace tandem;

static cl::list<std::string>
    PrintBefore("tandem-print-before", cl::CommaSeparated,
                cl::value_desc("phases"),
                cl::desc("Print Tandem's IR before these phases, or 'all'"));
static cl::list<std::string> PrintAfter(
    "tandem-print-after", cl::CommaSeparated, cl::value_desc("phases"),
    cl::desc("Print Tandem's IR after these phases, 'lift' or 'all'"));
static cl::list<std::string>
    Disabled("tandem-disable-phase", cl::CommaSeparated,
             cl::value_desc("phases"),
             cl::desc("Leave out these optional phases of Tandem's optimiser"));
static cl::opt<bool>
    VerifyEach("tandem-verify-each",
               cl::desc("Verify Tandem's IR before and after each phase"));

static void requireKnown(const cl::list<std::string> &Flag,
                         ArrayRef<StringRef> Known) {
  for (const std::string &Name : Flag)
    if (!is_contained(Known, Name))
      reportFatalUsageError("-" + Flag.ArgStr + " takes " + join(Known, ", ") +
                            ", but not '" + Name + "'");
}

Instrumentation::Instrumentation(ArrayRef<PhaseInfo> Phases) {
  SmallVector<StringRef> Printable = {"all"}, Optional;
  for (PhaseInfo Phase : Phases) {
    Printable.push_back(Phase.Name);
    if (Phase.IsOptional)
      Optional.push_back(Phase.Name);
  }
  requireKnown(Disabled, Optional);
  requireKnown(PrintBefore, Printable);
  Printable.insert(Printable.begin() + 1, "lift");
  requireKnown(PrintAfter, Printable);
}

static void printIfAsked(const cl::list<std::string> &Flag, StringRef When,
                         StringRef Phase, StringRef Attempt, const Program &P) {
  if ((!is_contained(Flag, Phase) && !is_contained(Flag, "all")) ||
      !isFunctionInPrintList(P.Name))
    return;
  dbgs() << "*** " << P.Name << ' ' << When << ' ' << Phase;
  if (!Attempt.empty())
    dbgs() << " (attempt: " << Attempt << ')';
  dbgs() << " ***\n" << P;
}

bool Instrumentation::isDisabled(StringRef Phase) const {
  return is_contained(Disabled, Phase);
}

void Instrumentation::before(StringRef Phase, StringRef Attempt,
                             const Program &P) const {
  printIfAsked(PrintBefore, "before", Phase, Attempt, P);
}

void Instrumentation::after(StringRef Phase, StringRef Attempt,
                            const Program &P, PairState Pairs) const {
  printIfAsked(PrintAfter, "after", Phase, Attempt, P);
  if (!VerifyEach)
    return;
  if (Error Fault = verify(P, Pairs))
    reportFatalInternalError("tandem: '" + P.Name + "' is malformed after " +
                             Phase + ": " + toString(std::move(Fault)));
}
