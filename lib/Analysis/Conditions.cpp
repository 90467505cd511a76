//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Compares, the scalar logic on their results, EXEC, and branches.
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

static const Operand Scc = Operand::sgpr(sreg::Scc);

static uint64_t twice(uint32_t Bits) { return Make_64(Bits, Bits); }

/// An undecided bit keeps the result of its compare on guessed or random
/// values, which is what a select uses. All others follow \p Mask.
void WaveValues::setMask(Scalar &Value, MaskId Mask) const {
  Value.Mask = Mask;
  Value.Undecided = Masks.maybe(Mask) ^ Masks.surely(Mask);
  uint32_t Typical = Value.Undecided & Value.Inexact;
  Value.Bits = (Value.Bits & Typical) | (Masks.assumed(Mask) & ~Typical);
}

/// Undecided bits that are no mask yet become a condition of their own.
MaskId WaveValues::maskOf(Operand Op, unsigned Dword) {
  Scalar Value = scalar(Op, Dword);
  if (Value.Mask)
    return Value.Mask;
  MaskId Mask =
      Masks.undecided(twice(Value.surelySet()), twice(Value.maybeSet()));
  if (Op.isSgpr() && Value.Undecided && Op.Value + Dword < sreg::Count)
    Sgprs[Op.Value + Dword].Mask = Mask;
  return Mask;
}

void WaveValues::setBits(Operand Def, uint64_t Bits, uint64_t Inexact,
                         Basis From) {
  if (!Def.isSgpr() || Def.Value == sreg::Null)
    return;
  for (unsigned Half = 0; Half != std::min<unsigned>(Def.Width, 2); ++Half) {
    uint32_t Open = Inexact >> 32 * Half;
    setScalar(Def.Value + Half, {uint32_t(Bits >> 32 * Half), Open, Open,
                                 Open ? From : Basis::Exact});
  }
}

/// Writes the result of the compare \p Op.
void WaveValues::setCondition(const Operation &Op, uint64_t Bits,
                              const LaneBases &From, bool GuessDecides) {
  uint64_t Lanes = lanesOf(Op);
  uint64_t Undecided = GuessDecides ? From.Loaded : From.Guessed;
  if (!Op.Op->isValu()) {
    Sgprs[sreg::Scc] = {uint32_t(Bits & 1), uint32_t(From.Guessed & 1),
                        uint32_t(Undecided & 1), From.weakest(1)};
    return;
  }
  Bits &= Lanes;
  // The lanes that are off under these assumptions go with the others.
  Undecided = Undecided & Lanes ? Undecided | ~Lanes : 0;
  MaskId Holds =
      Undecided ? Masks.undecided(0, AllLanes) : Masks.constant(AllLanes);
  Scalar Halves[2];
  for (unsigned Half = 0; Half != F.WaveSize / 32; ++Half) {
    auto Part = [&](uint64_t Mask) { return uint32_t(Mask >> 32 * Half); };
    MaskId Mask = Masks.combine(
        LaneMasks::Or, Masks.constant(twice(Part(Bits & ~Undecided))),
        Masks.combine(LaneMasks::And, Holds,
                      Masks.constant(twice(Part(Undecided)))));
    uint32_t Inexact = Part(From.Guessed & Lanes);
    Halves[Half] = {Part(Bits), Inexact, 0,
                    Inexact ? From.weakest(Lanes) : Basis::Exact};
    setMask(Halves[Half],
            Masks.combine(LaneMasks::And, Mask,
                          maskOf(Operand::sgpr(sreg::ExecLo, 2), Half)));
  }
  for (Operand Def : Op.Defs)
    if (Def.isSgpr() && Def.Value != sreg::Null)
      for (unsigned Half = 0; Half != F.WaveSize / 32; ++Half)
        setScalar(Def.Value + Half, Halves[Half]);
}

/// The bits of the result of \p R that change with the \p Open bits of its
/// sources.
static uint32_t openBits(const Rule &R, ArrayRef<Scalar> Sources,
                         uint32_t Scalar::*Open) {
  if (none_of(Sources, [&](const Scalar &S) { return S.*Open; }))
    return 0;
  constexpr unsigned Cases = 8;
  uint64_t In[3][Cases] = {}, Out[Cases];
  for (auto [Port, S] : enumerate(Sources))
    for (unsigned Case = 0; Case != Cases; ++Case)
      In[Port][Case] =
          Case >> Port & 1 ? S.Bits | S.*Open : S.Bits & ~(S.*Open);
  R.Apply(In[0], In[1], In[2], Out, Cases);
  uint32_t Result = 0;
  for (uint64_t Bits : Out)
    Result |= Bits ^ Out[0];
  return Result;
}

static uint32_t applyToBits(const Rule &R, uint64_t A, uint64_t B, uint64_t C) {
  uint64_t Result;
  R.Apply(&A, &B, &C, &Result, 1);
  return Result;
}

MaskId WaveValues::combineMasks(const Rule &R, ArrayRef<Operand> Srcs,
                                unsigned Dword) {
  constexpr unsigned MaxNewConditions = 6;
  unsigned Table = applyToBits(R, LaneMasks::First, LaneMasks::Second, 0) % 16;
  MaskId In[] = {maskOf(Srcs.front(), Dword), maskOf(Srcs.back(), Dword)};
  MaskId Result = Masks.combine(Table, In[0], In[1]);
  // Flags collect conditions without bound, so they are abbreviated where they
  // meet EXEC. That leaves alone the masks that are to restore EXEC.
  bool IsExecFirst = Srcs.front().isExec();
  MaskId &Flag = In[IsExecFirst];
  bool MeetsExec = Table == LaneMasks::And
                       ? IsExecFirst || Srcs.back().isExec()
                       : Table == LaneMasks::AndNot && R.Kind == Rule::Logic &&
                             Srcs.back().isExec();
  if (!MeetsExec ||
      Masks.depth(Result) <= Masks.depth(In[!IsExecFirst]) + MaxNewConditions ||
      !Masks.depth(Flag))
    return Result;
  Flag = Masks.abbreviate(Flag);
  return Masks.combine(Table, In[0], In[1]);
}

Scalar WaveValues::computeLogic(const DecodedInst &I, const Rule &R,
                                ArrayRef<Operand> Srcs, unsigned Dword) {
  Scalar In[3];
  for (auto [Src, Value] : zip(Srcs, In)) {
    Value = scalar(Src, Src == Scc ? 0 : Dword);
    if (!Value.Mask && isGuessedMask(I, R, Value.Bits, Value.From))
      Value.Bits = ~0u;
  }
  ArrayRef<Scalar> Sources(In, Srcs.size());
  Scalar Result = {applyToBits(R, In[0].Bits, In[1].Bits, In[2].Bits),
                   openBits(R, Sources, &Scalar::Inexact),
                   openBits(R, Sources, &Scalar::Undecided), Basis::Exact};

  if (R.has(Rule::Selects)) {
    const Scalar &Chosen = In[In[2].Bits ? 0 : 1];
    if (!In[2].Inexact)
      return Chosen;
    if (Result.Inexact)
      Result.From = std::max({In[0].From, In[1].From, In[2].From});
    Result.Mask = In[2].Undecided ? NoMask : Chosen.Mask;
    return Result;
  }
  // Bits that are masked out do not count. LLVM merges the active lanes of a
  // flag into whatever its register held.
  for (const Scalar &Source : Sources)
    if (Source.Inexact & Result.Inexact)
      Result.From = std::max(Result.From, Source.From);
  bool IsMask = R.Kind == Rule::SaveExec || In[0].Mask || In[1].Mask ||
                any_of(Srcs, [](Operand Src) { return Src.isExec(); });
  if (IsMask && MakesMasks)
    setMask(Result, combineMasks(R, Srcs, Dword));
  return Result;
}

void WaveValues::executeLogic(const DecodedInst &I, const Rule &R) {
  Operand Dest = I.Defs[0], Exec = Operand::sgpr(sreg::ExecLo, Dest.Width);
  bool Saves = R.Kind == Rule::SaveExec;
  SmallVector<Operand, 3> Srcs(ArrayRef(I.Srcs).take_front(R.NumSources));
  if (Saves)
    Srcs = {I.Srcs[0], Exec};
  Scalar IsNotZero = Scalar::exact(0);
  bool IsExactlySet = false, IsSurelySet = false;
  for (unsigned Dword = 0; Dword != Dest.Width; ++Dword) {
    Scalar Result = computeLogic(I, R, Srcs, Dword);
    if (Saves)
      setScalar(Dest.Value + Dword, scalar(Exec, Dword));
    if (Saves || Dest.Value != sreg::Null)
      setScalar((Saves ? Exec : Dest).Value + Dword, Result);
    IsExactlySet |= (Result.Bits & ~Result.Inexact) != 0;
    IsSurelySet |= Result.surelySet() != 0;
    IsNotZero.Bits |= Result.Bits != 0;
    IsNotZero.Inexact |= Result.Inexact != 0;
    IsNotZero.Undecided |= (Result.Undecided & Result.Inexact) != 0;
    IsNotZero.From = std::max(IsNotZero.From, Result.From);
  }
  IsNotZero.Undecided &= !IsSurelySet;
  if (is_contained(I.Defs, Scc))
    Sgprs[sreg::Scc] = IsExactlySet ? Scalar::exact(1) : IsNotZero;
}

void WaveValues::updateExec() {
  MaskId Exec = Masks.constant(0);
  for (unsigned Half = 0; Half != F.WaveSize / 32; ++Half) {
    MaskId Mask = maskOf(Operand::sgpr(sreg::ExecLo, 2), Half);
    Sgprs[sreg::ExecLo + Half].Mask = Mask;
    uint64_t Lanes = Present & uint64_t(~0u) << 32 * Half;
    Exec = Masks.combine(
        LaneMasks::Or, Exec,
        Masks.combine(LaneMasks::And, Mask, Masks.constant(Lanes)));
  }
  Vgprs.setExec(Exec);
}

/// Whether the lanes that \p If turns off get an `else`. LLVM sets them aside
/// with an XOR, and turns to them with an instruction that saves EXEC.
static bool hasElse(const DecodedFunction &F, const DecodedInst &If) {
  std::optional<Operand> Aside;
  for (const DecodedInst &I :
       ArrayRef(F.Insts).drop_front(&If - F.Insts.data() + 1)) {
    ExecWrite Write = classifyExecWrite(I);
    if (Aside) {
      if (Write == ExecWrite::Restores && is_contained(I.Srcs, *Aside))
        return !I.Op->is(OpId::ScalarOr);
    } else if (I.Op->is(OpId::ScalarXor) && I.Srcs[0].isExec()) {
      Aside = I.Defs[0];
    } else if (I.Op->Class == OpClass::Branch || Write != ExecWrite::None) {
      break;
    }
  }
  return Aside.has_value();
}

/// A guess may choose between an `if` and its `else`, but it is too weak a
/// reason to skip an `if` that has none, which may be the whole kernel.
void WaveValues::keepGuessedIf(const DecodedInst &I, const SavedExec &Before) {
  const Scalar &Low = Sgprs[sreg::ExecLo], &High = Sgprs[sreg::ExecHi];
  if (Present & Make_64(High.maybeSet(), Low.maybeSet()) ||
      std::max(Low.From, High.From) != Basis::Guessed ||
      classifyExecWrite(I) != ExecWrite::Narrows || hasElse(F, I))
    return;
  for (unsigned Half = 0; Half != F.WaveSize / 32; ++Half) {
    Scalar &Exec = Sgprs[sreg::ExecLo + Half] = Before.Halves[Half];
    Exec.Inexact = Exec.maybeSet();
    Exec.From = Basis::Guessed;
  }
}

WaveValues::SavedExec WaveValues::saveExec() const {
  return {{Sgprs[sreg::ExecLo], Sgprs[sreg::ExecHi]}, Vgprs.exec()};
}

bool WaveValues::mayHaveLostLanes(const SavedExec &Start) const {
  return Masks.maybe(LaneMasks::AndNot, Start.Lanes, Vgprs.exec()) &
         Masks.maybe(Vgprs.exec());
}

void WaveValues::leaveLoop(const SavedExec &Start) {
  Masks.assume(Masks.combine(LaneMasks::AndNot, Start.Lanes, Vgprs.exec()));
  copy(Start.Halves, &Sgprs[sreg::ExecLo]);
  updateExec();
}

void WaveValues::weaken(Scalar &Value, const SavedExec &Start) {
  Value.From = std::max(Value.From, Basis::Guessed);
  if (!Value.Mask) {
    Value = Scalar::of(Value.Bits, Value.From);
    return;
  }
  // Only lanes that entered the loop can change, so a mask keeps the others.
  // An SGPR does not say which half of a wave64 mask it is.
  MaskId Entered = Start.Halves[0].Mask;
  if (F.WaveSize == 64)
    Entered = Masks.combine(LaneMasks::And, Entered, Start.Halves[1].Mask);
  Value.Inexact |= Masks.maybe(Entered);
  bool IsAlike = Masks.covers(Value.Mask, Entered) ||
                 !Masks.maybe(LaneMasks::And, Value.Mask, Entered);
  if (IsAlike)
    setMask(Value,
            Masks.combine(LaneMasks::First ^ LaneMasks::Second, Value.Mask,
                          Masks.combine(LaneMasks::AndNot, Entered,
                                        Masks.undecided(0, AllLanes))));
}

std::optional<bool> WaveValues::jumps(const DecodedInst &I) const {
  const Rule *R = ruleFor(*I.Op);
  if (!R || I.Srcs.empty())
    return std::nullopt;
  bool IfZero = R->Kind == Rule::IfZero;
  // Code under a divergent condition runs if any lane may be on.
  if (I.Op->Role == OpRole::ExecJump)
    return IfZero == !(Present & Make_64(Sgprs[sreg::ExecHi].maybeSet(),
                                         Sgprs[sreg::ExecLo].maybeSet()));
  if (!isExact(I))
    return std::nullopt;
  return IfZero == !(scalar(I.Srcs[0]).Bits | scalar(I.Srcs[0], 1).Bits);
}

bool WaveValues::isExact(const DecodedInst &Branch) const {
  if (Branch.Srcs.empty() || !Branch.Srcs[0].isSgpr())
    return false;
  Operand Tested = Branch.Srcs[0];
  unsigned Dwords = Tested == Scc ? 1 : F.WaveSize / 32;
  return none_of(ArrayRef(Sgprs).slice(Tested.Value, Dwords),
                 [](const Scalar &Value) { return Value.Inexact; });
}
