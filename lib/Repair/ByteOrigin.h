//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Predicts where AMDGPU's DAG combines think that a byte comes from. They use
/// the answer to form v_perm_b32 and v_dot4.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REPAIR_BYTEORIGIN_H
#define TANDEM_LIB_REPAIR_BYTEORIGIN_H

namespace llvm {
class BasicBlock;
class Use;
} // namespace llvm

namespace tandem {

struct ByteOrigin {
  enum KindTy { Unknown, Zero, Copied } Kind = Unknown;
  /// Set if the byte holds copies of a sign bit, like byte 3 of `ashr %x, 8`,
  /// and LLVM takes it for something else. Hiding this operand prevents that.
  llvm::Use *Misread = nullptr;
};

/// For byte \p Index of \p Operand, as the DAG of \p Block sees it. All lanes
/// of a vector count as alike.
ByteOrigin originOf(const llvm::BasicBlock &Block, llvm::Use &Operand,
                    unsigned Index);

} // namespace tandem

#endif // TANDEM_LIB_REPAIR_BYTEORIGIN_H
