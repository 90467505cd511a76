//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the steps of a matrix product: two vectors from LDS, with every
/// product of their elements added to an accumulator of its own.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_SCHED_PRODUCTTILES_H
#define TANDEM_LIB_OPT_SCHED_PRODUCTTILES_H

#include "tandem/IR/Webs.h"
#include "llvm/ADT/DenseMap.h"

namespace tandem {

/// Two factors of one vector that will get an even and an odd register.
using Couple = std::array<VgprId, 2>;

struct ProductTile {
  /// Accumulators that share a tuple lie in one row.
  llvm::SmallVector<Couple, 8> Rows, Columns;
  /// By the factors of its row and its column.
  llvm::DenseMap<std::pair<VgprId, VgprId>, NodeId> Products;
  /// By factor.
  llvm::DenseMap<VgprId, NodeId> Loads;
};

/// The tiles among \p Steps, in the order of their first products.
std::vector<ProductTile> findProductTiles(const Program &P, const Webs &W,
                                          llvm::ArrayRef<Step> Steps);

/// The form in which \p N accumulates, and reads \p Factor through port 0.
std::optional<uint8_t> accumulatingForm(const Node &N, VgprId Factor);

} // namespace tandem

#endif // TANDEM_LIB_OPT_SCHED_PRODUCTTILES_H
