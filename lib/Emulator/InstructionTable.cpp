//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Builds the instruction table, and binds decoded instructions to its rows.
//===----------------------------------------------------------------------===//

#include "InstructionTable.h"
#include "VectorAlu.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

InstructionTable::InstructionTable() {
  addScalarOps(*this);
  addControlOps(*this);
  addIntegerOps(*this);
  addFloatOps(*this);
  addDerivedOps(*this);
  addCrossLaneOps(*this);
  addMemoryOps(*this);
}

const InstructionTable &InstructionTable::get() {
  static const InstructionTable Table;
  return Table;
}

const Definition *InstructionTable::find(StringRef Mnemonic) const {
  auto Row = Rows.find(Mnemonic);
  return Row == Rows.end() ? nullptr : &Row->second;
}

Definition &InstructionTable::add(const Twine &Mnemonic, Definition Row) {
  auto Entry = Rows.insert_or_assign(Mnemonic.str(), std::move(Row)).first;
  Entry->second.Name = Entry->first();
  return Entry->second;
}

Definition &InstructionTable::add(const Twine &Mnemonic,
                                  Definition::Binder Bind,
                                  Definition::Handler Run, uint32_t Param) {
  return add(Mnemonic, Definition{Bind, Run, Param});
}

Definition &InstructionTable::alias(const Twine &Mnemonic,
                                    const Twine &Original) {
  return add(Mnemonic, Rows.at(Original.str()));
}

static void addRegisters(RegisterSet &Set, const Arg &A) {
  for (unsigned Reg = A.Reg; Reg < unsigned(A.Reg + A.Width); ++Reg) {
    if (A.isSgpr() && Reg < sreg::Scc)
      Set[2 * MaxVgprs + Reg] = true;
    if (!A.isVgpr() || Reg >= MaxVgprs)
      continue;
    if (A.Part != Arg::High)
      Set[2 * Reg] = true;
    if (A.Part != Arg::Low)
      Set[2 * Reg + 1] = true;
  }
}

static void refuse(WaveState &W, const Action &) {
  W.fail(Fault::Unsupported, "unsupported instruction");
}

static void refusePair(WaveState &W, const Action &) {
  W.fail(Fault::Unsupported, "a VOPD pair does not execute in wave64");
}

static bool bindAction(Action &A, const BoundInst &I, unsigned Side,
                       const CodeObject &Object) {
  std::optional<DecodedOperation> S =
      Object.decoder(*I.Function)
          .operation(*I.Source, Side, Object.bytesAt(I.Address));
  if (!S)
    return false;
  A.Op = Side ? I.Source->Y.Op : I.Source->Op;
  for (auto [Index, Each] : enumerate(S->Args)) {
    if (Each.Kind == Arg::Aperture) {
      Each.Kind = Arg::Integer;
      Each.Bits = (Each.Bits & 2 ? PrivateBase : SharedBase) +
                  (Each.Bits & 1 ? UINT32_MAX : 0);
    }
    // Trap temporaries belong to the trap handler. A move into one is allowed,
    // because the trap sequence of gfx11.0 may save M0 there before its s_trap.
    if (Each.isSgpr() && Each.Reg > sreg::VccHi && Each.Reg < sreg::Null &&
        !(Index == 0 && A.Op->is(OpId::ScalarMov32)))
      return false;
  }
  A.Def = InstructionTable::get().find(S->Mnemonic);
  return A.Def && A.Def->Bind(A, *S);
}

static void collectRegisters(BoundInst &I, const Action &A) {
  auto Add = [&I](RegisterSet &Set, const Arg &Operand) {
    addRegisters(Set, Operand);
    if (Operand.isVgpr())
      I.VgprEnd = std::max<unsigned>(I.VgprEnd, Operand.Reg + Operand.Width);
  };
  Add(A.Counters ? I.Loads : I.Uses, A.Dst);
  Add(I.Uses, A.MaskDst);
  for (const Arg &Source : A.Src)
    Add(I.Uses, Source);
}

void emu::bindInstruction(BoundInst &I, const CodeObject &Object) {
  I.Run = refuse;
  if (!I.Source->IsValid)
    return;
  if (I.Source->isPair())
    I.Y = std::make_unique<Action>();
  if (!bindAction(I, I, 0, Object) ||
      (I.Y && !bindAction(*I.Y, I, 1, Object))) {
    I.Def = nullptr;
    return;
  }
  I.Run = !I.Y ? I.Def->Run : I.Function->WaveSize == 32 ? runPair : refusePair;
  I.IsValu = I.Op->isValu();
  I.IsPerLane = I.IsValu || I.Op->Class == OpClass::Lds ||
                I.Op->Class == OpClass::VectorMemory;
  collectRegisters(I, I);
  if (I.Y)
    collectRegisters(I, *I.Y);
}
