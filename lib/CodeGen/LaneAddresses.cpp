//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// LLVM's constant folder does the arithmetic, on vectors of 32 lanes.
//===----------------------------------------------------------------------===//

#include "LaneAddresses.h"
#include "tandem/Target/WorkgroupSizes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/CodeGen/MachineMemOperand.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace tandem;

static constexpr unsigned MaxDepth = 64;

static Constant *inEveryLane(Constant *C) {
  return ConstantVector::getSplat(
      ElementCount::getFixed(LaneAddresses::NumLanes), C);
}

/// A group of unknown shape is taken to be as wide as a wave for x, and 8 wide
/// for y and z. Both give more different addresses than most launches do.
Constant *LaneAddresses::workItemIds(unsigned Dimension) const {
  unsigned Stride = Dimension ? 8 : 1, Size = NumLanes;
  if (requiredSizeAlong(F, 0)) {
    Stride = Size = 1;
    for (unsigned I = 0; I <= Dimension; ++I) {
      Stride *= Size;
      Size = std::clamp<uint64_t>(requiredSizeAlong(F, I), 1, NumLanes);
    }
  }
  std::array<uint32_t, NumLanes> Ids;
  for (auto [Lane, Id] : enumerate(Ids))
    Id = Lane / Stride % Size;
  return ConstantDataVector::get(F.getContext(), Ids);
}

/// The value that enters \p Phi from outside its loop.
Value *LaneAddresses::firstValueOf(PHINode &Phi) {
  if (!Dominators)
    Dominators.emplace(F);
  for (auto [From, V] : zip(Phi.blocks(), Phi.incoming_values()))
    if (!Dominators->dominates(Phi.getParent(), From) && !isa<UndefValue>(V))
      return V;
  return nullptr;
}

Constant *LaneAddresses::compute(Value *V, unsigned Depth) {
  const DataLayout &DL = F.getDataLayout();
  Type *Word = Type::getInt32Ty(F.getContext());
  auto Fold = [&](unsigned Opcode, Value *A, Value *B) -> Constant * {
    Constant *X = evaluate(A, Depth), *Y = evaluate(B, Depth);
    return X && Y && X->getType() == Y->getType()
               ? ConstantFoldBinaryOpOperands(Opcode, X, Y, DL)
               : nullptr;
  };
  auto Resize = [&](Value *From, Type *To, bool IsSigned) -> Constant * {
    Constant *X = evaluate(From, Depth);
    return X ? ConstantFoldIntegerCast(X, FixedVectorType::get(To, NumLanes),
                                       IsSigned, DL)
             : nullptr;
  };

  if (auto *Number = dyn_cast<ConstantInt>(V))
    return inEveryLane(Number);
  if (V->getType()->isPointerTy() && isa<Constant, Argument>(V))
    return inEveryLane(ConstantInt::get(Word, 0));
  if (auto *Phi = dyn_cast<PHINode>(V))
    return evaluate(firstValueOf(*Phi), Depth);
  if (auto *Binary = dyn_cast<BinaryOperator>(V))
    return Fold(Binary->getOpcode(), Binary->getOperand(0),
                Binary->getOperand(1));
  if (isa<CastInst, FreezeInst>(V) && !isa<BitCastInst>(V))
    return Resize(cast<User>(V)->getOperand(0),
                  V->getType()->isPointerTy() ? Word : V->getType(),
                  isa<SExtInst>(V));
  if (auto *Element = dyn_cast<GEPOperator>(V)) {
    unsigned Bits = DL.getIndexTypeSizeInBits(V->getType());
    SmallMapVector<Value *, APInt, 4> Terms;
    APInt Offset(Bits, 0);
    if (!Element->collectOffset(DL, Bits, Terms, Offset))
      return nullptr;
    auto Splat = [&](const APInt &N) {
      return inEveryLane(ConstantInt::get(Word, N.sextOrTrunc(32)));
    };
    Constant *Sum =
        Fold(Instruction::Add, Element->getPointerOperand(), Splat(Offset));
    for (auto &[Index, Scale] : Terms)
      Sum =
          Fold(Instruction::Add, Sum,
               Fold(Instruction::Mul, Resize(Index, Word, true), Splat(Scale)));
    return Sum;
  }

  auto *Call = dyn_cast<IntrinsicInst>(V);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::amdgcn_workitem_id_x:
    return workItemIds(0);
  case Intrinsic::amdgcn_workitem_id_y:
    return workItemIds(1);
  case Intrinsic::amdgcn_workitem_id_z:
    return workItemIds(2);
  case Intrinsic::amdgcn_mul_u24:
  case Intrinsic::amdgcn_mul_i24:
    return V->getType() == Word ? Fold(Instruction::Mul, Call->getArgOperand(0),
                                       Call->getArgOperand(1))
                                : nullptr;
  case Intrinsic::amdgcn_readfirstlane: {
    Constant *Each = evaluate(Call->getArgOperand(0), Depth);
    return Each ? inEveryLane(Each->getAggregateElement(0U)) : nullptr;
  }
  default:
    return nullptr;
  }
}

Constant *LaneAddresses::evaluate(Value *V, unsigned Depth) {
  if (!V || Depth == MaxDepth)
    return nullptr;
  // A result of this class is its own value.
  if (auto *Lanes = dyn_cast<FixedVectorType>(V->getType()))
    return Lanes->getNumElements() == NumLanes && Lanes->isIntOrIntVectorTy()
               ? dyn_cast<Constant>(V)
               : nullptr;
  if (!V->getType()->isIntOrPtrTy())
    return nullptr;
  // The entry is null meanwhile, which ends a cycle.
  if (auto [It, IsNew] = Known.try_emplace(V); !IsNew)
    return It->second;
  Constant *Result = compute(V, Depth + 1);
  return Known[V] = Result;
}

std::optional<LaneAddresses::Addresses>
LaneAddresses::of(const MachineMemOperand &Access) {
  Constant *Lanes = evaluate(const_cast<Value *>(Access.getValue()), 0);
  if (!Lanes)
    return std::nullopt;
  Addresses Result;
  for (auto [Lane, Address] : enumerate(Result)) {
    auto *Number =
        dyn_cast_or_null<ConstantInt>(Lanes->getAggregateElement(Lane));
    if (!Number)
      return std::nullopt;
    Address = uint32_t(Number->getLimitedValue() + Access.getOffset());
  }
  return Result;
}
