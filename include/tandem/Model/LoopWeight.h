//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// How often code runs, where nothing is known but its loop depth.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MODEL_LOOPWEIGHT_H
#define TANDEM_MODEL_LOOPWEIGHT_H

#include <algorithm>
#include <cmath>

namespace tandem {

inline constexpr unsigned DefaultTripCount = 8;
/// Deeper loops count as running once, or they would outweigh all other code.
inline constexpr unsigned MaxWeightedDepth = 3;

inline double loopWeight(unsigned Depth, double TripCount = DefaultTripCount) {
  return std::pow(TripCount, std::min(Depth, MaxWeightedDepth));
}

} // namespace tandem

#endif // TANDEM_MODEL_LOOPWEIGHT_H
