//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A WMMA machine instruction, and what the WMMA passes share.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_WMMA_MACHINE_WMMAINSTR_H
#define TANDEM_LIB_WMMA_MACHINE_WMMAINSTR_H

#include "tandem/Support/Options.h"
#include "tandem/Target/MachineTarget.h"
#include "tandem/Wmma/Lowering.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

namespace tandem {

/// Operand indices of every gfx11 V_WMMA_* pseudo. Source: VOPProfileWMMA in
/// LLVM's VOP3PInstructions.td.
enum WmmaOperand : unsigned {
  WmmaD = 0,
  WmmaA = 2,
  WmmaB = 4,
  WmmaCModifiers = 5,
  WmmaC = 6,
};

inline bool isWmmaInstr(const llvm::MachineInstr &MI) {
  return opcodeOf(MI).isWmma();
}

/// Whether \p MF is gfx11 code with WMMAs that Tandem may improve.
inline bool mayImproveWmmas(const llvm::MachineFunction &MF) {
  return chipOf(MF) && optionsOrOff(MF.getFunction()).Wmma != WmmaMode::Keep &&
         !MF.getFunction().hasFnAttribute(WmmaExpandedAttribute) &&
         any_of(MF, [](const llvm::MachineBasicBlock &Block) {
           return any_of(Block.instrs(), isWmmaInstr);
         });
}

} // namespace tandem

#endif // TANDEM_LIB_WMMA_MACHINE_WMMAINSTR_H
