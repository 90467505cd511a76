//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Applies the rules to the registers of a wave.
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/SaveAndRestore.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

/// In LLVM's calling convention.
static constexpr unsigned ResultVgprs = 32, StackPointer = 32;

const DecodedOperation &Operations::operator[](const DecodedInst &I) {
  auto &Entry = Known[&I - F.Insts.data()];
  if (!Entry)
    Entry = std::make_unique<DecodedOperation>(
        Object.decoder(F)
            .operation(I, 0, Object.bytesAt(I.Address))
            .value_or(DecodedOperation()));
  return *Entry;
}

/// LLVM keeps values in the registers that it knows a callee to leave alone.
uint32_t Operations::resultsOf(const DecodedInst &I) {
  if (I.Callee == DecodedInst::NoIndex)
    return ~0u;
  auto [It, IsNew] = Results.try_emplace(I.Callee, 0);
  uint32_t &Written = It->second;
  SmallSetVector<uint32_t, 8> Callees;
  if (IsNew)
    Callees.insert(I.Callee);
  for (size_t Done = 0; Done != Callees.size() && ~Written; ++Done)
    for (const DecodedInst &Each : Object.Functions[Callees[Done]].Insts) {
      if (Each.Callee != DecodedInst::NoIndex)
        Callees.insert(Each.Callee);
      else if (Each.Op->Role == OpRole::Call)
        Written = ~0u;
      for (Operand Def : concat<const Operand>(Each.Defs, Each.Y.Defs))
        if (Def.isVgpr() && Def.Value < ResultVgprs)
          Written |= maskTrailingOnes<uint64_t>(Def.Width) << Def.Value;
    }
  return Written;
}

WaveValues::WaveValues(Operations &Decoded)
    : Masks(Decoded.Masks), Sgprs(sreg::Count),
      Vgprs(Masks, std::min(Decoded.F.VgprsNamed + 1, MaxVgprs)), F(Decoded.F),
      Decoded(Decoded) {
  Masks.restart();
  Sgprs[sreg::Null] = Scalar::exact(0);
  if (!F.Kernel)
    Sgprs[StackPointer] = Scalar::exact(0);
  start(maskTrailingOnes<uint64_t>(F.WaveSize), nullptr);
}

void WaveValues::start(uint64_t Lanes,
                       const DenseMap<uint64_t, Scalar> *Constants) {
  Present = Lanes;
  Memory = Constants;
  setBits(Operand::sgpr(sreg::ExecLo, 2), Lanes, 0, Basis::Exact);
  updateExec();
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
  if (Op.isExec()) {
    Value.From = Basis::Exact;
    Value.Inexact = 0;
  }
  if (Value.Mask && Value.Undecided)
    setMask(Value, Value.Mask);
  return Value;
}

void WaveValues::setScalar(unsigned Number, Scalar Value) {
  if (Number < sreg::Count && Number != sreg::Null)
    Sgprs[Number] = Value;
}

/// A scalar instruction is computed in lane 0.
uint64_t WaveValues::lanesOf(const Operation &Op) const {
  return Op.Op->isValu() ? active() : 1;
}

bool WaveValues::isUnknown(Operand Op) {
  if (!Op.isVgpr())
    return scalar(Op).From == Basis::Unknown && !scalar(Op).Mask;
  const Vector &Value = Vgprs.read(Op.Value);
  return !(active() & ~(Value.Low.Unknown & Value.High.Unknown));
}

void WaveValues::read(Operand Op, unsigned NumLanes, Lanewise &Result) {
  if (!Op.isVgpr()) {
    Scalar Low = scalar(Op), High = scalar(Op, 1);
    std::fill_n(Result.Lanes.begin(), NumLanes, Make_64(High.Bits, Low.Bits));
    Result.Low = LaneBases::of(Low.From);
    Result.Whole = Result.Low | LaneBases::of(High.From);
    return;
  }
  const Vector &Low = Vgprs.read(Op.Value);
  std::copy_n(Low.Lanes.begin(), NumLanes, Result.Lanes.begin());
  Result.Low = Result.Whole = Low.whole();
  if (Op.Width == 1)
    return;
  const Vector &High = Vgprs.read(Op.Value + 1);
  for (unsigned Lane = 0; Lane != NumLanes; ++Lane)
    Result.Lanes[Lane] |= uint64_t(High.Lanes[Lane]) << 32;
  Result.Whole |= High.whole();
}

/// Gives each lane its own bit of \p Op.
void WaveValues::readMask(Operand Op, unsigned NumLanes,
                          Lanewise &Result) const {
  Scalar Low = scalar(Op), High = scalar(Op, 1);
  uint64_t Bits = Make_64(High.Bits, Low.Bits);
  for (unsigned Lane = 0; Lane != NumLanes; ++Lane)
    Result.Lanes[Lane] = Bits >> Lane & 1;
  Result.Low = Result.Whole =
      LaneBases::of(Low.From, Low.Inexact) |
      LaneBases::of(High.From, Make_64(High.Inexact, 0));
}

/// Returns whether the source is the high half of its register.
bool WaveValues::applyModifiers(const DecodedInst &I, unsigned Port,
                                Lanewise &Value) {
  constexpr uint64_t Sign = 1u << 31;
  const DecodedOperation &Op = Decoded[I];
  // A compare's result is not always among the operands.
  size_t Sources = std::min(I.Srcs.size(), Op.Args.size());
  size_t At = Port + (I.Op->is(OpId::Compare, OpId::CompareToExec)
                          ? Op.Args.size() - Sources
                          : 1);
  if (At >= Op.Args.size())
    return false;
  const DecodedOperand &Arg = Op.Args[At];
  bool IsHigh = Arg.Part == DecodedOperand::High || Op.OpSel >> Port & 1;
  if (IsHigh || Arg.Abs || Arg.Neg)
    for (uint64_t &Lane : MutableArrayRef(Value.Lanes.data(), F.WaveSize))
      Lane = (Lane >> 16 * IsHigh & ~(Sign * Arg.Abs)) ^ Sign * Arg.Neg;
  return IsHigh;
}

/// Returns false if the source is of no use to \p R.
bool WaveValues::readSource(const DecodedInst &I, const Operation &Op,
                            const Rule &R, ArrayRef<Operand> Srcs,
                            unsigned Port, Lanewise &Value) {
  unsigned NumLanes = Op.Op->isValu() ? F.WaveSize : 1;
  if (Port >= Srcs.size()) {
    std::fill_n(Value.Lanes.begin(), NumLanes, 0);
    Value.Low = Value.Whole = LaneBases::of(Basis::Exact);
    return true;
  }
  Operand Src = Srcs[Port];
  if (Port == 2 && R.has(Rule::MaskIn)) {
    readMask(Src, NumLanes, Value);
    return true;
  }
  read(Src, NumLanes, Value);
  if (R.has(Rule::Half | Rule::HalfSources | Rule::Float | Rule::Selects) &&
      NumLanes > 1 && !I.isPair()) {
    bool IsHigh = applyModifiers(I, Port, Value);
    if (Src.isVgpr() && (IsHigh || R.has(Rule::Half))) {
      const Vector &Halves = Vgprs.read(Src.Value);
      Value.Low = Value.Whole = IsHigh ? Halves.High : Halves.Low;
    }
  }

  uint64_t Lanes = lanesOf(Op);
  Basis From = Value.Low.weakest(Lanes);
  uint32_t First = Value.Lanes[countr_zero(Lanes)];
  if (isGuessedMask(Op, R, First, From) && Value.Lanes[Log2_64(Lanes)] == First)
    Value.Lanes.fill(~0u);
  // A guess is an integer. As a float, it is subnormal and means nothing.
  return !R.has(Rule::Float) || From == Basis::Exact ||
         (From == Basis::Guessed &&
          std::fpclassify(bit_cast<float>(First)) != FP_SUBNORMAL);
}

/// A select can do the job of a bounds check, as in `i < n ? i : 0`. A guess is
/// then too weak a reason to put every lane out of bounds.
void WaveValues::keepGuessedIndex(Lanewise (&In)[3]) const {
  LaneValues &Mask = In[2].Lanes;
  uint64_t Lanes = active();
  if (In[2].Low.weakest(Lanes) != Basis::Guessed || !isUniform(Mask, Lanes))
    return;
  bool Side = Mask[countr_zero(Lanes)];
  const Lanewise &Chosen = In[Side], &Other = In[!Side];
  if (!((Chosen.Low.Unknown | Other.Low.Unknown) & Lanes) &&
      isUniform(Chosen.Lanes, Lanes) && !isUniform(Other.Lanes, Lanes))
    Mask.fill(!Side);
}

/// Returns false if the result is unknown.
bool WaveValues::compute(const DecodedInst &I, const Operation &Op,
                         const Rule &R, Lanewise &Result) {
  SmallVector<Operand, 4> Srcs(ArrayRef(Op.Srcs).take_front(R.NumSources));
  if (R.has(Rule::SignedImm | Rule::UnsignedImm)) {
    uint16_t Imm = Decoded[I].Immediate;
    if (R.has(Rule::Updates))
      Srcs = {Op.Defs[0]};
    Srcs.push_back(
        Operand::constant(R.has(Rule::SignedImm) ? int16_t(Imm) : Imm));
  }
  uint64_t Lanes = lanesOf(Op);
  // A select needs no value for the source that it does not pick.
  if (!Lanes || any_of(ArrayRef(Srcs).drop_front(2 * R.has(Rule::Selects)),
                       [&](Operand Src) { return isUnknown(Src); }))
    return false;
  const Rule *Applied = &R;
  if (Op.Op->isValu() && I.Size > 4 && !I.isPair() && R.Kind != Rule::Compare &&
      !(Applied = withModifiers(R, Decoded[I])))
    return false;

  Lanewise In[3];
  for (auto [Port, Value] : enumerate(In))
    if (!readSource(I, Op, R, Srcs, Port, Value))
      return false;
  if (R.has(Rule::Selects))
    keepGuessedIndex(In);
  uint64_t Kept = I.IsDpp ? applyDpp(I, In[0]) : 0;
  unsigned NumLanes = Op.Op->isValu() ? F.WaveSize : 1;
  Applied->Apply(In[0].Lanes.data(), In[1].Lanes.data(), In[2].Lanes.data(),
                 Result.Lanes.data(), NumLanes);

  if (R.has(Rule::Selects)) {
    uint64_t Second = maskOfBit(In[2].Lanes, 0, NumLanes);
    In[0].Low = In[0].Whole = In[0].Low.in(~Second | In[2].Low.Guessed);
    In[1].Low = In[1].Whole = In[1].Low.in(Second | In[2].Low.Guessed);
  }
  Result.Whole = In[0].Whole | In[1].Whole | In[2].Whole;
  Result.Low =
      R.has(Rule::ReadsHigh) ? Result.Whole : In[0].Low | In[1].Low | In[2].Low;
  if (Kept && (R.Kind == Rule::Compare || R.has(Rule::Half)))
    return false;
  if (Kept)
    keepLanes(Op.Defs[0], Kept, Result);

  if (R.Kind == Rule::Compare && !(Result.Low.Guessed & Lanes)) {
    auto Difference = [&](unsigned Lane) -> int32_t {
      return In[0].Lanes[Lane] - In[1].Lanes[Lane];
    };
    Compared = {{Difference(countr_zero(Lanes)), Difference(Log2_64(Lanes))},
                R.has(Rule::Equality)};
  }
  return true;
}

WrittenPart WaveValues::partWritten(const DecodedInst &I) {
  if (I.Op->Writes != WrittenPart::Low)
    return I.Op->Writes;
  const DecodedOperation &Op = Decoded[I];
  if (Op.Args.empty() || Op.Args[0].Part == DecodedOperand::Whole)
    return I.Op->Writes;
  return Op.Args[0].Part == DecodedOperand::High ? WrittenPart::High
                                                 : WrittenPart::Low;
}

void WaveValues::setLanes(unsigned Vgpr, const Lanewise &Value,
                          unsigned Dword) {
  if (Vector *New = Vgprs.overwrite(Vgpr, Dword ? Value.Whole : Value.Low))
    for (unsigned Lane = 0, End = F.WaveSize; Lane != End; ++Lane)
      New->Lanes[Lane] = Value.Lanes[Lane] >> 32 * Dword;
}

void WaveValues::setHalf(unsigned Vgpr, WrittenPart Part, const Lanewise &Value,
                         bool IsConstant) {
  bool IsHigh = Part == WrittenPart::High;
  Vector New = Vgprs.read(Vgpr);
  (IsHigh ? New.High : New.Low) = Value.Low;
  if (!IsHigh)
    New.IsLowConstant = IsConstant;
  for (unsigned Lane = 0; Lane != F.WaveSize; ++Lane) {
    uint32_t &Bits = New.Lanes[Lane];
    uint32_t Half = Value.Lanes[Lane] & 0xffff;
    Bits = IsHigh ? Half << 16 | (Bits & 0xffff) : (Bits & ~0xffff) | Half;
    if (New.High.Unknown >> Lane & 1)
      Bits &= 0xffff;
  }
  Vgprs.write(Vgpr, New);
}

void WaveValues::forget(const DecodedInst &I) {
  if (I.Op->is(OpId::Compare, OpId::CompareToExec))
    return setCondition(I, 0, {}, /*GuessDecides=*/false);
  for (Operand Def : I.Defs) {
    if (Def.isVgpr() && Def.Width == 1 && !isUnknown(Def))
      if (WrittenPart Part = partWritten(I);
          Part == WrittenPart::Low || Part == WrittenPart::High) {
        setHalf(Def.Value, Part, {});
        continue;
      }
    for (unsigned Number = Def.Value; Number != Def.Value + Def.Width; ++Number)
      if (Def.isSgpr() && Def.Value != sreg::Null)
        setScalar(Number, {});
      else if (Def.isVgpr())
        Vgprs.forget(Number);
  }
}

void WaveValues::write(const DecodedInst &I, const Rule &R,
                       const Lanewise &Result) {
  unsigned NumLanes = I.Op->isValu() ? F.WaveSize : 1;
  // A guess decides only whether an index is within a size, which are both in
  // registers. A compare with a constant usually tests a mode or a flag.
  if (R.Kind == Rule::Compare)
    return setCondition(I, maskOfBit(Result.Lanes, 0, NumLanes), Result.Low,
                        !R.has(Rule::Equality | Rule::Float) &&
                            I.Srcs.size() > 1 && I.Srcs[0].isReg() &&
                            I.Srcs[1].isReg());

  Operand Dest = I.Defs[0];
  if (R.has(Rule::Half))
    return setHalf(Dest.Value, partWritten(I), Result,
                   R.NumSources == 1 && I.Srcs[0].isConstant());
  for (unsigned Dword = 0; Dword != std::min<unsigned>(Dest.Width, 2); ++Dword)
    if (Dest.isVgpr())
      setLanes(Dest.Value + Dword, Result, Dword);
    else if (Dest.Value != sreg::Null)
      setScalar(Dest.Value + Dword,
                Scalar::of(Result.Lanes[0] >> 32 * Dword,
                           (Dword ? Result.Whole : Result.Low).weakest(1)));
  if (I.Defs.size() < 2)
    return;
  uint64_t Lanes = lanesOf(I);
  bool IsNotZero = Dest.Width > 1 ? Result.Lanes[0] : Lo_32(Result.Lanes[0]);
  setBits(I.Defs[1],
          R.has(Rule::CarryOut) ? maskOfBit(Result.Lanes, 32, NumLanes) & Lanes
                                : IsNotZero,
          Result.Whole.Guessed & Lanes, Result.Whole.weakest(Lanes));
}

std::optional<unsigned> tandem::copiedVgpr(const Operation &Op) {
  bool IsCopy = Op.Op->is(OpId::Mov) ||
                (Op.Op->is(OpId::AddU32) && Op.Srcs[0] == Operand::constant(0));
  if (IsCopy && Op.Srcs.back().isVgpr())
    return Op.Srcs.back().Value;
  return std::nullopt;
}

/// Both halves read before either writes.
void WaveValues::executePair(const DecodedInst &I) {
  const Operation *Halves[] = {&I, &I.Y};
  Lanewise Results[2];
  VectorRegisters::Contents Copies[2];
  bool IsKnown[2] = {};
  for (auto [Side, Half] : enumerate(Halves))
    if (std::optional<unsigned> Source = copiedVgpr(*Half))
      Copies[Side] = Vgprs.copyFrom(*Source);
    else if (const Rule *R = ruleFor(*Half->Op))
      IsKnown[Side] = compute(I, *Half, *R, Results[Side]);
  for (auto [Side, Half] : enumerate(Halves))
    if (!Copies[Side].Writes.empty())
      Vgprs.copyTo(Half->Defs[0].Value, Copies[Side]);
    else if (IsKnown[Side])
      setLanes(Half->Defs[0].Value, Results[Side]);
    else
      Vgprs.forget(Half->Defs[0].Value);
}

void WaveValues::executeCall(const DecodedInst &I) {
  uint32_t Results = Decoded.resultsOf(I);
  for (unsigned Number = 0; Number != std::min(F.VgprsNamed, ResultVgprs);
       ++Number)
    if (Results >> Number & 1)
      Vgprs.forget(Number);
  Sgprs[sreg::Scc] = {};
  StackChangedAt = Vgprs.clock();
}

void WaveValues::executeRule(const DecodedInst &I, const Rule &R) {
  switch (R.Kind) {
  case Rule::Logic:
  case Rule::SaveExec:
    return executeLogic(I, R);
  case Rule::ReadFirstLane:
  case Rule::ReadLane:
    return executeReadLane(I, R);
  case Rule::WriteLane:
    return executeWriteLane(I);
  case Rule::Shuffle:
    return executeShuffle(I, R);
  case Rule::Swap: {
    VectorRegisters::Contents First = Vgprs.copyFrom(I.Defs[0].Value);
    Vgprs.copyTo(I.Defs[0].Value, Vgprs.copyFrom(I.Defs.back().Value));
    return Vgprs.copyTo(I.Defs.back().Value, First);
  }
  case Rule::GetPc:
    return setBits(I.Defs[0], ImageBase + I.Address + I.Size, 0, Basis::Exact);
  default:
    if (std::optional<unsigned> Source = copiedVgpr(I); Source && !I.IsDpp)
      return Vgprs.copyTo(I.Defs[0].Value, Vgprs.copyFrom(*Source));
    Lanewise Result;
    if (!compute(I, I, R, Result))
      return forget(I);
    write(I, R, Result);
  }
}

static bool writesExec(const DecodedInst &I) {
  return any_of(I.Defs, [](Operand Def) { return Def.isExec(); });
}

void WaveValues::execute(const DecodedInst &I) {
  Compared.reset();
  if (!I.IsValid)
    return;
  if (I.Op->AccessBytes)
    return executeAccess(I);
  if (I.Op->Role == OpRole::Call)
    executeCall(I);
  if (I.Defs.empty())
    return;
  if (I.isPair())
    return executePair(I);

  std::optional<SavedExec> Before;
  if (writesExec(I))
    Before = saveExec();
  if (I.Op->Class == OpClass::ScalarLoad)
    executeScalarLoad(I);
  else if (const Rule *R = ruleFor(*I.Op))
    executeRule(I, *R);
  else
    forget(I);
  if (!Before)
    return;
  keepGuessedIf(I, *Before);
  updateExec();
}

void WaveValues::executeScalarPart(ArrayRef<DecodedInst> Block) {
  SaveAndRestore Plain(MakesMasks, false);
  SavedExec Exec = saveExec();
  SmallDenseMap<unsigned, uint64_t> FlagsInVgprs;
  for (const DecodedInst &I : Block) {
    if (!I.IsValid || I.Defs.empty())
      continue;
    bool IsSpill =
        I.Op->is(OpId::WriteLane) && Vgprs.spilledSgprs(I.Defs[0].Value);
    bool IsReload = I.Op->is(OpId::ReadLane) && I.Srcs[0].isVgpr() &&
                    Vgprs.spilledSgprs(I.Srcs[0].Value);
    bool TestsFlag = I.Op->is(OpId::Compare) && I.Srcs[0].isConstant() &&
                     I.Srcs[1].isVgpr() && FlagsInVgprs.count(I.Srcs[1].Value);
    bool IsFollowed =
        I.Op->Class == OpClass::Salu || IsSpill || IsReload || TestsFlag;
    const Rule *R = IsFollowed ? ruleFor(*I.Op) : nullptr;
    if (R && TestsFlag) {
      uint64_t Constant = I.Srcs[0].Value, Holds;
      R->Apply(&Constant, &FlagsInVgprs[I.Srcs[1].Value], &Constant, &Holds, 1);
      setBits(I.Defs[0], Holds ? active() : 0, 0, Basis::Exact);
    } else if (R) {
      executeRule(I, *R);
    } else {
      for (Operand Def : concat<const Operand>(I.Defs, I.Y.Defs))
        for (unsigned Number : seq(Def.Value, Def.Value + Def.Width))
          if (Def.isVgpr())
            FlagsInVgprs.erase(Number);
          else if (Def.Value != sreg::Null)
            setScalar(Number, {});
    }
    if (isFlagToVgpr(I) && !scalar(I.Srcs[2]).Inexact)
      FlagsInVgprs[I.Defs[0].Value] = I.Srcs[scalar(I.Srcs[2]).Bits != 0].Value;
    if (writesExec(I))
      copy(Exec.Halves, &Sgprs[sreg::ExecLo]);
  }
}
