//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Sources: RDNA 3 ISA guide, section 7.6; llvm-mc for the scalar limit;
/// llvm/llvm-project pull request 220348 for the interlock hazard.
//===----------------------------------------------------------------------===//

#include "tandem/Isa/Vopd.h"
#include "tandem/Isa/Chip.h"
#include "tandem/Isa/Encoding.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/ErrorHandling.h"

using namespace llvm;
using namespace tandem;

std::optional<OpId> tandem::findPairOp(StringRef Name) {
  Name.consume_back("_e32");
  for (OpId Op : enum_seq_inclusive(OpId::Fmac, OpId::And,
                                    force_iteration_on_noniterable_enum))
    if (Name.equals_insensitive(rowOf(Op).Mnemonic.drop_front(2)) ||
        Name == rowOf(Op).LlvmName.drop_front(2))
      return Op;
  return std::nullopt;
}

std::optional<PairHalf> tandem::asHalf(const Operation &Op) {
  if (!Op.Op || !fitsPair(Op.Op->Id) || Op.Defs.empty() || Op.Srcs.size() > 3)
    return std::nullopt;
  PairHalf H{Op.Op->Id, Op.Defs[0].Value, {}};
  copy(Op.Srcs, H.Srcs.begin());
  if (H.Op == OpId::Fmamk || H.Op == OpId::Fmaak)
    H.Srcs[H.Op == OpId::Fmamk ? 1 : 2].Kind = Operand::Literal;
  return H;
}

Operation tandem::asOperation(const PairHalf &H) {
  Operation Result{&opcodeOf(H.Op), {Operand::vgpr(H.Dst)}, {}};
  for (const Operand &Src : H.Srcs)
    if (Src.Kind != Operand::None)
      Result.Srcs.push_back(Src);
  return Result;
}

Operand tandem::dot2Constant(OpId Op, uint32_t Bits) {
  // 0.5, 1, 2 and 4, which take either sign, and then 1/(2 pi).
  static constexpr uint32_t F16[] = {0x3800, 0x3c00, 0x4000, 0x4400, 0x3118};
  static constexpr uint32_t Bf16[] = {0x3f00, 0x3f80, 0x4000, 0x4080, 0x3e22};
  ArrayRef<uint32_t> Floats = Op == OpId::Dot2F16 ? F16 : Bf16;
  bool IsInline = isInlineInteger(Bits) || Bits == Floats.back() ||
                  is_contained(Floats.drop_back(), Bits & ~0x8000U);
  return {IsInline ? Operand::Inline : Operand::Literal, 1, Bits};
}

static bool usesScalarBus(Operand O) {
  return O.isSgpr() || O.Kind == Operand::Literal;
}

bool tandem::hasTwoScalars(const PairHalf &H) {
  return !all_equal(make_filter_range(H.Srcs, usesScalarBus));
}

StringRef tandem::describe(PairFault F) {
  switch (F) {
  case PairFault::None:
    return "legal";
  case PairFault::BothSideY:
    return "both operations fit side Y only";
  case PairFault::Src1NotVgpr:
    return "src1 is not a VGPR";
  case PairFault::TwoLiterals:
    return "two different literals";
  case PairFault::TooManyScalars:
    return "more than two SGPRs and literals";
  case PairFault::DstParity:
    return "the destinations have the same parity";
  case PairFault::Src0Bank:
    return "both src0 are in one bank";
  case PairFault::Src1Bank:
    return "both src1 are in one bank";
  case PairFault::Src2Parity:
    return "both src2 have the same parity";
  case PairFault::Dot2InlineConstant:
    return "an inline constant fills both halves of a dot2acc source";
  case PairFault::Src0Interlock:
    return "both src0 have the same parity (interlock hazard)";
  case PairFault::Src1Interlock:
    return "both src1 have the same parity (interlock hazard)";
  }
  llvm_unreachable("unknown pair fault");
}

PairFault tandem::checkOperandKinds(const PairHalf &A, const PairHalf &B) {
  if (!fitsSideX(A.Op) && !fitsSideX(B.Op))
    return PairFault::BothSideY;
  Operand Scalars[6];
  unsigned NumScalars = 0, NumLiterals = 0;
  for (const PairHalf *H : {&A, &B}) {
    if (H->Op != OpId::Mov && !H->Srcs[H->Op == OpId::Fmamk ? 2 : 1].isVgpr())
      return PairFault::Src1NotVgpr;
    for (const Operand &Src : H->Srcs) {
      if (!usesScalarBus(Src) ||
          is_contained(ArrayRef(Scalars, NumScalars), Src))
        continue;
      Scalars[NumScalars++] = Src;
      NumLiterals += Src.Kind == Operand::Literal;
    }
  }
  if (NumLiterals > 1)
    return PairFault::TwoLiterals;
  return NumScalars > 2 ? PairFault::TooManyScalars : PairFault::None;
}

PairFault tandem::checkPair(const PairHalf &A, const PairHalf &B) {
  if (PairFault F = checkOperandKinds(A, B); F != PairFault::None)
    return F;
  auto Congruent = [&](unsigned Port, unsigned Modulus) {
    const Operand &X = A.Srcs[Port], &Y = B.Srcs[Port];
    return X.isVgpr() && Y.isVgpr() && X.Value % Modulus == Y.Value % Modulus;
  };
  if (A.Dst % 2 == B.Dst % 2)
    return PairFault::DstParity;
  if (Congruent(0, NumVgprBanks))
    return PairFault::Src0Bank;
  if (Congruent(1, NumVgprBanks))
    return PairFault::Src1Bank;
  if (Congruent(2, 2))
    return PairFault::Src2Parity;
  for (const PairHalf *H : {&A, &B})
    if (isDot2(H->Op) && H->Srcs[0].Kind == Operand::Inline && H->Srcs[0].Value)
      return PairFault::Dot2InlineConstant;
  if (Congruent(0, 2))
    return PairFault::Src0Interlock;
  return Congruent(1, 2) ? PairFault::Src1Interlock : PairFault::None;
}
