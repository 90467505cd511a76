//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps the `s_and vcc, exec, vcc` before a branch if its SCC is used.
///
/// si-pre-emit-peephole deletes it after a vector compare, where it leaves VCC
/// as it is. An s_cselect on the same condition then reads an older SCC.
//===----------------------------------------------------------------------===//

#include "MachineInstrs.h"
#include "Repair.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

/// LLVM looks at this many instructions before the branch.
static constexpr unsigned Reach = 4;

/// The last of the \p Limit instructions before \p MI that writes \p Reg.
static MachineInstr *lastWriter(MachineInstr &MI, Register Reg,
                                unsigned Limit = ~0U) {
  const TargetRegisterInfo *TRI = MI.getMF()->getSubtarget().getRegisterInfo();
  for (MachineInstr &Earlier :
       make_range(std::next(MachineBasicBlock::reverse_iterator(MI)),
                  MI.getParent()->rend())) {
    if (Earlier.modifiesRegister(Reg, TRI))
      return &Earlier;
    if (!Earlier.isDebugInstr() && --Limit == 0)
      break;
  }
  return nullptr;
}

void tandem::repairScc(MachineInstr &Branch, Repair &R) {
  if (!opcodeOf(Branch).is(OpId::BranchOnVcc))
    return;
  const TargetSubtargetInfo &Subtarget = Branch.getMF()->getSubtarget();
  MachineInstr *And =
      lastWriter(Branch, Branch.getDesc().implicit_uses().front(), Reach);
  if (!And || !opcodeOf(*And).is(OpId::ScalarAnd) ||
      all_of(And->implicit_operands(), [](const MachineOperand &Operand) {
        return !Operand.isDef() || Operand.isDead();
      }))
    return;
  Register Vcc = And->getOperand(0).getReg();
  MachineInstr *Compare = lastWriter(*And, Vcc);
  if (!And->readsRegister(Vcc, Subtarget.getRegisterInfo()) || !Compare ||
      !opcodeOf(*Compare).is(OpId::Compare, OpId::CompareToExec))
    return;
  R.report(*And, "kept an s_and that sets the condition of a scalar select");
  // This emits no code, but LLVM no longer sees that a compare wrote VCC.
  BuildMI(*And->getParent(), *And, And->getDebugLoc(),
          Subtarget.getInstrInfo()->get(TargetOpcode::KILL), Vcc)
      .addReg(Vcc);
}
