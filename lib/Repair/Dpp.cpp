//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Repairs instructions into which gcn-dpp-combine has folded a lane shuffle.
///
/// The shuffle is meant for the first source. But the hardware applies it to
/// the second in an integer v_subrev, and LLVM may swap the sources to fold a
/// constant. LLVM also gives the second source a scalar, which only gfx115x can
/// encode.
//===----------------------------------------------------------------------===//

#include "Hiding.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

/// The shuffle, the row and bank masks, and what invalid lanes read.
static constexpr unsigned NumControls = 4;

static SmallVector<MachineInstr *> dppInstructions(MachineFunction &MF) {
  SmallVector<MachineInstr *> Found;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      if (opcodeName(MI).ends_with("_dpp"))
        Found.push_back(&MI);
  return Found;
}

/// Without their modifiers, and without the old value of the result.
static SmallVector<MachineOperand *, 3> sourcesOf(MachineInstr &MI) {
  SmallVector<MachineOperand *, 3> Sources;
  for (MachineOperand &Operand : MI.explicit_uses())
    if (MI.getDesc().operands()[Operand.getOperandNo()].RegClass >= 0 &&
        !(Operand.isReg() && Operand.isTied()))
      Sources.push_back(&Operand);
  return Sources;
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
  return Def && (Def->isCopy() || opcodeName(*Def) == "V_MOV_B32_e32") &&
         comesFromScalar(Def->getOperand(1));
}

/// Starts a move into a new VGPR before \p User.
static MachineInstrBuilder buildMove(MachineInstr &User, StringRef Name) {
  MachineFunction &MF = *User.getMF();
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  const MCInstrDesc &Move = TII.get(opcodeNamed(MF, Name));
  return BuildMI(
      *User.getParent(), User, User.getDebugLoc(), Move,
      MF.getRegInfo().createVirtualRegister(TII.getRegClass(Move, 0)));
}

/// Takes the shuffle out again. LLVM folds it only if the lanes that it skips
/// subtract zero.
static void unfoldShuffle(MachineInstr &MI) {
  MachineFunction &MF = *MI.getMF();
  MachineOperand &Shuffled = *sourcesOf(MI).front();
  Register Zero = buildMove(MI, "V_MOV_B32_e32").addImm(0).getReg(0);
  MachineInstrBuilder Shuffle = buildMove(MI, "V_MOV_B32_dpp").addReg(Zero);
  Shuffle.addReg(Shuffled.getReg(), getUndefRegState(Shuffled.isUndef()),
                 Shuffled.getSubReg());
  unsigned FirstControl = MI.getNumExplicitOperands() - NumControls;
  for (const MachineOperand &Control :
       drop_begin(MI.explicit_operands(), FirstControl))
    Shuffle.add(Control);

  StringRef Base = opcodeName(MI).drop_back(strlen("_dpp"));
  std::string Plain = (Base + (Base.ends_with("_e64") ? "" : "_e32")).str();
  Shuffled.setReg(Shuffle.getReg(0));
  Shuffled.setSubReg(0);
  for (unsigned Count = 0; Count != NumControls; ++Count)
    MI.removeOperand(FirstControl);
  MI.removeOperand(MI.getNumExplicitDefs()); // The old value.
  MI.setDesc(MF.getSubtarget().getInstrInfo()->get(opcodeNamed(MF, Plain)));
}

namespace {
struct DppOrderRepair : MachineRepair {
  using MachineRepair::MachineRepair;

  void repair(MachineFunction &MF) override {
    for (MachineInstr *MI : dppInstructions(MF)) {
      StringRef Name = opcodeName(*MI);
      if (Name.starts_with("V_SUBREV_U32") || Name.starts_with("V_SUBREV_CO") ||
          Name.starts_with("V_SUBBREV")) {
        report(*MI, "took a shuffle out of a reversed subtraction");
        unfoldShuffle(*MI);
      } else if (MI->isCommutable() && Name.contains("_e64") &&
                 comesFromScalar(*sourcesOf(*MI).front())) {
        report(*MI, "kept LLVM from moving a shuffle to the other source");
        hide(*sourcesOf(*MI).front());
      }
    }
  }
};

struct DppScalarRepair : MachineRepair {
  using MachineRepair::MachineRepair;

  void repair(MachineFunction &MF) override {
    SmallVector<MachineInstr *> Shuffles = dppInstructions(MF);
    if (Shuffles.empty() || MF.getSubtarget().checkFeatures("+dpp-src1-sgpr"))
      return;
    for (MachineInstr *MI : Shuffles) {
      SmallVector<MachineOperand *, 3> Sources = sourcesOf(*MI);
      if (Sources.size() < 2 || !isScalar(*Sources[1]))
        continue;
      report(*MI, "moved a scalar source of a shuffle into a VGPR");
      Register Moved =
          buildMove(*MI, "V_MOV_B32_e32").add(*Sources[1]).getReg(0);
      Sources[1]->ChangeToRegister(Moved, /*isDef=*/false);
    }
  }
};
} // namespace

Pass *tandem::createDppOrderRepair(char &ID) { return new DppOrderRepair(ID); }
Pass *tandem::createDppScalarRepair(char &ID) {
  return new DppScalarRepair(ID);
}
