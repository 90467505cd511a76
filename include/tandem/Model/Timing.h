//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Issue interval and latency of one instruction, with no neighbours.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MODEL_TIMING_H
#define TANDEM_MODEL_TIMING_H

#include "tandem/Isa/Chip.h"
#include "tandem/Isa/Inst.h"
#include <array>

namespace tandem {

/// Shader clocks. Measured costs are not all whole numbers.
using Cycles = double;

/// What the waves of one SIMD compete for.
enum class Unit : uint8_t {
  None, ///< Waits, delays and other control instructions.
  Valu,
  Trans, ///< Runs beside the VALU, of which it takes one slot per pass.
  Salu,
  ScalarMemory,
  Lds,
  VectorMemory,
};
inline constexpr unsigned NumUnits = 7;

llvm::StringRef describe(Unit U);

/// One figure for each unit.
struct UnitCycles {
  std::array<Cycles, NumUnits> Values{};

  Cycles &operator[](Unit U) { return Values[static_cast<unsigned>(U)]; }
  Cycles operator[](Unit U) const { return Values[static_cast<unsigned>(U)]; }
};

struct Timing {
  /// Cycles until the instruction's unit takes another one.
  unsigned Interval;
  /// Cycles from issue until a dependent instruction can issue.
  unsigned Latency;
  Unit Pipe = Unit::None;
  /// 2 where wave64 issues each half of the wave in turn.
  uint8_t Passes = 1;
};

/// Whether wave64 issues \p Op once rather than for each half of the wave.
bool isOnePass(const Operation &Op, bool IsDpp, const Chip &C);

/// A vector memory access is taken to hit in the first cache. In wave64, a
/// pair costs what its halves would cost one after the other.
Timing timingOf(const Inst &I, const Chip &C, unsigned WaveSize);

} // namespace tandem

#endif // TANDEM_MODEL_TIMING_H
