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
#include "llvm/CodeGen/MachineFunction.h"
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
  StringRef Name = opcodeName(MI);
  if (!(Name.starts_with("V_MAX_F") && Name.ends_with("_e64")) &&
      Name != "V_PK_MAX_F16")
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

namespace {
struct ClampRepair : MachineRepair {
  using MachineRepair::MachineRepair;

  void repair(MachineFunction &MF) override {
    const MachineRegisterInfo &MRI = MF.getRegInfo();
    for (MachineBasicBlock &Block : MF)
      for (MachineInstr &MI : Block)
        if (isMaxOfOneValue(MI) &&
            MI.getOperand(Modifiers0).getImm() !=
                MI.getOperand(Modifiers1).getImm() &&
            any_of(MRI.use_nodbg_instructions(MI.getOperand(Result).getReg()),
                   isMaxOfOneValue)) {
          report(MI, "kept LLVM from taking a maximum for part of a clamp");
          hide(MI.getOperand(Source1));
        }
  }
};
} // namespace

Pass *tandem::createClampRepair(char &ID) { return new ClampRepair(ID); }
