//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The stretches of code that are scheduled one at a time.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_REGION_H
#define TANDEM_IR_REGION_H

#include "tandem/IR/Program.h"

namespace tandem {

/// Steps of one block between two barriers.
struct Region {
  uint32_t BlockIndex, Begin, End;
  unsigned Weight;
  /// The VGPRs that the region touches and that are live after it.
  std::vector<VgprId> LiveOut;
  /// The number of usable registers that hold a value at its start, and at its
  /// fullest point.
  unsigned EntryPressure, PeakPressure;
  /// The same number before each step, in the order that findRegions() saw.
  std::vector<uint16_t> Pressure;
  ScalarSet ScalarLiveOut;

  llvm::MutableArrayRef<Step> steps(Program &P) const {
    return llvm::MutableArrayRef(P.Blocks[BlockIndex].Steps)
        .slice(Begin, End - Begin);
  }
  llvm::ArrayRef<Step> steps(const Program &P) const {
    return llvm::ArrayRef(P.Blocks[BlockIndex].Steps).slice(Begin, End - Begin);
  }
};

/// The regions of two steps or more, hottest first.
std::vector<Region> findRegions(const Program &P);

/// Whether \p S counts against Program::Usable.
inline bool addsPressure(const Program &P, VgprId S) {
  return S >= MaxVgprs || P.Usable.test(S);
}

unsigned countPairs(llvm::ArrayRef<Step> Steps);

} // namespace tandem

#endif // TANDEM_IR_REGION_H
