//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which stores a load can see.
//===----------------------------------------------------------------------===//

#include "MemoryState.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/CodeGen/MachineMemOperand.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace tandem::validate;

bool tandem::validate::isOrdinaryAccess(const MachineInstr &MI) {
  const MCInstrDesc &Desc = MI.getDesc();
  return Desc.mayLoad() != Desc.mayStore() && !Desc.hasUnmodeledSideEffects() &&
         !Desc.isCall() && !MI.memoperands_empty() &&
         none_of(MI.memoperands(), [](const MachineMemOperand *Access) {
           return Access->isVolatile() || Access->isAtomic();
         });
}

bool tandem::validate::isInvariantLoad(const MachineInstr &Load) {
  return all_of(Load.memoperands(), [](const MachineMemOperand *Access) {
    return Access->isInvariant() ||
           Access->getAddrSpace() == AMDGPUAS::CONSTANT_ADDRESS ||
           Access->getAddrSpace() == AMDGPUAS::CONSTANT_ADDRESS_32BIT;
  });
}

/// LDS and scratch are each reached only by their own addresses and flat ones.
static bool spacesOverlap(unsigned A, unsigned B) {
  using namespace AMDGPUAS;
  if (A == B || A == FLAT_ADDRESS || B == FLAT_ADDRESS)
    return true;
  return !is_contained<unsigned>({A, B}, LOCAL_ADDRESS) &&
         !is_contained<unsigned>({A, B}, PRIVATE_ADDRESS);
}

void MemoryState::change(const MachineInstr &MI) {
  ++Changes;
  if (!isOrdinaryAccess(MI)) {
    LastFence = Changes;
    LastStores.clear();
    return;
  }
  for (const MachineMemOperand *Access : MI.memoperands())
    LastStores[{Access->getAddrSpace(), Access->getAAInfo().Scope,
                Access->getAAInfo().NoAlias}] = Changes;
}

unsigned MemoryState::seenBy(const MachineInstr &Load) const {
  unsigned State = LastFence;
  if (isInvariantLoad(Load))
    return State;
  for (const auto &[Written, Number] : LastStores) {
    auto [Space, Scopes, Avoided] = Written;
    for (const MachineMemOperand *Read : Load.memoperands())
      if (Number > State && spacesOverlap(Space, Read->getAddrSpace()) &&
          ScopedNoAliasAAResult::mayAliasInScopes(Scopes,
                                                  Read->getAAInfo().NoAlias) &&
          ScopedNoAliasAAResult::mayAliasInScopes(Read->getAAInfo().Scope,
                                                  Avoided))
        State = Number;
  }
  return State;
}
