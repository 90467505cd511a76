//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Brings equal VALU operations to one normal form.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_IDENTITIES_H
#define TANDEM_LIB_VALIDATE_IDENTITIES_H

#include "Registers.h"

namespace tandem::validate {

/// One dword that an instruction reads.
struct Source {
  Term V;
  /// Its bits, if the instruction itself spells them out.
  std::optional<uint32_t> Bits;
  bool IsScalar = false;
  bool IsWholeWave = false;
};

/// A decoded instruction, or half of a pair.
struct Computation {
  Form Op;
  llvm::SmallVector<Source, 4> Sources;
  /// Whatever else sets it apart: flags, offsets and leftover modifiers.
  llvm::SmallVector<Term, 4> Attributes;
};

/// Identities look only at the constants that an instruction spells out, never
/// at what a register is known to hold: the two versions may know differently.
class Identities {
public:
  Identities(Machine &Target, Graph &G, Registers &Regs)
      : G(G), Regs(Regs), AddKey(Target.key("ADD_U32")),
        AndKey(Target.key("AND_B32")), MoveKey(Target.key("MOV_B32")) {}

  Source constant(uint32_t Bits) { return {G.constant(Bits), Bits}; }
  /// Applies the abs and neg modifiers of an f32 source.
  Source modify(Source S, bool Abs, bool Neg);
  /// The first result of a VALU operation with no side effect.
  Term evaluate(Computation &C);

private:
  std::optional<Term> rewriteInteger(Computation &C);
  Term copy(const Source &S);
  Term bitAnd(const Source &A, const Source &B);
  Term underExec(uint32_t Key, Symmetry Swaps,
                 llvm::SmallVector<Term, 8> Inputs);

  Graph &G;
  Registers &Regs;
  uint32_t AddKey, AndKey, MoveKey;
};

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_IDENTITIES_H
