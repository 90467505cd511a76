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

#include "VectorRegisters.h"
#include "tandem/Object/CodeObject.h"
#include <memory>

namespace tandem {

/// An argument that is not stated is taken to be a large, round size.
inline constexpr uint32_t GuessedArgument = 4096;
/// A loaded dword is taken to be an index of this many bits.
inline constexpr unsigned LoadedIndexBits = 22;

/// An SGPR.
struct Scalar {
  uint32_t Bits = 0;
  /// The bits that rest on From; the others are exact.
  uint32_t Inexact = ~0u;
  /// The bits that a branch must not rely on.
  uint32_t Undecided = ~0u;
  Basis From = Basis::Unknown;
  /// If it is a lane mask. Each leaf has the 32 bits twice, so that it can be
  /// either half of EXEC.
  MaskId Mask = NoMask;

  static Scalar of(uint32_t Bits, Basis From) {
    uint32_t Inexact = From == Basis::Exact ? 0 : ~0u;
    return {Bits, Inexact, Inexact, From};
  }
  static Scalar exact(uint32_t Bits) { return of(Bits, Basis::Exact); }
  uint32_t surelySet() const { return Bits & ~Undecided; }
  uint32_t maybeSet() const { return Bits | Undecided; }
};

using LaneValues = std::array<uint64_t, 64>;

/// Where an LDS or vector memory instruction goes.
struct Addresses {
  /// Only those of the active lanes mean anything.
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

/// What the waves of a function share about its instructions, each part found
/// when it is first needed.
class Operations {
public:
  Operations(const CodeObject &Object, const DecodedFunction &F)
      : F(F), Object(Object), Known(F.Insts.size()) {}

  /// The offsets and modifiers. It has no Args if it cannot be decoded.
  const DecodedOperation &operator[](const DecodedInst &I);
  /// Which of the first 32 VGPRs may hold results after the call \p I.
  uint32_t resultsOf(const DecodedInst &I);
  /// What stands in for the dword at \p Address.
  uint32_t randomIndex(uint64_t Address) const;

  const DecodedFunction &F;
  /// For one wave at a time.
  LaneMasks Masks;

private:
  const CodeObject &Object;
  std::vector<std::unique_ptr<DecodedOperation>> Known;
  llvm::DenseMap<uint32_t, uint32_t> Results;
};

/// The VGPR that \p Op copies, if it is a move or a pair's form of one.
std::optional<unsigned> copiedVgpr(const Operation &Op);

/// Whether \p I is like `v_cndmask_b32 v0, 0, 1, s0`. LLVM negates a uniform
/// flag with that and a compare.
inline bool isFlagToVgpr(const DecodedInst &I) {
  return I.Op->is(OpId::Cndmask) && !I.isPair() && I.Srcs.size() == 3 &&
         I.Srcs[0].isConstant() && I.Srcs[1].isConstant();
}

struct Rule;

class WaveValues {
public:
  /// All registers start unknown, and all lanes on.
  explicit WaveValues(Operations &Decoded);

  /// \p Constants are the dwords of memory that are known, by address.
  void start(uint64_t Lanes, const llvm::DenseMap<uint64_t, Scalar> *Constants);

  /// Afterwards, Access or Compared is set if \p I is of that kind.
  void execute(const DecodedInst &I);
  /// Changes only Sgprs, and not EXEC. Results of loads and most of those of
  /// the VALU become unknown.
  void executeScalarPart(llvm::ArrayRef<DecodedInst> Block);

  /// Whether the conditional branch \p I jumps, if the values decide that.
  std::optional<bool> jumps(const DecodedInst &I) const;
  /// Whether that decision rests on exact values alone.
  bool isExact(const DecodedInst &Branch) const;

  /// The lanes that are on.
  uint64_t active() const { return Vgprs.active(); }

  /// EXEC at the start of a loop.
  struct SavedExec {
    std::array<Scalar, 2> Halves;
    MaskId Lanes;
  };
  SavedExec saveExec() const;
  /// Whether an undecided condition has turned lanes off since then.
  bool mayHaveLostLanes(const SavedExec &Start) const;
  /// Assumes that all lanes have left the loop, and turns them on again.
  void leaveLoop(const SavedExec &Start);
  /// Makes a guess of \p Value, which a loop that was cut short has written.
  void weaken(Scalar &Value, const SavedExec &Start);

  LaneMasks &Masks;
  /// After the registers come those that are spilled to lanes of VGPRs.
  std::vector<Scalar> Sgprs;
  /// After the registers come the slots of the stack.
  VectorRegisters Vgprs;
  Addresses Access;
  std::optional<CompareSample> Compared;

private:
  /// A value in all lanes, with the basis of its low dword and of all of it.
  struct Lanewise {
    LaneValues Lanes;
    LaneBases Low, Whole;
  };

  // Values.cpp
  Scalar scalar(Operand Op, unsigned Dword = 0) const;
  void setScalar(unsigned Number, Scalar Value);
  uint64_t lanesOf(const Operation &Op) const;
  bool isUnknown(Operand Op);
  void read(Operand Op, unsigned NumLanes, Lanewise &Result);
  void readMask(Operand Op, unsigned NumLanes, Lanewise &Result) const;
  bool applyModifiers(const DecodedInst &I, unsigned Port, Lanewise &Value);
  bool readSource(const DecodedInst &I, const Operation &Op, const Rule &R,
                  llvm::ArrayRef<Operand> Srcs, unsigned Port, Lanewise &Value);
  void keepGuessedIndex(Lanewise (&In)[3]) const;
  bool compute(const DecodedInst &I, const Operation &Op, const Rule &R,
               Lanewise &Result);
  WrittenPart partWritten(const DecodedInst &I);
  void setLanes(unsigned Vgpr, const Lanewise &Value, unsigned Dword = 0);
  void setHalf(unsigned Vgpr, WrittenPart Part, const Lanewise &Value,
               bool IsConstant = false);
  void forget(const DecodedInst &I);
  void write(const DecodedInst &I, const Rule &R, const Lanewise &Result);
  void executePair(const DecodedInst &I);
  void executeCall(const DecodedInst &I);
  void executeRule(const DecodedInst &I, const Rule &R);

  // Conditions.cpp
  void setMask(Scalar &Value, MaskId Mask) const;
  MaskId maskOf(Operand Op, unsigned Dword);
  void setBits(Operand Def, uint64_t Bits, uint64_t Inexact, Basis From);
  void setCondition(const Operation &Op, uint64_t Bits, const LaneBases &From,
                    bool GuessDecides);
  MaskId combineMasks(const Rule &R, llvm::ArrayRef<Operand> Srcs,
                      unsigned Dword);
  Scalar computeLogic(const DecodedInst &I, const Rule &R,
                      llvm::ArrayRef<Operand> Srcs, unsigned Dword);
  void executeLogic(const DecodedInst &I, const Rule &R);
  void updateExec();
  void keepGuessedIf(const DecodedInst &I, const SavedExec &Before);

  // LaneMoves.cpp
  void executeReadLane(const DecodedInst &I, const Rule &R);
  void executeWriteLane(const DecodedInst &I);
  uint64_t shuffle(Lanewise &Value, const LaneValues &From) const;
  uint64_t applyDpp(const DecodedInst &I, Lanewise &Value);
  void keepLanes(Operand Dest, uint64_t Lanes, Lanewise &Result);
  void executeShuffle(const DecodedInst &I, const Rule &R);

  // Addresses.cpp
  Scalar load(uint64_t Address, Basis From) const;
  void executeScalarLoad(const DecodedInst &I);
  void addToAddresses(Operand Op, uint64_t Factor = 1);
  void findBufferAddresses(const DecodedOperation &Op);
  void findAddresses(const DecodedInst &I);
  bool executeStackAccess(const DecodedInst &I);
  void executeAccess(const DecodedInst &I);

  const DecodedFunction &F;
  Operations &Decoded;
  /// The lanes that have a work-item.
  uint64_t Present;
  const llvm::DenseMap<uint64_t, Scalar> *Memory = nullptr;
  /// For each v_writelane that starts a VGPR of spills: its index in Sgprs.
  llvm::DenseMap<const DecodedInst *, unsigned> SpillAreas;
  /// The index in Vgprs of each dword of the stack, by its offset.
  llvm::DenseMap<uint64_t, unsigned> StackSlots;
  /// The clock of Vgprs at the last store that may have hit any slot.
  uint64_t StackChangedAt = 0;
  /// A look ahead does without diagrams, which cost most of the time.
  bool MakesMasks = true;
};

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_VALUES_H
