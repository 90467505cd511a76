//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Applies the rules to the registers of a wave.
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

const DecodedOperation &Operations::operator[](const DecodedInst &I) {
  auto [It, IsNew] = Known.try_emplace(&I);
  if (IsNew)
    It->second = Object.decoder(F)
                     .operation(I, 0, Object.bytesAt(I.Address))
                     .value_or(DecodedOperation());
  return It->second;
}

WaveValues::WaveValues(Operations &Decoded)
    : Vgprs(std::min(Decoded.F.VgprsNamed + 1, MaxVgprs)), F(Decoded.F),
      Decoded(Decoded) {
  Sgprs[sreg::Null] = Scalar::exact(0);
  start(maskTrailingOnes<uint64_t>(F.WaveSize), nullptr);
}

void WaveValues::start(uint64_t Lanes,
                       const DenseMap<uint64_t, Scalar> *Constants) {
  Present = Lanes;
  Memory = Constants;
  setMask(Operand::sgpr(sreg::ExecLo, 2), Lanes, 0, Basis::Exact);
}

uint64_t WaveValues::active() const {
  return Present & Make_64(Sgprs[sreg::ExecHi].maybeSet(),
                           Sgprs[sreg::ExecLo].maybeSet());
}

Scalar WaveValues::scalar(Operand Op, unsigned Dword) const {
  if (Op.isConstant())
    return Scalar::exact(
        Dword ? -(Op.Kind == Operand::Inline && int32_t(Op.Value) < 0)
              : Op.Value);
  if (Dword >= Op.Width || (Op.isSgpr() && Op.Value == sreg::Null))
    return Scalar::exact(0);
  if (!Op.isSgpr() || Op.Value + Dword >= sreg::Count)
    return {};
  Scalar Value = Sgprs[Op.Value + Dword];
  // A bounds check on a guess must not make every later mask a guess.
  if (Op.isExec())
    Value.From = Basis::Exact;
  return Value;
}

Basis WaveValues::basis(Operand Op, unsigned Dword) const {
  if (!Op.isVgpr())
    return scalar(Op, Dword).From;
  if (Dword >= Op.Width)
    return Basis::Exact;
  return Op.Value + Dword < Vgprs.size() ? Vgprs[Op.Value + Dword].From
                                         : Basis::Unknown;
}

void WaveValues::read(Operand Op, unsigned NumLanes, Source &Result) const {
  Result.Low = basis(Op);
  Result.Whole = std::max(Result.Low, basis(Op, 1));
  if (!Op.isVgpr() || Result.Low == Basis::Unknown) {
    std::fill_n(Result.Lanes.begin(), NumLanes,
                Make_64(scalar(Op, 1).Bits, scalar(Op).Bits));
    return;
  }
  std::copy_n(Vgprs[Op.Value].Lanes.begin(), NumLanes, Result.Lanes.begin());
  if (Op.Width > 1 && Result.Whole != Basis::Unknown)
    for (unsigned Lane = 0; Lane != NumLanes; ++Lane)
      Result.Lanes[Lane] |= uint64_t(Vgprs[Op.Value + 1].Lanes[Lane]) << 32;
}

void WaveValues::setScalar(unsigned Number, Scalar Value) {
  if (Number < sreg::Count && Number != sreg::Null)
    Sgprs[Number] = Value;
}

void WaveValues::setMask(Operand Def, uint64_t Bits, uint64_t Undecided,
                         Basis From) {
  if (!Def.isSgpr() || Def.Value == sreg::Null)
    return;
  setScalar(Def.Value, {Lo_32(Bits), Lo_32(Undecided), From});
  if (Def.Width > 1)
    setScalar(Def.Value + 1, {Hi_32(Bits), Hi_32(Undecided), From});
}

/// Writes the \p Written bits of each active lane, from \p Values >> \p Shift.
void WaveValues::setLanes(unsigned Vgpr, const LaneValues &Values,
                          unsigned Shift, Basis From, uint32_t Written) {
  if (Vgpr >= Vgprs.size())
    return;
  Vector &Dest = Vgprs[Vgpr];
  // A write that may not have happened gives one of two values.
  bool IsSure = !Sgprs[sreg::ExecLo].Undecided;
  Dest.From = IsSure ? From : std::max(From, Basis::Guessed);
  if (From == Basis::Unknown)
    return;
  uint64_t Active = active();
  for (unsigned Lane = 0; Lane != F.WaveSize; ++Lane) {
    uint32_t Mask = Active >> Lane & 1 ? Written : 0;
    Dest.Lanes[Lane] =
        (Dest.Lanes[Lane] & ~Mask) | (Values[Lane] >> Shift & Mask);
  }
}

void WaveValues::forget(const Operation &Op) {
  uint64_t Active = active();
  for (Operand Def : Op.Defs) {
    if (Op.Op->is(OpId::Compare, OpId::CompareToExec)) {
      setMask(Def, 0, Active, Basis::Unknown);
      continue;
    }
    for (unsigned Number = Def.Value; Number != Def.Value + Def.Width; ++Number)
      if (Def.isSgpr() && Def.Value != sreg::Null)
        setScalar(Number, {});
      else if (Def.isVgpr() && Number < Vgprs.size())
        Vgprs[Number].From = Basis::Unknown;
  }
}

void WaveValues::applyModifiers(const DecodedInst &I, unsigned Port,
                                Source &Value) {
  constexpr uint64_t Sign = 1u << 31;
  const DecodedOperation &Op = Decoded[I];
  // A compare's result is not always among the operands.
  size_t Sources = std::min(I.Srcs.size(), Op.Args.size());
  size_t At = Port + (I.Op->is(OpId::Compare, OpId::CompareToExec)
                          ? Op.Args.size() - Sources
                          : 1);
  if (At >= Op.Args.size())
    return;
  const DecodedOperand &Arg = Op.Args[At];
  bool IsHigh = Arg.Part == DecodedOperand::High || Op.OpSel >> Port & 1;
  if (IsHigh || Arg.Abs || Arg.Neg)
    for (uint64_t &Lane : MutableArrayRef(Value.Lanes.data(), F.WaveSize))
      Lane = (Lane >> 16 * IsHigh & ~(Sign * Arg.Abs)) ^ Sign * Arg.Neg;
}

/// An argument that masks an index is taken to keep all of it.
static bool isGuessedMask(const Operation &Op, const Rule &R, Operand Source,
                          Scalar Value) {
  return R.has(Rule::Masks) && Source.isSgpr() &&
         Value.From == Basis::Guessed && Value.Bits == GuessedArgument &&
         Op.Srcs[0].isReg() && Op.Srcs[1].isReg();
}

/// Returns false if the result is unknown.
bool WaveValues::compute(const DecodedInst &I, const Operation &Op,
                         const Rule &R, LaneValues &Result, Basis &Low,
                         Basis &Whole) {
  SmallVector<Operand, 4> Srcs(ArrayRef(Op.Srcs).take_front(3));
  if (R.has(Rule::SignedImm | Rule::UnsignedImm)) {
    uint16_t Imm = Decoded[I].Immediate;
    if (R.has(Rule::Updates))
      Srcs = {Op.Defs[0]};
    Srcs.push_back(
        Operand::constant(R.has(Rule::SignedImm) ? int16_t(Imm) : Imm));
  }
  Basis Weakest = R.has(Rule::Float) ? Basis::Guessed : Basis::Loaded;
  if (I.IsDpp || any_of(Srcs, [&](Operand S) { return basis(S) > Weakest; }))
    return false;

  unsigned NumLanes = Op.Op->isValu() ? F.WaveSize : 1;
  Source Values[3];
  Low = Whole = Basis::Exact;
  for (auto [Port, Value] : enumerate(Values)) {
    if (Port >= Srcs.size()) {
      std::fill_n(Value.Lanes.begin(), NumLanes, 0);
      continue;
    }
    read(Srcs[Port], NumLanes, Value);
    if (Port == 2 && R.has(Rule::MaskIn)) {
      for (unsigned Lane = 0; Lane != NumLanes; ++Lane)
        Value.Lanes[Lane] = Value.Lanes[Lane] >> Lane & 1;
    } else if (R.has(Rule::Half | Rule::Float) && NumLanes > 1 && !I.isPair()) {
      applyModifiers(I, Port, Value);
    } else if (isGuessedMask(Op, R, Srcs[Port], scalar(Srcs[Port]))) {
      Value.Lanes.fill(~0u);
    }
    // The guess is an integer. As a float, it is subnormal and means nothing.
    if (R.has(Rule::Float) && Value.Low == Basis::Guessed &&
        std::fpclassify(bit_cast<float>(Lo_32(Value.Lanes[0]))) == FP_SUBNORMAL)
      return false;
    Low = std::max(Low, R.has(Rule::ReadsHigh) ? Value.Whole : Value.Low);
    Whole = std::max(Whole, Value.Whole);
  }
  R.Apply(Values[0].Lanes.data(), Values[1].Lanes.data(),
          Values[2].Lanes.data(), Result.data(), NumLanes);

  uint64_t Active = NumLanes > 1 ? active() : 1;
  if (R.Kind == Rule::Compare && Low == Basis::Exact && Active) {
    auto In = [&](unsigned Lane) -> int32_t {
      return Values[0].Lanes[Lane] - Values[1].Lanes[Lane];
    };
    Compared = {{In(countr_zero(Active)), In(Log2_64(Active))},
                R.has(Rule::Equality)};
  }
  return Low != Basis::Unknown;
}

/// A guess decides only whether an index is within a size, which are both in
/// registers. A compare with a constant usually tests a mode or a flag.
void WaveValues::writeComparison(const Operation &Op, const Rule &R,
                                 uint64_t Bits, Basis From) {
  bool Decides =
      From == Basis::Exact ||
      (From == Basis::Guessed && !R.has(Rule::Equality | Rule::Float) &&
       Op.Srcs.size() > 1 && Op.Srcs[0].isReg() && Op.Srcs[1].isReg());
  bool IsVector = Op.Op->isValu();
  uint64_t Lanes = IsVector ? active() : 1;
  uint64_t Undecided = Decides ? 0 : Lanes;
  if (Op.Op->is(OpId::CompareToExec))
    Undecided |= Bits & Make_64(Sgprs[sreg::ExecHi].Undecided,
                                Sgprs[sreg::ExecLo].Undecided);
  for (Operand Def : Op.Defs)
    setMask(Def, Bits & Lanes, Undecided & Lanes, From);
}

void WaveValues::write(const DecodedInst &I, const Operation &Op, const Rule &R,
                       const LaneValues &Result, Basis Low, Basis Whole) {
  unsigned NumLanes = Op.Op->isValu() ? F.WaveSize : 1;
  auto MaskOf = [&](unsigned Bit) {
    uint64_t Mask = 0;
    for (unsigned Lane = 0; Lane != NumLanes; ++Lane)
      Mask |= (Result[Lane] >> Bit & 1) << Lane;
    return Mask;
  };
  if (R.Kind == Rule::Compare)
    return writeComparison(Op, R, MaskOf(0), Low);

  Operand Dest = Op.Defs[0];
  if (R.has(Rule::Half)) {
    bool IsHigh = !Decoded[I].Args.empty() &&
                  Decoded[I].Args[0].Part == DecodedOperand::High;
    LaneValues Moved;
    for (unsigned Lane = 0; Lane != NumLanes; ++Lane)
      Moved[Lane] = Result[Lane] << 16 * IsHigh;
    // Clearing one half says nothing about the other.
    if (Op.Srcs[0].isConstant() && Op.Srcs.size() == 1)
      Low = std::max(Low, basis(Dest));
    return setLanes(Dest.Value, Moved, 0, Low, 0xffffu << 16 * IsHigh);
  }
  for (unsigned Dword = 0; Dword != std::min<unsigned>(Dest.Width, 2); ++Dword)
    if (Dest.isVgpr())
      setLanes(Dest.Value + Dword, Result, 32 * Dword, Dword ? Whole : Low);
    else if (Dest.Value != sreg::Null)
      setScalar(Dest.Value + Dword,
                Scalar::of(Result[0] >> 32 * Dword, Dword ? Whole : Low));
  if (Op.Defs.size() < 2)
    return;
  uint64_t Lanes = NumLanes > 1 ? active() : 1;
  bool IsNotZero = Dest.Width > 1 ? Result[0] : Lo_32(Result[0]);
  setMask(Op.Defs[1], R.has(Rule::CarryOut) ? MaskOf(32) & Lanes : IsNotZero,
          Whole == Basis::Exact ? 0 : Lanes, Whole);
}

/// Runs \p R with the undecided bits of each source clear and set. The bits
/// that differ between the results are undecided.
static Scalar applyToMasks(const Rule &R, ArrayRef<Scalar> Sources) {
  constexpr unsigned Cases = 8;
  uint64_t In[3][Cases + 1] = {}, Out[Cases + 1];
  Scalar Result = Scalar::exact(0);
  for (auto [Port, S] : enumerate(Sources)) {
    for (unsigned Case = 0; Case != Cases; ++Case)
      In[Port][Case] = Case >> Port & 1 ? S.maybeSet() : S.surelySet();
    In[Port][Cases] = S.Bits;
    Result.From = std::max(Result.From, S.From);
  }
  R.Apply(In[0], In[1], In[2], Out, Cases + 1);
  Result.Bits = Out[Cases];
  for (uint32_t Bits : Out)
    Result.Undecided |= Bits ^ Result.Bits;
  return Result;
}

void WaveValues::executeLogic(const DecodedInst &I, const Rule &R) {
  Operand Dest = I.Defs[0], Exec = Operand::sgpr(sreg::ExecLo, Dest.Width);
  bool Saves = R.Kind == Rule::SaveExec;
  SmallVector<Operand, 3> Srcs(ArrayRef(I.Srcs).take_front(3));
  if (Saves)
    Srcs = {I.Srcs[0], Exec};
  Scalar IsNotZero = Scalar::exact(0);
  bool IsSurelySet = false, IsMaybeSet = false;
  for (unsigned Dword = 0; Dword != Dest.Width; ++Dword) {
    SmallVector<Scalar, 3> Values;
    for (Operand Src : Srcs) {
      bool IsScc = Src == Operand::sgpr(sreg::Scc);
      Scalar &Value = Values.emplace_back(scalar(Src, IsScc ? 0 : Dword));
      if (isGuessedMask(I, R, Src, Value))
        Value.Bits = ~0u;
      // A uniform branch tests `exec & flag`, and some lane is on if it runs.
      if (Src.isExec() && Dest.Value == sreg::VccLo && R.Kind == Rule::Logic &&
          I.Op->is(OpId::ScalarAnd, OpId::ScalarAndNot))
        Value = Scalar::exact(Value.maybeSet());
    }
    Scalar Result = applyToMasks(R, Values);

    // LLVM builds `if` and `else` like this. The last line restores the first
    // line's EXEC, even if the condition is undecided.
    //   s_and_saveexec_b32 s0, cond
    //   s_xor_b32 s0, exec_lo, s0
    //   s_and_not1_saveexec_b32 s0, s0
    //   s_or_b32 exec_lo, exec_lo, s0
    bool CombinesExec = !Saves && Srcs.size() == 2 && Srcs[0].isExec();
    if (CombinesExec && I.Op->is(OpId::ScalarXor) && !Dest.isExec())
      Result.Outer = {Values[1].Bits, Values[1].Undecided};
    if (CombinesExec && I.Op->is(OpId::ScalarOr) && Dest.isExec() &&
        Values[1].Outer)
      Result = {Values[1].Outer->first, Values[1].Outer->second, Basis::Exact};
    if (Saves) {
      Values[1].Outer = Values[0].Outer;
      setScalar(Dest.Value + Dword, Values[1]);
    }
    if (Saves || Dest.Value != sreg::Null)
      setScalar((Saves ? Exec : Dest).Value + Dword, Result);
    IsSurelySet |= Result.surelySet() != 0;
    IsMaybeSet |= Result.maybeSet() != 0;
    IsNotZero.Bits |= Result.Bits != 0;
    IsNotZero.From = std::max(IsNotZero.From, Result.From);
  }
  IsNotZero.Undecided = IsMaybeSet && !IsSurelySet;
  if (is_contained(I.Defs, Operand::sgpr(sreg::Scc)))
    Sgprs[sreg::Scc] = IsNotZero;
}

void WaveValues::executeLaneMove(const DecodedInst &I, const Rule &R) {
  Scalar Selector = R.Kind == Rule::ReadFirstLane
                        ? Scalar::exact(countr_zero(active()))
                        : scalar(I.Srcs[1]);
  unsigned Lane = Selector.Bits % F.WaveSize;
  Operand Vgpr = R.Kind == Rule::WriteLane ? I.Defs[0] : I.Srcs[0];
  Basis From = std::max(Selector.From, basis(Vgpr));
  if (R.Kind == Rule::WriteLane) {
    Spilled[Vgpr.Value * 64 + Lane] = scalar(I.Srcs[0]);
    forget(I);
  } else if (From != Basis::Unknown && Vgpr.isVgpr()) {
    setScalar(I.Defs[0].Value, Scalar::of(Vgprs[Vgpr.Value].Lanes[Lane], From));
  } else {
    bool IsReload = R.Kind == Rule::ReadLane && I.Srcs[1].isConstant();
    setScalar(I.Defs[0].Value,
              IsReload ? Spilled.lookup(Vgpr.Value * 64 + Lane) : Scalar());
  }
}

/// Both halves read before either writes.
void WaveValues::executePair(const DecodedInst &I) {
  const Operation *Halves[] = {&I, &I.Y};
  LaneValues Results[2];
  Basis From[2], Whole;
  for (auto [Half, Result, Low] : zip_equal(Halves, Results, From)) {
    const Rule *R = ruleFor(*Half->Op);
    if (!R || !compute(I, *Half, *R, Result, Low, Whole))
      Low = Basis::Unknown;
  }
  for (auto [Half, Result, Low] : zip_equal(Halves, Results, From))
    setLanes(Half->Defs[0].Value, Result, 0, Low);
}

/// A guess may choose between an `if` and its `else`, but it is too weak a
/// reason to skip an `if` that has none, which may be the whole kernel.
void WaveValues::keepGuessedIf(const DecodedInst &I, uint64_t Before) {
  if (active() || Sgprs[sreg::ExecLo].From != Basis::Guessed ||
      classifyExecWrite(I) != ExecWrite::Narrows)
    return;
  constexpr unsigned Reach = 3;
  ArrayRef<DecodedInst> Next =
      ArrayRef(F.Insts).drop_front(&I - F.Insts.data() + 1).take_front(Reach);
  if (none_of(Next, [](const DecodedInst &N) {
        return N.Op->is(OpId::ScalarXor) && N.Srcs[0].isExec();
      }))
    setMask(Operand::sgpr(sreg::ExecLo, 2), Before, 0, Basis::Guessed);
}

void WaveValues::execute(const DecodedInst &I) {
  Compared.reset();
  if (!I.IsValid)
    return;
  if (I.Op->AccessBytes)
    return executeAccess(I);
  if (I.Op->Role == OpRole::Call) {
    // The registers that hold results, in LLVM's calling convention.
    constexpr unsigned ResultVgprs = 32;
    for (Vector &V : MutableArrayRef(Vgprs).take_front(ResultVgprs))
      V.From = Basis::Unknown;
    Sgprs[sreg::Scc] = {};
  }
  if (I.Defs.empty())
    return;
  if (I.Op->Class == OpClass::ScalarLoad)
    return executeScalarLoad(I);
  if (I.isPair())
    return executePair(I);
  const Rule *R = ruleFor(*I.Op);
  if (!R)
    return forget(I);

  uint64_t Before = active();
  switch (R->Kind) {
  case Rule::Logic:
  case Rule::SaveExec:
    executeLogic(I, *R);
    break;
  case Rule::ReadFirstLane:
  case Rule::ReadLane:
  case Rule::WriteLane:
    return executeLaneMove(I, *R);
  case Rule::GetPc:
    return setMask(I.Defs[0], ImageBase + I.Address + I.Size, 0, Basis::Exact);
  default:
    LaneValues Result;
    Basis Low, Whole;
    if (!compute(I, I, *R, Result, Low, Whole))
      return forget(I);
    write(I, I, *R, Result, Low, Whole);
  }
  keepGuessedIf(I, Before);
}

void WaveValues::executeScalarPart(const DecodedInst &I) {
  if (I.Op->Class == OpClass::Salu)
    return execute(I);
  for (Operand Def : I.Defs)
    setMask(Def, 0, ~uint64_t(0), Basis::Unknown);
}

std::optional<bool> WaveValues::jumps(const DecodedInst &I) const {
  const Rule *R = ruleFor(*I.Op);
  if (!R || I.Srcs.empty())
    return std::nullopt;
  // Code under a divergent condition runs if any lane may be on.
  if (I.Op->Role == OpRole::ExecJump)
    return (R->Kind == Rule::IfZero) == !active();
  if (!isExact(I))
    return std::nullopt;
  return (R->Kind == Rule::IfZero) ==
         !(scalar(I.Srcs[0]).maybeSet() | scalar(I.Srcs[0], 1).maybeSet());
}

bool WaveValues::isExact(const DecodedInst &Branch) const {
  return !Branch.Srcs.empty() && Branch.Srcs[0].isSgpr() &&
         Sgprs[Branch.Srcs[0].Value].From == Basis::Exact;
}
