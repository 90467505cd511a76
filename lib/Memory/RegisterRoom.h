//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// How many more values a block can hold before the function loses occupancy.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_MEMORY_REGISTERROOM_H
#define TANDEM_LIB_MEMORY_REGISTERROOM_H

#include "llvm/ADT/DenseMap.h"

namespace llvm {
class BasicBlock;
} // namespace llvm

namespace tandem {

struct Step;

/// An estimate from the values that are live in the IR. The scheduler may
/// reorder them, so it leaves a margin.
class RegisterRoom {
public:
  struct Registers {
    int Vgprs = 0, Sgprs = 0;
  };

  explicit RegisterRoom(Step &S);

  /// What is left at the fullest point of \p Block. Callers take from it.
  Registers &operator[](const llvm::BasicBlock *Block) { return Left[Block]; }

  /// Whether the function needs about all VGPRs that it may have. Any change
  /// can then tip the allocator into spills.
  bool isNearSpilling() const { return IsNearSpilling; }

private:
  bool IsNearSpilling;
  llvm::DenseMap<const llvm::BasicBlock *, Registers> Left;
};

} // namespace tandem

#endif // TANDEM_LIB_MEMORY_REGISTERROOM_H
