//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The exact identities that the validator accepts.
//===----------------------------------------------------------------------===//

#include "Identities.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tandem::validate;

Term Identities::underExec(uint32_t Key, Symmetry Swaps,
                           SmallVector<Term, 8> Inputs) {
  Regs.readExec(Inputs);
  Inputs.push_back(Regs.state()[ModeSlot]);
  return G.add({NodeKind::Operation, Key, Regs.Here, Swaps, /*Floats=*/false,
                /*Masked=*/true},
               Inputs);
}

Term Identities::copy(const Source &S) {
  if (S.IsWholeWave)
    return underExec(MoveKey, Symmetry::None, {S.V});
  if (S.IsScalar && G[S.V.node()].NumOperands != 0)
    return G.addShared({NodeKind::Splat, 0, Regs.Here}, S.V);
  return S.V;
}

/// Like a copy, an `and` is free of EXEC, so that it can stand for abs.
Term Identities::bitAnd(const Source &A, const Source &B) {
  if (A.Bits && B.Bits)
    return G.constant(*A.Bits & *B.Bits);
  return G.addShared({NodeKind::Operation, AndKey, Regs.Here,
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

/// Returns the result if it needs no node of its own. Otherwise it may turn the
/// computation into an addition.
std::optional<Term> Identities::rewriteInteger(Computation &C) {
  MutableArrayRef<Source> S = C.Sources;
  auto BecomeAdd = [&](Source A, Source B) {
    C.Op = {"ADD_U32", AddKey, Rule::Add, Symmetry::Commutes};
    C.Sources = {A, B};
    return rewriteInteger(C);
  };
  auto OtherThan = [&](uint32_t Bits) {
    return S[0].Bits == Bits ? &S[1] : S[1].Bits == Bits ? &S[0] : nullptr;
  };

  switch (C.Op.Identity) {
  case Rule::Move:
    return copy(S[0]);
  case Rule::Add:
    if (const Source *Other = OtherThan(0))
      return copy(*Other);
    [[fallthrough]];
  case Rule::Xor:
    if (const Source *Other = OtherThan(SignBit))
      return -copy(*Other);
    break;
  case Rule::Sub:
  case Rule::Subrev:
    if (S[1].Bits)
      return BecomeAdd(S[0], constant(-*S[1].Bits));
    break;
  case Rule::ShiftLeft:
    if (S[0].Bits == 1u)
      return BecomeAdd(S[1], S[1]);
    break;
  case Rule::Extract:
    if (S[1].Bits == 0u && S[2].Bits && *S[2].Bits < 32)
      return bitAnd(constant((1u << *S[2].Bits) - 1), S[0]);
    break;
  case Rule::And:
    return bitAnd(S[0], S[1]);
  case Rule::BitReverse:
    if (S[0].Bits)
      return G.constant(reverseBits(*S[0].Bits));
    break;
  case Rule::Not:
    if (S[0].Bits)
      return G.constant(~*S[0].Bits);
    break;
  default:
    break;
  }
  return std::nullopt;
}

Term Identities::evaluate(Computation &C) {
  Rule Identity = C.Op.Identity;
  if (Identity == Rule::Reversed || Identity == Rule::FloatSubrev ||
      Identity == Rule::Subrev)
    std::swap(C.Sources[0], C.Sources[1]);
  if (Identity == Rule::FloatSub || Identity == Rule::FloatSubrev)
    C.Sources[1].V = -C.Sources[1].V;
  // No integer identity holds under a clamp.
  if (C.Attributes.empty())
    if (std::optional<Term> Result = rewriteInteger(C))
      return *Result;

  SmallVector<Term, 8> Inputs;
  for (const Source &S : C.Sources)
    Inputs.push_back(S.V);
  append_range(Inputs, C.Attributes);
  return underExec(C.Op.Key, C.Op.Swaps, std::move(Inputs));
}
