//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Starts A, B and C of each WMMA in three different banks.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_WMMA_TILEBANKS_H
#define TANDEM_WMMA_TILEBANKS_H

#include "tandem/IR/Webs.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace tandem {

/// A group, and the bank in which its first register should be.
struct TilePlace {
  uint32_t VgprGroup;
  unsigned Bank;
};

/// Gives each tile in turn the lowest registers in its bank, or in another if
/// that is full, and then places all other groups. Empty if they do not fit.
using TilePlacer =
    llvm::function_ref<VgprAssignment(llvm::ArrayRef<TilePlace>)>;

/// Returns \p Registers, which may be empty, or an assignment in which WMMAs
/// lose fewer cycles to bank clashes.
VgprAssignment spreadWmmaTiles(const Program &P, const Webs &W,
                               VgprAssignment Registers, TilePlacer Place);

} // namespace tandem

#endif // TANDEM_WMMA_TILEBANKS_H
