//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Sets the lane mask of shared loads anew for each run of selects. A select
/// pairs only if it reads VCC, and one mask for a whole loop seldom gets that
/// register.
//===----------------------------------------------------------------------===//

#include "WmmaInstr.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

#define DEBUG_TYPE "tandem-wmma-masks"

using namespace llvm;
using namespace tandem;

STATISTIC(NumMasks, "Lane masks set just before their selects");

/// The condition of V_CNDMASK_B32_e64.
static constexpr unsigned SelectCondition = 5;

/// The move that sets the condition of \p MI, if it selects by row.
static MachineInstr *rowMaskOf(const MachineInstr &MI) {
  if (!hasForm(MI, OpId::Cndmask, OpSuffix::E64))
    return nullptr;
  const MachineOperand &Mask = MI.getOperand(SelectCondition);
  if (!Mask.isReg() || !Mask.getReg().isVirtual() || Mask.getSubReg())
    return nullptr;
  MachineInstr *Move = MI.getMF()->getRegInfo().getUniqueVRegDef(Mask.getReg());
  return Move && hasForm(*Move, OpId::ScalarMov32) &&
                 Move->getOperand(1).isImm() &&
                 uint32_t(Move->getOperand(1).getImm()) == OddRowMask
             ? Move
             : nullptr;
}

/// The part of VCC that wave32 uses.
static MCRegister vccOf(const MachineFunction &MF) {
  MCRegister Whole =
      descOf(MF, OpId::Cndmask, OpSuffix::E32).implicit_uses().front();
  return *MF.getSubtarget().getRegisterInfo()->subregs(Whole).begin();
}

/// The result of \p MI that LLVM would like to have in VCC, if any.
static Register rivalIn(const MachineInstr &MI, MCRegister Vcc) {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  for (const MachineOperand &Def : MI.all_defs())
    if (Def.getReg().isVirtual() && MRI.getSimpleHint(Def.getReg()) == Vcc)
      return Def.getReg();
  return Register();
}

bool tandem::renewRowMasks(MachineFunction &MF, LiveIntervals &Intervals,
                           SkipQuery IsSkipped) {
  if (!mayImproveWmmas(MF) || waveSizeOf(MF) != 32 ||
      !optionsOrOff(MF.getFunction()).schedulesMemory() || IsSkipped())
    return false;
  MachineRegisterInfo &MRI = MF.getRegInfo();
  MCRegister Vcc = vccOf(MF);
  SmallSetVector<Register, 8> Touched;
  for (MachineBasicBlock &Block : MF) {
    Register Current;
    SmallVector<Register> Rivals;
    for (MachineInstr &MI : Block) {
      Register Rival = rivalIn(MI, Vcc);
      if (Rival)
        Rivals.push_back(Rival);
      if (Rival || MI.modifiesRegister(Vcc, MRI.getTargetRegisterInfo()))
        Current = Register();
      MachineInstr *Move = rowMaskOf(MI);
      if (!Move)
        continue;
      MachineOperand &Condition = MI.getOperand(SelectCondition);
      if (!Current) {
        // A carry or a compare that spans these selects would take VCC first.
        for (Register Other : std::exchange(Rivals, {}))
          if (Intervals.getInterval(Other).liveAt(
                  Intervals.getInstructionIndex(MI)))
            MRI.clearSimpleHint(Other);
        Current = MRI.cloneVirtualRegister(Condition.getReg());
        MRI.setSimpleHint(Current, Vcc);
        MachineInstr *Copy = MF.CloneMachineInstr(Move);
        Copy->getOperand(0).setReg(Current);
        Intervals.InsertMachineInstrInMaps(*Block.insert(MI, Copy));
        ++NumMasks;
        LLVM_DEBUG(dbgs() << "a new mask for " << MI);
      }
      Touched.insert(Condition.getReg());
      Touched.insert(Current);
      Condition.setReg(Current);
      Condition.setIsKill(false);
    }
  }
  for (Register Mask : Touched) {
    if (Intervals.hasInterval(Mask))
      Intervals.removeInterval(Mask);
    if (!MRI.use_nodbg_empty(Mask)) {
      Intervals.createAndComputeVirtRegInterval(Mask);
      continue;
    }
    MRI.markUsesInDebugValueAsUndef(Mask);
    MachineInstr *Move = MRI.getUniqueVRegDef(Mask);
    Intervals.RemoveMachineInstrFromMaps(*Move);
    Move->eraseFromParent();
  }
  return !Touched.empty();
}
