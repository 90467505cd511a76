//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Carries debug instructions across scheduling and renaming.
//===----------------------------------------------------------------------===//

#include "DebugInfo.h"
#include "Pairs.h"

using namespace llvm;
using namespace tandem;

DebugInfoMover::DebugInfoMover(MachineBasicBlock &MBB,
                               ArrayRef<std::pair<uint8_t, uint8_t>> EntryMoves)
    : MBB(MBB), Bindings(bindingsOf(*MBB.getParent())) {
  if (none_of(MBB, isAnnotation))
    return;
  DenseMap<unsigned, ValueId> OldValueIn;
  const MachineInstr *Previous = nullptr;
  for (MachineInstr &MI : make_early_inc_range(MBB)) {
    if (!isAnnotation(MI)) {
      Previous = &MI;
      unsigned Count = 0;
      for (const MachineOperand &MO : MI.all_defs())
        forEachVgpr(operandOf(MO, Bindings),
                    [&](VgprId S) { OldValueIn[S] = {&MI, Count++}; });
      continue;
    }
    Pending P{MBB.remove(&MI), {}};
    for (const MachineOperand &MO : MI.operands())
      forEachVgpr(operandOf(MO, Bindings), [&](VgprId S) {
        P.Values.push_back(OldValueIn.lookup_or(S, ValueId(nullptr, S)));
      });
    Behind[Previous].push_back(std::move(P));
  }
  for (auto [Old, New] : EntryMoves)
    hold(New, {nullptr, Old});
}

void DebugInfoMover::hold(unsigned Reg, ValueId Value) {
  if (auto It = ValueIn.find(Reg); It != ValueIn.end())
    RegisterOf.erase(It->second);
  ValueIn[Reg] = Value;
  RegisterOf[Value] = Reg;
}

void DebugInfoMover::noteWrites(const MachineInstr *Original, const Node &N) {
  if (Behind.empty())
    return;
  // Values that the optimiser made get numbers that no old register has.
  unsigned Count = Original ? 2 * N.PartOfLoad.value_or(0) : MaxVgprs;
  forEachVgpr(N.Defs, [&](VgprId S) { hold(S, {Original, Count++}); });
}

void DebugInfoMover::retarget(const Pending &P) const {
  const ValueId *Next = P.Values.data();
  for (MachineOperand &MO : P.Debug->operands()) {
    Operand O = operandOf(MO, Bindings);
    if (!O.isVgpr())
      continue;
    O.Value = RegisterOf.lookup_or(*Next, MaxVgprs);
    bool IsWhole = O.Value != MaxVgprs;
    for (unsigned I = 0; I != O.Width; ++I)
      IsWhole &= RegisterOf.lookup_or(*Next++, NoIndex) == O.Value + I;
    MO.setReg(IsWhole ? Bindings.registerFor(O, Bindings[MO.getReg()].Part)
                      : MCRegister());
  }
}

void DebugInfoMover::placeBehind(const MachineInstr *Original) {
  auto *It = Behind.find(Original);
  if (It == Behind.end())
    return;
  for (const Pending &P : std::exchange(It->second, {})) {
    retarget(P);
    MBB.push_back(P.Debug);
  }
}

void DebugInfoMover::placeTheRest() {
  for (auto &[Original, List] : Behind)
    for (const Pending &P : List) {
      retarget(P);
      MBB.insert(MBB.getFirstTerminator(), P.Debug);
    }
}
