//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Names the state of memory that a load sees, within one block.
///
/// A load that is neither volatile nor atomic is a function of its operands and
/// of that state. The state is the number of the last effect that may have
/// changed what the load reads. Here both loads see state 1, so they may swap,
/// and the second may pass the LDS store but not the global one:
///
///   global_store      ; 1
///   global_load
///   ds_store          ; 2
///   global_load
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_MEMORYSTATE_H
#define TANDEM_LIB_VALIDATE_MEMORYSTATE_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/CodeGen/MachineInstr.h"

namespace tandem::validate {

/// Whether \p MI accesses memory, is neither volatile nor atomic, and does
/// nothing else.
bool isOrdinaryAccess(const llvm::MachineInstr &MI);

/// Whether nothing can write what \p Load reads.
bool isInvariantLoad(const llvm::MachineInstr &Load);

class MemoryState {
public:
  /// \p MI may write memory, or order the accesses around it.
  void change(const llvm::MachineInstr &MI);
  unsigned seenBy(const llvm::MachineInstr &Load) const;

private:
  /// An address space, the alias scopes of an access, and those that it avoids.
  using Target =
      std::tuple<unsigned, const llvm::MDNode *, const llvm::MDNode *>;

  unsigned Changes = 0;
  /// The last change that no load may pass.
  unsigned LastFence = 0;
  /// The last ordinary store to each target since then.
  llvm::SmallDenseMap<Target, unsigned> LastStores;
};

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_MEMORYSTATE_H
