//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps the maximum in clamp(max(x, -x)).
///
/// LLVM writes a clamp as max(x, x), and folds that into the instruction that
/// computes x. It overlooks a modifier on just one of the two operands.
//===----------------------------------------------------------------------===//

#include "Hiding.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"

using namespace llvm;
using namespace tandem;

namespace {
/// The operands of a float maximum.
enum MaxOperand : unsigned { Result, Modifiers0, Source0, Modifiers1, Source1 };
} // namespace

/// Whether \p MI is a float maximum that reads one register twice.
static bool isMaxOfOneValue(const MachineInstr &MI) {
  const Opcode &Op = opcodeOf(MI);
  if (!(Op.is(OpId::MaxF16, OpId::Max, OpId::MaxF64) &&
        suffixOf(MI) == OpSuffix::E64) &&
      !hasForm(MI, OpId::PackedMaxF16))
    return false;
  const MachineOperand &A = MI.getOperand(Source0), &B = MI.getOperand(Source1);
  if (!A.isReg() || !B.isReg() || !A.getReg().isVirtual() ||
      !B.getReg().isVirtual())
    return false;
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  return TRI.lookThruCopyLike(A.getReg(), &MRI) ==
         TRI.lookThruCopyLike(B.getReg(), &MRI);
}

void tandem::repairClamp(MachineInstr &MI, Repair &R) {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  if (isMaxOfOneValue(MI) &&
      MI.getOperand(Modifiers0).getImm() !=
          MI.getOperand(Modifiers1).getImm() &&
      any_of(MRI.use_nodbg_instructions(MI.getOperand(Result).getReg()),
             isMaxOfOneValue)) {
    R.report(MI, "kept LLVM from taking a maximum for part of a clamp");
    hide(MI.getOperand(Source1));
  }
}
