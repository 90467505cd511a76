//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// VALU instructions on floating-point values. Transcendentals are computed in
/// double precision, which is within the hardware's documented error but not
/// bit-identical to it.
//===----------------------------------------------------------------------===//

#include "Bits.h"
#include "VectorAlu.h"
#include <cmath>

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

/// The host type that holds a value of type F.
template <class F>
using Host = std::conditional_t<std::is_same_v<F, float>, float, double>;

static bool isSignaling(float X) {
  return std::isnan(X) && !(bit_cast<U32>(X) >> 22 & 1);
}
static bool isSignaling(double X) {
  return std::isnan(X) && !(bit_cast<U64>(X) >> 51 & 1);
}

/// A quiet NaN loses to a number, a signaling one wins, and -0 is below +0.
template <class F> static F pick(F First, F Second, bool Larger) {
  Host<F> A = First, B = Second;
  if (std::isunordered(A, B))
    return isSignaling(A) || isSignaling(B) ? NAN : std::isnan(A) ? B : A;
  bool IsBelow = A == B ? std::signbit(A) : A < B;
  return IsBelow != Larger ? A : B;
}
template <class F> static F minimum(F A, F B) { return pick(A, B, false); }
template <class F> static F maximum(F A, F B) { return pick(A, B, true); }

template <class F> static F median(F A, F B, F C) {
  if (std::isnan(Host<F>(A)) || std::isunordered(Host<F>(B), Host<F>(C)))
    return minimum(minimum(A, B), C);
  return maximum(minimum(A, B), minimum(maximum(A, B), C));
}

template <class F>
static void addSelections(InstructionTable &T, StringRef Ty) {
  auto Add = [&](StringRef Name, Definition Row) {
    T.add(Name + Ty, std::move(Row)).with(Definition::Selects);
  };
  Add("v_min_", perLane([](F A, F B) { return minimum(A, B); }));
  Add("v_max_", perLane([](F A, F B) { return maximum(A, B); }));
  if constexpr (!std::is_same_v<F, double>) {
    Add("v_min3_",
        perLane([](F A, F B, F C) { return minimum(minimum(A, B), C); }));
    Add("v_max3_",
        perLane([](F A, F B, F C) { return maximum(maximum(A, B), C); }));
    Add("v_minmax_",
        perLane([](F A, F B, F C) { return maximum(minimum(A, B), C); }));
    Add("v_maxmin_",
        perLane([](F A, F B, F C) { return minimum(maximum(A, B), C); }));
    Add("v_med3_", perLane([](F A, F B, F C) { return median(A, B, C); }));
  }
}

/// \p BelowOne is the largest value of the type that is less than one.
template <class H> static H fraction(H X, H BelowOne) {
  H Fraction = X - std::floor(X);
  return Fraction > BelowOne ? BelowOne : Fraction;
}

template <class F>
static void addArithmetic(InstructionTable &T, StringRef Ty) {
  using H = Host<F>;
  constexpr bool IsHalf = std::is_same_v<F, Float16>;
  using Exponent = std::conditional_t<IsHalf, I16, I32>;
  T.add("v_add_" + Ty, perLane([](F A, F B) -> F { return A + B; }));
  T.add("v_sub_" + Ty, perLane([](F A, F B) -> F { return A - B; }));
  T.add("v_subrev_" + Ty, perLane([](F A, F B) -> F { return B - A; }));
  T.add("v_mul_" + Ty, perLane([](F A, F B) -> F { return A * B; }));
  T.add("v_fma_" + Ty,
        perLane([](F A, F B, F C) -> F { return std::fma(H(A), H(B), H(C)); }));
  T.add("v_floor_" + Ty, perLane([](F A) -> F { return std::floor(H(A)); }));
  T.add("v_ceil_" + Ty, perLane([](F A) -> F { return std::ceil(H(A)); }));
  T.add("v_trunc_" + Ty, perLane([](F A) -> F { return std::trunc(H(A)); }));
  T.add("v_rndne_" + Ty, perLane([](F A) -> F { return std::rint(H(A)); }))
      .with(Definition::IgnoresRounding);
  T.add("v_fract_" + Ty, perLane([](F A) -> F {
          H Step = IsHalf ? 0x1p-11 : std::numeric_limits<H>::epsilon() / 2;
          return fraction<H>(A, 1 - Step);
        }));
  T.add("v_ldexp_" + Ty, perLane([](F A, Exponent N) -> F {
          return std::ldexp(H(A), IsHalf ? std::clamp<int>(N, -99, 99) : N);
        }));
  T.add("v_frexp_mant_" + Ty, perLane([](F A) -> F {
          int Unused;
          return std::frexp(H(A), &Unused);
        }));
  T.add((IsHalf ? "v_frexp_exp_i16_" : "v_frexp_exp_i32_") + Ty,
        perLane([](F A) -> Exponent {
          int N;
          return std::isfinite(std::frexp(H(A), &N)) ? N : 0;
        }));
  T.add("v_div_fixup_" + Ty,
        perLane([](F Q, F D, F N) -> F { return divisionFixup<H>(Q, D, N); }));
  if constexpr (!IsHalf) {
    T.add("v_div_scale_" + Ty,
          perLane([](F X, F D, F N) { return divisionScale(X, D, N); }));
    T.add("v_div_fmas_" + Ty, perLane([](F A, F B, F C, bool WasScaled) {
            return divisionFma(A, B, C, WasScaled);
          }))
        .with(Definition::KeepsDenormalInputs);
  }
}

template <class F>
static void addTranscendentals(InstructionTable &T, StringRef Ty) {
  auto Add = [&](StringRef Name, Definition Row, bool FlushesF32 = true) {
    bool Flushes = FlushesF32 && std::is_same_v<F, float>;
    T.add(Name + Ty, std::move(Row))
        .with(Definition::IgnoresRounding |
              (Flushes ? Definition::Flushes : 0));
  };
  Add("v_rcp_", perLane([](F A) -> F { return 1 / A; }));
  Add("v_sqrt_", perLane([](F A) -> F { return std::sqrt(Host<F>(A)); }));
  Add("v_rsq_", perLane([](F A) -> F { return 1 / std::sqrt(double(A)); }));
  if constexpr (!std::is_same_v<F, double>) {
    Add("v_exp_", perLane([](F A) -> F { return std::exp2(double(A)); }));
    Add("v_log_", perLane([](F A) -> F { return std::log2(double(A)); }));
    Add("v_sin_", perLane([](F A) -> F { return sinTurns(A); }), false);
    Add("v_cos_", perLane([](F A) -> F { return cosTurns(A); }), false);
  }
}

/// The bit of v_cmp_class's mask for a value with these bits.
template <class U> static unsigned classOf(U Bits) {
  constexpr unsigned FractionBits = sizeof(U) == 2   ? 10
                                    : sizeof(U) == 4 ? 23
                                                     : 52;
  constexpr U Normal = U(1) << FractionBits, Sign = U(1) << (BitsIn<U> - 1);
  constexpr U Infinity = Sign - Normal;
  U Size = Bits & (Sign - 1);
  if (Size > Infinity)
    return Size >> (FractionBits - 1) & 1;
  unsigned Rank = (Size > 0) + (Size >= Normal) + (Size == Infinity);
  return Bits & Sign ? 5 - Rank : 6 + Rank;
}

template <class F, class U>
static void addCompares(InstructionTable &T, StringRef Ty) {
  static constexpr StringLiteral Names[] = {
      "f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
      "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "t"};
  for (auto [Relations, Name] : enumerate(Names))
    addCompare(T, Name + "_" + Ty, compareRow<F>(), Relations);
  using Mask = std::conditional_t<sizeof(U) == 2, U16, U32>;
  Definition Class = perLane([](U Bits, Mask Classes) -> bool {
    return Classes >> classOf(Bits) & 1;
  });
  Class.Sources[0] = TypeOf<F>;
  addCompare(T, "class_" + Ty, Class.with(Definition::KeepsDenormalInputs), 0);
}

/// Truncates and saturates. NaN gives zero.
template <class N> static N toInteger(double X) {
  using Limits = std::numeric_limits<N>;
  return std::isnan(X) ? 0
                       : N(std::clamp<double>(X, Limits::min(), Limits::max()));
}

template <class N> static N toNormalized(double X) {
  double Lowest = std::is_signed_v<N> ? -1 : 0;
  return toInteger<N>(
      std::rint(std::clamp(X, Lowest, 1.0) * std::numeric_limits<N>::max()));
}

template <class To, class From> static Definition conversion() {
  return perLane([](From X) -> To {
    if constexpr (std::is_integral_v<To>)
      return toInteger<To>(X);
    else
      return To(double(X));
  });
}

static void addConversions(InstructionTable &T) {
  T.add("v_cvt_f32_i32", conversion<float, I32>());
  T.add("v_cvt_f32_u32", conversion<float, U32>());
  T.add("v_cvt_f64_i32", conversion<double, I32>());
  T.add("v_cvt_f64_u32", conversion<double, U32>());
  T.add("v_cvt_f16_i16", conversion<Float16, I16>());
  T.add("v_cvt_f16_u16", conversion<Float16, U16>());
  T.add("v_cvt_i32_f32", conversion<I32, float>());
  T.add("v_cvt_u32_f32", conversion<U32, float>());
  T.add("v_cvt_i32_f64", conversion<I32, double>());
  T.add("v_cvt_u32_f64", conversion<U32, double>());
  T.add("v_cvt_i16_f16", conversion<I16, Float16>());
  T.add("v_cvt_u16_f16", conversion<U16, Float16>());
  T.add("v_cvt_f32_f16", conversion<float, Float16>());
  T.add("v_cvt_f16_f32", conversion<Float16, float>());
  T.add("v_cvt_f32_f64", conversion<float, double>());
  T.add("v_cvt_f64_f32", conversion<double, float>());
  T.add("v_cvt_floor_i32_f32",
        perLane([](float X) { return toInteger<I32>(std::floor(X)); }));
  T.add("v_cvt_nearest_i32_f32",
        perLane([](float X) { return toInteger<I32>(std::floor(X + 0.5)); }));
  T.add("v_cvt_off_f32_i4",
        perLane([](I32 X) { return extractField(X, 0, 4) * 0.0625f; }));
  for (unsigned Byte = 0; Byte < 4; ++Byte)
    T.add("v_cvt_f32_ubyte" + Twine(Byte), perLane([](U32 X, RowParam At) {
            return float(X >> At.Value & 0xff);
          }))
        .Param = 8 * Byte;
}

template <class N> static void addPacking(InstructionTable &T, StringRef Ty) {
  T.add("v_cvt_norm_" + Ty + "_f16",
        perLane([](Float16 X) { return toNormalized<N>(X); }));
  T.add("v_cvt_pk_norm_" + Ty + "_f16", perLane([](Float16 A, Float16 B) {
          return packHalves(toNormalized<N>(A), toNormalized<N>(B));
        }));
  T.add("v_cvt_pk_norm_" + Ty + "_f32", perLane([](float A, float B) {
          return packHalves(toNormalized<N>(A), toNormalized<N>(B));
        }));
  T.add("v_cvt_pk_" + Ty + "_f32", perLane([](float A, float B) {
          return packHalves(toInteger<N>(A), toInteger<N>(B));
        }));
}

static void addOtherPacking(InstructionTable &T) {
  T.add("v_cvt_pk_rtz_f16_f32", perLane([](float A, float B) {
          return packHalves(toHalf(A, Rounding::TowardZero),
                            toHalf(B, Rounding::TowardZero));
        }));
  T.add("v_cvt_pk_u8_f32", perLane([](float X, U32 Byte, U32 Into) {
          unsigned At = Byte % 4 * 8;
          return (Into & ~(0xffu << At)) | U32(toInteger<uint8_t>(std::rint(X)))
                                               << At;
        }));
  T.add("v_pack_b32_f16",
        perLane([](U16 A, U16 B) { return packHalves(A, B); }))
      .Sources = {ArgType::F16, ArgType::F16};
}

namespace {
/// Where a direction meets the unit cube.
struct CubePoint {
  float Face, S, T, Major;
};
} // namespace

static CubePoint cubePoint(float X, float Y, float Z) {
  if (std::abs(Z) >= std::abs(X) && std::abs(Z) >= std::abs(Y))
    return {Z < 0 ? 5.0f : 4.0f, Z < 0 ? -X : X, -Y, 2 * Z};
  if (std::abs(Y) >= std::abs(X))
    return {Y < 0 ? 3.0f : 2.0f, X, Y < 0 ? -Z : Z, 2 * Y};
  return {X < 0 ? 1.0f : 0.0f, X < 0 ? Z : -Z, -Y, 2 * X};
}

template <float CubePoint::*Field> static Definition cubeRow() {
  return perLane(
      [](float X, float Y, float Z) { return cubePoint(X, Y, Z).*Field; });
}

static void addGraphicsOps(InstructionTable &T) {
  T.add("v_mul_dx9_zero_f32",
        perLane([](float A, float B) { return A == 0 || B == 0 ? 0 : A * B; }));
  T.add("v_fma_dx9_zero_f32", perLane([](float A, float B, float C) {
          return A == 0 || B == 0 ? C : std::fma(A, B, C);
        }));
  T.add("v_cubeid_f32", cubeRow<&CubePoint::Face>());
  T.add("v_cubesc_f32", cubeRow<&CubePoint::S>());
  T.add("v_cubetc_f32", cubeRow<&CubePoint::T>());
  T.add("v_cubema_f32", cubeRow<&CubePoint::Major>());
}

#if defined(__x86_64__) && !defined(__FMA__)
/// Baseline x86-64 calls the C library for each lane of the commonest
/// instruction of all.
__attribute__((target("avx2,fma"))) static void fmaInHardware(Lanes &L) {
  const U32 *A = L.Low[0], *B = L.Low[1], *C = L.Low[2];
  U32 *__restrict Out = L.Out;
  for (unsigned I = 0; I < BatchSize; ++I)
    Out[I] = bit_cast<U32>(__builtin_fmaf(
        bit_cast<float>(A[I]), bit_cast<float>(B[I]), bit_cast<float>(C[I])));
}

static void useHostFma(InstructionTable &T) {
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    T.alias("v_fma_f32", "v_fma_f32").Vector = fmaInHardware;
}
#else
static void useHostFma(InstructionTable &) {}
#endif

template <class F, class U>
static void addFormat(InstructionTable &T, StringRef Ty) {
  addArithmetic<F>(T, Ty);
  addSelections<F>(T, Ty);
  addTranscendentals<F>(T, Ty);
  addCompares<F, U>(T, Ty);
}

void emu::addFloatOps(InstructionTable &T) {
  addFormat<Float16, U16>(T, "f16");
  addFormat<float, U32>(T, "f32");
  addFormat<double, U64>(T, "f64");
  addConversions(T);
  addPacking<I16>(T, "i16");
  addPacking<U16>(T, "u16");
  addOtherPacking(T);
  addGraphicsOps(T);
  T.add("v_trig_preop_f64", perLane([](double X, U32 Segment) {
          return twoOverPiSegment(X, Segment);
        }));
  T.alias("v_rcp_iflag_f32", "v_rcp_f32");
  useHostFma(T);
  for (StringRef Ty : {"f16", "f32", "dx9_zero_f32"}) {
    T.alias("v_fmac_" + Ty, "v_fma_" + Ty).with(Definition::Accumulates);
    // The constant is decoded in its place among the operands.
    T.alias("v_fmaak_" + Ty, "v_fma_" + Ty);
    T.alias("v_fmamk_" + Ty, "v_fma_" + Ty);
  }
}
