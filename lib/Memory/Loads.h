//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which loads are worth starting early, and what they may move past.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_MEMORY_LOADS_H
#define TANDEM_LIB_MEMORY_LOADS_H

#include "llvm/Analysis/UniformityAnalysis.h"

namespace llvm {
class AAResults;
class Instruction;
} // namespace llvm

namespace tandem {

/// A plain read of global memory, a buffer or an image, with an address for
/// each lane. Only these take hundreds of cycles.
bool isVectorLoad(const llvm::Instruction &I,
                  const llvm::UniformityInfo &Uniformity);

/// Whether no load may move above \p I, whatever its address: a volatile or
/// atomic access, a fence, a barrier, or a call with unknown effects.
bool stopsLoads(const llvm::Instruction &I);

/// Whether \p I writes memory that a load can read.
bool isWriter(const llvm::Instruction &I);

/// Whether the address spaces alone allow \p Writer to change what \p Load
/// reads.
bool mayShareMemory(const llvm::Instruction &Writer,
                    const llvm::Instruction &Load);

/// Whether \p I gives the same value at any place where its operands are known.
bool dependsOnlyOnOperands(const llvm::Instruction &I);

/// Whether \p I only renames registers, and so does not wait for a load.
bool isRenaming(const llvm::Instruction &I);

/// The registers that a value of this type fills.
unsigned dwordsOf(const llvm::Value &V, const llvm::DataLayout &Layout);

} // namespace tandem

#endif // TANDEM_LIB_MEMORY_LOADS_H
