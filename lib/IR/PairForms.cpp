//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Exact rewrites into the operations and operand forms that a pair can hold.
//===----------------------------------------------------------------------===//

#include "tandem/IR/PairForms.h"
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

  void find(OpId Op);

  PairForms Result;

private:
  void commutative(OpId Op) {
    if (dropModifiers())
      bothOrders(Op, Op);
  }
  void sum(OpId Op);
  void fma();
  void dot2(OpId Op);
  void select();

  /// Adds a form with these sources, or notes why a pair cannot read them.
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
  /// Folds the signs of constants. Fails if a register keeps a modifier.
  bool dropModifiers() {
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

} // namespace

void PairFormFinder::sum(OpId Op) {
  if (Op != OpId::Add)
    Neg[Op == OpId::Sub] ^= true;
  // Read the operation as a sum of two signed terms. A pair can negate one of
  // them, by subtracting, so `-x + -2` becomes `(-2) - x`.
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

void PairFormFinder::fma() {
  gatherProductSign();
  if (!dropModifiers())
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

void PairFormFinder::select() {
  if (!dropModifiers())
    return;
  if (!Src[1].isVgpr())
    refuse(MissReason::ScalarSrc1);
  else if (!fitsScalarLimit({OpId::Cndmask, Dst, {Src[0], Src[1], Src[2]}}))
    refuse(MissReason::TwoScalars);
  else if (Src[2] != Operand::sgpr(sreg::VccLo))
    refuse(MissReason::MaskNotInVcc);
  else
    offer(OpId::Cndmask, Src[0], Src[1], Src[2]);
}

/// Each case needs an identity in lib/Validate/Identities.cpp.
void PairFormFinder::find(OpId Op) {
  const Operand Zero = Operand::constant(0);
  switch (Op) {
  case OpId::Fma:
  case OpId::Fmac:
  case OpId::Fmaak:
  case OpId::Fmamk:
    return fma();
  case OpId::Mul:
    gatherProductSign();
    return commutative(Op);
  case OpId::MulDx9:
  case OpId::Max:
  case OpId::Min:
  case OpId::AddU32:
  case OpId::And:
    return commutative(Op);
  case OpId::Add:
  case OpId::Sub:
  case OpId::Subrev:
    return sum(Op);
  case OpId::Dot2F16:
  case OpId::PackedDot2F16:
    return dot2(OpId::Dot2F16);
  case OpId::Dot2Bf16:
  case OpId::PackedDot2Bf16:
    return dot2(OpId::Dot2Bf16);
  case OpId::Cndmask:
    return select();
  case OpId::Mov:
    offer(OpId::Mov, Src[0]);
    // `0 + x` reads x through the other port, where its parity may suit.
    return offer(OpId::AddU32, Zero, Src[0]);
  case OpId::Lshlrev:
    offer(Op, Src[0], Src[1]);
    if (Src[0] == Operand::constant(1))
      offer(OpId::AddU32, Src[1], Src[1]);
    return;
  case OpId::SubU32:
    return addNegated(Src[0], Src[1]);
  case OpId::SubrevU32:
    return addNegated(Src[1], Src[0]);
  case OpId::Xor:
    // The carry out of bit 31 is lost, so adding the sign bit flips it.
    if (is_contained({Src[0], Src[1]}, Operand::constant(SignBit)))
      commutative(OpId::AddU32);
    return;
  case OpId::BfeU32:
    if (Src[1] == Zero && Src[2].isConstant() && Src[2].Value < 32)
      offer(OpId::And,
            Operand::constant(maskTrailingOnes<uint32_t>(Src[2].Value)),
            Src[0]);
    return;
  case OpId::Bfi:
    // `bfi m, x, y` is `(m & x) | (~m & y)`.
    if (Src[2] == Zero)
      commutative(OpId::And);
    return;
  case OpId::Bfrev:
  case OpId::Not:
    if (uint32_t Bits = Src[0].Value; Src[0].isConstant())
      offer(OpId::Mov,
            Operand::constant(Op == OpId::Not ? ~Bits : reverseBits(Bits)));
    return;
  default:
    llvm_unreachable("a PLAIN row of Opcodes.def has no case here");
  }
}

bool tandem::isProduct(const Node &N) {
  return N.Op->is(OpId::Mul, OpId::Fma, OpId::Fmac, OpId::Fmaak, OpId::Fmamk);
}

PairForms tandem::pairFormsOf(const Node &N) {
  if (!N.IsPlain)
    return {};
  if (N.MustStayAlone)
    return {{}, MissReason::AfterDpp};
  PairFormFinder Finder(N);
  Finder.find(N.Op->Id);
  if (!Finder.Result.Halves.empty())
    Finder.Result.Obstacle = MissReason::None;
  return std::move(Finder.Result);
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
