//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Halves of registers, and the lanes that a write does not reach.
//===----------------------------------------------------------------------===//

#include "Registers.h"

using namespace llvm;
using namespace tandem::validate;

void Registers::enterBlock(const State &Entry) {
  Slots = Entry;
  Written.reset();
  RegionStart = G.size();
  Joins = 0;
  LeftBehind.clear();
}

Term Registers::read(Span S, unsigned Dword) {
  if (S.Bank == Span::Null)
    return G.constant(0);
  unsigned Slot = S.slot(Dword);
  if (S.Bank != Span::Vector || !SplitHalves || S.Part == Span::LowHalf)
    return Slots[Slot];
  if (S.Part == Span::HighHalf || Slots[Slot] == Slots[Slot + 1])
    return Slots[Slot + 1];
  return G.addShared(
      {NodeKind::Halves, 0, Here, Symmetry::None, /*Floats=*/true},
      {Slots[Slot], Slots[Slot + 1]});
}

void Registers::write(Span S, unsigned Dword, Term V) {
  if (S.Bank == Span::Null)
    return;
  unsigned Slot = S.slot(Dword);
  if (S.Bank != Span::Vector) {
    Slots[Slot] = V;
    return;
  }
  Term Low = V, High = V;
  if (G[V.node()].Kind == NodeKind::Halves) {
    Low = G.operands(V.node())[0].negatedIf(V.isNegated());
    High = G.operands(V.node())[1].negatedIf(V.isNegated());
  }
  if (S.Part != Span::HighHalf)
    writeVector(Slot, Low);
  if (S.Part != Span::LowHalf && SplitHalves)
    writeVector(Slot + 1, High);
}

void Registers::writeVector(unsigned Slot, Term V) {
  if (Target.reserved()[Slot]) {
    // The lanes that are off matter here, and so does the register's name.
    SmallVector<Term, 5> Inputs = {V, Slots[Slot], G.leaf(RegisterName, Slot)};
    readExec(Inputs);
    V = G.add({NodeKind::Operation, Target.key("whole wave"), Here}, Inputs);
  } else if (Side == Version::Before || Slots[Slot] != V) {
    Written.set(Slot);
  }
  Slots[Slot] = V;
}

void Registers::forget(const SlotSet &Set) {
  for (unsigned Slot = 0; Slot != NumSlots; ++Slot)
    if (Set[Slot])
      Slots[Slot] = Term();
}

void Registers::readExec(SmallVectorImpl<Term> &Out) const {
  Out.push_back(Slots[ExecSlot]);
  if (Target.isWave64())
    Out.push_back(Slots[ExecSlot + 1]);
}

void Registers::lanesLeft() { LeftBehind.push_back(Slots); }

void Registers::lanesJoined(bool Rejoin) {
  if (Rejoin && !LeftBehind.empty()) {
    // No edge carries the lanes that skipped this `if`, so they are kept here.
    Node Blend = {NodeKind::Operation, Target.key("blend"), Here};
    Blend.Masked = true;
    for (unsigned Slot = 0; Slot != FirstSgprSlot; ++Slot)
      if (Term Old = LeftBehind.back()[Slot];
          Old != Slots[Slot] && Slots[Slot] != Term())
        Slots[Slot] = G.add(Blend, {Slots[Slot], Old});
    LeftBehind.pop_back();
    return;
  }

  // The joining lanes missed this region's copies. Other results already name
  // the EXEC that they were made under.
  for (unsigned Slot = 0; Written.any() && Slot != FirstSgprSlot; ++Slot) {
    if (!Written[Slot])
      continue;
    Written.reset(Slot);
    unsigned Id = Slots[Slot].node();
    if (Id != 0 && !(Id >= RegionStart && G[Id].Masked))
      Slots[Slot] = G.addShared({NodeKind::Partial, Joins, Here}, Slots[Slot]);
  }
  ++Joins;
  RegionStart = G.size();
  LeftBehind.clear();
}
