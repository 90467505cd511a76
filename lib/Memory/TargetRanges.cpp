//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Puts range attributes on AMDGPU intrinsics.
//===----------------------------------------------------------------------===//

#include "TargetRanges.h"
#include "tandem/Target/Step.h"
#include "tandem/Target/WorkgroupSizes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace tandem;

/// A constant that reached float code could change what LLVM fuses.
static bool feedsOnlyAddresses(Instruction &Start) {
  constexpr unsigned MaxUsers = 256;
  SmallSetVector<User *, 16> Users(from_range, Start.users());
  for (unsigned Next = 0; Next != Users.size(); ++Next) {
    User *U = Users[Next];
    if (isa<GetElementPtrInst>(U))
      continue;
    if (Next == MaxUsers ||
        !isa<BinaryOperator, ZExtInst, SExtInst, TruncInst>(U))
      return false;
    Users.insert_range(U->users());
  }
  return true;
}

static void noteBelow(IntrinsicInst &Call, uint64_t End) {
  if (!Call.getType()->isIntegerTy(32) || !isUInt<32>(End))
    return;
  ConstantRange Range(APInt::getZero(32), APInt(32, End));
  Call.addRangeRetAttr(Range.intersectWith(Call.getRange().value_or(Range)));
}

/// To the uniformity analysis, `id / 128` differs by lane even if it is 0.
static void boundId(Step &S, IntrinsicInst &Id) {
  noteBelow(Id, workgroupSizesOf(S.F).Max);
  for (User *U : Id.users())
    if (auto *Part = dyn_cast<BinaryOperator>(U);
        Part && !Part->use_empty() &&
        computeKnownBits(Part, S.F.getDataLayout()).isZero() &&
        feedsOnlyAddresses(*Part)) {
      S.report(*Part, "found that a part of the work-item's id is 0");
      Part->replaceAllUsesWith(Constant::getNullValue(Part->getType()));
    }
}

static void boundProduct(Step &S, IntrinsicInst &Product) {
  ScalarEvolution &Evolution = S.get<ScalarEvolutionAnalysis>();
  uint64_t Most = 1;
  for (Value *Factor : Product.args()) {
    APInt Largest = Evolution.getUnsignedRangeMax(Evolution.getSCEV(Factor));
    // Below 2^23, the signed and the unsigned product agree.
    if (!Largest.isIntN(23))
      return;
    Most *= Largest.getZExtValue();
  }
  noteBelow(Product, Most + 1);
}

TargetRanges::TargetRanges(Step &S) {
  SmallVector<IntrinsicInst *> Products;
  for (Instruction &I : instructions(S.F)) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
    case Intrinsic::amdgcn_workitem_id_x:
    case Intrinsic::amdgcn_workitem_id_y:
    case Intrinsic::amdgcn_workitem_id_z:
      Originals.emplace_back(Call, Call->getAttributes());
      if (S.F.getCallingConv() == CallingConv::AMDGPU_KERNEL)
        boundId(S, *Call);
      break;
    case Intrinsic::amdgcn_mul_u24:
    case Intrinsic::amdgcn_mul_i24:
      Originals.emplace_back(Call, Call->getAttributes());
      Products.push_back(Call);
      break;
    default:
      break;
    }
  }
  for (IntrinsicInst *Product : Products)
    boundProduct(S, *Product);
}

TargetRanges::~TargetRanges() {
  for (auto &[Call, Attributes] : Originals)
    if (Call)
      cast<CallBase>(Call)->setAttributes(Attributes);
}
