//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The VALU instructions that move values between lanes, and the cheapest way
/// to get a given shuffle from them.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REWRITE_SHUFFLES_LANEMOVES_H
#define TANDEM_LIB_REWRITE_SHUFFLES_LANEMOVES_H

#include "tandem/Model/Timing.h"
#include "llvm/IR/IRBuilder.h"

namespace tandem {

/// One bit for each lane of a wave.
using LaneSet = uint64_t;

/// For each lane of a wave, the lane that it reads.
using LaneMap = llvm::SmallVector<uint8_t, 64>;

/// One instruction. Like the LDS crossbar, it gives zero where the lane that it
/// reads is inactive.
struct LaneMove {
  enum KindTy { Stay, Dpp, Dpp8, Permlane, PermlaneX, ReadLane };
  KindTy Kind = Stay;
  /// The DPP control, the packed lane selectors, or the lane to read.
  uint64_t Control = 0;

  /// Nothing for the kinds of DPP that no plan uses.
  std::optional<unsigned> sourceOf(unsigned Lane) const;
};

/// A shuffle as up to three moves of the same value, each of which gives some
/// lanes their result.
class ShufflePlan {
public:
  /// The cheapest plan that follows \p Map in the lanes \p Needed.
  static std::optional<ShufflePlan> find(const LaneMap &Map, LaneSet Needed,
                                         bool MayReadLane);

  /// VALU cycles in wave32, if no move is folded into its user.
  Cycles cycles() const;
  /// Only such a move can be folded.
  bool isOneDpp() const {
    return Layers.size() == 1 && Layers.front().Move.Kind == LaneMove::Dpp;
  }
  llvm::Value *emit(llvm::IRBuilder<> &Builder, llvm::Value *Data) const;

private:
  struct Layer {
    LaneMove Move;
    LaneSet Lanes;
    /// DPP's row and bank masks spare the lanes of the layers below, so no
    /// select is needed.
    bool IsMasked;
  };

  explicit ShufflePlan(unsigned WaveSize) : WaveSize(WaveSize) {}
  /// Returns false if there are \p Lanes but no \p Move for them.
  bool add(std::optional<LaneMove> Move, LaneSet Lanes);

  unsigned WaveSize;
  llvm::SmallVector<Layer, 3> Layers;
};

inline bool hasLane(LaneSet Lanes, unsigned Lane) { return Lanes >> Lane & 1; }

/// The lanes of a wave that pass \p Test.
LaneSet lanesWhere(unsigned WaveSize, llvm::function_ref<bool(unsigned)> Test);

} // namespace tandem

#endif // TANDEM_LIB_REWRITE_SHUFFLES_LANEMOVES_H
