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

#include "MachineInstrs.h"
#include "Repair.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace tandem;

/// Zero is the same in both halves, and a negative integer is a NaN in both.
static bool isMisread(const MachineOperand &Factor, OpId Format) {
  return Factor.isImm() && int32_t(Factor.getImm()) > 0 &&
         dot2Constant(Format, Factor.getImm()).Kind == Operand::Inline;
}

void tandem::repairDot2Constants(MachineInstr &Dot, Repair &R) {
  const Opcode &Op = opcodeOf(Dot);
  // The stock pass runs twice. Its first run follows all folding of constants.
  if (!Op.is(OpId::Dot2ToF16, OpId::Dot2ToBf16, OpId::PackedDot2Bf16) ||
      !Dot.getMF()->getRegInfo().isSSA())
    return;
  OpId Format = Op.is(OpId::Dot2ToF16) ? OpId::Dot2F16 : OpId::Dot2Bf16;
  SmallVector<MachineOperand *, 3> Sources = sourcesOf(Dot);
  for (MachineOperand *Factor : {Sources[0], Sources[1]})
    if (isMisread(*Factor, Format)) {
      R.report(Dot, "moved a dot2 factor to a register, as its inline constant "
                    "would fill both halves");
      // Not an SGPR: the instruction may have no room for another scalar.
      moveToVgpr(*Factor);
    }
}
