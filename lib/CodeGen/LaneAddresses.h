//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Works out the LDS addresses of a kernel's first wave from its IR.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_CODEGEN_LANEADDRESSES_H
#define TANDEM_LIB_CODEGEN_LANEADDRESSES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Dominators.h"
#include <array>
#include <optional>

namespace llvm {
class MachineMemOperand;
} // namespace llvm

namespace tandem {

/// The addresses are those of each loop's first trip, with every LDS variable
/// at 0. They serve to estimate bank conflicts, and prove nothing.
class LaneAddresses {
public:
  static constexpr unsigned NumLanes = 32;
  using Addresses = std::array<uint64_t, NumLanes>;

  explicit LaneAddresses(llvm::Function &F) : F(F) {}

  /// Nothing if the address depends on an argument or on memory.
  std::optional<Addresses> of(const llvm::MachineMemOperand &Access);

private:
  /// An integer or an address as a vector with one element for each lane, or
  /// null if it is unknown.
  llvm::Constant *evaluate(llvm::Value *V, unsigned Depth);
  llvm::Constant *compute(llvm::Value *V, unsigned Depth);
  llvm::Constant *workItemIds(unsigned Dimension) const;
  llvm::Value *firstValueOf(llvm::PHINode &Phi);

  llvm::Function &F;
  std::optional<llvm::DominatorTree> Dominators;
  llvm::DenseMap<llvm::Value *, llvm::Constant *> Known;
};

} // namespace tandem

#endif // TANDEM_LIB_CODEGEN_LANEADDRESSES_H
