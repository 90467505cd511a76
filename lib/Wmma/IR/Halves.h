//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A 16-bit accumulator takes one half of each register. The other halves are
/// spare if nothing reads them.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_WMMA_IR_HALVES_H
#define TANDEM_LIB_WMMA_IR_HALVES_H

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Function;
class Instruction;
class Type;
class Use;
} // namespace llvm

namespace tandem {

/// 0 unless \p Ty is a vector.
unsigned numElements(const llvm::Type *Ty);

/// Whether \p U is the C of a WMMA.
bool isAccumulatorOperand(const llvm::Use &U);

/// \p Values hold their results in \p Half.
bool mayReadOtherHalves(llvm::ArrayRef<llvm::Instruction *> Values,
                        unsigned Half);

/// Only an untied WMMA whose other halves are spare can take a constant as C.
/// Unties those that may be, and tells the machine passes.
/// \returns whether the function changed.
bool allowInlineConstants(llvm::Function &F);

} // namespace tandem

#endif // TANDEM_LIB_WMMA_IR_HALVES_H
