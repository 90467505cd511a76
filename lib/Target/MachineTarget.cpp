//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads a function's subtarget without the AMDGPU headers.
//===----------------------------------------------------------------------===//

#include "tandem/Target/MachineTarget.h"
#include "tandem/Isa/Chip.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;

const tandem::TargetBindings &tandem::bindingsOf(const MachineFunction &MF) {
  const TargetSubtargetInfo &ST = MF.getSubtarget();
  static const TargetBindings &Bindings =
      TargetBindings::get(*ST.getInstrInfo(), *ST.getRegisterInfo());
  return Bindings;
}

const tandem::Opcode &tandem::opcodeOf(const MachineInstr &MI) {
  return bindingsOf(*MI.getMF()).opcode(MI.getOpcode());
}

tandem::OpSuffix tandem::suffixOf(const MachineInstr &MI) {
  return bindingsOf(*MI.getMF()).suffixOf(MI.getOpcode());
}

const MCInstrDesc &tandem::descOf(const MachineFunction &MF, OpId Id,
                                  OpSuffix Suffix) {
  unsigned Number = bindingsOf(MF).llvmOpcode(Id, Suffix);
  if (!Number)
    reportFatalUsageError("tandem: this LLVM lacks a form of " +
                          rowOf(Id).LlvmName +
                          "; Tandem needs an unpatched LLVM 22");
  return MF.getSubtarget().getInstrInfo()->get(Number);
}

bool tandem::hasForm(const MachineInstr &MI, OpId Id, OpSuffix Suffix) {
  return MI.getOpcode() == descOf(*MI.getMF(), Id, Suffix).getOpcode();
}

const tandem::Chip *tandem::chipOf(const MachineFunction &MF) {
  return findChip(MF.getSubtarget().getCPU());
}

unsigned tandem::waveSizeOf(const MachineFunction &MF) {
  const TargetSubtargetInfo &ST = MF.getSubtarget();
  return ST.checkFeatures("+wavefrontsize64") ? 64 : 32;
}

bool tandem::isEntryFunction(const MachineFunction &MF) {
  using namespace CallingConv;
  return is_contained<ID>({AMDGPU_KERNEL, SPIR_KERNEL, AMDGPU_CS, AMDGPU_VS,
                           AMDGPU_GS, AMDGPU_PS, AMDGPU_HS, AMDGPU_ES,
                           AMDGPU_LS},
                          MF.getFunction().getCallingConv());
}
