//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Folds the row_share moves of an expanded WMMA into the instructions that
/// accumulate in place, which halves its length. LLVM's gcn-dpp-combine does
/// this for the other instructions only.
//===----------------------------------------------------------------------===//

#include "WmmaInstr.h"
#include "tandem/Wmma/Attributes.h"
#include "tandem/Wmma/MachinePasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace tandem;

/// How far a move and its user may be apart, in instructions.
static constexpr unsigned MaxDistance = 64;

namespace {
/// The operands of V_MOV_B32_dpp.
enum MoveOperand : unsigned {
  MoveResult = 0,
  MoveSource = 2,
  MoveControl,
  MoveRowMask,
  MoveBankMask,
  MoveZeroesInvalidLanes,
};

struct WmmaDpp : WmmaPass<WmmaDpp, /*NeedsSsa=*/true> {
  static constexpr StringLiteral Name = "tandem-wmma-dpp";
  bool runOnMachineFunction(MachineFunction &MF) override;
};
} // namespace

/// From each foldable opcode to its DPP form.
static SmallDenseMap<unsigned, unsigned> dppForms(const TargetInstrInfo &TII) {
  static constexpr std::pair<StringLiteral, StringLiteral> Names[] = {
      {"V_DOT2C_F32_F16_e32", "V_DOT2C_F32_F16_dpp"},
      {"V_DOT4C_I32_I8_e32", "V_DOT4C_I32_I8_dpp"},
      {"V_FMAC_F32_e64", "V_FMAC_F32_dpp"}};
  StringMap<unsigned> Opcodes;
  for (unsigned Opcode = 0; Opcode < TII.getNumOpcodes(); ++Opcode)
    if (StringRef Name = TII.getName(Opcode);
        Name.starts_with("V_DOT") || Name.starts_with("V_FMAC"))
      Opcodes[Name] = Opcode;
  SmallDenseMap<unsigned, unsigned> Forms;
  for (auto [Plain, Dpp] : Names)
    Forms[Opcodes.at(Plain)] = Opcodes.at(Dpp);
  return Forms;
}

/// A move that leaves a lane's old value has no folded equivalent.
static bool writesEveryLane(const MachineInstr &Move) {
  return Move.getOperand(MoveRowMask).getImm() == 0xf &&
         Move.getOperand(MoveBankMask).getImm() == 0xf &&
         Move.getOperand(MoveZeroesInvalidLanes).getImm() != 0;
}

static bool runsUnderSameExec(const MachineInstr &Move,
                              const MachineInstr &User) {
  const TargetRegisterInfo *TRI =
      Move.getMF()->getSubtarget().getRegisterInfo();
  Register Exec = Move.getDesc().implicit_uses().front();
  unsigned Distance = 0;
  for (const MachineInstr &MI : instructionsWithoutDebug(
           Move.getIterator(), Move.getParent()->instr_end())) {
    if (&MI == &User)
      return true;
    if (++Distance > MaxDistance || MI.isCall() ||
        MI.modifiesRegister(Exec, TRI))
      return false;
  }
  return false;
}

/// The factors and the addend, if all are VGPRs and no modifier is set.
static SmallVector<MachineOperand *, 3>
plainSourcesOf(MachineInstr &MI, const TargetRegisterClass &Vgprs) {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  SmallVector<MachineOperand *, 3> Sources;
  for (MachineOperand &Operand : MI.explicit_uses()) {
    if (Operand.isImm() && Operand.getImm() == 0)
      continue;
    if (!Operand.isReg() || !Operand.getReg().isVirtual())
      return {};
    const TargetRegisterClass *Class = MRI.getRegClass(Operand.getReg());
    if (Operand.getSubReg())
      Class = MRI.getTargetRegisterInfo()->getSubRegisterClass(
          Class, Operand.getSubReg());
    if (!Class || !Vgprs.hasSubClassEq(Class))
      return {};
    Sources.push_back(&Operand);
  }
  return Sources;
}

static bool fold(MachineInstr &Move, MachineInstr &User,
                 const MCInstrDesc &Folded) {
  MachineRegisterInfo &MRI = Move.getMF()->getRegInfo();
  Register Moved = Move.getOperand(MoveResult).getReg();
  SmallVector<MachineOperand *, 3> Sources =
      plainSourcesOf(User, *MRI.getRegClass(Moved));
  if (Sources.size() != 3 || Sources[0]->getReg() != Moved ||
      !runsUnderSameExec(Move, User))
    return false;

  MRI.clearKillFlags(Move.getOperand(MoveSource).getReg());
  MachineInstrBuilder New =
      BuildMI(*User.getParent(), User, MIMetadata(User), Folded)
          .add(User.getOperand(0))
          .addImm(0)
          .add(Move.getOperand(MoveSource))
          .addImm(0)
          .add(*Sources[1])
          .add(*Sources[2])
          .setMIFlags(User.getFlags());
  for (const MachineOperand &Control :
       drop_begin(Move.explicit_operands(), MoveControl))
    New.add(Control);
  Move.getMF()->substituteDebugValuesForInst(User, *New);
  User.eraseFromParent();
  return true;
}

bool WmmaDpp::runOnMachineFunction(MachineFunction &MF) {
  const Function &F = MF.getFunction();
  if (!F.hasFnAttribute(WmmaExpandedAttribute) ||
      optionsOrOff(F).Wmma == WmmaMode::Keep || skipFunction(F))
    return false;
  SmallVector<MachineInstr *> Moves;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      if (opcodeNameOf(MI) == "V_MOV_B32_dpp" && writesEveryLane(MI))
        Moves.push_back(&MI);

  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  MachineRegisterInfo &MRI = MF.getRegInfo();
  SmallDenseMap<unsigned, unsigned> Forms = dppForms(TII);
  bool Changed = false;
  for (MachineInstr *Move : Moves) {
    Register Moved = Move->getOperand(MoveResult).getReg();
    // A clamped WMMA reads each row twice.
    SmallSetVector<MachineInstr *, 2> Users(
        from_range, make_pointer_range(MRI.use_nodbg_instructions(Moved)));
    if (Users.empty() || !all_of(Users, [&](const MachineInstr *User) {
          return Forms.contains(User->getOpcode());
        }))
      continue;
    for (MachineInstr *User : Users)
      Changed |= fold(*Move, *User, TII.get(Forms.at(User->getOpcode())));
    if (MRI.use_nodbg_empty(Moved)) {
      MRI.markUsesInDebugValueAsUndef(Moved);
      Move->eraseFromParent();
    }
  }
  return Changed;
}

const void *tandem::registerWmmaDppPass() { return WmmaDpp::add(); }
