//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Carries debug instructions across scheduling and renaming.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_CODEGEN_DEBUGINFO_H
#define TANDEM_LIB_CODEGEN_DEBUGINFO_H

#include "Lifting.h"
#include "llvm/ADT/MapVector.h"

namespace tandem {

/// For one block. A debug instruction follows the instruction that it stood
/// behind. A VGPR in it follows the value, or becomes undefined where the new
/// order has no register with that value.
class DebugInfoMover {
public:
  /// Takes the debug instructions out of \p MBB, whose other instructions must
  /// be as lift() left them. \p EntryMoves are the old and new registers of the
  /// values that enter it.
  DebugInfoMover(llvm::MachineBasicBlock &MBB,
                 llvm::ArrayRef<std::pair<uint8_t, uint8_t>> EntryMoves);

  /// Notes that \p Original, which may be null, now stands as \p N.
  void noteWrites(const llvm::MachineInstr *Original, const Node &N);

  /// Appends to the block what stood behind \p Original, or at its start if
  /// that is null.
  void placeBehind(const llvm::MachineInstr *Original);

  /// Places what stood behind instructions that are gone.
  void placeTheRest();

private:
  /// The n-th VGPR that an instruction writes, or an old register at the entry.
  using ValueId = std::pair<const llvm::MachineInstr *, unsigned>;
  struct Pending {
    llvm::MachineInstr *Debug;
    /// One for each VGPR that it names.
    llvm::SmallVector<ValueId, 1> Values;
  };

  void hold(unsigned Reg, ValueId Value);
  void retarget(const Pending &P) const;

  llvm::MachineBasicBlock &MBB;
  const TargetBindings &Bindings;
  llvm::MapVector<const llvm::MachineInstr *, llvm::SmallVector<Pending, 1>>
      Behind;
  llvm::DenseMap<ValueId, unsigned> RegisterOf;
  llvm::DenseMap<unsigned, ValueId> ValueIn;
};

} // namespace tandem

#endif // TANDEM_LIB_CODEGEN_DEBUGINFO_H
