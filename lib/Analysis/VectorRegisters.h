//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The VGPRs of one wave. A register keeps each write that is still visible in
/// some lane, with the EXEC that it had. A read thus gets what the same lane
/// wrote on the same path, and never what the register held for other lanes or
/// on the other side of a branch. That makes values independent of the choice
/// of registers.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_VECTORREGISTERS_H
#define TANDEM_LIB_ANALYSIS_VECTORREGISTERS_H

#include "LaneMasks.h"
#include "llvm/ADT/SmallVector.h"
#include <array>

namespace tandem {

/// What a value rests on. A result rests on the weakest of its sources.
enum class Basis : uint8_t {
  Exact,
  /// An argument that the user did not state, or an undecided branch.
  Guessed,
  /// Loaded data, for which a random number stands in.
  Loaded,
  /// There is no value.
  Unknown,
};

inline constexpr uint64_t AllLanes = ~uint64_t(0);

/// A basis for each lane, as the lanes that have this one or a weaker one.
struct LaneBases {
  uint64_t Guessed = AllLanes, Loaded = AllLanes, Unknown = AllLanes;

  /// The other lanes are exact.
  static LaneBases of(Basis From, uint64_t Lanes = AllLanes) {
    return {From >= Basis::Guessed ? Lanes : 0,
            From >= Basis::Loaded ? Lanes : 0,
            From == Basis::Unknown ? Lanes : 0};
  }
  Basis weakest(uint64_t Lanes) const {
    return Unknown & Lanes   ? Basis::Unknown
           : Loaded & Lanes  ? Basis::Loaded
           : Guessed & Lanes ? Basis::Guessed
                             : Basis::Exact;
  }
  /// The same with the other lanes exact.
  LaneBases in(uint64_t Lanes) const {
    return {Guessed & Lanes, Loaded & Lanes, Unknown & Lanes};
  }
  /// The weaker of the two in each lane.
  LaneBases operator|(const LaneBases &Other) const {
    return {Guessed | Other.Guessed, Loaded | Other.Loaded,
            Unknown | Other.Unknown};
  }
  LaneBases &operator|=(const LaneBases &Other) {
    return *this = *this | Other;
  }
};

struct Vector {
  std::array<uint32_t, 64> Lanes = {};
  /// Each half can hold a value of its own.
  LaneBases Low, High;
  bool IsLowConstant = false;

  /// A 16-bit value is widened with whatever the high half holds, so that
  /// counts only if the low half is mere padding.
  const LaneBases &whole() const { return IsLowConstant ? High : Low; }
  void weaken(const LaneBases &To) {
    Low |= To;
    High |= To;
  }
};

class VectorRegisters {
public:
  struct Write {
    MaskId Exec;
    Vector Value;
  };
  /// What a register holds for the lanes that are on, the oldest write first.
  struct Contents {
    llvm::SmallVector<Write, 1> Writes;
    unsigned SpilledSgprs = 0;
  };

  /// All start unknown.
  VectorRegisters(LaneMasks &Masks, unsigned Count);

  unsigned size() const { return Registers.size(); }
  /// Makes one more, for a slot of the stack, and returns its number.
  unsigned add();

  /// Assumes what turns on the most lanes of \p Mask.
  void setExec(MaskId Mask);
  MaskId exec() const { return Exec; }
  uint64_t active() const { return Active; }

  /// These concern the active lanes. A value that depends on the side that an
  /// undecided branch took is a guess.
  const Vector &read(unsigned Number);
  void write(unsigned Number, const Vector &Value);
  /// The caller fills in the lanes, unless the result is null.
  Vector *overwrite(unsigned Number, const LaneBases &From);
  void forget(unsigned Number) { overwrite(Number, {}); }

  /// A copy moves the values of all paths, so it is as good as no copy.
  Contents copyFrom(unsigned Number);
  void copyTo(unsigned Number, const Contents &Copy);

  /// Turns what was written within \p Region into guesses.
  void weaken(unsigned Number, MaskId Region);

  /// Counts the writes, and gives the count at the last one to a register.
  uint64_t clock() const { return Clock; }
  uint64_t writtenAt(unsigned Number) const {
    return Registers[Number].WrittenAt;
  }

  /// Where the SGPRs that are spilled to its lanes are kept. A write clears it.
  unsigned &spilledSgprs(unsigned Number) {
    return Registers[Number].SpilledSgprs;
  }

private:
  struct Register : Contents {
    uint64_t WrittenAt = 0;
    /// The result of the last read that needed several writes, and the value
    /// of ExecChanges at that time.
    Vector Merged;
    uint64_t MergedAt = 0;
  };

  void merge(Register &R);
  Vector &startWrite(unsigned Number, MaskId Mask);

  LaneMasks &Masks;
  std::vector<Register> Registers;
  MaskId Exec;
  uint64_t Active = AllLanes, Clock = 0, ExecChanges = 1;
};

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_VECTORREGISTERS_H
