//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A copy of a machine function's code, to go back to.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_CODEGEN_SNAPSHOT_H
#define TANDEM_LIB_CODEGEN_SNAPSHOT_H

#include "llvm/CodeGen/MachineBasicBlock.h"

namespace tandem {

/// Holds the instructions and live-in registers of each block. The blocks
/// themselves must stay.
class Snapshot {
public:
  explicit Snapshot(llvm::MachineFunction &MF);
  Snapshot(const Snapshot &) = delete;
  ~Snapshot();

  /// Puts the saved code back. It can do so once.
  void restore();

private:
  struct SavedInstr {
    /// In no block, so that no analysis sees it.
    llvm::MachineInstr *Clone;
    bool IsBundledWithPred;
  };
  struct SavedBlock {
    std::vector<SavedInstr> Instrs;
    std::vector<llvm::MachineBasicBlock::RegisterMaskPair> LiveIns;
  };

  llvm::MachineFunction &MF;
  std::vector<SavedBlock> Blocks;
};

} // namespace tandem

#endif // TANDEM_LIB_CODEGEN_SNAPSHOT_H
