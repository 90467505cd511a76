//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Constant propagation for one wave, lane by lane. It follows the integer
/// arithmetic that makes addresses and branch conditions. As the work-item and
/// the workgroup are given, an address need not be linear in them.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_VALUES_H
#define TANDEM_LIB_ANALYSIS_VALUES_H

#include "tandem/Object/CodeObject.h"
#include "llvm/ADT/DenseMap.h"
#include <unordered_map>

namespace tandem {

/// What a value rests on. A result rests on the weakest of its sources.
enum class Basis : uint8_t {
  Exact,
  /// An argument that the user did not state.
  Guessed,
  /// Loaded data, for which a random number stands in.
  Loaded,
  /// There is no value.
  Unknown,
};

/// An argument that is not stated is taken to be a large, round size.
inline constexpr uint32_t GuessedArgument = 4096;
/// A loaded dword is taken to be an index of this many bits.
inline constexpr unsigned LoadedIndexBits = 22;

/// An SGPR. As a lane mask, it can be decided for some lanes only.
struct Scalar {
  uint32_t Bits = 0, Undecided = ~0u;
  Basis From = Basis::Unknown;
  /// For the mask of an `else`: the Bits and Undecided of EXEC before the `if`.
  std::optional<std::pair<uint32_t, uint32_t>> Outer = std::nullopt;

  static Scalar of(uint32_t Bits, Basis From) {
    return {Bits, From == Basis::Exact ? 0 : ~0u, From};
  }
  static Scalar exact(uint32_t Bits) { return of(Bits, Basis::Exact); }
  uint32_t surelySet() const { return Bits & ~Undecided; }
  uint32_t maybeSet() const { return Bits | Undecided; }
};

struct Vector {
  std::array<uint32_t, 64> Lanes = {};
  Basis From = Basis::Unknown;
};

using LaneValues = std::array<uint64_t, 64>;

/// Where an LDS or vector memory instruction goes.
struct Addresses {
  LaneValues Lanes;
  uint64_t Active = 0;
  Basis From = Basis::Unknown;
  bool IsScratch = false;
};

/// The first source minus the second, in a compare of exact values.
struct CompareSample {
  /// In the first and the last active lane.
  std::array<int32_t, 2> Difference;
  bool IsEquality;
};

/// The offsets and modifiers of a function's instructions, each decoded when it
/// is first needed.
class Operations {
public:
  Operations(const CodeObject &Object, const DecodedFunction &F)
      : F(F), Object(Object) {}

  /// It has no Args if it cannot be decoded.
  const DecodedOperation &operator[](const DecodedInst &I);

  const DecodedFunction &F;

private:
  const CodeObject &Object;
  std::unordered_map<const DecodedInst *, DecodedOperation> Known;
};

struct Rule;

class WaveValues {
public:
  /// All registers start unknown, and all lanes on.
  explicit WaveValues(Operations &Decoded);

  /// \p Constants are the dwords of memory that are known, by address.
  void start(uint64_t Lanes, const llvm::DenseMap<uint64_t, Scalar> *Constants);

  /// Afterwards, Access or Compared is set if \p I is of that kind.
  void execute(const DecodedInst &I);
  /// Changes only SGPRs, which become unknown if \p I is no SALU instruction.
  void executeScalarPart(const DecodedInst &I);

  /// Whether the conditional branch \p I jumps, if the values decide that.
  std::optional<bool> jumps(const DecodedInst &I) const;
  /// Whether that decision rests on exact values alone.
  bool isExact(const DecodedInst &Branch) const;

  /// The lanes that are on, or may be.
  uint64_t active() const;

  std::array<Scalar, sreg::Count> Sgprs;
  std::vector<Vector> Vgprs;
  Addresses Access;
  std::optional<CompareSample> Compared;

private:
  /// A source in all lanes, with the basis of its low dword and of all of it.
  struct Source {
    LaneValues Lanes;
    Basis Low = Basis::Exact, Whole = Basis::Exact;
  };

  Scalar scalar(Operand Op, unsigned Dword = 0) const;
  Basis basis(Operand Op, unsigned Dword = 0) const;
  void read(Operand Op, unsigned NumLanes, Source &Result) const;
  void applyModifiers(const DecodedInst &I, unsigned Port, Source &Value);
  void setScalar(unsigned Number, Scalar Value);
  void setMask(Operand Def, uint64_t Bits, uint64_t Undecided, Basis From);
  void setLanes(unsigned Vgpr, const LaneValues &Values, unsigned Shift,
                Basis From, uint32_t Written = ~0u);
  void forget(const Operation &Op);

  bool compute(const DecodedInst &I, const Operation &Op, const Rule &R,
               LaneValues &Result, Basis &Low, Basis &Whole);
  void write(const DecodedInst &I, const Operation &Op, const Rule &R,
             const LaneValues &Result, Basis Low, Basis Whole);
  void writeComparison(const Operation &Op, const Rule &R, uint64_t Bits,
                       Basis From);
  void executeLogic(const DecodedInst &I, const Rule &R);
  void executeLaneMove(const DecodedInst &I, const Rule &R);
  void executePair(const DecodedInst &I);
  void keepGuessedIf(const DecodedInst &I, uint64_t Before);

  Scalar load(uint64_t Address, Basis From) const;
  void executeScalarLoad(const DecodedInst &I);
  void addToAddresses(Operand Op, uint64_t Factor = 1);
  void findLdsAddresses(const DecodedInst &I, const DecodedOperation &Op);
  void findBufferAddresses(const DecodedOperation &Op);
  void findAddresses(const DecodedInst &I);
  void executeAccess(const DecodedInst &I);

  const DecodedFunction &F;
  Operations &Decoded;
  /// The lanes that have a work-item.
  uint64_t Present;
  const llvm::DenseMap<uint64_t, Scalar> *Memory = nullptr;
  /// SGPRs that are spilled to lanes of VGPRs, by VGPR * 64 + lane.
  llvm::DenseMap<unsigned, Scalar> Spilled;
};

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_VALUES_H
