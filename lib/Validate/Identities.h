//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Brings equal VALU operations to one normal form.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_IDENTITIES_H
#define TANDEM_LIB_VALIDATE_IDENTITIES_H

#include "SymbolicRegs.h"

namespace tandem::validate {

/// One dword that an instruction reads.
struct Source {
  ValueRef V;
  /// Its bits, if it is an immediate.
  std::optional<uint32_t> Bits;
  bool IsScalar = false;
  bool IsWholeWave = false;
};

/// A decoded instruction, or half of a pair.
struct Computation {
  ValuForm Op;
  llvm::SmallVector<Source, 4> Sources;
  /// Whatever else sets it apart: flags, offsets and leftover modifiers.
  llvm::SmallVector<ValueRef, 4> Attributes;
};

/// \p Name is that of an opcode without "V_", or of half of a pair.
ValuForm formOf(llvm::StringRef Name, TargetFacts &Target);
void forEachFormName(llvm::function_ref<void(llvm::StringRef)> Visit);

/// Identities look only at immediates, never at what a register is known to
/// hold, which may be known in one version and not in the other.
class Identities {
public:
  Identities(TargetFacts &Target, ValueGraph &G, SymbolicRegs &Regs);

  Source constant(uint32_t Bits) { return {G.constant(Bits), Bits}; }
  /// Applies the abs and neg modifiers of an f32 source.
  Source modify(Source S, bool Abs, bool Neg);
  /// The first result of a VALU operation with no side effect.
  ValueRef evaluate(Computation &C);

private:
  std::optional<ValueRef> rewriteInteger(Computation &C);
  ValueRef copy(const Source &S);
  ValueRef bitAnd(const Source &A, const Source &B);
  ValueRef underExec(uint32_t Key, Symmetry Swaps,
                     llvm::SmallVector<ValueRef, 8> Inputs);

  ValueGraph &G;
  SymbolicRegs &Regs;
  uint32_t AddKey, AndKey, MoveKey;
};

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_IDENTITIES_H
