//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Follows and writes the instructions that only move bytes.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_WMMA_IR_BYTEMOVES_H
#define TANDEM_LIB_WMMA_IR_BYTEMOVES_H

#include "tandem/Target/Values.h"
#include "llvm/IR/IRBuilder.h"
#include <optional>

namespace tandem {

/// The most moves that are followed for one byte.
inline constexpr unsigned MaxByteMoves = 64;

struct ValueByte {
  llvm::Value *Whole;
  unsigned Byte;

  bool operator==(const ValueByte &Other) const {
    return Whole == Other.Whole && Byte == Other.Byte;
  }
};

/// Where a byte comes from, if its instruction only moves it.
std::optional<ValueByte> sourceOf(ValueByte At);
/// The same, repeated for as long as there is a source.
ValueByte originOf(ValueByte At);

/// Builds an i32 from four \p Bytes, in the widest pieces that they form.
llvm::Value *gatherWord(llvm::IRBuilder<> &Builder,
                        llvm::ArrayRef<ValueByte> Bytes);

} // namespace tandem

#endif // TANDEM_LIB_WMMA_IR_BYTEMOVES_H
