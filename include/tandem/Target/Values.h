//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Small questions about IR values that several passes ask.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TARGET_VALUES_H
#define TANDEM_TARGET_VALUES_H

#include "llvm/IR/IntrinsicInst.h"

namespace tandem {

inline llvm::Intrinsic::ID intrinsicOf(const llvm::Value *V) {
  const auto *Call = llvm::dyn_cast<llvm::IntrinsicInst>(V);
  return Call ? Call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
}

/// 1 for a scalar.
inline unsigned elementCount(const llvm::Type *Ty) {
  const auto *Vector = llvm::dyn_cast<llvm::FixedVectorType>(Ty);
  return Vector ? Vector->getNumElements() : 1;
}

/// 0 unless each element is a number that fills whole bytes.
inline unsigned bytesOf(const llvm::Type *Ty) {
  return Ty->getScalarSizeInBits() % 8
             ? 0
             : Ty->getPrimitiveSizeInBits().getKnownMinValue() / 8;
}

} // namespace tandem

#endif // TANDEM_TARGET_VALUES_H
