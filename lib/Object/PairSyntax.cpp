//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads the pairs that LLVM's assembler rejects, or would encode with other
/// registers, so that they can be reported.
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "tandem/Isa/Vopd.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCSymbol.h"

using namespace llvm;
using namespace tandem;

/// A sum of numbers and absolute symbols.
static std::optional<int64_t> evaluate(StringRef Text,
                                       const MCContext &Symbols) {
  uint64_t Sum = 0;
  for (StringRef Term : split(Text, '+')) {
    Term = Term.trim();
    int64_t Value = 0;
    if (Term.getAsInteger(0, Value)) {
      const MCSymbol *S = Symbols.lookupSymbol(Term);
      if (!S || !S->isVariable() ||
          !S->getVariableValue()->evaluateAsAbsolute(Value))
        return std::nullopt;
    }
    Sum += Value;
  }
  return Sum;
}

static std::optional<Operand> parseOperand(StringRef Text,
                                           const MCContext &Symbols) {
  if (auto Named = StringSwitch<std::optional<Operand>>(Text)
                       .Case("vcc_lo", Operand::sgpr(sreg::VccLo))
                       .Case("vcc_hi", Operand::sgpr(sreg::VccHi))
                       .Case("exec_lo", Operand::sgpr(sreg::ExecLo))
                       .Case("exec_hi", Operand::sgpr(sreg::ExecHi))
                       .Case("m0", Operand::sgpr(sreg::M0))
                       .Case("null", Operand::constant(0))
                       .Default(std::nullopt))
    return Named;
  if (Text.starts_with("v") || Text.starts_with("s")) {
    auto Number = evaluate(Text.drop_front().trim("[]"), Symbols);
    bool IsVgpr = Text.front() == 'v';
    if (Number && *Number >= 0 && *Number < (IsVgpr ? MaxVgprs : sreg::VccLo))
      return IsVgpr ? Operand::vgpr(*Number) : Operand::sgpr(*Number);
  }
  if (auto Integer = evaluate(Text, Symbols))
    return Operand::constant(*Integer);
  if (float Real = 0; !Text.empty() && to_float(Text, Real))
    return Operand::constant(bit_cast<uint32_t>(Real));
  return std::nullopt;
}

static std::optional<Half> parseHalf(StringRef Text, const MCContext &Symbols) {
  auto [Mnemonic, Operands] = getToken(Text);
  if (!Mnemonic.consume_front_insensitive("v_dual_"))
    return std::nullopt;
  std::optional<DualOp> Op = findDualOp(Mnemonic);
  if (!Op)
    return std::nullopt;
  SmallVector<Operand, 4> Parsed;
  for (StringRef Field : split(Operands, ',')) {
    std::optional<Operand> Next = parseOperand(Field.trim(), Symbols);
    if (!Next)
      return std::nullopt;
    Parsed.push_back(*Next);
  }
  bool HasConstant = Op == DualOp::Fmaak || Op == DualOp::Fmamk;
  if (Parsed.size() != (Op == DualOp::Mov ? 2u : 3u + HasConstant) ||
      !Parsed[0].isVgpr())
    return std::nullopt;
  Half H{*Op, Parsed[0].Value, {}};
  copy(drop_begin(Parsed), H.Srcs.begin());
  if (HasConstant)
    H.Srcs[Op == DualOp::Fmamk ? 1 : 2].Kind = Operand::Literal;
  else if (info(*Op).Accumulates)
    H.Srcs[2] = Parsed[0];
  else if (Op == DualOp::Cndmask)
    H.Srcs[2] = Operand::sgpr(sreg::VccLo);
  return H;
}

static std::string withoutComments(StringRef Line) {
  std::string Code;
  while (true) {
    StringRef Rest = Line.split(';').first.split("//").first;
    size_t Open = Rest.find("/*");
    Code += Rest.take_front(Open);
    if (Open == StringRef::npos)
      return Code;
    Code += ' ';
    Line = Line.drop_front(Open + 2).split("*/").second;
  }
}

std::optional<IllegalPair> tandem::parseIllegalPair(StringRef Statement,
                                                    const MCContext &Symbols) {
  std::string Code = withoutComments(Statement);
  Statement = Code;
  // A label may come first.
  Statement = Statement.substr(Statement.find_insensitive("v_dual_")).rtrim();
  auto [XText, YText] = Statement.split("::");
  std::optional<Half> X = parseHalf(XText, Symbols);
  std::optional<Half> Y = parseHalf(YText, Symbols);
  if (!X || !Y)
    return std::nullopt;
  PairFault Fault = checkPair(*X, *Y);
  if (fitsSideX(X->Op) && (Fault == PairFault::None || isHazard(Fault)))
    return std::nullopt;

  IllegalPair Result;
  static_cast<Operation &>(Result.Plain) = asOperation(*X);
  Result.Plain.Y = asOperation(*Y);
  Result.Plain.Size = 8;
  SmallVector<StringRef> Words;
  SplitString(Statement, Words);
  Result.Text = join(Words, " ");
  return Result;
}
