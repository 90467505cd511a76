//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which VGPRs hold the result of a DPP instruction. On some chips a pair must
/// not read one. The plugin and `tandem check` both follow them with this.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_OBJECT_DPPFLOW_H
#define TANDEM_OBJECT_DPPFLOW_H

#include "tandem/Isa/TargetBindings.h"
#include "tandem/Isa/VgprSet.h"

namespace tandem {

/// How much of its destination \p Reg one of LLVM's opcodes replaces.
inline WrittenPart partWritten(const TargetBindings &Bindings,
                               unsigned LlvmOpcode, llvm::MCRegister Reg) {
  if (Bindings[Reg].Part != RegisterInfo::Full)
    return Bindings[Reg].Part == RegisterInfo::High16 ? WrittenPart::High
                                                      : WrittenPart::Low;
  return Bindings.opcode(LlvmOpcode).Writes;
}

/// The halves of VGPRs that DPP wrote last, on some path. A write of one half
/// or one lane leaves the rest of a DPP result in place.
struct DppResults {
  VgprSet Low, High;

  void write(Operand Def, WrittenPart Part, bool IsDpp) {
    if (!Def.isVgpr() || Part == WrittenPart::OneLane)
      return;
    for (unsigned Reg = Def.Value; Reg != Def.Value + Def.Width; ++Reg) {
      if (Part != WrittenPart::High)
        IsDpp ? Low.set(Reg) : Low.reset(Reg);
      if (Part != WrittenPart::Low)
        IsDpp ? High.set(Reg) : High.reset(Reg);
    }
  }

  bool overlaps(Operand Source) const {
    for (unsigned Word = 0; Source.isVgpr() && Word != Source.Width; ++Word)
      if (Low.test(Source.Value + Word) || High.test(Source.Value + Word))
        return true;
    return false;
  }

  /// Returns whether \p Into grew.
  static bool merge(DppResults &Into, const DppResults &From) {
    DppResults Old =
        std::exchange(Into, {Into.Low | From.Low, Into.High | From.High});
    return !(Old.Low == Into.Low && Old.High == Into.High);
  }
};

} // namespace tandem

#endif // TANDEM_OBJECT_DPPFLOW_H
