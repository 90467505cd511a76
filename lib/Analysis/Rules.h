//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the instructions that make addresses and conditions compute. An opcode
/// with no rule gives unknown results, which costs precision and nothing else.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_RULES_H
#define TANDEM_LIB_ANALYSIS_RULES_H

#include "Values.h"
#include "llvm/ADT/bit.h"
#include <functional>

namespace tandem {

struct Rule {
  enum KindTy : uint8_t {
    Arithmetic,
    Compare,
    /// Scalar and bitwise, so that it works on lane masks too.
    Logic,
    /// The same on a mask and EXEC, which it saves and replaces.
    SaveExec,
    ReadFirstLane,
    ReadLane,
    WriteLane,
    /// Apply gives the lane to read, from the sources other than the data and
    /// from the immediate.
    Shuffle,
    Swap,
    GetPc,
    /// Conditional branches.
    IfZero,
    IfNotZero,
  };
  enum Flag : uint16_t {
    /// Bit 32 of the result goes to the second destination.
    CarryOut = 1,
    /// The third source is a lane mask, or SCC.
    MaskIn = 2,
    /// The low dword of the result depends on the high dwords of the sources.
    ReadsHigh = 4,
    /// The sources are floats. These serve integer division.
    Float = 8,
    /// The operands are halves of registers.
    Half = 16,
    /// The last source is a signed or unsigned immediate in the encoding.
    SignedImm = 32,
    UnsignedImm = 64,
    /// The destination is the first source too.
    Updates = 128,
    Equality = 256,
    /// An AND, which can apply a mask from an argument.
    Masks = 512,
    /// The third source picks one of the other two.
    Selects = 1024,
    /// The sources can be halves of registers, but the result is whole.
    HalfSources = 2048,
    /// A shuffle whose data are its second source.
    DataLast = 4096,
  };

  KindTy Kind = Arithmetic;
  unsigned Flags = 0;
  unsigned NumSources = 0;
  /// Computes the first \p Count lanes from three sources.
  std::function<void(const uint64_t *, const uint64_t *, const uint64_t *,
                     uint64_t *Result, unsigned Count)>
      Apply;
  /// Its form with the clamp bit, if any, and those of a dot product for each
  /// choice of signed sources.
  std::vector<Rule> Clamped, BySigns;

  bool has(unsigned AnyOf) const { return Flags & AnyOf; }
};

const Rule *ruleFor(const Opcode &Op);

/// \p R with the output modifiers of \p Op, or null if it has no such form.
inline const Rule *withModifiers(const Rule &R, const DecodedOperation &Op) {
  if (Op.Scale || Op.Clamp)
    return Op.Scale || R.Clamped.empty() ? nullptr : &R.Clamped.front();
  return R.BySigns.empty() ? &R : &R.BySigns[Op.NegLo % 4];
}

/// An argument that masks an index is taken to keep all of it.
inline bool isGuessedMask(const Operation &Op, const Rule &R, uint32_t Bits,
                          Basis From) {
  return R.has(Rule::Masks) && From == Basis::Guessed &&
         Bits == GuessedArgument && Op.Srcs[0].isReg() && Op.Srcs[1].isReg();
}

/// Whether the \p Lanes, of which there must be some, all have one value.
template <typename T>
bool isUniform(const std::array<T, 64> &Values, uint64_t Lanes) {
  T First = Values[llvm::countr_zero(Lanes)];
  for (; Lanes; Lanes &= Lanes - 1)
    if (Values[llvm::countr_zero(Lanes)] != First)
      return false;
  return true;
}

/// Bit \p Bit of each of the first \p Count lanes.
inline uint64_t maskOfBit(const LaneValues &Lanes, unsigned Bit,
                          unsigned Count) {
  uint64_t Mask = 0;
  for (unsigned Lane = 0; Lane != Count; ++Lane)
    Mask |= (Lanes[Lane] >> Bit & 1) << Lane;
  return Mask;
}

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_RULES_H
