//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Repairs instructions into which gcn-dpp-combine has folded a lane shuffle.
///
/// The shuffle is meant for the first source. But the hardware applies it to
/// the second in an integer v_subrev, and LLVM may swap the sources to fold a
/// constant. LLVM also gives the second source a scalar, which only gfx115x can
/// encode. And it must be kept from folding a shuffle that goes into a tuple
/// of VGPRs, and from moving a DPP8 move to where other lanes are active.
//===----------------------------------------------------------------------===//

#include "Hiding.h"
#include "MachineInstrs.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

/// The shuffle, the row and bank masks, and what invalid lanes read.
static constexpr unsigned NumControls = 4;

static bool hasShuffle(const MachineInstr &MI) {
  return is_contained({OpSuffix::Dpp, OpSuffix::E64Dpp}, suffixOf(MI));
}

static bool isScalar(const MachineOperand &Operand) {
  if (!Operand.isReg())
    return true;
  const MachineRegisterInfo &MRI = Operand.getParent()->getMF()->getRegInfo();
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  Register Reg = Operand.getReg();
  return !TRI.isDivergentRegClass(
      Reg.isVirtual() ? MRI.getRegClass(Reg) : TRI.getMinimalPhysRegClass(Reg));
}

/// Whether \p Operand is a scalar, or a copy of one that LLVM may fold.
static bool comesFromScalar(const MachineOperand &Operand) {
  if (isScalar(Operand))
    return true;
  const MachineRegisterInfo &MRI = Operand.getParent()->getMF()->getRegInfo();
  const MachineInstr *Def =
      Operand.getReg().isVirtual() ? MRI.getVRegDef(Operand.getReg()) : nullptr;
  return Def && (Def->isCopy() || hasForm(*Def, OpId::Mov, OpSuffix::E32)) &&
         comesFromScalar(Def->getOperand(1));
}

/// Gives the shuffle a v_mov_b32 of its own again. Lanes that it skips get
/// zero, since LLVM folds a shuffle into a subtraction only in that case.
static void unfoldShuffle(MachineInstr &MI) {
  MachineOperand &Shuffled = *sourcesOf(MI).front();
  Register Zero = buildMove(MI).addImm(0).getReg(0);
  MachineInstrBuilder Shuffle = buildMove(MI, OpSuffix::Dpp).addReg(Zero);
  Shuffle.addReg(Shuffled.getReg(), getUndefRegState(Shuffled.isUndef()),
                 Shuffled.getSubReg());
  unsigned FirstControl = MI.getNumExplicitOperands() - NumControls;
  for (const MachineOperand &Control :
       drop_begin(MI.explicit_operands(), FirstControl))
    Shuffle.add(Control);

  OpSuffix Plain =
      suffixOf(MI) == OpSuffix::Dpp ? OpSuffix::E32 : OpSuffix::E64;
  Shuffled.setReg(Shuffle.getReg(0));
  Shuffled.setSubReg(0);
  for (unsigned Count = 0; Count != NumControls; ++Count)
    MI.removeOperand(FirstControl);
  MI.removeOperand(MI.getNumExplicitDefs()); // The old value.
  MI.setDesc(descOf(*MI.getMF(), opcodeOf(MI).Id, Plain));
}

/// Whether gcn-dpp-combine may go wrong on \p Use of a shuffle's result.
static bool isFoldedIntoTuple(const MachineOperand &Use) {
  const MachineInstr &User = *Use.getParent();
  const MachineRegisterInfo &MRI = User.getMF()->getRegInfo();
  if (User.isRegSequence()) {
    // Once any reader has been folded, the shuffle's part of the tuple is
    // dropped, though others may read the whole.
    return !MRI.hasOneNonDBGUse(Use.getReg()) ||
           any_of(MRI.use_nodbg_operands(User.getOperand(0).getReg()),
                  [](const MachineOperand &Read) { return Read.getSubReg(); });
  }
  if (!isTargetSpecificOpcode(User.getOpcode()) || User.mayLoadOrStore() ||
      !User.getNumExplicitDefs())
    return false;
  // No instruction with a 64-bit result has a DPP form, but LLVM makes one up.
  const MachineOperand &Result = User.getOperand(0);
  return !isScalar(Result) && MRI.getTargetRegisterInfo()->getRegSizeInBits(
                                  Result.getReg(), MRI) > 32;
}

void tandem::repairDppTuple(MachineInstr &MI, Repair &R) {
  for (MachineOperand &Use : MI.explicit_uses()) {
    if (!Use.isReg() || !Use.getReg().isVirtual())
      continue;
    const MachineInstr *Def = MI.getMF()->getRegInfo().getVRegDef(Use.getReg());
    if (Def && hasForm(*Def, OpId::Mov, OpSuffix::Dpp) &&
        isFoldedIntoTuple(Use)) {
      R.report(MI, "kept LLVM from folding a shuffle into a tuple of VGPRs");
      hide(Use);
    }
  }
}

void tandem::repairDppOrder(MachineInstr &MI, Repair &R) {
  if (!hasShuffle(MI))
    return;
  if (opcodeOf(MI).is(OpId::SubrevU32, OpId::SubrevBorrowOut,
                      OpId::SubrevBorrowInOut)) {
    R.report(MI, "took a shuffle out of a reversed subtraction");
    unfoldShuffle(MI);
  } else if (MI.isCommutable() && suffixOf(MI) == OpSuffix::E64Dpp &&
             comesFromScalar(*sourcesOf(MI).front())) {
    R.report(MI, "kept LLVM from moving a shuffle to the other source");
    hide(*sourcesOf(MI).front());
  }
}

void tandem::repairDppScalar(MachineInstr &MI, Repair &R) {
  if (!hasShuffle(MI))
    return;
  SmallVector<MachineOperand *, 3> Sources = sourcesOf(MI);
  if (Sources.size() > 1 && isScalar(*Sources[1]) &&
      !MI.getMF()->getSubtarget().checkFeatures("+dpp-src1-sgpr")) {
    R.report(MI, "moved a scalar source of a shuffle into a VGPR");
    moveToVgpr(*Sources[1]);
  }
}

/// LLVM does not mark a DPP8 move as convergent, and ignores that it reads
/// EXEC. It does heed a read of EXEC_LO, which every change of EXEC writes too.
void tandem::repairDpp8(MachineInstr &MI, Repair &R) {
  MachineFunction &MF = *MI.getMF();
  if (hasSingleElement(MF) || MI.isConvergent() ||
      !MF.getSubtarget()
           .getInstrInfo()
           ->getName(MI.getOpcode())
           .contains("_dpp8"))
    return;
  R.report(MI, "kept a DPP8 shuffle where its lanes are active");
  MachineInstrBuilder(MF, MI).addReg(
      bindingsOf(MF).registerFor(Operand::sgpr(sreg::ExecLo)),
      RegState::Implicit);
}
