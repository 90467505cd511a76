//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the operations that two trips of a loop may have in common.
///
/// `w * x[i + 1]` is the next trip's `w * x[i]`. Once both trips are in one
/// block, instruction selection makes one product of the two.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_MEMORY_REPEATS_H
#define TANDEM_LIB_MEMORY_REPEATS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace llvm {
class Instruction;
class Loop;
class PHINode;
class Value;
} // namespace llvm

namespace tandem {

class Repeats {
public:
  /// \p L must have one latch.
  explicit Repeats(const llvm::Loop &L);

  /// Whether another trip may compute the float \p I as well. Errs towards yes.
  bool mayRepeat(const llvm::Instruction &I) const;

private:
  /// An expression without the offsets by which trips differ.
  struct Shape {
    size_t Hash;
    bool Varies;
  };

  Shape shapeOf(const llvm::Value *V);
  Shape ofCarried(const llvm::PHINode &Phi);
  Shape ofOperation(const llvm::Instruction &I);

  const llvm::Loop &L;
  llvm::DenseMap<const llvm::Value *, Shape> Shapes;
  /// The phis that have been met again while their shape was being found.
  llvm::SmallPtrSet<const llvm::Value *, 8> Recurrences;
  /// How many float operations have each hash.
  llvm::DenseMap<size_t, unsigned> Counts;
};

} // namespace tandem

#endif // TANDEM_LIB_MEMORY_REPEATS_H
