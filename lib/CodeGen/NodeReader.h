//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The one adapter from a MachineInstr to a Node.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_CODEGEN_NODEREADER_H
#define TANDEM_LIB_CODEGEN_NODEREADER_H

#include "tandem/IR/Program.h"
#include "tandem/Target/MachineTarget.h"

namespace llvm {
class MachineInstr;
} // namespace llvm

namespace tandem {

/// Remembers what it has learnt about each opcode.
class NodeReader {
public:
  /// The VGPR entries of Defs and Srcs start with those of MI's register
  /// operands that are not undef, in MI's order. Drops the operands of a move
  /// that only say which tuple is live.
  Node read(llvm::MachineInstr &MI);

private:
  struct OpcodeFacts {
    const Opcode *Op;
    bool HasPlainRow, IsDpp, NeedsLowVgprs;
  };
  const OpcodeFacts &factsOf(const llvm::MachineInstr &MI);

  llvm::DenseMap<unsigned, OpcodeFacts> Facts;
};

} // namespace tandem

#endif // TANDEM_LIB_CODEGEN_NODEREADER_H
