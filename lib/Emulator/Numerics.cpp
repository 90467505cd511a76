//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// 16-bit formats, dot products, division steps and range reduction.
//===----------------------------------------------------------------------===//

#include "tandem/Emulator/Numerics.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>
#include <limits>

using namespace llvm;

namespace tandem::emu {

double fromHalf(uint16_t Bits) {
  uint64_t Sign = uint64_t(Bits >> 15) << 63;
  uint64_t Exponent = Bits >> 10 & 31, Fraction = Bits & 0x3ff;
  if (Exponent == 0)
    return bit_cast<double>(Sign | bit_cast<uint64_t>(Fraction * 0x1p-24));
  Exponent = Exponent == 31 ? 0x7ff : Exponent - 15 + 1023;
  return bit_cast<double>(Sign | Exponent << 52 | Fraction << 42);
}

uint16_t toHalf(double Value, Rounding Mode) {
  constexpr int FractionBits = 10, Bias = 15;
  constexpr uint64_t Infinity = 0x7c00;
  uint64_t Bits = bit_cast<uint64_t>(Value);
  uint16_t Sign = Bits >> 63 << 15;
  if (std::isnan(Value))
    return Infinity | 1 << (FractionBits - 1);
  if (std::isinf(Value) || Value == 0)
    return Sign | (Value == 0 ? 0 : Infinity);

  int Exponent = int(Bits >> 52 & 0x7ff) - 1023 + Bias;
  uint64_t Significand = (Bits & maskTrailingOnes<uint64_t>(52)) | 1ULL << 52;
  int Dropped = std::min(52 - FractionBits + std::max(1 - Exponent, 0), 63);
  uint64_t Rest = Significand & maskTrailingOnes<uint64_t>(Dropped);
  uint64_t Result = (uint64_t(std::max(Exponent - 1, 0)) << FractionBits) +
                    (Significand >> Dropped);
  bool IsAway = Mode == (Sign ? Rounding::Down : Rounding::Up);
  if (Mode == Rounding::NearestEven)
    Result += Rest + (Result & 1) > 1ULL << (Dropped - 1);
  else
    Result += IsAway && Rest != 0;
  bool Overflows = IsAway || Mode == Rounding::NearestEven;
  return Sign | std::min(Result, Overflows ? Infinity : Infinity - 1);
}

namespace {
/// A value, and the exponent at which a dot product aligns it.
struct Term {
  double Value;
  int Exponent;
};
} // namespace

static Term halfTerm(uint16_t Bits) {
  return {fromHalf(Bits), std::max(Bits >> 10 & 31, 1) - 15};
}

static Term floatTerm(uint32_t Bits) {
  int Exponent = Bits >> 23 & 255;
  if (Exponent == 0)
    return {bit_cast<float>(Bits & 0x80000000), -126};
  return {bit_cast<float>(Bits), Exponent - 127};
}

static Term product(Term A, Term B) {
  return {A.Value * B.Value, A.Exponent + B.Exponent};
}

static double powerOfTwo(int Exponent) {
  return bit_cast<double>(uint64_t(Exponent + 1023) << 52);
}

/// The sum of a dot2 step, before it is rounded to the result's format.
static double alignedSum(Term P, Term Q, Term C) {
  double Plain = P.Value + Q.Value + C.Value;
  if (!std::isfinite(Plain))
    return Plain;

  int Exponent = C.Exponent - 2;
  for (Term T : {P, Q})
    if (T.Value != 0)
      Exponent = std::max(Exponent, T.Exponent);
  double PerUnit = powerOfTwo(24 - Exponent);
  int64_t Units = int64_t(P.Value * PerUnit) + int64_t(Q.Value * PerUnit) +
                  int64_t(C.Value * PerUnit) - std::signbit(P.Value) -
                  std::signbit(Q.Value) + 2 * std::signbit(C.Value);
  return double(Units) * powerOfTwo(Exponent - 24);
}

static double sumOfHalfProducts(uint32_t A, uint32_t B, Term Accumulator) {
  return alignedSum(product(halfTerm(A), halfTerm(B)),
                    product(halfTerm(A >> 16), halfTerm(B >> 16)), Accumulator);
}

/// Rounds to f32. What would be subnormal becomes +0.
static uint32_t toFlushedFloat(double Sum) {
  if (std::isnan(Sum))
    return CanonicalNan;
  return std::abs(Sum) < 0x1p-126 - 0x1p-151 ? 0
                                             : bit_cast<uint32_t>(float(Sum));
}

uint32_t dot2Half(uint32_t A, uint32_t B, uint32_t Accumulator) {
  return toFlushedFloat(sumOfHalfProducts(A, B, floatTerm(Accumulator)));
}

uint32_t dot2Bfloat(uint32_t A, uint32_t B, uint32_t Accumulator) {
  return toFlushedFloat(
      alignedSum(product(floatTerm(A << 16), floatTerm(B << 16)),
                 product(floatTerm(A & 0xffff0000), floatTerm(B & 0xffff0000)),
                 floatTerm(Accumulator)));
}

uint16_t dot2HalfToHalf(uint32_t A, uint32_t B, uint16_t Accumulator) {
  constexpr uint16_t NegativeZero = 0x8000;
  uint16_t Sum = toHalf(sumOfHalfProducts(A, B, halfTerm(Accumulator)));
  return Sum == NegativeZero ? 0 : Sum;
}

uint16_t dot2BfloatToBfloat(uint32_t A, uint32_t B, uint16_t Accumulator) {
  return dot2Bfloat(A, B, uint32_t(Accumulator) << 16) >> 16;
}

int64_t dotInteger(uint32_t A, uint32_t B, unsigned Bits, unsigned Signs) {
  auto Field = [Bits](uint32_t Word, bool IsSigned) -> int64_t {
    return IsSigned ? SignExtend64(Word, Bits) : Word & ((1 << Bits) - 1);
  };
  int64_t Sum = 0;
  for (unsigned Shift = 0; Shift < 32; Shift += Bits)
    Sum += Field(A >> Shift, Signs & 1) * Field(B >> Shift, Signs & 2);
  return Sum;
}

static int exponentField(float X) { return bit_cast<uint32_t>(X) >> 23 & 255; }
static int exponentField(double X) {
  return bit_cast<uint64_t>(X) >> 52 & 0x7ff;
}

namespace {
template <class T> struct Division {
  static constexpr bool IsFloat = sizeof(T) == 4;
  static constexpr int Scale = IsFloat ? 64 : 128;
  static constexpr int HugeQuotient = IsFloat ? 96 : 768;
  static constexpr int TinyNumerator = IsFloat ? 23 : 53;
  static constexpr int Underflow = IsFloat ? -150 : -1075;
};
} // namespace

template <class T> static bool isTiny(T X) {
  return std::abs(X) < std::numeric_limits<T>::min();
}

template <class T>
WithFlag<T> divisionScale(T Value, T Denominator, T Numerator) {
  using D = Division<T>;
  T Larger = std::ldexp(Value, D::Scale),
    Smaller = std::ldexp(Value, -D::Scale);
  if (Numerator == 0 || Denominator == 0)
    return {std::numeric_limits<T>::quiet_NaN(), false};
  if (exponentField(Numerator) - exponentField(Denominator) >= D::HugeQuotient)
    return {Value == Denominator ? Larger : Value, true};
  if (isTiny(Denominator))
    return {Larger, false};
  bool HasTinyQuotient = isTiny(Numerator / Denominator);
  if (isTiny(1 / Denominator))
    return {!HasTinyQuotient || Value == Denominator ? Smaller : Value,
            HasTinyQuotient};
  if (HasTinyQuotient)
    return {Value == Numerator ? Larger : Value, true};
  return {exponentField(Numerator) <= D::TinyNumerator ? Larger : Value, false};
}

template <class T> T divisionFma(T A, T B, T C, bool WasScaled) {
  if (!WasScaled)
    return std::fma(A, B, C);
  // Rounding to odd in a wider format leaves one rounding, after the scaling.
  bool Lost;
  auto Widen = [&Lost](T X) {
    APFloat Wide(X);
    Wide.convert(APFloat::IEEEquad(), RoundingMode::TowardZero, &Lost);
    return Wide;
  };
  APFloat Sum = Widen(A);
  if (Sum.fusedMultiplyAdd(Widen(B), Widen(C), RoundingMode::TowardZero) &
      APFloat::opInexact)
    Sum = APFloat(APFloat::IEEEquad(), Sum.bitcastToAPInt() | 1);
  int Scale = std::abs(C) >= 2 ? Division<T>::Scale : -Division<T>::Scale;
  Sum = scalbn(Sum, Scale, RoundingMode::TowardZero);
  Sum.convert(APFloat(C).getSemantics(), RoundingMode::NearestTiesToEven,
              &Lost);
  return T(Sum.convertToDouble());
}

template <class T> T divisionFixup(T Quotient, T Denominator, T Numerator) {
  if (!std::isfinite(Numerator) || !std::isfinite(Denominator) ||
      Numerator == 0 || Denominator == 0)
    return Numerator / Denominator;
  T Size = std::abs(Quotient);
  if (exponentField(Numerator) - exponentField(Denominator) <
      Division<T>::Underflow)
    Size = 0;
  else if (!std::isfinite(Quotient))
    Size = std::numeric_limits<T>::infinity();
  return std::signbit(Numerator) != std::signbit(Denominator) ? -Size : Size;
}

template WithFlag<float> divisionScale(float, float, float);
template WithFlag<double> divisionScale(double, double, double);
template float divisionFma(float, float, float, bool);
template double divisionFma(double, double, double, bool);
template float divisionFixup(float, float, float);
template double divisionFixup(double, double, double);

double twoOverPiSegment(double X, unsigned Segment) {
  static constexpr uint64_t Fraction[] = {
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
      0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c,
      0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
      0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
      0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08,
      0x56033046fc7b6bab};
  constexpr int StoredBits = 1201;
  int Exponent = exponentField(X);
  int First = int(Segment & 31) * 53 + std::max(Exponent - 1077, 0);
  uint64_t Bits = 0;
  for (int I = First; I < First + 53; ++I)
    Bits =
        Bits << 1 | (I < StoredBits && Fraction[I / 64] >> (63 - I % 64) & 1);
  return std::ldexp(double(Bits), (Exponent >= 1968 ? 128 : 0) - 53 - First);
}

double sinTurns(double Turns) {
  if (Turns == 0)
    return Turns;
  double Reduced = Turns - std::round(Turns);
  if (std::abs(Reduced) == 0.5)
    return 0;
  return std::sin(2 * numbers::pi * Reduced);
}

double cosTurns(double Turns) {
  return sinTurns(0.25 - std::abs(Turns - std::round(Turns)));
}

} // namespace tandem::emu
