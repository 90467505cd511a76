//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Fields of instructions that more than one layer reads.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ISA_ENCODING_H
#define TANDEM_ISA_ENCODING_H

#include <cstdint>

namespace tandem {

/// Source: RDNA 3 ISA guide, 6.2.
inline bool isInlineInteger(int32_t Value) {
  return Value >= -16 && Value <= 64;
}

/// The immediate of s_delay_alu: a delay for the next instruction, a count of
/// instructions to skip, and a delay for the one after those. Source: RDNA 3
/// ISA guide, 5.7 and 16.5.
struct DelayFields {
  /// The values of a delay. ValuDep1 + N waits for the VALU instruction that is
  /// N before the last, and so on.
  enum { ValuDep1 = 1, TransDep1 = 5, Reserved = 8, SaluCycle3 = 11 };

  unsigned First, Skip, Second;

  explicit DelayFields(unsigned Imm)
      : First(Imm & 15), Skip(Imm >> 4 & 7), Second(Imm >> 7 & 15) {}

  static bool waitsForValu(unsigned Delay) {
    return Delay >= ValuDep1 && Delay < TransDep1;
  }
};

} // namespace tandem

#endif // TANDEM_ISA_ENCODING_H
