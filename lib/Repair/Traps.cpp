//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps finalize-isel from stopping at a trap.
///
/// On gfx11.0 a trap expands to a sequence that ends in a halt loop, in a new
/// block at the function's end. If the trap ended a block with no successor,
/// finalize-isel goes on from that new block. It skips the blocks in between,
/// and their pseudo instructions crash a later pass. The repair expands such a
/// trap first, so finalize-isel never meets it.
//===----------------------------------------------------------------------===//

#include "Repair.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

static bool endsInTrap(const MachineBasicBlock &MBB) {
  return MBB.succ_empty() && !MBB.empty() &&
         opcodeOf(MBB.back()).is(OpId::SimulatedTrap);
}

static bool needsFinalizing(const MachineInstr &MI) {
  return MI.usesCustomInsertionHook() || MI.isStackAligningInlineAsm() ||
         MI.getMF()->getSubtarget().getInstrInfo()->isFrameInstr(MI);
}

void tandem::repairTraps(MachineFunction &MF, Repair &R) {
  SmallVector<MachineBasicBlock *> Early;
  bool WorkFollows = false;
  for (MachineBasicBlock &MBB : reverse(MF)) {
    if (WorkFollows && endsInTrap(MBB))
      Early.push_back(&MBB);
    WorkFollows = WorkFollows || any_of(MBB, needsFinalizing);
  }
  const TargetLowering &Lowering = *MF.getSubtarget().getTargetLowering();
  for (MachineBasicBlock *MBB : reverse(Early)) {
    R.report(MBB->back(), "expanded a trap after which LLVM would leave "
                          "instructions unexpanded");
    Lowering.EmitInstrWithCustomInserter(MBB->back(), MBB);
    assert(!endsInTrap(*MBB) && "the trap was not expanded");
  }
}
