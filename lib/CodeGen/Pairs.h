//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads, builds and splits V_DUAL machine instructions.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_CODEGEN_PAIRS_H
#define TANDEM_LIB_CODEGEN_PAIRS_H

#include "tandem/Target/MachineTarget.h"
#include "llvm/CodeGen/MachineBasicBlock.h"

namespace tandem {

/// Bits of LLVM's source modifier operands.
inline constexpr int64_t NegModifier = 1, AbsModifier = 2;
/// The modifiers of a packed source that is read as it is.
inline constexpr int64_t PackedSourceDefault = 8;

/// What a register or constant operand holds. Of kind None for anything else,
/// such as a symbol.
Operand operandOf(const llvm::MachineOperand &MO,
                  const TargetBindings &Bindings);

/// The X and Y halves, if \p MI is a pair.
std::optional<std::array<PairHalf, 2>> readPair(const llvm::MachineInstr &MI,
                                                const TargetBindings &Bindings);

/// These make an instruction that is in no block yet.
llvm::MachineInstr *buildPair(llvm::MachineFunction &MF, const PairHalf &A,
                              const PairHalf &B,
                              const llvm::DebugLoc &Location);
llvm::MachineInstr *buildAlone(llvm::MachineFunction &MF, const PairHalf &H);
/// For a select, an integer addition or an `and`, with any sources. Bit i of
/// \p Neg and \p Abs is for source i of a select.
llvm::MachineInstr *buildVop3(llvm::MachineFunction &MF, const PairHalf &H,
                              unsigned Neg, unsigned Abs);

/// Replaces a pair with its halves and returns the first. Returns null, and
/// changes nothing, if each half overwrites a source of the other.
llvm::MachineInstr *splitPair(llvm::MachineInstr &Pair);

} // namespace tandem

#endif // TANDEM_LIB_CODEGEN_PAIRS_H
