//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which memory accesses a fence has to order.
//===----------------------------------------------------------------------===//

#include "SharedMemory.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/MachineInstr.h"
#include "llvm/IR/Argument.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

/// A `const restrict` argument, whose memory nothing writes during the call.
static bool isReadOnlyArgument(const Value *Pointer) {
  const auto *Arg =
      Pointer ? dyn_cast<Argument>(getUnderlyingObject(Pointer)) : nullptr;
  return Arg && Arg->hasNoAliasAttr() && Arg->onlyReadsMemory();
}

static bool isShared(const MachineMemOperand *Access) {
  unsigned Space = Access->getAddrSpace();
  if (Space == AMDGPUAS::PRIVATE_ADDRESS)
    return false;
  if (Access->isStore() || Access->isVolatile() || Access->isAtomic())
    return true;
  return Space != AMDGPUAS::CONSTANT_ADDRESS &&
         Space != AMDGPUAS::CONSTANT_ADDRESS_32BIT && !Access->isInvariant() &&
         !isReadOnlyArgument(Access->getValue());
}

bool tandem::accessesSharedMemory(const MachineInstr &MI) {
  return MI.mayLoadOrStore(MachineInstr::IgnoreBundle) &&
         (MI.memoperands_empty() || any_of(MI.memoperands(), isShared));
}
