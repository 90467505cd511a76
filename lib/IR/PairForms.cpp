//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Exact rewrites into the operations and operand forms that a pair can hold.
//===----------------------------------------------------------------------===//

#include "tandem/IR/PairForms.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tandem;

namespace {

class PairFormFinder {
public:
  explicit PairFormFinder(const Node &N)
      : Dst(N.Defs[0].Value), AllowsTwoScalars(N.MayPairWithTwoScalars) {
    for (unsigned I = 0; I != N.Srcs.size(); ++I) {
      Src[I] = N.Srcs[I];
      Neg[I] = N.Neg >> I & 1;
      if (!(N.Abs >> I & 1))
        continue;
      if (Src[I].isConstant())
        Src[I] = Operand::constant(Src[I].Value & ~SignBit);
      else
        HasAbs = true;
    }
  }

  void commutative(OpId Op) {
    if (unmodified())
      bothOrders(Op, Op);
  }
  void product(OpId Op) {
    gatherProductSign();
    commutative(Op);
  }
  void sum(OpId Op);
  void fma(OpId);
  void dot2(OpId Op);
  void select(OpId Op);
  void move(OpId);
  void shift(OpId Op);
  void subtractInteger(OpId Op) { addNegated(Src[0], Src[1]); }
  void subtractIntegerReversed(OpId Op) { addNegated(Src[1], Src[0]); }
  void extractBits(OpId Op) {
    if (Src[1] == Operand::constant(0) && Src[2].isConstant() &&
        Src[2].Value < 32)
      offer(Op, Operand::constant(maskTrailingOnes<uint32_t>(Src[2].Value)),
            Src[0]);
  }
  void reverseConstant(OpId Op) {
    if (Src[0].isConstant())
      offer(Op, Operand::constant(reverseBits(Src[0].Value)));
  }
  void invertConstant(OpId Op) {
    if (Src[0].isConstant())
      offer(Op, Operand::constant(~Src[0].Value));
  }

  PairForms Result;

private:
  void offer(OpId Op, Operand A, Operand B = {}, Operand C = {}) {
    Operand K = Op == OpId::Fmamk ? B : C;
    if (A.Kind == Operand::Literal && K.Kind == Operand::Literal && A != K)
      refuse(MissReason::OperandLimits);
    else if (Op != OpId::Mov && !(Op == OpId::Fmamk ? C : B).isVgpr())
      refuse(MissReason::ScalarSrc1);
    else if (PairHalf H{Op, Dst, {A, B, C}}; fitsScalarLimit(H))
      Result.Halves.push_back(H);
    else
      refuse(MissReason::TwoScalars);
  }
  bool fitsScalarLimit(const PairHalf &H) const {
    return AllowsTwoScalars || !hasTwoScalars(H);
  }
  void bothOrders(OpId Op, OpId Reversed, Operand Third = {}) {
    offer(Op, Src[0], Src[1], Third);
    offer(Reversed, Src[1], Src[0], Third);
  }
  void addNegated(Operand Value, Operand Subtrahend) {
    if (Subtrahend.isConstant())
      offer(OpId::AddU32, Operand::constant(-Subtrahend.Value), Value);
  }
  void refuse(MissReason Reason) { Result.Obstacle = Reason; }

  void foldConstantSigns() {
    for (unsigned I = 0; I != 3; ++I)
      if (Neg[I] && Src[I].isConstant()) {
        Src[I] = Operand::constant(Src[I].Value ^ SignBit);
        Neg[I] = false;
      }
  }
  /// Moves the product's sign onto a constant factor, if there is one.
  void gatherProductSign() {
    bool Negative = Neg[0] != Neg[1];
    Neg[0] = Neg[1] = false;
    Neg[Src[1].isConstant()] = Negative;
  }
  bool unmodified() {
    foldConstantSigns();
    if (!HasAbs && !Neg[0] && !Neg[1] && !Neg[2])
      return true;
    refuse(MissReason::Modifier);
    return false;
  }

  VgprId Dst;
  bool AllowsTwoScalars;
  Operand Src[3];
  bool Neg[3] = {};
  bool HasAbs = false;
};

struct Rule {
  StringLiteral Name;
  void (PairFormFinder::*Spell)(OpId);
  OpId Op;
};

} // namespace

void PairFormFinder::sum(OpId Op) {
  if (Op != OpId::Add)
    Neg[Op == OpId::Sub] ^= true;
  // A constant takes whichever sign leaves at most one operand negated, and a
  // positive sign where the choice is free.
  for (unsigned I : {0, 1})
    if (Src[I].isConstant() && Neg[0] && Neg[1]) {
      Src[I] = Operand::constant(Src[I].Value ^ SignBit);
      Neg[I] = false;
    }
  if (HasAbs || (Neg[0] && Neg[1]))
    refuse(MissReason::Modifier);
  else if (Neg[1])
    bothOrders(OpId::Sub, OpId::Subrev);
  else if (Neg[0])
    bothOrders(OpId::Subrev, OpId::Sub);
  else
    bothOrders(OpId::Add, OpId::Add);
}

static Operand asLiteral(Operand Constant) {
  Constant.Kind = Operand::Literal;
  return Constant;
}

void PairFormFinder::fma(OpId) {
  gatherProductSign();
  if (!unmodified())
    return;
  Operand Addend = Src[2];
  if (Addend.isConstant())
    return bothOrders(OpId::Fmaak, OpId::Fmaak, asLiteral(Addend));
  for (unsigned I : {0, 1})
    if (Src[I].isConstant())
      offer(OpId::Fmamk, Src[1 - I], asLiteral(Src[I]), Addend);
  if (Addend == Operand::vgpr(Dst))
    bothOrders(OpId::Fmac, OpId::Fmac, Addend);
  else
    refuse(MissReason::AddendNotDestination);
}

void PairFormFinder::dot2(OpId Op) {
  // An inline constant fills the high half of a source differently in a pair,
  // and the assembler encodes inline whatever it can.
  auto MayBeInline = [](Operand O) {
    return O.isConstant() && O.Value &&
           (O.Kind == Operand::Inline || isUInt<16>(O.Value));
  };
  if (MayBeInline(Src[0]) || MayBeInline(Src[1]))
    refuse(MissReason::Dot2Constant);
  else if (Src[2] != Operand::vgpr(Dst))
    refuse(MissReason::AddendNotDestination);
  else
    bothOrders(Op, Op, Src[2]);
}

void PairFormFinder::select(OpId Op) {
  if (!unmodified())
    return;
  if (!Src[1].isVgpr())
    refuse(MissReason::ScalarSrc1);
  else if (!fitsScalarLimit({Op, Dst, {Src[0], Src[1], Src[2]}}))
    refuse(MissReason::TwoScalars);
  else if (Src[2] != Operand::sgpr(sreg::VccLo))
    refuse(MissReason::MaskNotInVcc);
  else
    offer(Op, Src[0], Src[1], Src[2]);
}

void PairFormFinder::move(OpId) {
  offer(OpId::Mov, Src[0]);
  // The twin reads through the other port.
  offer(OpId::AddU32, Operand::constant(0), Src[0]);
}

void PairFormFinder::shift(OpId Op) {
  offer(Op, Src[0], Src[1]);
  if (Src[0] == Operand::constant(1))
    offer(OpId::AddU32, Src[1], Src[1]);
}

static constexpr Rule Rules[] = {
    {"v_fma_f32", &PairFormFinder::fma, OpId::Fmac},
    {"v_fmac_f32", &PairFormFinder::fma, OpId::Fmac},
    {"v_fmaak_f32", &PairFormFinder::fma, OpId::Fmac},
    {"v_fmamk_f32", &PairFormFinder::fma, OpId::Fmac},
    {"v_mul_f32", &PairFormFinder::product, OpId::Mul},
    {"v_mul_dx9_zero_f32", &PairFormFinder::commutative, OpId::MulDx9},
    {"v_add_f32", &PairFormFinder::sum, OpId::Add},
    {"v_sub_f32", &PairFormFinder::sum, OpId::Sub},
    {"v_subrev_f32", &PairFormFinder::sum, OpId::Subrev},
    {"v_max_f32", &PairFormFinder::commutative, OpId::Max},
    {"v_min_f32", &PairFormFinder::commutative, OpId::Min},
    {"v_mov_b32", &PairFormFinder::move, OpId::Mov},
    {"v_bfrev_b32", &PairFormFinder::reverseConstant, OpId::Mov},
    {"v_not_b32", &PairFormFinder::invertConstant, OpId::Mov},
    {"v_cndmask_b32", &PairFormFinder::select, OpId::Cndmask},
    {"v_dot2_f32_f16", &PairFormFinder::dot2, OpId::Dot2F16},
    {"v_dot2acc_f32_f16", &PairFormFinder::dot2, OpId::Dot2F16},
    {"v_dot2_f32_bf16", &PairFormFinder::dot2, OpId::Dot2Bf16},
    {"v_dot2acc_f32_bf16", &PairFormFinder::dot2, OpId::Dot2Bf16},
    {"v_add_nc_u32", &PairFormFinder::commutative, OpId::AddU32},
    {"v_sub_nc_u32", &PairFormFinder::subtractInteger, OpId::AddU32},
    {"v_subrev_nc_u32", &PairFormFinder::subtractIntegerReversed, OpId::AddU32},
    {"v_lshlrev_b32", &PairFormFinder::shift, OpId::Lshlrev},
    {"v_and_b32", &PairFormFinder::commutative, OpId::And},
    {"v_bfe_u32", &PairFormFinder::extractBits, OpId::And},
};

static const Rule *ruleFor(const Opcode &Op) {
  static const auto ByOpcode = [] {
    DenseMap<const Opcode *, const Rule *> Map;
    for (const Rule &R : Rules)
      Map[&lookupOpcode(R.Name)] = &R;
    return Map;
  }();
  return ByOpcode.lookup(&Op);
}

bool tandem::isProduct(const Node &N) {
  const Rule *R = ruleFor(*N.Op);
  return R && (R->Op == OpId::Mul || R->Op == OpId::Fmac);
}

PairForms tandem::pairFormsOf(const Node &N) {
  const Rule *R = N.IsPlain ? ruleFor(*N.Op) : nullptr;
  if (!R)
    return {};
  if (N.MustStayAlone)
    return {{}, MissReason::AfterDpp};
  PairFormFinder S(N);
  (S.*R->Spell)(R->Op);
  if (!S.Result.Halves.empty())
    S.Result.Obstacle = MissReason::None;
  return std::move(S.Result);
}

StringRef tandem::describe(MissReason Reason) {
  switch (Reason) {
  case MissReason::None:
    return "paired";
  case MissReason::Modifier:
    return "a neg or abs modifier needs VOP3";
  case MissReason::MaskNotInVcc:
    return "the condition is not in VCC";
  case MissReason::ScalarSrc1:
    return "src1 is not a VGPR";
  case MissReason::TwoScalars:
    return "a half may read only one SGPR or literal";
  case MissReason::AddendNotDestination:
    return "the addend is not the destination";
  case MissReason::Dot2Constant:
    return "an inline constant would change its value in a dot2acc pair";
  case MissReason::AfterDpp:
    return "a source was written by a DPP instruction";
  case MissReason::NoPartner:
    return "no independent instruction can be the other half";
  case MissReason::OperandLimits:
    return "every partner needs side Y too, another literal or a third scalar";
  case MissReason::Parity:
    return "the registers of every partner have the same parity";
  case MissReason::Pressure:
    return "a partner would need more registers than this occupancy has";
  case MissReason::NoGain:
    return "the model saw no gain in another order";
  }
  llvm_unreachable("unknown reason");
}
