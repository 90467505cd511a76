//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Folds the row_share moves of an expanded WMMA into the instructions that
/// accumulate in place, which halves its length. LLVM's gcn-dpp-combine does
/// this for the other instructions only.
//===----------------------------------------------------------------------===//

#include "WmmaInstr.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

#define DEBUG_TYPE "tandem-wmma-dpp"

using namespace llvm;
using namespace tandem;

STATISTIC(NumFolded, "Lane moves folded into the dots of expanded WMMAs");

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
} // namespace

/// Whether \p MI adds a product to its own result, and has a DPP form.
static bool isFoldable(const MachineInstr *MI) {
  return hasForm(*MI, OpId::Dot2F16, OpSuffix::E32) ||
         hasForm(*MI, OpId::Dot4InPlace, OpSuffix::E32) ||
         hasForm(*MI, OpId::Fmac, OpSuffix::E64);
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

static bool fold(MachineInstr &Move, MachineInstr &User) {
  MachineRegisterInfo &MRI = Move.getMF()->getRegInfo();
  Register Moved = Move.getOperand(MoveResult).getReg();
  SmallVector<MachineOperand *, 3> Sources =
      plainSourcesOf(User, *MRI.getRegClass(Moved));
  if (Sources.size() != 3 || Sources[0]->getReg() != Moved ||
      !runsUnderSameExec(Move, User))
    return false;

  MRI.clearKillFlags(Move.getOperand(MoveSource).getReg());
  MachineInstrBuilder New =
      BuildMI(*User.getParent(), User, MIMetadata(User),
              descOf(*User.getMF(), opcodeOf(User).Id, OpSuffix::Dpp))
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
  assert(New->getNumExplicitOperands() == New->getDesc().getNumOperands());
  ++NumFolded;
  LLVM_DEBUG(dbgs() << "folded into " << *New);
  Move.getMF()->substituteDebugValuesForInst(User, *New);
  User.eraseFromParent();
  return true;
}

bool tandem::foldWmmaShuffles(MachineFunction &MF, SkipQuery IsSkipped) {
  const Function &F = MF.getFunction();
  if (!F.hasFnAttribute(WmmaExpandedAttribute) ||
      optionsOrOff(F).Wmma == WmmaMode::Keep || IsSkipped())
    return false;
  SmallVector<MachineInstr *> Moves;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      if (hasForm(MI, OpId::Mov, OpSuffix::Dpp) && writesEveryLane(MI))
        Moves.push_back(&MI);

  MachineRegisterInfo &MRI = MF.getRegInfo();
  bool Changed = false;
  for (MachineInstr *Move : Moves) {
    Register Moved = Move->getOperand(MoveResult).getReg();
    // A clamped WMMA reads each row twice.
    SmallSetVector<MachineInstr *, 2> Users(
        from_range, make_pointer_range(MRI.use_nodbg_instructions(Moved)));
    if (Users.empty() || !all_of(Users, isFoldable))
      continue;
    for (MachineInstr *User : Users)
      Changed |= fold(*Move, *User);
    if (MRI.use_nodbg_empty(Moved)) {
      MRI.markUsesInDebugValueAsUndef(Moved);
      Move->eraseFromParent();
    }
  }
  return Changed;
}
