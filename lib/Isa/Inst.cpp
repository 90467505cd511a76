//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Inline constants (RDNA 3 ISA guide, section 6.2), and writes to EXEC.
//===----------------------------------------------------------------------===//

#include "tandem/Isa/Inst.h"
#include "tandem/Isa/Encoding.h"
#include "llvm/ADT/STLExtras.h"

using namespace tandem;

Operand Operand::constant(uint32_t Bits) {
  // 0.5, 1, 2 and 4 with either sign, and 1/(2 pi).
  static constexpr uint32_t Floats[] = {0x3f000000, 0xbf000000, 0x3f800000,
                                        0xbf800000, 0x40000000, 0xc0000000,
                                        0x40800000, 0xc0800000, 0x3e22f983};
  bool IsInline = isInlineInteger(static_cast<int32_t>(Bits)) ||
                  llvm::is_contained(Floats, Bits);
  return {IsInline ? Inline : Literal, 1, Bits};
}

std::optional<uint32_t> tandem::savedMaskOf(const Operation &Op) {
  for (Operand O : Op.Srcs)
    if (O.isSgpr() && O.Value < sreg::ExecLo)
      return O.Value;
  return std::nullopt;
}

ExecWrite tandem::classifyExecWrite(const Operation &I) {
  if (llvm::none_of(I.Defs, [](Operand O) { return O.isExec(); }))
    return ExecWrite::None;
  const Opcode &Op = *I.Op;
  if (Op.is(OpId::CompareToExec, OpId::AndSaveExec) ||
      (Op.is(OpId::ScalarAnd, OpId::ScalarAndNot) && I.Srcs[0].isExec()))
    return ExecWrite::Narrows;
  if (Op.is(OpId::ScalarNot) ||
      llvm::is_contained(I.Srcs, Operand::constant(~0U)))
    return ExecWrite::WholeWave;
  bool TakesMask = Op.is(OpId::ScalarMov32, OpId::ScalarMov64, OpId::ScalarOr,
                         OpId::OrSaveExec, OpId::AndNotSaveExec);
  return TakesMask && savedMaskOf(I) ? ExecWrite::Restores : ExecWrite::Other;
}
