//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The values that an integer can have.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REWRITE_ARITHMETIC_RANGES_H
#define TANDEM_LIB_REWRITE_ARITHMETIC_RANGES_H

#include "../Rule.h"
#include "llvm/IR/ConstantRange.h"

namespace tandem {

/// Holds \p V, or each of its elements, whenever \p At runs. It adds the AMDGPU
/// intrinsics to what LLVM knows from bits, branches and loops.
llvm::ConstantRange rangeAt(llvm::Value *V, llvm::Instruction &At, Rewriter &R);

/// Whether all of \p Range is a number of this width and sign, extended.
inline bool fits(const llvm::ConstantRange &Range, unsigned Bits, bool Signed) {
  return (Signed ? Range.getMinSignedBits() : Range.getActiveBits()) <= Bits;
}

/// Whether all \p Ranges fit \p Bits only as signed numbers. Empty if they fit
/// in neither way.
inline std::optional<bool>
signThatFits(llvm::ArrayRef<llvm::ConstantRange> Ranges, unsigned Bits) {
  for (bool Signed : {false, true})
    if (llvm::all_of(Ranges, [&](const llvm::ConstantRange &Range) {
          return fits(Range, Bits, Signed);
        }))
      return Signed;
  return std::nullopt;
}

/// If \p I is x - x / d * d, the division.
llvm::BinaryOperator *divisionOfRemainder(llvm::Instruction &I);

} // namespace tandem

#endif // TANDEM_LIB_REWRITE_ARITHMETIC_RANGES_H
