//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A WMMA wants the same A and B in lanes i and i ^ 16, so kernels load each
/// value twice. The two rows of lanes can share a pair of such loads:
///
///     a = load p         x = load (odd row ? q : p)
///     b = load q    =>   y = permlanex16 x
///                        a = odd row ? y : x
///                        b = odd row ? x : y
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_WMMA_IR_ROWEXCHANGE_H
#define TANDEM_LIB_WMMA_IR_ROWEXCHANGE_H

#include "LoadedTiles.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueHandle.h"
#include <array>

namespace tandem {

struct Step;

/// Writes the code that shares loads. In the TileLoads that it is given, parts
/// 2n and 2n + 1 form a pair: the even rows load the first, and the odd rows
/// the second.
class RowExchange {
public:
  /// Pairs with the same key lie a constant apart, and use one address
  /// register.
  using AddressKey =
      std::tuple<const llvm::SCEV *, const llvm::SCEV *, int64_t>;

  explicit RowExchange(Step &S);

  AddressKey keyOf(const LoadPart &Even, const LoadPart &Odd) const;
  /// The registers that the rows would swap in each block with a WMMA. Empty if
  /// a register has bytes from both rows, or a pair would come after its WMMA.
  llvm::SmallMapVector<llvm::BasicBlock *, unsigned, 2>
  countSwaps(const TileLoads &Loads) const;

  void rewrite(const TileLoads &Loads);
  /// Erases the loads that rewrite() has replaced.
  void finish();

private:
  using TileUse = std::pair<llvm::Use *, const LoadedTile *>;

  bool isAvailableAt(const llvm::Value *V,
                     const llvm::Instruction *Place) const;
  llvm::MapVector<llvm::BasicBlock *, llvm::SmallVector<TileUse>>
  usesByBlock(const TileLoads &Loads) const;
  llvm::Instruction *placeOf(const LoadPart &Even, const LoadPart &Odd) const;
  llvm::Value *isOddRow();
  llvm::Value *addressOfPair(const LoadPart &Even, const LoadPart &Odd);
  llvm::Value *loadPair(const LoadPart &Even, const LoadPart &Odd);
  llvm::Value *swapRows(llvm::Value *Register);

  const llvm::DominatorTree &Dominators;
  const llvm::LoopInfo &Loops;
  llvm::ScalarEvolution &Evolution;
  llvm::IRBuilder<> Builder;
  unsigned WaveSize;
  /// LLVM's own order is computed anew for the whole block after each
  /// insertion. A new address has the position of the instruction after it, and
  /// what is hoisted out of a loop keeps its own, which is later than all
  /// before the loop.
  llvm::DenseMap<const llvm::Instruction *, unsigned> Positions;
  llvm::DenseMap<AddressKey, llvm::Instruction *> Addresses;
  llvm::SmallVector<llvm::WeakTrackingVH> Replaced;
};

} // namespace tandem

#endif // TANDEM_LIB_WMMA_IR_ROWEXCHANGE_H
