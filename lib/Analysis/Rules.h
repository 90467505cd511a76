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
  };

  KindTy Kind = Arithmetic;
  unsigned Flags = 0;
  /// Computes the first \p Count lanes from three sources.
  std::function<void(const uint64_t *, const uint64_t *, const uint64_t *,
                     uint64_t *Result, unsigned Count)>
      Apply;

  bool has(unsigned AnyOf) const { return Flags & AnyOf; }
};

const Rule *ruleFor(const Opcode &Op);

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_RULES_H
