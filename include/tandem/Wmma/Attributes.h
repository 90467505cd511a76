//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the IR pass for WMMA tells the machine passes.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_WMMA_ATTRIBUTES_H
#define TANDEM_WMMA_ATTRIBUTES_H

#include "llvm/ADT/StringRef.h"

namespace tandem {

/// On a function in which nothing reads the halves that its untied 16-bit WMMAs
/// leave undefined. The hardware happens to keep them, and some kernels count
/// on that, so without this attribute D stays in the registers of C.
inline constexpr llvm::StringLiteral WmmaSpareHalvesAttribute =
    "tandem-wmma-spare-halves";

/// On a function whose WMMAs were expanded into dot instructions.
inline constexpr llvm::StringLiteral WmmaExpandedAttribute =
    "tandem-wmma-expanded";

} // namespace tandem

#endif // TANDEM_WMMA_ATTRIBUTES_H
