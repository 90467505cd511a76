//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Halves of registers, and the lanes that a write does not reach.
//===----------------------------------------------------------------------===//

#include "SymbolicRegs.h"

using namespace llvm;
using namespace tandem::validate;

void SymbolicRegs::enterBlock(const CellValues &Entry) {
  Cells = Entry;
  Written.reset();
  RegionStart = G.size();
  Joins = 0;
  LeftBehind.clear();
}

ValueRef SymbolicRegs::read(Span S, unsigned Dword) {
  if (S.Bank == Span::Null)
    return G.constant(0);
  unsigned Cell = S.cell(Dword);
  if (S.Bank != Span::Vector || !SplitHalves || S.Part == Span::LowHalf)
    return Cells[Cell];
  if (S.Part == Span::HighHalf || Cells[Cell] == Cells[Cell + 1])
    return Cells[Cell + 1];
  return G.addShared(
      {ValueKind::Halves, 0, Here, Symmetry::None, /*Floats=*/true},
      {Cells[Cell], Cells[Cell + 1]});
}

void SymbolicRegs::write(Span S, unsigned Dword, ValueRef V) {
  if (S.Bank == Span::Null)
    return;
  assert(Dword < S.Dwords && "write past the end of a register");
  unsigned Cell = S.cell(Dword);
  if (S.Bank != Span::Vector) {
    Cells[Cell] = V;
    return;
  }
  ValueRef Low = V, High = V;
  if (G[V.node()].Kind == ValueKind::Halves) {
    Low = G.operands(V.node())[0].negatedIf(V.isNegated());
    High = G.operands(V.node())[1].negatedIf(V.isNegated());
  }
  if (S.Part != Span::HighHalf)
    writeVector(Cell, Low);
  if (S.Part != Span::LowHalf && SplitHalves)
    writeVector(Cell + 1, High);
}

void SymbolicRegs::writeVector(unsigned Cell, ValueRef V) {
  if (Target.reserved()[Cell]) {
    // A whole-wave VGPR keeps its old value in the lanes that are off.
    SmallVector<ValueRef, 5> Inputs = {V, Cells[Cell],
                                       G.leaf(RegisterName, Cell)};
    readExec(Inputs);
    V = G.add({ValueKind::Operation, Target.key("whole wave"), Here}, Inputs);
  } else if (Side == Version::Before || Cells[Cell] != V) {
    Written.set(Cell);
  }
  Cells[Cell] = V;
}

void SymbolicRegs::forget(const CellSet &Set) {
  for (unsigned Cell = 0; Cell != NumCells; ++Cell)
    if (Set[Cell])
      Cells[Cell] = ValueRef();
}

void SymbolicRegs::readExec(SmallVectorImpl<ValueRef> &Out) const {
  Out.push_back(Cells[ExecCell]);
  if (Target.isWave64())
    Out.push_back(Cells[ExecCell + 1]);
}

void SymbolicRegs::lanesLeft() { LeftBehind.push_back(Cells); }

void SymbolicRegs::lanesJoined(bool Rejoin) {
  if (Rejoin && !LeftBehind.empty()) {
    // An `if` within one block has no phi, so blend the values of both sides.
    ValueNode Blend = {ValueKind::Operation, Target.key("blend"), Here};
    Blend.Masked = true;
    for (unsigned Cell = 0; Cell != FirstSgprCell; ++Cell)
      if (ValueRef Old = LeftBehind.back()[Cell];
          Old != Cells[Cell] && Cells[Cell] != ValueRef())
        Cells[Cell] = G.add(Blend, {Cells[Cell], Old});
    LeftBehind.pop_back();
    return;
  }

  // After `v1 = mov v0`, v1 differs from v0 in the lanes that come on now. Only
  // nodes without an EXEC operand need to be marked so.
  for (unsigned Cell = 0; Written.any() && Cell != FirstSgprCell; ++Cell) {
    if (!Written[Cell])
      continue;
    Written.reset(Cell);
    unsigned Id = Cells[Cell].node();
    if (Id != 0 && !(Id >= RegionStart && G[Id].Masked))
      Cells[Cell] = G.addShared({ValueKind::Partial, Joins, Here}, Cells[Cell]);
  }
  ++Joins;
  RegionStart = G.size();
  LeftBehind.clear();
}
