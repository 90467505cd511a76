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

/// A pair can hold the first 17 opcodes of Opcodes.def.
inline constexpr unsigned NumPairOps = unsigned(OpId::And) + 1;

inline bool fitsPair(OpId Op) { return unsigned(Op) < NumPairOps; }
inline bool fitsSideX(OpId Op) { return Op < OpId::AddU32; }
inline bool isDot2(OpId Op) {
  return Op == OpId::Dot2F16 || Op == OpId::Dot2Bf16;
}
/// Whether the destination is also the third source.
inline bool accumulates(OpId Op) { return Op == OpId::Fmac || isDot2(Op); }
/// The sources that LLVM lists for a half. The VCC of a select is implicit.
inline unsigned numExplicitSources(OpId Op) {
  return rowOf(Op).NumSources - (Op == OpId::Cndmask);
}

/// Takes what follows "v_dual_" in assembly, or a half of LLVM's opcode name.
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
