//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Sorts instructions by how they bear on a load.
//===----------------------------------------------------------------------===//

#include "Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace tandem;

/// Other samples read their neighbours' coordinates, and so cannot move.
static bool isBufferOrImageLoad(const Instruction &I) {
  static constexpr StringLiteral Prefixes[] = {"image.load.",
                                               "image.sample.lz.",
                                               "image.sample.l.",
                                               "raw.buffer.load.",
                                               "raw.ptr.buffer.load.",
                                               "struct.buffer.load.",
                                               "struct.ptr.buffer.load."};
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call || Call->mayWriteToMemory() || Call->isConvergent())
    return false;
  StringRef Name = Call->getCalledFunction()->getName();
  return Name.consume_front("llvm.amdgcn.") &&
         any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
}

/// Whether a buffer or image load is volatile, or coherent with other waves.
static bool hasOrderedPolicy(const Instruction &I) {
  constexpr uint64_t Glc = 1, Volatile = 1U << 31;
  const auto &Call = cast<CallBase>(I);
  const auto *Policy =
      dyn_cast<ConstantInt>(Call.getArgOperand(Call.arg_size() - 1));
  return !Policy || Policy->getZExtValue() & (Glc | Volatile);
}

bool tandem::isVectorLoad(const Instruction &I,
                          const UniformityInfo &Uniformity) {
  if (!I.mayReadFromMemory() || !I.getType()->isSingleValueType() ||
      Uniformity.isUniform(&I))
    return false;
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return Load->isSimple() &&
           AMDGPU::isFlatGlobalAddrSpace(Load->getPointerAddressSpace());
  return isBufferOrImageLoad(I) && !hasOrderedPolicy(I);
}

bool tandem::stopsLoads(const Instruction &I) {
  if (I.isAtomic() || I.isVolatile())
    return true;
  if (!isa<CallBase>(I) || isAssumeLikeIntrinsic(&I))
    return false;
  return I.mayHaveSideEffects() ||
         (isBufferOrImageLoad(I) && hasOrderedPolicy(I));
}

bool tandem::isWriter(const Instruction &I) {
  return isa<StoreInst>(I) || I.isLifetimeStartOrEnd();
}

bool tandem::mayShareMemory(const Instruction &Writer,
                            const Instruction &Load) {
  auto SpaceOf = [](const Instruction &I) -> unsigned {
    if (isa<LoadInst, StoreInst>(I))
      return getLoadStoreAddressSpace(&I);
    return isWriter(I) ? AMDGPUAS::PRIVATE_ADDRESS : AMDGPUAS::GLOBAL_ADDRESS;
  };
  unsigned Written = SpaceOf(Writer), Read = SpaceOf(Load);
  return Read == AMDGPUAS::FLAT_ADDRESS || Read == Written ||
         !is_contained({AMDGPUAS::LOCAL_ADDRESS, AMDGPUAS::PRIVATE_ADDRESS},
                       Written);
}

bool tandem::dependsOnlyOnOperands(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return Load->isSimple() &&
           (Load->hasMetadata(LLVMContext::MD_invariant_load) ||
            Load->hasMetadata("amdgpu.noclobber") ||
            AMDGPU::isConstantAddressSpace(Load->getPointerAddressSpace()));
  if (const auto *Call = dyn_cast<CallBase>(&I))
    if (!isa<IntrinsicInst>(Call) || Call->isConvergent())
      return false;
  return !isa<PHINode, AllocaInst>(I) && !I.isTerminator() &&
         !I.mayReadFromMemory() && !I.mayHaveSideEffects();
}

bool tandem::isRenaming(const Instruction &I) {
  if (isa<PHINode, BitCastInst, FreezeInst>(I))
    return true;
  if (isa<ZExtInst, SExtInst>(I))
    return isa<LoadInst>(I.getOperand(0)) && I.getType()->isIntegerTy(32);
  return isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(I) &&
         I.getType()->getScalarSizeInBits() >= 32;
}

unsigned tandem::dwordsOf(const Value &V, const DataLayout &Layout) {
  Type *Ty = V.getType();
  return Ty->isSized() ? divideCeil(Layout.getTypeSizeInBits(Ty), 32) : 0;
}
