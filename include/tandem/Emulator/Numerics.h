//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Floating-point arithmetic that the host does not have.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_EMULATOR_NUMERICS_H
#define TANDEM_EMULATOR_NUMERICS_H

#include "llvm/ADT/bit.h"
#include <cstdint>

namespace tandem::emu {

/// As encoded in the MODE register.
enum class Rounding : uint8_t { NearestEven, Up, Down, TowardZero };

inline constexpr uint32_t CanonicalNan = 0x7fc00000;

double fromHalf(uint16_t Bits);
uint16_t toHalf(double Value, Rounding Mode = Rounding::NearestEven);

/// One step of a dot product or WMMA with an f32 accumulator: A and B each
/// hold two 16-bit values. This is not IEEE arithmetic: the three terms are
/// truncated to 24 bits below the largest, with a bias by sign, before the sum
/// is rounded. Measured on gfx1151 by hellas-ai/rdna3_wmma.
uint32_t dot2Half(uint32_t A, uint32_t B, uint32_t Accumulator);
uint32_t dot2Bfloat(uint32_t A, uint32_t B, uint32_t Accumulator);
/// The same with a 16-bit accumulator and result. f16 rounds the aligned sum
/// once, to nearest even, and bf16 truncates the f32 result. Source: AMD's
/// simulator rocjitsu, which is fitted to gfx1100.
uint16_t dot2HalfToHalf(uint32_t A, uint32_t B, uint16_t Accumulator);
uint16_t dot2BfloatToBfloat(uint32_t A, uint32_t B, uint16_t Accumulator);

/// The sum of products of the \p Bits wide fields of A and B. Bits 0 and 1 of
/// \p Signs mark A and B as signed.
int64_t dotInteger(uint32_t A, uint32_t B, unsigned Bits, unsigned Signs);

template <class T> struct WithFlag {
  T Value;
  bool Flag;
};

/// The three steps around the Newton iterations of a division, for float and
/// double.
template <class T>
WithFlag<T> divisionScale(T Value, T Denominator, T Numerator);
template <class T> T divisionFma(T A, T B, T C, bool WasScaled);
template <class T> T divisionFixup(T Quotient, T Denominator, T Numerator);

/// The 53 bits of 2/pi that step \p Segment of a range reduction of X needs.
double twoOverPiSegment(double X, unsigned Segment);

/// Sine and cosine of an angle in turns, exact at multiples of a quarter.
double sinTurns(double Turns);
double cosTurns(double Turns);

} // namespace tandem::emu

#endif // TANDEM_EMULATOR_NUMERICS_H
