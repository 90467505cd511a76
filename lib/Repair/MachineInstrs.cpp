//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the repairs of machine code share.
//===----------------------------------------------------------------------===//

#include "MachineInstrs.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/Argument.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

/// A `const restrict` argument, whose memory nothing writes during the call.
static bool isReadOnlyArgument(const Value *Pointer) {
  const auto *Arg =
      Pointer ? dyn_cast<Argument>(getUnderlyingObject(Pointer)) : nullptr;
  return Arg && Arg->hasNoAliasAttr() && Arg->onlyReadsMemory();
}

static bool isShared(const MachineMemOperand *Access) {
  unsigned Space = Access->getAddrSpace();
  if (Space == AMDGPUAS::PRIVATE_ADDRESS)
    return false;
  if (Access->isStore() || Access->isVolatile() || Access->isAtomic())
    return true;
  return Space != AMDGPUAS::CONSTANT_ADDRESS &&
         Space != AMDGPUAS::CONSTANT_ADDRESS_32BIT && !Access->isInvariant() &&
         !isReadOnlyArgument(Access->getValue());
}

bool tandem::accessesSharedMemory(const MachineInstr &MI) {
  return MI.mayLoadOrStore(MachineInstr::IgnoreBundle) &&
         (MI.memoperands_empty() || any_of(MI.memoperands(), isShared));
}

SmallVector<MachineOperand *, 3> tandem::sourcesOf(MachineInstr &MI) {
  SmallVector<MachineOperand *, 3> Sources;
  for (MachineOperand &Operand : MI.explicit_uses())
    if (MI.getDesc().operands()[Operand.getOperandNo()].RegClass >= 0 &&
        !(Operand.isReg() && Operand.isTied()))
      Sources.push_back(&Operand);
  return Sources;
}

MachineInstrBuilder tandem::buildMove(MachineInstr &User, OpSuffix Suffix) {
  MachineFunction &MF = *User.getMF();
  assert(MF.getRegInfo().isSSA() && "too late for a new virtual register");
  const MCInstrDesc &Move = descOf(MF, OpId::Mov, Suffix);
  Register Result = MF.getRegInfo().createVirtualRegister(
      MF.getSubtarget().getInstrInfo()->getRegClass(Move, 0));
  return BuildMI(*User.getParent(), User, User.getDebugLoc(), Move, Result);
}

void tandem::moveToVgpr(MachineOperand &Source) {
  Register Moved = buildMove(*Source.getParent()).add(Source).getReg(0);
  Source.ChangeToRegister(Moved, /*isDef=*/false);
}
