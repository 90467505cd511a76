//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The exact identities that the validator accepts. Operations are equal if
/// they have one normal form: both `sub a, b` and `subrev b, a` become
/// `ADD_F32(a, -b)`. To add an identity, give its opcode a row in FormRows. If
/// no rule fits, add one, with a case in rewriteInteger() or evaluate().
//===----------------------------------------------------------------------===//

#include "Identities.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tandem::validate;

// clang-format off
enum class tandem::validate::IdentityRule : uint8_t {
  // The sources stand in the order of the normal form, or the first two swap.
  Plain, Reversed,
  // Each of these has a case below.
  FloatSub, FloatSubrev, Move, Add, Sub, Subrev, ShiftLeft, Extract, Insert,
  And, Xor, BitReverse, Not,
};
// clang-format on

namespace {

using Id = IdentityRule;

struct FormRow {
  /// LLVM's names, without "V_" and the encoding. An opcode that equals another
  /// only for some operands is its own normal form, and its rule does the rest.
  StringLiteral Name, NormalForm;
  IdentityRule Identity;
  Symmetry Swaps = Symmetry::None;
  /// Its explicit sources as half of a pair. Any other opcode keeps the 2.
  unsigned PairSources = 2;
  SourceFormat Format = SourceFormat::Dword;
};

constexpr auto Commutes = Symmetry::Commutes, Product = Symmetry::Product;
constexpr auto F16x2 = SourceFormat::F16x2, Bf16x2 = SourceFormat::Bf16x2,
               Select = SourceFormat::Select;

/// From the instruction definitions of the RDNA 3 ISA guide, chapter 16.
constexpr FormRow FormRows[] = {
    {"ADD_F32", "ADD_F32", Id::Plain, Commutes},
    {"SUB_F32", "ADD_F32", Id::FloatSub, Commutes},
    {"SUBREV_F32", "ADD_F32", Id::FloatSubrev, Commutes},
    {"MUL_F32", "MUL_F32", Id::Plain, Product},
    {"MUL_LEGACY_F32", "MUL_LEGACY_F32", Id::Plain, Product},
    {"MIN_F32", "MIN_F32", Id::Plain, Commutes},
    {"MAX_F32", "MAX_F32", Id::Plain, Commutes},
    {"FMA_F32", "FMA_F32", Id::Plain, Product},
    {"FMAC_F32", "FMA_F32", Id::Plain, Product, 3},
    {"FMAAK_F32", "FMA_F32", Id::Plain, Product, 3},
    {"FMAMK_F32", "FMA_F32", Id::Plain, Product, 3},
    {"DOT2_F32_F16", "DOT2_F32_F16", Id::Plain, Commutes, 2, F16x2},
    {"DOT2C_F32_F16", "DOT2_F32_F16", Id::Plain, Commutes, 3, F16x2},
    {"DOT2_F32_BF16", "DOT2_F32_BF16", Id::Plain, Commutes, 2, Bf16x2},
    {"DOT2C_F32_BF16", "DOT2_F32_BF16", Id::Plain, Commutes, 3, Bf16x2},
    {"MOV_B32", "MOV_B32", Id::Move, Symmetry::None, 1},
    {"CNDMASK_B32", "CNDMASK_B32", Id::Plain, Symmetry::None, 2, Select},
    {"ADD_U32", "ADD_U32", Id::Add, Commutes},
    {"SUB_U32", "SUB_U32", Id::Sub},
    {"SUBREV_U32", "SUB_U32", Id::Subrev},
    {"ADD_CO_U32", "ADD_CO_U32", Id::Plain, Commutes},
    {"ADDC_U32", "ADDC_U32", Id::Plain, Commutes},
    {"LSHLREV_B32", "LSHLREV_B32", Id::ShiftLeft},
    {"BFE_U32", "BFE_U32", Id::Extract},
    {"BFI_B32", "BFI_B32", Id::Insert},
    {"AND_B32", "AND_B32", Id::And, Commutes},
    {"OR_B32", "OR_B32", Id::Plain, Commutes},
    {"XOR_B32", "XOR_B32", Id::Xor, Commutes},
    {"BFREV_B32", "BFREV_B32", Id::BitReverse},
    {"NOT_B32", "NOT_B32", Id::Not},
    {"CMP_GT_F32", "CMP_LT_F32", Id::Reversed},
    {"CMP_GE_F32", "CMP_LE_F32", Id::Reversed},
    {"CMP_NGT_F32", "CMP_NLT_F32", Id::Reversed},
    {"CMP_NGE_F32", "CMP_NLE_F32", Id::Reversed},
    {"CMP_EQ_F32", "CMP_EQ_F32", Id::Plain, Commutes},
    {"CMP_NEQ_F32", "CMP_NEQ_F32", Id::Plain, Commutes},
    {"CMP_LG_F32", "CMP_LG_F32", Id::Plain, Commutes},
    {"CMP_NLG_F32", "CMP_NLG_F32", Id::Plain, Commutes},
    {"CMP_O_F32", "CMP_O_F32", Id::Plain, Commutes},
    {"CMP_U_F32", "CMP_U_F32", Id::Plain, Commutes},
    {"CMP_GT_I32", "CMP_LT_I32", Id::Reversed},
    {"CMP_GE_I32", "CMP_LE_I32", Id::Reversed},
    {"CMP_EQ_I32", "CMP_EQ_I32", Id::Plain, Commutes},
    {"CMP_NE_I32", "CMP_NE_I32", Id::Plain, Commutes},
    {"CMP_GT_U32", "CMP_LT_U32", Id::Reversed},
    {"CMP_GE_U32", "CMP_LE_U32", Id::Reversed},
    {"CMP_EQ_U32", "CMP_EQ_U32", Id::Plain, Commutes},
    {"CMP_NE_U32", "CMP_NE_U32", Id::Plain, Commutes},
};

} // namespace

void tandem::validate::forEachFormName(function_ref<void(StringRef)> Visit) {
  for (const FormRow &Row : FormRows)
    Visit(Row.Name);
}

ValuForm tandem::validate::formOf(StringRef Name, TargetFacts &Target) {
  if (!Name.consume_back("_e32"))
    Name.consume_back("_e64");
  for (const FormRow &Row : FormRows)
    if (Row.Name == Name)
      return {Target.key(Row.NormalForm), Row.Identity, Row.Swaps,
              Row.PairSources, Row.Format};
  return {Target.key(Name)};
}

Identities::Identities(TargetFacts &Target, ValueGraph &G, SymbolicRegs &Regs)
    : G(G), Regs(Regs), AddKey(Target.key("ADD_U32")),
      AndKey(Target.key("AND_B32")), MoveKey(Target.key("MOV_B32")) {}

ValueRef Identities::underExec(uint32_t Key, Symmetry Swaps,
                               SmallVector<ValueRef, 8> Inputs) {
  Regs.readExec(Inputs);
  Inputs.push_back(Regs.state()[ModeCell]);
  return G.add({ValueKind::Operation, Key, Regs.Here, Swaps, /*Floats=*/false,
                /*Masked=*/true},
               Inputs);
}

ValueRef Identities::copy(const Source &S) {
  if (S.IsWholeWave)
    return underExec(MoveKey, Symmetry::None, {S.V});
  if (S.IsScalar && G[S.V.node()].NumOperands != 0)
    return G.addShared({ValueKind::Splat, 0, Regs.Here}, S.V);
  return S.V;
}

/// An `and` has no EXEC operand, so that one before a loop can equal an abs
/// modifier inside it.
ValueRef Identities::bitAnd(const Source &A, const Source &B) {
  if (A.Bits && B.Bits)
    return G.constant(*A.Bits & *B.Bits);
  return G.addShared({ValueKind::Operation, AndKey, Regs.Here,
                      Symmetry::Commutes, /*Floats=*/true},
                     {A.V, B.V});
}

Source Identities::modify(Source S, bool Abs, bool Neg) {
  if (S.Bits)
    return constant((Abs ? *S.Bits & ~SignBit : *S.Bits) ^ (Neg ? SignBit : 0));
  if (Abs)
    S.V = bitAnd(constant(~SignBit), S);
  S.V = S.V.negatedIf(Neg);
  return S;
}

/// Returns the result if an identity gives it. Otherwise evaluate() adds a node
/// for \p C, which may have become an addition.
std::optional<ValueRef> Identities::rewriteInteger(Computation &C) {
  MutableArrayRef<Source> S = C.Sources;
  auto BecomeAdd = [&](Source A, Source B) {
    C.Op = {AddKey, Id::Add, Symmetry::Commutes};
    C.Sources = {A, B};
    return rewriteInteger(C);
  };
  auto OtherThan = [&](uint32_t Bits) {
    return S[0].Bits == Bits ? &S[1] : S[1].Bits == Bits ? &S[0] : nullptr;
  };

  switch (C.Op.Identity) {
  case IdentityRule::Move:
    return copy(S[0]);
  case IdentityRule::Add:
    if (const Source *Other = OtherThan(0))
      return copy(*Other);
    [[fallthrough]];
  case IdentityRule::Xor:
    if (const Source *Other = OtherThan(SignBit))
      return -copy(*Other);
    break;
  case IdentityRule::Sub:
  case IdentityRule::Subrev:
    if (S[1].Bits)
      return BecomeAdd(S[0], constant(-*S[1].Bits));
    break;
  case IdentityRule::ShiftLeft:
    if (S[0].Bits == 1u)
      return BecomeAdd(S[1], S[1]);
    break;
  case IdentityRule::Extract:
    if (S[1].Bits == 0u && S[2].Bits && *S[2].Bits < 32)
      return bitAnd(constant((1u << *S[2].Bits) - 1), S[0]);
    break;
  case IdentityRule::Insert:
    if (S[2].Bits == 0u)
      return bitAnd(S[0], S[1]);
    break;
  case IdentityRule::And:
    return bitAnd(S[0], S[1]);
  case IdentityRule::BitReverse:
    if (S[0].Bits)
      return G.constant(reverseBits(*S[0].Bits));
    break;
  case IdentityRule::Not:
    if (S[0].Bits)
      return G.constant(~*S[0].Bits);
    break;
  default:
    break;
  }
  return std::nullopt;
}

ValueRef Identities::evaluate(Computation &C) {
  IdentityRule Identity = C.Op.Identity;
  assert((Identity == IdentityRule::Plain || !C.Sources.empty()) &&
         "no sources");
  if (Identity == IdentityRule::Reversed ||
      Identity == IdentityRule::FloatSubrev || Identity == IdentityRule::Subrev)
    std::swap(C.Sources[0], C.Sources[1]);
  if (Identity == IdentityRule::FloatSub ||
      Identity == IdentityRule::FloatSubrev)
    C.Sources[1].V = -C.Sources[1].V;
  // An attribute, such as clamp, rules out the integer identities.
  if (C.Attributes.empty())
    if (std::optional<ValueRef> Result = rewriteInteger(C))
      return *Result;

  SmallVector<ValueRef, 8> Inputs;
  for (const Source &S : C.Sources)
    Inputs.push_back(S.V);
  append_range(Inputs, C.Attributes);
  return underExec(C.Op.Key, C.Op.Swaps, std::move(Inputs));
}
