//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A program as text, for people and for tests.
//===----------------------------------------------------------------------===//

#include "tandem/IR/Printer.h"
#include "tandem/IR/PairForms.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace tandem;

static StringRef specialName(Operand O) {
  switch (O.Value) {
  case sreg::VccLo:
    return O.Width == 2 ? "vcc" : "vcc_lo";
  case sreg::VccHi:
    return "vcc_hi";
  case sreg::ExecLo:
    return O.Width == 2 ? "exec" : "exec_lo";
  case sreg::ExecHi:
    return "exec_hi";
  case sreg::M0:
    return "m0";
  case sreg::Scc:
    return "scc";
  default:
    return "null";
  }
}

raw_ostream &tandem::operator<<(raw_ostream &OS, Operand O) {
  if (O.Kind == Operand::None)
    return OS << "undef";
  if (O.isConstant())
    return isInt<8>(int32_t(O.Value)) ? OS << int32_t(O.Value)
                                      : OS << format_hex(O.Value, 0);
  if (O.isSgpr() && O.Value >= sreg::VccLo)
    return OS << specialName(O);
  bool IsVirtual = O.Value >= MaxVgprs;
  unsigned First = O.Value - IsVirtual * MaxVgprs;
  OS << (IsVirtual ? '%' : O.isVgpr() ? 'v' : 's');
  return O.Width == 1 ? OS << First
                      : OS << '[' << First << ':' << First + O.Width - 1 << ']';
}

static void printOperation(raw_ostream &OS, const Operation &Op,
                           unsigned Neg = 0, unsigned Abs = 0) {
  interleaveComma(Op.Defs, OS);
  OS << (Op.Defs.empty() ? "" : " = ") << Op.Op->Name;
  for (auto [Index, O] : enumerate(Op.Srcs)) {
    OS << (Index ? ", " : " ") << (Neg & 1 ? "-" : "");
    Abs & 1 ? OS << '|' << O << '|' : OS << O;
    Neg >>= 1;
    Abs >>= 1;
  }
}

raw_ostream &tandem::operator<<(raw_ostream &OS, const Node &N) {
  printOperation(OS, N, N.Neg, N.Abs);
  ListSeparator Comma;
  StringRef Start = "  ; ";
  for (auto [IsSet, Name] : {std::pair(N.IsBarrier, "barrier"),
                             {N.IsPinned, "pinned"},
                             {N.ContinuesClause, "clause"},
                             {N.IsDpp, "dpp"},
                             {N.MustStayAlone, "alone"},
                             {N.Origin == NoIndex, "new"}})
    if (IsSet)
      OS << std::exchange(Start, "") << Comma << Name;
  return OS;
}

/// A rewrite may have left the step's form out of date.
static void printHalf(raw_ostream &OS, const Program &P, Step At) {
  const Node &N = P.Nodes[At.Id];
  PairForms Forms = pairFormsOf(N);
  if (At.Form < Forms.Halves.size())
    printOperation(OS, asOperation(Forms.Halves[At.Form]));
  else
    printOperation(OS, N, N.Neg, N.Abs);
}

static void printBlock(raw_ostream &OS, const Program &P, const Block &B) {
  for (ArrayRef<Step> Rest = B.Steps; !Rest.empty();) {
    Step At = Rest.consume_front();
    OS << "  ";
    if (At.StartsPair && !Rest.empty()) {
      printHalf(OS, P, At);
      printHalf(OS << " :: ", P, Rest.consume_front());
    } else {
      OS << P.Nodes[At.Id];
    }
    OS << '\n';
  }
  if (B.Succs.empty())
    return;
  OS << "  ; goes to";
  for (uint32_t Succ : B.Succs)
    OS << " bb." << Succ;
  OS << "; live out:";
  for (VgprId Live : B.LiveOut)
    OS << ' ' << Operand::vgpr(Live);
  OS << '\n';
}

raw_ostream &tandem::operator<<(raw_ostream &OS, const Program &P) {
  for (auto [Index, B] : enumerate(P.Blocks)) {
    OS << "bb." << Index << ':';
    if (B.LoopDepth)
      OS << "  ; loop depth " << B.LoopDepth;
    printBlock(OS << '\n', P, B);
  }
  return OS;
}
