//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Full-rate code for a multiplication of 32-bit integers.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REWRITE_ARITHMETIC_MULTIPLIES_H
#define TANDEM_LIB_REWRITE_ARITHMETIC_MULTIPLIES_H

#include "../Rule.h"

namespace tandem {

/// The 24-bit multiplier reads this much of each factor.
inline constexpr unsigned FactorBits = 24;

/// The low word of the product of two factors, or of each pair of elements.
llvm::Value *createMul24(llvm::IRBuilder<> &Builder, llvm::Value *A,
                         llvm::Value *B, bool Signed);

/// \p X times \p Factor at \p At without the quarter-rate multiplier, or null.
llvm::Value *fullRateProduct(llvm::Value *X, const llvm::APInt &Factor,
                             llvm::Instruction &At, Rewriter &R);

} // namespace tandem

#endif // TANDEM_LIB_REWRITE_ARITHMETIC_MULTIPLIES_H
