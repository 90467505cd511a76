//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads the pairs that LLVM's assembler rejects, or would encode with other
/// registers, so that they can be reported.
//===----------------------------------------------------------------------===//

#include "McTarget.h"
#include "Stages.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"

using namespace llvm;
using namespace tandem;

static std::optional<uint32_t> parseReal(MCAsmParser &Parser, OpId Op) {
  bool IsNegative = Parser.parseOptionalToken(AsmToken::Minus);
  APFloat Value(Op == OpId::Dot2F16    ? APFloat::IEEEhalf()
                : Op == OpId::Dot2Bf16 ? APFloat::BFloat()
                                       : APFloat::IEEEsingle());
  if (!expectedToOptional(Value.convertFromString(
          Parser.getTok().getString(), APFloat::rmNearestTiesToEven)))
    return std::nullopt;
  Parser.Lex();
  return (IsNegative ? -Value : Value).bitcastToAPInt().getZExtValue();
}

static std::optional<uint32_t> parseConstant(MCAsmParser &Parser, OpId Op) {
  if (Parser.getTok().is(AsmToken::Real) ||
      (Parser.getTok().is(AsmToken::Minus) &&
       Parser.getLexer().peekTok().is(AsmToken::Real)))
    return parseReal(Parser, Op);
  const MCExpr *Expression = nullptr;
  int64_t Value = 0;
  if (Parser.parseExpression(Expression) ||
      !Expression->evaluateAsAbsolute(Value))
    return std::nullopt;
  return Value;
}

/// Makes the token at \p Loc the current one again.
static void rewind(MCAsmParser &Parser, StringRef Buffer, SMLoc Loc) {
  Parser.clearPendingErrors();
  Parser.getLexer().setBuffer(Buffer, Loc.getPointer());
  Parser.getLexer().Lex();
}

static std::optional<Operand> parseOperand(MCTargetAsmParser &Target,
                                           StringRef Buffer, OpId Op) {
  MCAsmParser &Parser = Target.getParser();
  if (Parser.getTok().is(AsmToken::Identifier)) {
    SMLoc Loc = Parser.getTok().getLoc(), Start, End;
    if (MCRegister Reg; !Target.parseRegister(Reg, Start, End)) {
      Operand Result = McTarget::bindings()[Reg].Encoded;
      return Result.Width == 1 ? std::optional(asSource(Result)) : std::nullopt;
    }
    rewind(Parser, Buffer, Loc);
  }
  std::optional<uint32_t> Bits = parseConstant(Parser, Op);
  if (!Bits)
    return std::nullopt;
  return isDot2(Op) ? dot2Constant(Op, *Bits) : Operand::constant(*Bits);
}

static std::optional<PairHalf> parseHalf(MCTargetAsmParser &Target,
                                         StringRef Buffer, StringRef Mnemonic) {
  if (!Mnemonic.consume_front_insensitive("v_dual_"))
    return std::nullopt;
  std::optional<OpId> Op = findPairOp(Mnemonic);
  if (!Op)
    return std::nullopt;
  SmallVector<Operand, 4> Parsed;
  do {
    std::optional<Operand> Next = parseOperand(Target, Buffer, *Op);
    if (!Next)
      return std::nullopt;
    Parsed.push_back(*Next);
  } while (Target.getParser().parseOptionalToken(AsmToken::Comma));
  bool HasConstant = Op == OpId::Fmaak || Op == OpId::Fmamk;
  if (Parsed.size() != (Op == OpId::Mov ? 2u : 3u + HasConstant) ||
      !Parsed[0].isVgpr())
    return std::nullopt;
  PairHalf H{*Op, Parsed[0].Value, {}};
  copy(drop_begin(Parsed), H.Srcs.begin());
  if (HasConstant)
    H.Srcs[Op == OpId::Fmamk ? 1 : 2].Kind = Operand::Literal;
  else if (accumulates(*Op))
    H.Srcs[2] = Parsed[0];
  else if (Op == OpId::Cndmask)
    H.Srcs[2] = Operand::sgpr(sreg::VccLo);
  return H;
}

static std::optional<std::array<PairHalf, 2>>
parsePair(MCTargetAsmParser &Target, StringRef Buffer, StringRef Mnemonic) {
  MCAsmParser &Parser = Target.getParser();
  std::optional<PairHalf> X = parseHalf(Target, Buffer, Mnemonic);
  if (!X || !Parser.parseOptionalToken(AsmToken::Colon) ||
      !Parser.parseOptionalToken(AsmToken::Colon) ||
      Parser.parseIdentifier(Mnemonic))
    return std::nullopt;
  std::optional<PairHalf> Y = parseHalf(Target, Buffer, Mnemonic);
  if (!Y || Parser.getTok().isNot(AsmToken::EndOfStatement))
    return std::nullopt;
  return std::array{*X, *Y};
}

static bool hasEncoding(const PairHalf &X, const PairHalf &Y) {
  PairFault Fault = checkPair(X, Y);
  return fitsSideX(X.Op) && (Fault == PairFault::None || isHazard(Fault));
}

std::optional<IllegalPair> tandem::parseIllegalPair(MCTargetAsmParser &Target,
                                                    StringRef Buffer,
                                                    StringRef Mnemonic) {
  MCAsmParser &Parser = Target.getParser();
  if (!Mnemonic.starts_with_insensitive("v_dual_") ||
      Parser.getTok().is(AsmToken::EndOfStatement))
    return std::nullopt;
  SMLoc Operands = Parser.getTok().getLoc();
  auto Halves = parsePair(Target, Buffer, Mnemonic);
  if (!Halves || hasEncoding((*Halves)[0], (*Halves)[1])) {
    rewind(Parser, Buffer, Operands);
    return std::nullopt;
  }
  const char *End = Parser.getTok().getLoc().getPointer();
  SmallVector<StringRef> Words;
  SplitString({Mnemonic.data(), size_t(End - Mnemonic.data())}, Words);
  return IllegalPair{*Halves, join(Words, " ")};
}
