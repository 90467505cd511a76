//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads a function's subtarget without the AMDGPU headers.
//===----------------------------------------------------------------------===//

#include "tandem/CodeGen/Target.h"
#include "tandem/Isa/Chip.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

const tandem::Chip *tandem::chipOf(const MachineFunction &MF) {
  return findChip(MF.getSubtarget().getCPU());
}

unsigned tandem::waveSizeOf(const MachineFunction &MF) {
  const TargetSubtargetInfo &ST = MF.getSubtarget();
  return ST.checkFeatures("+wavefrontsize64") ? 64 : 32;
}
