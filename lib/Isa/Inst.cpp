//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Inline constants (RDNA 3 ISA guide, section 6.2).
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
