//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Exact rewrites into the operations and operand forms that a pair can hold.
//===----------------------------------------------------------------------===//

#include "tandem/Schedule/Spelling.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tandem;

namespace {

class Speller {
public:
  explicit Speller(const Node &N)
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

  void commutative(DualOp Op) {
    if (unmodified())
      bothOrders(Op, Op);
  }
  void product(DualOp Op) {
    gatherProductSign();
    commutative(Op);
  }
  void sum(DualOp Op);
  void fma(DualOp);
  void dot2(DualOp Op);
  void select(DualOp Op);
  void move(DualOp);
  void shift(DualOp Op);
  void subtractInteger(DualOp Op) { addNegated(Src[0], Src[1]); }
  void subtractIntegerReversed(DualOp Op) { addNegated(Src[1], Src[0]); }
  void extractBits(DualOp Op) {
    if (Src[1] == Operand::constant(0) && Src[2].isConstant() &&
        Src[2].Value < 32)
      offer(Op, Operand::constant(maskTrailingOnes<uint32_t>(Src[2].Value)),
            Src[0]);
  }
  void reverseConstant(DualOp Op) {
    if (Src[0].isConstant())
      offer(Op, Operand::constant(reverseBits(Src[0].Value)));
  }
  void invertConstant(DualOp Op) {
    if (Src[0].isConstant())
      offer(Op, Operand::constant(~Src[0].Value));
  }

  Spellings Result;

private:
  void offer(DualOp Op, Operand A, Operand B = {}, Operand C = {}) {
    Operand K = Op == DualOp::Fmamk ? B : C;
    if (A.Kind == Operand::Literal && K.Kind == Operand::Literal && A != K)
      refuse(Miss::OperandLimits);
    else if (Op != DualOp::Mov && !(Op == DualOp::Fmamk ? C : B).isVgpr())
      refuse(Miss::ScalarSrc1);
    else if (Half H{Op, Dst, {A, B, C}}; fitsScalarLimit(H))
      Result.Halves.push_back(H);
    else
      refuse(Miss::TwoScalars);
  }
  bool fitsScalarLimit(const Half &H) const {
    return AllowsTwoScalars || !hasTwoScalars(H);
  }
  void bothOrders(DualOp Op, DualOp Reversed, Operand Third = {}) {
    offer(Op, Src[0], Src[1], Third);
    offer(Reversed, Src[1], Src[0], Third);
  }
  void addNegated(Operand Value, Operand Subtrahend) {
    if (Subtrahend.isConstant())
      offer(DualOp::AddU32, Operand::constant(-Subtrahend.Value), Value);
  }
  void refuse(Miss Reason) { Result.Obstacle = Reason; }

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
    refuse(Miss::Modifier);
    return false;
  }

  Slot Dst;
  bool AllowsTwoScalars;
  Operand Src[3];
  bool Neg[3] = {};
  bool HasAbs = false;
};

struct Rule {
  StringLiteral Name;
  void (Speller::*Spell)(DualOp);
  DualOp Op;
};

} // namespace

void Speller::sum(DualOp Op) {
  if (Op != DualOp::Add)
    Neg[Op == DualOp::Sub] ^= true;
  // A constant takes whichever sign leaves at most one operand negated, and a
  // positive sign where the choice is free.
  for (unsigned I : {0, 1})
    if (Src[I].isConstant() && Neg[0] && Neg[1]) {
      Src[I] = Operand::constant(Src[I].Value ^ SignBit);
      Neg[I] = false;
    }
  if (HasAbs || (Neg[0] && Neg[1]))
    refuse(Miss::Modifier);
  else if (Neg[1])
    bothOrders(DualOp::Sub, DualOp::Subrev);
  else if (Neg[0])
    bothOrders(DualOp::Subrev, DualOp::Sub);
  else
    bothOrders(DualOp::Add, DualOp::Add);
}

static Operand asLiteral(Operand Constant) {
  Constant.Kind = Operand::Literal;
  return Constant;
}

void Speller::fma(DualOp) {
  gatherProductSign();
  if (!unmodified())
    return;
  Operand Addend = Src[2];
  if (Addend.isConstant())
    return bothOrders(DualOp::Fmaak, DualOp::Fmaak, asLiteral(Addend));
  for (unsigned I : {0, 1})
    if (Src[I].isConstant())
      offer(DualOp::Fmamk, Src[1 - I], asLiteral(Src[I]), Addend);
  if (Addend == Operand::vgpr(Dst))
    bothOrders(DualOp::Fmac, DualOp::Fmac, Addend);
  else
    refuse(Miss::AddendNotDestination);
}

void Speller::dot2(DualOp Op) {
  // An inline constant fills the high half of a source differently in a pair,
  // and the assembler encodes inline whatever it can.
  auto MayBeInline = [](Operand O) {
    return O.isConstant() && O.Value &&
           (O.Kind == Operand::Inline || isUInt<16>(O.Value));
  };
  if (MayBeInline(Src[0]) || MayBeInline(Src[1]))
    refuse(Miss::Dot2Constant);
  else if (Src[2] != Operand::vgpr(Dst))
    refuse(Miss::AddendNotDestination);
  else
    bothOrders(Op, Op, Src[2]);
}

void Speller::select(DualOp Op) {
  if (!unmodified())
    return;
  if (!Src[1].isVgpr())
    refuse(Miss::ScalarSrc1);
  else if (!fitsScalarLimit({Op, Dst, {Src[0], Src[1], Src[2]}}))
    refuse(Miss::TwoScalars);
  else if (Src[2] != Operand::sgpr(sreg::VccLo))
    refuse(Miss::MaskNotInVcc);
  else
    offer(Op, Src[0], Src[1], Src[2]);
}

void Speller::move(DualOp) {
  offer(DualOp::Mov, Src[0]);
  // The twin reads through the other port.
  offer(DualOp::AddU32, Operand::constant(0), Src[0]);
}

void Speller::shift(DualOp Op) {
  offer(Op, Src[0], Src[1]);
  if (Src[0] == Operand::constant(1))
    offer(DualOp::AddU32, Src[1], Src[1]);
}

static constexpr Rule Rules[] = {
    {"v_fma_f32", &Speller::fma, DualOp::Fmac},
    {"v_fmac_f32", &Speller::fma, DualOp::Fmac},
    {"v_fmaak_f32", &Speller::fma, DualOp::Fmac},
    {"v_fmamk_f32", &Speller::fma, DualOp::Fmac},
    {"v_mul_f32", &Speller::product, DualOp::Mul},
    {"v_mul_dx9_zero_f32", &Speller::commutative, DualOp::MulDx9},
    {"v_add_f32", &Speller::sum, DualOp::Add},
    {"v_sub_f32", &Speller::sum, DualOp::Sub},
    {"v_subrev_f32", &Speller::sum, DualOp::Subrev},
    {"v_max_f32", &Speller::commutative, DualOp::Max},
    {"v_min_f32", &Speller::commutative, DualOp::Min},
    {"v_mov_b32", &Speller::move, DualOp::Mov},
    {"v_bfrev_b32", &Speller::reverseConstant, DualOp::Mov},
    {"v_not_b32", &Speller::invertConstant, DualOp::Mov},
    {"v_cndmask_b32", &Speller::select, DualOp::Cndmask},
    {"v_dot2_f32_f16", &Speller::dot2, DualOp::Dot2F16},
    {"v_dot2acc_f32_f16", &Speller::dot2, DualOp::Dot2F16},
    {"v_dot2_f32_bf16", &Speller::dot2, DualOp::Dot2Bf16},
    {"v_dot2acc_f32_bf16", &Speller::dot2, DualOp::Dot2Bf16},
    {"v_add_nc_u32", &Speller::commutative, DualOp::AddU32},
    {"v_sub_nc_u32", &Speller::subtractInteger, DualOp::AddU32},
    {"v_subrev_nc_u32", &Speller::subtractIntegerReversed, DualOp::AddU32},
    {"v_lshlrev_b32", &Speller::shift, DualOp::Lshlrev},
    {"v_and_b32", &Speller::commutative, DualOp::And},
    {"v_bfe_u32", &Speller::extractBits, DualOp::And},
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
  return R && (R->Op == DualOp::Mul || R->Op == DualOp::Fmac);
}

Spellings tandem::spell(const Node &N) {
  const Rule *R = N.IsPlain ? ruleFor(*N.Op) : nullptr;
  if (!R)
    return {};
  if (N.MustStayAlone)
    return {{}, Miss::AfterDpp};
  Speller S(N);
  (S.*R->Spell)(R->Op);
  if (!S.Result.Halves.empty())
    S.Result.Obstacle = Miss::None;
  return std::move(S.Result);
}

StringRef tandem::describe(Miss Reason) {
  switch (Reason) {
  case Miss::None:
    return "paired";
  case Miss::Modifier:
    return "a neg or abs modifier needs VOP3";
  case Miss::MaskNotInVcc:
    return "the condition is not in VCC";
  case Miss::ScalarSrc1:
    return "src1 is not a VGPR";
  case Miss::TwoScalars:
    return "a half may read only one SGPR or literal";
  case Miss::AddendNotDestination:
    return "the addend is not the destination";
  case Miss::Dot2Constant:
    return "an inline constant would change its value in a dot2acc pair";
  case Miss::AfterDpp:
    return "a source was written by a DPP instruction";
  case Miss::NoPartner:
    return "no independent instruction can be the other half";
  case Miss::OperandLimits:
    return "every partner needs side Y too, another literal or a third scalar";
  case Miss::Parity:
    return "the registers of every partner have the same parity";
  case Miss::Pressure:
    return "a partner would need more registers than this occupancy has";
  case Miss::NoGain:
    return "the model saw no gain in another order";
  }
  llvm_unreachable("unknown reason");
}
