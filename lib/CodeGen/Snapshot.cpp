//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A copy of a machine function's code, to go back to.
//===----------------------------------------------------------------------===//

#include "Snapshot.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;
using namespace tandem;

Snapshot::Snapshot(MachineFunction &MF) : MF(MF) {
  for (const MachineBasicBlock &MBB : MF) {
    SavedBlock &Saved = Blocks.emplace_back();
    Saved.LiveIns = MBB.getLiveIns();
    for (const MachineInstr &MI : MBB.instrs())
      Saved.Instrs.push_back(
          {MF.CloneMachineInstr(&MI), MI.isBundledWithPred()});
  }
}

Snapshot::~Snapshot() {
  for (const SavedBlock &Saved : Blocks)
    for (SavedInstr Instr : Saved.Instrs)
      MF.deleteMachineInstr(Instr.Clone);
}

void Snapshot::restore() {
  for (auto [MBB, Saved] : zip_equal(MF, Blocks)) {
    MBB.clear();
    for (SavedInstr Instr : Saved.Instrs) {
      MBB.push_back(Instr.Clone);
      if (Instr.IsBundledWithPred)
        Instr.Clone->bundleWithPred();
    }
    MBB.clearLiveIns();
    for (const MachineBasicBlock::RegisterMaskPair &LiveIn : Saved.LiveIns)
      MBB.addLiveIn(LiveIn);
  }
  Blocks.clear();
}
