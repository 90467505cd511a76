//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Brings IR for LLVM 19, 20 and 21 up to date, where LLVM's reader does not.
///
/// An atomic on global memory is a native instruction or a compare-and-swap
/// loop. LLVM 22 decides by metadata, which promises that the memory is of a
/// kind where the instruction works. Older versions had other rules on gfx11:
///
///   19 to 21  An integer operation is native, except min and max of system
///             scope. Metadata changes nothing.
///   19        A float operation is native under "amdgpu-unsafe-fp-atomics",
///             except at system scope. 20 and 21 treat floats as 22 does.
//===----------------------------------------------------------------------===//

#include "ForeignIr.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace tandem;

static constexpr StringLiteral MemoryPromises[] = {
    "amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"};

static void setNative(AtomicRMWInst &Atomic, bool IsNative) {
  for (StringRef Promise : MemoryPromises)
    Atomic.setMetadata(Promise, IsNative ? MDNode::get(Atomic.getContext(), {})
                                         : nullptr);
}

static bool hasSystemScope(const AtomicRMWInst &Atomic) {
  return Atomic.getSyncScopeID() == SyncScope::System ||
         Atomic.getSyncScopeID() ==
             Atomic.getContext().getOrInsertSyncScopeID("one-as");
}

static bool isIntegerMinOrMax(const AtomicRMWInst &Atomic) {
  return is_contained({AtomicRMWInst::Min, AtomicRMWInst::Max,
                       AtomicRMWInst::UMin, AtomicRMWInst::UMax},
                      Atomic.getOperation());
}

/// The bitcode reader replaces the attribute with metadata that nothing reads.
static bool allowsUnsafeFloats(const AtomicRMWInst &Atomic) {
  return Atomic.getFunction()
                 ->getFnAttribute("amdgpu-unsafe-fp-atomics")
                 .getValueAsString() == "true" ||
         Atomic.hasMetadata("amdgpu.no.fine.grained.host.memory");
}

static void upgradeOperation(AtomicRMWInst &Atomic, unsigned Version) {
  if (is_contained({AMDGPUAS::LOCAL_ADDRESS, AMDGPUAS::REGION_ADDRESS,
                    AMDGPUAS::PRIVATE_ADDRESS},
                   Atomic.getPointerAddressSpace()))
    return;
  // These were loops, unless the reader has made them from an intrinsic.
  if (is_contained({AtomicRMWInst::USubCond, AtomicRMWInst::USubSat},
                   Atomic.getOperation()))
    return;
  if (!Atomic.isFloatingPointOperation()) {
    setNative(Atomic, !(isIntegerMinOrMax(Atomic) && hasSystemScope(Atomic)));
    return;
  }
  // A promise that is already there stays: it stands for one of LLVM 19's
  // intrinsics, which were always native.
  if (Version < 20 && allowsUnsafeFloats(Atomic) && !hasSystemScope(Atomic)) {
    setNative(Atomic, true);
    Atomic.setMetadata("amdgpu.ignore.denormal.mode",
                       MDNode::get(Atomic.getContext(), {}));
  }
}

/// From LLVM 20 on, a 64-bit atomic through a flat pointer first tests whether
/// the address is private, unless metadata rules that out.
static void ruleOutPrivate(Instruction &Atomic, unsigned AddressSpace,
                           Type *Operand) {
  if (AddressSpace != AMDGPUAS::FLAT_ADDRESS ||
      Atomic.getDataLayout().getTypeSizeInBits(Operand) != 64 ||
      Atomic.hasMetadata(LLVMContext::MD_noalias_addrspace))
    return;
  Atomic.setMetadata(
      LLVMContext::MD_noalias_addrspace,
      MDBuilder(Atomic.getContext())
          .createRange(APInt(32, AMDGPUAS::PRIVATE_ADDRESS),
                       APInt(32, AMDGPUAS::PRIVATE_ADDRESS + 1)));
}

static void upgradeAtomic(Instruction &I, unsigned Version) {
  if (auto *Atomic = dyn_cast<AtomicRMWInst>(&I)) {
    upgradeOperation(*Atomic, Version);
    if (Version < 20)
      ruleOutPrivate(I, Atomic->getPointerAddressSpace(), I.getType());
  }
  if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I); Swap && Version < 20)
    ruleOutPrivate(I, Swap->getPointerAddressSpace(),
                   Swap->getNewValOperand()->getType());
}

/// LLVM 22 sets up a work-group ID unless the cluster ID is unused too. Older
/// versions have no clusters, and so never say that.
static void ruleOutClusters(Function &F) {
  for (StringRef Axis : {"x", "y", "z"})
    if (F.hasFnAttribute(("amdgpu-no-workgroup-id-" + Axis).str()))
      F.addFnAttr(("amdgpu-no-cluster-id-" + Axis).str());
}

void tandem::upgradeOlderIr(Module &M, unsigned Version) {
  for (Function &F : M) {
    ruleOutClusters(F);
    for (Instruction &I : instructions(F))
      upgradeAtomic(I, Version);
  }
}
