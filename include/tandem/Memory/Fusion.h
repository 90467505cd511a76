//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Whether a change of blocks could change the bits of a float result.
///
/// LLVM selects instructions one block at a time, and fuses only what it sees
/// there. A product in the block of its addition is not rounded; the same
/// product in another block is. The answers err towards yes, and assume
/// -fp-contract=fast, which the IR does not show.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MEMORY_FUSION_H
#define TANDEM_MEMORY_FUSION_H

namespace llvm {
class BasicBlock;
class Instruction;
class Use;
} // namespace llvm

namespace tandem {

/// Whether a result can depend on the definition of \p Operand being in the
/// block of its user. Looks through negations, selects and the like on both
/// sides, and never through a phi.
bool mayFuse(const llvm::Use &Operand);

/// Whether \p I is a division that LLVM turns into a product with a reciprocal
/// if, and only if, its block has another by the same divisor.
bool mayShareReciprocal(const llvm::Instruction &I);

/// Whether \p I adds to another sum, and may be regrouped with it. How LLVM
/// does that depends on the order in which it visits the rest of the block.
bool mayRegroup(const llvm::Instruction &I);

/// Whether a result can depend on the block of \p I, wherever it may go.
bool takesPartInFusion(const llvm::Instruction &I);

/// Whether a result can change if the two blocks become one.
bool mergingMayChangeFusion(const llvm::BasicBlock &First,
                            const llvm::BasicBlock &Second);

/// Whether a result can change if \p At starts a new block.
bool splittingMayChangeFusion(const llvm::Instruction &At);

} // namespace tandem

#endif // TANDEM_MEMORY_FUSION_H
