//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Liveness is found by walking up from each use to the one definition. A tuple
/// counts in full for as long as any part of it is live.
//===----------------------------------------------------------------------===//

#include "Pressure.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace tandem;

int tandem::vgprsOf(Register Reg, const MachineFunction &MF) {
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  const TargetRegisterClass *Class = MRI.getRegClassOrNull(Reg);
  if (!Class || !bindingsOf(MF)[Class->getRegister(0)].Whole.isVgpr())
    return 0;
  return divideCeil(MRI.getTargetRegisterInfo()->getRegSizeInBits(*Class), 32);
}

int tandem::vgprBudget(const MachineFunction &MF) {
  return count_if(seq(256u), [&](unsigned Number) {
    return !MF.getRegInfo().isReserved(
        bindingsOf(MF).registerFor(Operand::vgpr(Number)));
  });
}

static void markLiveOut(Register Reg, const MachineRegisterInfo &MRI,
                        std::vector<BitVector> &LiveOut) {
  const MachineBasicBlock *Home = MRI.getVRegDef(Reg)->getParent();
  SmallVector<const MachineBasicBlock *> Work;
  for (const MachineOperand &Use : MRI.use_nodbg_operands(Reg)) {
    const MachineInstr &User = *Use.getParent();
    if (User.isPHI())
      Work.push_back(User.getOperand(Use.getOperandNo() + 1).getMBB());
    else if (User.getParent() != Home)
      append_range(Work, User.getParent()->predecessors());
  }
  while (!Work.empty()) {
    const MachineBasicBlock *Block = Work.pop_back_val();
    BitVector &Live = LiveOut[Block->getNumber()];
    if (Live.test(Reg.virtRegIndex()))
      continue;
    Live.set(Reg.virtRegIndex());
    if (Block != Home)
      append_range(Work, Block->predecessors());
  }
}

PressurePeak tandem::findPressurePeak(const MachineFunction &MF) {
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  std::vector<int> Widths(MRI.getNumVirtRegs());
  std::vector<BitVector> LiveOut(MF.getNumBlockIDs(), BitVector(Widths.size()));
  for (unsigned Index : seq(MRI.getNumVirtRegs())) {
    Register Reg = Register::index2VirtReg(Index);
    if (MRI.hasOneDef(Reg) && !MRI.getVRegDef(Reg)->isImplicitDef())
      Widths[Index] = vgprsOf(Reg, MF);
    if (Widths[Index])
      markLiveOut(Reg, MRI, LiveOut);
  }

  PressurePeak Peak;
  for (const MachineBasicBlock &Block : MF) {
    BitVector &Live = LiveOut[Block.getNumber()];
    int Vgprs = 0;
    for (unsigned Index : Live.set_bits())
      Vgprs += Widths[Index];
    for (const MachineInstr &MI : reverse(
             instructionsWithoutDebug(Block.getFirstNonPHI(), Block.end()))) {
      if (Vgprs > Peak.Vgprs)
        Peak = {Vgprs, Live};
      for (const MachineOperand &MO : MI.operands()) {
        if (!MO.isReg() || !MO.getReg().isVirtual())
          continue;
        unsigned Index = MO.getReg().virtRegIndex();
        if (Live.test(Index) == MO.isUse())
          continue;
        Live.flip(Index);
        Vgprs += MO.isUse() ? Widths[Index] : -Widths[Index];
      }
    }
  }
  return Peak;
}
