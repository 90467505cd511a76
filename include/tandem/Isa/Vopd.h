//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The rules for dual-issue (VOPD) pairs on gfx11. The scheduler, the emitter
/// and `tandem check` all ask here.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ISA_VOPD_H
#define TANDEM_ISA_VOPD_H

#include "tandem/Isa/Inst.h"
#include <array>
#include <optional>

namespace tandem {

/// The 17 operations that a pair can hold. The last three fit side Y only.
enum class OpId : uint8_t {
  Fmac,
  Fmaak,
  Fmamk,
  Mul,
  Add,
  Sub,
  Subrev,
  MulDx9,
  Mov,
  Cndmask,
  Max,
  Min,
  Dot2F16,
  Dot2Bf16,
  AddU32,
  Lshlrev,
  And,
};
inline constexpr unsigned NumPairOps = 17;

inline bool fitsSideX(OpId Op) { return Op < OpId::AddU32; }

struct DualOpInfo {
  /// The mnemonic after "v_dual_".
  llvm::StringLiteral Name;
  /// The part of LLVM's V_DUAL_* opcode names.
  llvm::StringLiteral LlvmName;
  /// The destination is also the third source.
  bool Accumulates;
};
const DualOpInfo &info(OpId Op);

/// The entry of the opcode table for the same operation issued alone.
const Opcode &plainOpcode(OpId Op);

/// Takes the names of both DualOpInfo columns, in any case.
std::optional<OpId> findPairOp(llvm::StringRef Name);

/// One half of a pair. Srcs is indexed by port: the constant of fmamk sits in
/// port 1 and that of fmaak in port 2 (always as a Literal); port 2 also holds
/// an accumulator, the addend of fmamk and the VCC of cndmask.
struct PairHalf {
  OpId Op = OpId::Mov;
  uint32_t Dst = 0;
  std::array<Operand, 3> Srcs;
};

/// The half that \p Op describes, if it has one of the 17 opcodes.
std::optional<PairHalf> asHalf(const Operation &Op);
Operation asOperation(const PairHalf &H);

inline bool isDot2(OpId Op) {
  return Op == OpId::Dot2F16 || Op == OpId::Dot2Bf16;
}

/// Inline or Literal, as LLVM encodes \p Bits in a factor of the dot2 \p Op.
Operand dot2Constant(OpId Op, uint32_t Bits);

/// Whether \p H reads two different SGPRs or literals. The assembler takes such
/// a half, but the ISA guide allows only one.
bool hasTwoScalars(const PairHalf &H);

enum class PairFault : uint8_t {
  None,
  BothSideY,
  Src1NotVgpr,
  TwoLiterals,
  TooManyScalars,
  DstParity,
  Src0Bank,
  Src1Bank,
  Src2Parity,
  /// The pair repeats the constant in both halves of the source, where the same
  /// instruction alone leaves the high half zero.
  Dot2InlineConstant,
  /// These two can be encoded, but the hardware can read a stale value.
  Src0Interlock,
  Src1Interlock,
};

/// Whether the pair can be encoded, but may give a wrong result.
inline bool isHazard(PairFault F) { return F >= PairFault::Dot2InlineConstant; }
llvm::StringRef describe(PairFault F);

/// The rules that no choice of VGPRs can change. Either half may be X.
PairFault checkOperandKinds(const PairHalf &A, const PairHalf &B);

/// All rules on the pair itself. Either half may be X.
PairFault checkPair(const PairHalf &A, const PairHalf &B);

} // namespace tandem

#endif // TANDEM_ISA_VOPD_H
