//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Parses what LLVM's disassembler prints.
//===----------------------------------------------------------------------===//

#include "Syntax.h"
#include "Numerics.h"
#include "tandem/Isa/Inst.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

Arg Arg::sgpr(unsigned Reg, unsigned Width) {
  Arg A;
  A.Kind = Sgpr;
  A.Reg = Reg;
  A.Width = Width;
  return A;
}

void Arg::setType(Type T) {
  As = T;
  if (Kind == Real) {
    double Value = bit_cast<double>(Bits);
    if (T == Type::F16)
      Bits = toHalf(Value);
    else if (!is64Bit(T))
      Bits = bit_cast<uint32_t>(float(Value));
    else if (Value > 0 && Value < 0.5)
      Bits = 0x3fc45f306dc9c882; // The hardware's 1/(2 pi).
  } else if (Kind == Literal && Bits >> 32 == 0) {
    if (T == Type::F64)
      Bits <<= 32;
    else if (T == Type::I64)
      Bits = int64_t(int32_t(Bits));
  }
}

/// The text up to the next comma or space outside brackets.
static StringRef takeToken(StringRef &Text) {
  Text = Text.ltrim(", \t");
  size_t End = 0;
  for (int Depth = 0; End < Text.size(); ++End) {
    char C = Text[End];
    Depth += (C == '[' || C == '(') - (C == ']' || C == ')');
    if (Depth == 0 && (C == ',' || C == ' ' || C == '\t'))
      break;
  }
  StringRef Token = Text.take_front(End);
  Text = Text.drop_front(End);
  return Token;
}

static bool parseNamedRegister(StringRef Token, Arg &A) {
  auto [Reg, Width] = StringSwitch<std::pair<unsigned, unsigned>>(Token)
                          .Case("vcc", {sreg::VccLo, 2})
                          .Case("vcc_lo", {sreg::VccLo, 1})
                          .Case("vcc_hi", {sreg::VccHi, 1})
                          .Case("exec", {sreg::ExecLo, 2})
                          .Case("exec_lo", {sreg::ExecLo, 1})
                          .Case("exec_hi", {sreg::ExecHi, 1})
                          .Case("m0", {sreg::M0, 1})
                          .Case("src_scc", {sreg::Scc, 1})
                          .Default({0, 0});
  if (Width == 0)
    return false;
  A.Kind = Arg::Sgpr;
  A.Reg = Reg;
  A.Width = Width;
  return true;
}

static bool parseRegister(StringRef Token, Arg &A) {
  bool IsVgpr = Token.consume_front("v");
  if (!IsVgpr && !Token.consume_front("s"))
    return false;
  bool IsRange = Token.consume_front("[");
  unsigned First, Last;
  if (Token.consumeInteger(10, First))
    return false;
  Last = First;
  if (IsRange && (!Token.consume_front(":") || Token.consumeInteger(10, Last)))
    return false;
  A.Kind = IsVgpr ? Arg::Vgpr : Arg::Sgpr;
  A.Reg = First;
  A.Width = Last - First + 1;
  A.Part = Token == ".h" ? Arg::High : Token == ".l" ? Arg::Low : Arg::Whole;
  return true;
}

static bool parseConstant(StringRef Token, Arg &A) {
  std::optional<uint64_t> Named =
      StringSwitch<std::optional<uint64_t>>(Token)
          .Case("null", 0)
          .Case("src_shared_base", SharedBase)
          .Case("src_shared_limit", SharedBase + UINT32_MAX)
          .Case("src_private_base", PrivateBase)
          .Case("src_private_limit", PrivateBase + UINT32_MAX)
          .Default(std::nullopt);
  double Value;
  if (Named) {
    A.Kind = Arg::Integer;
    A.Bits = *Named;
  } else if (Token.contains('.') && to_float(Token, Value)) {
    A.Kind = Arg::Real;
    A.Bits = bit_cast<uint64_t>(Value);
  } else {
    bool IsNegative = Token.consume_front("-");
    if (Token.getAsInteger(0, A.Bits))
      return false;
    A.Kind = Token.starts_with("0x") ? Arg::Literal : Arg::Integer;
    A.Bits = IsNegative ? -A.Bits : A.Bits;
  }
  return true;
}

static std::optional<Arg> parseArg(StringRef Token) {
  Arg A;
  if (Token == "off")
    return A;
  if (Token.consume_front("neg("))
    A.Neg = Token.consume_back(")");
  else if (Token.size() > 1 && !isDigit(Token[1]))
    A.Neg = Token.consume_front("-");
  A.Abs = Token.consume_front("|") && Token.consume_back("|");
  // A literal whose value also has an inline form.
  if (Token.consume_front("lit("))
    Token.consume_back(")");
  if (parseRegister(Token, A) || parseNamedRegister(Token, A) ||
      parseConstant(Token, A))
    return A;
  return std::nullopt;
}

static bool isKnownModifier(StringRef Name) {
  static constexpr StringLiteral Known[] = {
      "offset",    "offset0",   "offset1",    "glc",       "slc",
      "dlc",       "offen",     "idxen",      "clamp",     "mul",
      "div",       "op_sel",    "op_sel_hi",  "neg_lo",    "neg_hi",
      "quad_perm", "row_shl",   "row_shr",    "row_ror",   "row_mirror",
      "row_share", "row_xmask", "row_mask",   "bank_mask", "row_half_mirror",
      "fi",        "dpp8",      "bound_ctrl", "dmask",     "dim",
      "unorm",     "a16",       "d16",        "r128"};
  return is_contained(Known, Name);
}

/// vmcnt(0), hwreg(...) and the like, which come from Statement::Word instead.
static bool isSymbolicField(StringRef Mnemonic, StringRef Token) {
  return Mnemonic.starts_with("s_") && (Token == "|" || Token.contains('('));
}

static bool addToken(Statement &S, StringRef Token) {
  if (Token.consume_front("[")) {
    // An image address in scattered registers.
    for (Token = Token.drop_back(); !Token.empty();)
      if (!addToken(S, takeToken(Token)))
        return false;
    return true;
  }
  if (std::optional<Arg> A = parseArg(Token)) {
    S.Args.push_back(*A);
    return true;
  }
  S.Modifiers.push_back(Token.split(':'));
  return isKnownModifier(S.Modifiers.back().first) ||
         isSymbolicField(S.Mnemonic, Token);
}

std::optional<Statement> Statement::parse(StringRef Text) {
  Statement S;
  StringRef Name = takeToken(Text);
  for (StringRef Suffix : {"_dpp", "_e32", "_e64"})
    Name.consume_back(Suffix);
  S.IsHalfOfPair = Name.consume_front("v_dual_");
  S.Mnemonic.assign({S.IsHalfOfPair ? "v_" : "", Name});
  for (StringRef Token; !(Token = takeToken(Text)).empty();)
    if (!addToken(S, Token))
      return std::nullopt;
  return S;
}

bool Statement::has(StringRef Modifier) const {
  return is_contained(make_first_range(Modifiers), Modifier);
}

StringRef Statement::text(StringRef Modifier) const {
  for (auto [Name, Value] : Modifiers)
    if (Name == Modifier)
      return Value;
  return "";
}

int64_t Statement::number(StringRef Modifier, int64_t Default) const {
  int64_t Number;
  return text(Modifier).getAsInteger(0, Number) ? Default : Number;
}

SmallVector<unsigned, 8> Statement::list(StringRef Modifier) const {
  SmallVector<unsigned, 8> Entries;
  for (char C : text(Modifier))
    if (isDigit(C))
      Entries.push_back(C - '0');
  return Entries;
}

unsigned Statement::bits(StringRef Modifier, unsigned Default) const {
  if (!has(Modifier))
    return Default;
  unsigned Bits = 0, Index = 0;
  for (unsigned Entry : list(Modifier))
    Bits |= Entry << Index++;
  return Bits;
}
