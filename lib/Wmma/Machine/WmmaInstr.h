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
#include "tandem/Wmma/Attributes.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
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

inline llvm::StringRef opcodeNameOf(const llvm::MachineInstr &MI) {
  return MI.getMF()->getSubtarget().getInstrInfo()->getName(MI.getOpcode());
}

inline bool isWmmaInstr(const llvm::MachineInstr &MI) {
  return opcodeNameOf(MI).starts_with("V_WMMA_");
}

/// Whether \p MF is gfx11 code with WMMAs that Tandem may improve.
inline bool mayImproveWmmas(const llvm::MachineFunction &MF) {
  return chipOf(MF) && optionsOrOff(MF.getFunction()).Wmma != WmmaMode::Keep &&
         !MF.getFunction().hasFnAttribute(WmmaExpandedAttribute) &&
         any_of(MF, [](const llvm::MachineBasicBlock &Block) {
           return any_of(Block.instrs(), isWmmaInstr);
         });
}

/// A machine pass called \p Derived::Name that leaves the blocks as they are.
template <typename Derived, bool NeedsSsa>
struct WmmaPass : llvm::MachineFunctionPass {
  static inline char ID = 0;

  /// Registers the pass, once, and returns its ID.
  static const void *add() {
    static llvm::RegisterPass<Derived> Entry(Derived::Name, Derived::Name);
    return &ID;
  }

  WmmaPass() : MachineFunctionPass(ID) {}
  llvm::StringRef getPassName() const override { return Derived::Name; }
  void getAnalysisUsage(llvm::AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  llvm::MachineFunctionProperties getRequiredProperties() const override {
    llvm::MachineFunctionProperties Required;
    return NeedsSsa ? Required.setIsSSA() : Required;
  }
};

} // namespace tandem

#endif // TANDEM_LIB_WMMA_MACHINE_WMMAINSTR_H
