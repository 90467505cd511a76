//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Turns a function of one lane's values into a VALU instruction. The types of
/// its parameters say how the operands are read: modifiers, halves, DPP,
/// denormals and EXEC are handled here, once.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_EMULATOR_VECTORALU_H
#define TANDEM_LIB_EMULATOR_VECTORALU_H

#include "InstructionTable.h"
#include <limits>
#include <type_traits>

namespace tandem::emu {

/// A wave64 instruction is computed in two batches.
inline constexpr unsigned BatchSize = 32;

/// The operands and results of one batch.
struct Lanes {
  const uint32_t *Low[3], *High[3];
  uint32_t MaskIn;
  uint32_t Out[BatchSize], OutHigh[BatchSize];
  uint32_t MaskOut;
  /// The lanes whose results are written.
  uint32_t Active;
  unsigned FirstLane;
  /// The row's Param, or else the action's first immediate.
  uint32_t Param;
  bool Clamp;
  Rounding HalfRounding;
  uint32_t Staging[3][2][BatchSize];
};

/// An f16 value. It is held as a double, and rounded once as a result.
struct Float16 {
  double Value;
  Float16(double Value) : Value(Value) {}
  operator double() const { return Value; }
};

/// An exact result, which wraps or, under `clamp`, saturates to T.
template <class T> struct Exact {
  int64_t Value;
  Exact(int64_t Value) : Value(Value) {}
};

/// Parameters of these types take no operand.
struct LaneNumber {
  unsigned Value;
};
struct RowParam {
  uint32_t Value;
};
struct ClampBit {
  bool Value;
};

template <class T> inline constexpr ArgType TypeOf = ArgType::None;
template <> inline constexpr ArgType TypeOf<bool> = ArgType::Mask;
template <> inline constexpr ArgType TypeOf<uint16_t> = ArgType::B16;
template <> inline constexpr ArgType TypeOf<int16_t> = ArgType::B16;
template <> inline constexpr ArgType TypeOf<Float16> = ArgType::F16;
template <> inline constexpr ArgType TypeOf<uint32_t> = ArgType::B32;
template <> inline constexpr ArgType TypeOf<int32_t> = ArgType::B32;
template <> inline constexpr ArgType TypeOf<float> = ArgType::F32;
template <> inline constexpr ArgType TypeOf<uint64_t> = ArgType::B64;
template <> inline constexpr ArgType TypeOf<int64_t> = ArgType::I64;
template <> inline constexpr ArgType TypeOf<double> = ArgType::F64;
template <class T> inline constexpr ArgType TypeOf<Exact<T>> = TypeOf<T>;
template <class T> inline constexpr ArgType TypeOf<WithFlag<T>> = TypeOf<T>;

template <class T> inline constexpr unsigned FlagsOf = 0;
template <> inline constexpr unsigned FlagsOf<ClampBit> = Definition::Saturates;
template <class T>
inline constexpr unsigned FlagsOf<Exact<T>> = Definition::Saturates;
template <class T>
inline constexpr unsigned FlagsOf<WithFlag<T>> =
    Definition::WritesMask | FlagsOf<T>;

template <class T> T getLane(const Lanes &L, unsigned Source, unsigned Lane) {
  if constexpr (std::is_same_v<T, LaneNumber>)
    return {L.FirstLane + Lane};
  else if constexpr (std::is_same_v<T, RowParam>)
    return {L.Param};
  else if constexpr (std::is_same_v<T, ClampBit>)
    return {L.Clamp};
  else if constexpr (std::is_same_v<T, bool>)
    return L.MaskIn >> Lane & 1;
  else if constexpr (std::is_same_v<T, Float16>)
    return fromHalf(L.Low[Source][Lane]);
  else if constexpr (sizeof(T) == 8)
    return llvm::bit_cast<T>(uint64_t(L.High[Source][Lane]) << 32 |
                             L.Low[Source][Lane]);
  else if constexpr (sizeof(T) == 4)
    return llvm::bit_cast<T>(L.Low[Source][Lane]);
  else
    return T(L.Low[Source][Lane]);
}

template <class T> void setLane(Lanes &L, unsigned Lane, T Value) {
  if constexpr (std::is_same_v<T, bool>) {
    L.MaskOut |= uint32_t(Value) << Lane;
  } else if constexpr (std::is_same_v<T, Float16>) {
    L.Out[Lane] = toHalf(Value, L.HalfRounding);
  } else if constexpr (sizeof(T) == 8) {
    L.Out[Lane] = llvm::bit_cast<uint64_t>(Value);
    L.OutHigh[Lane] = llvm::bit_cast<uint64_t>(Value) >> 32;
  } else if constexpr (sizeof(T) == 4) {
    L.Out[Lane] = llvm::bit_cast<uint32_t>(Value);
  } else {
    L.Out[Lane] = uint16_t(Value);
  }
}

template <class T> T saturate(int64_t Value) {
  return T(std::clamp<int64_t>(Value, std::numeric_limits<T>::min(),
                               std::numeric_limits<T>::max()));
}

template <class T> void setLane(Lanes &L, unsigned Lane, Exact<T> Result) {
  setLane(L, Lane, L.Clamp ? saturate<T>(Result.Value) : T(Result.Value));
}

template <class T> void setLane(Lanes &L, unsigned Lane, WithFlag<T> Result) {
  setLane(L, Lane, Result.Value);
  setLane(L, Lane, Result.Flag);
}

bool bindVector(Action &A, const DecodedOperation &S);
void runVector(WaveState &W, const Action &A);
void runPair(WaveState &W, const Action &X);

/// Computes the batch at \p FirstLane from \p Sources, and writes nothing.
void computeBatch(WaveState &W, const Action &A, llvm::ArrayRef<Arg> Sources,
                  unsigned FirstLane, Lanes &L);
void writeBatch(WaveState &W, const Arg &Dst, const Lanes &L);

Definition makeVectorRow(void (*Compute)(Lanes &), ArgType Result,
                         llvm::ArrayRef<ArgType> Parameters, unsigned Flags);

template <class Fn, class R, class... Ts, size_t... Is>
Definition makeVectorRow(Fn Function, R (Fn::*)(Ts...) const,
                         std::index_sequence<Is...>) {
  // Each lambda has its own type, so this keeps the call visible to inlining.
  static const Fn Body = Function;
  auto Compute = [](Lanes &L) {
    for (unsigned Lane = 0; Lane < BatchSize; ++Lane)
      setLane(L, Lane, Body(getLane<Ts>(L, Is, Lane)...));
  };
  return makeVectorRow(Compute, TypeOf<R>, {TypeOf<Ts>...},
                       (FlagsOf<R> | ... | FlagsOf<Ts>));
}

template <class Fn, class R, class... Ts>
constexpr auto parameterIndices(R (Fn::*)(Ts...) const) {
  return std::index_sequence_for<Ts...>();
}

/// The row that applies a lambda without captures to each lane.
template <class Fn> Definition perLane(Fn Function) {
  return makeVectorRow(Function, &Fn::operator(),
                       parameterIndices(&Fn::operator()));
}

/// A compare holds for the relations whose bits its Param has.
enum Relation : uint32_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

template <class T> Definition compareRow() {
  return perLane([](T A, T B, RowParam Holds) -> bool {
    return Holds.Value & (A < B    ? Less
                          : A == B ? Equal
                          : A > B  ? Greater
                                   : Unordered);
  });
}

/// Adds v_cmp_NAME and v_cmpx_NAME.
void addCompare(InstructionTable &T, const llvm::Twine &Name, Definition Row,
                uint32_t Param);

} // namespace tandem::emu

#endif // TANDEM_LIB_EMULATOR_VECTORALU_H
