//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A plain instruction, shared by the compiler passes and the tools.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ISA_INST_H
#define TANDEM_ISA_INST_H

#include "tandem/Isa/Opcode.h"
#include "llvm/ADT/SmallVector.h"
#include <cstdint>
#include <optional>

namespace tandem {

/// Scalar registers go by their operand encoding; s0 to s105 are 0 to 105.
namespace sreg {
enum : uint32_t {
  VccLo = 106,
  VccHi = 107,
  Null = 124,
  M0 = 125,
  ExecLo = 126,
  ExecHi = 127,
  Scc = 128, ///< Not an encoding: it follows the last one.
  Count
};
} // namespace sreg

struct Operand {
  enum KindTy : uint8_t {
    None,
    Vgpr,
    Sgpr,
    Inline,  ///< A constant that costs no literal.
    Literal, ///< A 32-bit constant that follows the instruction.
  };

  KindTy Kind = None;
  /// In 32-bit registers. A 16-bit half counts as its whole register.
  uint8_t Width = 1;
  /// The first register's number, or the constant's bits.
  uint32_t Value = 0;

  static Operand vgpr(uint32_t Number, uint8_t Width = 1) {
    return {Vgpr, Width, Number};
  }
  static Operand sgpr(uint32_t Number, uint8_t Width = 1) {
    return {Sgpr, Width, Number};
  }
  /// Inline or Literal, as a 32-bit operand with these bits would be encoded.
  static Operand constant(uint32_t Bits);

  bool isVgpr() const { return Kind == Vgpr; }
  bool isSgpr() const { return Kind == Sgpr; }
  bool isReg() const { return isVgpr() || isSgpr(); }
  bool isExec() const {
    return isSgpr() && (Value == sreg::ExecLo || Value == sreg::ExecHi);
  }
  bool isConstant() const { return Kind == Inline || Kind == Literal; }
  bool operator==(const Operand &Other) const {
    return Kind == Other.Kind && Width == Other.Width && Value == Other.Value;
  }
  bool operator!=(const Operand &Other) const { return !(*this == Other); }
};

/// What an instruction, or one half of a pair, reads and writes.
struct Operation {
  /// For a half of a pair, the plain opcode: v_fmac_f32 for v_dual_fmac_f32.
  const Opcode *Op = nullptr;
  /// Explicit results, then implicit ones (VCC, SCC, EXEC).
  llvm::SmallVector<Operand, 2> Defs;
  /// Explicit sources in assembly order, so that a VALU source's index is its
  /// port; then a tied accumulator; then implicit reads of VCC, SCC and M0.
  /// EXEC is listed only where it is read as data. Modifiers and offsets are
  /// left out.
  llvm::SmallVector<Operand, 4> Srcs;
};

/// How an instruction changes which lanes are on.
enum class ExecWrite : uint8_t {
  None,
  /// It only turns lanes off, as the start of an `if` does.
  Narrows,
  /// It turns on the lanes of a saved mask, as `else` and the end of an `if`
  /// do.
  Restores,
  /// It turns on lanes whatever their work-items are doing, as a spill does.
  WholeWave,
  Other,
};
ExecWrite classifyExecWrite(const Operation &Op);

/// The first SGPR that \p Op reads besides EXEC and SCC: for a restore or a
/// copy, the saved mask.
std::optional<uint32_t> savedMaskOf(const Operation &Op);

struct Inst : Operation {
  /// The Y half of a VOPD pair, whose X half is the base; else Y.Op is null.
  Operation Y;
  /// The 16-bit immediate of a wait, delay, nop, clause or branch.
  uint16_t Imm = 0;
  /// Encoded size in bytes.
  uint8_t Size = 4;
  bool IsDpp = false;

  bool isPair() const { return Y.Op != nullptr; }
};

} // namespace tandem

#endif // TANDEM_ISA_INST_H
