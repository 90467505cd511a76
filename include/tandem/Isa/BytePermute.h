//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What v_perm_b32 computes, for the emulator and for the cost model.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ISA_BYTEPERMUTE_H
#define TANDEM_ISA_BYTEPERMUTE_H

#include "llvm/Support/MathExtras.h"
#include <cstdint>

namespace tandem {

inline uint32_t permuteBytes(uint32_t High, uint32_t Low, uint32_t Selectors) {
  uint64_t Bytes = llvm::Make_64(High, Low);
  uint32_t Result = 0;
  for (unsigned Shift = 0; Shift != 32; Shift += 8) {
    unsigned Selector = Selectors >> Shift & 0xff;
    // 8 to 11 give the signs of the four halves, 12 zeros, and the rest ones.
    uint32_t Byte = Selector < 8    ? Bytes >> 8 * Selector
                    : Selector < 12 ? -(Bytes >> (16 * (Selector - 8) + 15) & 1)
                                    : -uint32_t(Selector > 12);
    Result |= (Byte & 0xff) << Shift;
  }
  return Result;
}

} // namespace tandem

#endif // TANDEM_ISA_BYTEPERMUTE_H
