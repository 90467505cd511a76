//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Removes the branches that only guarded a load which has moved away.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_MEMORY_EMPTIEDBRANCHES_H
#define TANDEM_LIB_MEMORY_EMPTIEDBRANCHES_H

#include "llvm/IR/ValueMap.h"

namespace llvm {
class PHINode;
} // namespace llvm

namespace tandem {

/// A cast stands where each guarded load was.
struct MovedLoads {
  llvm::SmallVector<llvm::WeakVH> Casts;
  /// The phi that brings the bits to each cast. Its second value is for the
  /// lanes that do not load, and starts as poison.
  llvm::ValueMap<const llvm::Value *, llvm::PHINode *> Phis;
};

/// Turns each short `if` around a moved load into selects, or into nothing
/// where the phi can carry the value for the other lanes.
void flattenEmptiedBranches(const MovedLoads &Moved);

} // namespace tandem

#endif // TANDEM_LIB_MEMORY_EMPTIEDBRANCHES_H
