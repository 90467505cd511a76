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
  Cycles Interval;
  /// Cycles from issue until a dependent instruction can issue.
  unsigned Latency;
  Unit Pipe = Unit::None;
  /// 2 where wave64 issues each half of the wave in turn.
  uint8_t Passes = 1;
};

/// What the addresses of an LDS or vector memory instruction cost.
struct AccessShape {
  /// For 32 lanes: passes through the LDS banks, or cache lines. 0 stands for
  /// consecutive addresses.
  uint8_t Passes = 0;
  /// No lane is on, so the hardware skips it.
  bool IsEmpty = false;
  /// The latency beyond that of the first cache.
  uint16_t MissCycles = 0;
};

/// Whether wave64 issues \p Op once rather than for each half of the wave.
bool isOnePass(const Operation &Op, bool IsDpp, const Chip &C);

/// In wave64, a pair costs what its halves would cost one after the other.
/// \p IsCuMode says that each workgroup stays on one CU.
Timing timingOf(const Inst &I, const Chip &C, unsigned WaveSize,
                AccessShape Access = {}, bool IsCuMode = false);

} // namespace tandem

#endif // TANDEM_MODEL_TIMING_H
