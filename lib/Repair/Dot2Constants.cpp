//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps inline constants out of the factors of dot2 instructions that repeat
/// them.
///
/// LLVM writes the factor (1, 0) as the inline constant 1.0. The dot2 forms
/// with bf16 inputs or an f16 result read that as (1, 1). The assembler also
/// makes such a literal inline, so the repair puts the factor in a register.
/// Sources: RDNA 3 ISA guide, 7.2.1 and 7.5, and AMD's simulator rocjitsu.
//===----------------------------------------------------------------------===//

#include "Repair.h"
#include "tandem/Isa/Vopd.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

/// If \p MI repeats inline constants, the pair half with its input format.
static std::optional<OpId> repeatingDot2(const MachineInstr &MI) {
  StringRef Name = opcodeName(MI);
  if (Name.starts_with("V_DOT2_F16_F16"))
    return OpId::Dot2F16;
  if (Name.starts_with("V_DOT2_F32_BF16") ||
      Name.starts_with("V_DOT2_BF16_BF16"))
    return OpId::Dot2Bf16;
  return std::nullopt;
}

/// Skips the modifiers, and the old value of a DPP form.
static SmallVector<MachineOperand *, 2> factorsOf(MachineInstr &MI) {
  SmallVector<MachineOperand *, 2> Factors;
  for (MachineOperand &Use : MI.explicit_uses()) {
    bool IsSource = MI.getDesc().operands()[Use.getOperandNo()].RegClass != -1;
    if (IsSource && !(Use.isReg() && Use.isTied()) && Factors.size() < 2)
      Factors.push_back(&Use);
  }
  return Factors;
}

/// Zero is the same in both halves, and a negative integer is a NaN in both.
static bool isMisread(const MachineOperand &Factor, OpId Format) {
  return Factor.isImm() && int32_t(Factor.getImm()) > 0 &&
         dot2Constant(Format, Factor.getImm()).Kind == Operand::Inline;
}

namespace {
struct Dot2Repair : MachineRepair {
  using MachineRepair::MachineRepair;

  void repair(MachineFunction &MF) override {
    // The stock pass runs twice. Its first run follows all folding of
    // constants.
    if (!MF.getRegInfo().isSSA())
      return;
    for (MachineBasicBlock &MBB : MF)
      for (MachineInstr &MI : MBB)
        if (std::optional<OpId> Format = repeatingDot2(MI))
          for (MachineOperand *Factor : factorsOf(MI))
            if (isMisread(*Factor, *Format))
              moveToRegister(*Factor);
  }

  /// A VGPR, because the instruction may have no room for another scalar.
  void moveToRegister(MachineOperand &Factor) {
    MachineInstr &Dot = *Factor.getParent();
    MachineFunction &MF = *Dot.getMF();
    const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
    if (!MoveOpcode)
      MoveOpcode = opcodeNamed(MF, "V_MOV_B32_e32");
    report(Dot, "moved a dot2 factor to a register, as its inline constant "
                "would fill both halves");
    const MCInstrDesc &Move = TII.get(MoveOpcode);
    Register Value =
        MF.getRegInfo().createVirtualRegister(TII.getRegClass(Move, 0));
    BuildMI(*Dot.getParent(), Dot, Dot.getDebugLoc(), Move, Value)
        .addImm(Factor.getImm());
    Factor.ChangeToRegister(Value, /*isDef=*/false);
  }

  unsigned MoveOpcode = 0;
};
} // namespace

Pass *tandem::createDot2Repair(char &ID) { return new Dot2Repair(ID); }
