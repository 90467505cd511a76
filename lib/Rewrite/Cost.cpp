//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Maps IR instructions to the model's classes.
//===----------------------------------------------------------------------===//

#include "Cost.h"
#include "tandem/Model/Parameters.h"
#include "tandem/Target/Values.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;
using namespace tandem::param;

static constexpr Cycles Plain = ValuInterval;
/// About half of the instructions that can pair find a partner.
static constexpr Cycles Pairable = 0.75 * ValuInterval;

static unsigned widthOf(const Value *V) {
  return V->getType()->getScalarSizeInBits();
}

static Cycles intrinsicCycles(const IntrinsicInst &Call) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::amdgcn_sdot4:
  case Intrinsic::amdgcn_udot4:
  case Intrinsic::amdgcn_sudot4:
  case Intrinsic::amdgcn_sdot8:
  case Intrinsic::amdgcn_udot8:
  case Intrinsic::amdgcn_sudot8:
    return Dot4Interval;
  case Intrinsic::amdgcn_permlane16:
  case Intrinsic::amdgcn_permlanex16:
  case Intrinsic::amdgcn_permlane64:
    return PermlaneInterval;
  case Intrinsic::amdgcn_ds_bpermute:
  case Intrinsic::amdgcn_ds_permute:
  case Intrinsic::amdgcn_ds_swizzle:
    return LdsPermuteInterval;
  case Intrinsic::arithmetic_fence:
    return 0;
  case Intrinsic::uadd_sat:
  case Intrinsic::usub_sat:
  case Intrinsic::sadd_sat:
  case Intrinsic::ssub_sat:
    // Bytes are shifted to the top of 16 bits and back.
    return widthOf(&Call) < 16 ? 3 * Plain : Plain;
  default:
    return Call.getType()->getScalarType()->isDoubleTy() ? Fp64Interval
           : widthOf(&Call) > 32                         ? 2 * Plain
                                                         : Plain;
  }
}

/// For one element.
static Cycles scalarCycles(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return intrinsicCycles(*Call);
  bool IsWide = widthOf(&I) > 32;
  switch (I.getOpcode()) {
  case Instruction::Add:
    return IsWide ? 2 * Plain : Pairable;
  case Instruction::And:
  case Instruction::Select:
    return IsWide ? 2 * Pairable : Pairable;
  case Instruction::Shl:
    return IsWide ? Shift64Interval : Pairable;
  case Instruction::LShr:
  case Instruction::AShr:
    if (!IsWide)
      return Plain;
    return match(I.getOperand(1), m_SpecificInt(32)) ? 0 : Shift64Interval;
  case Instruction::Mul:
    if (widthOf(&I) <= 16)
      return Plain;
    if (!IsWide ||
        match(&I, m_Mul(m_ZExtOrSExt(m_Value()),
                        m_CombineOr(m_ZExtOrSExt(m_Value()), m_Constant()))))
      return IntMulInterval;
    return 3 * IntMulInterval + Plain;
  case Instruction::UDiv:
  case Instruction::SDiv:
  case Instruction::URem:
  case Instruction::SRem:
    return (IsWide ? 8 : 1) * (2 * IntMulInterval + 8 * Plain);
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FMul:
    return IsWide ? Fp64Interval : widthOf(&I) == 32 ? Pairable : Plain;
  case Instruction::ZExt:
    return isa<LoadInst>(I.getOperand(0)) && !I.getType()->isVectorTy() &&
                   !IsWide
               ? 0
               : Pairable;
  case Instruction::SExt:
    return isa<LoadInst>(I.getOperand(0)) && !I.getType()->isVectorTy() &&
                   !IsWide
               ? 0
               : Plain;
  case Instruction::ICmp:
    return widthOf(I.getOperand(0)) > 32 ? Shift64Interval : Plain;
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    // A 64-bit integer is normalised first, or converted in two halves.
    return (IsWide ? Fp64Interval : Plain) * (widthOf(I.getOperand(0)) <= 32 ? 1
                                              : IsWide ? 4
                                                       : 8);
  case Instruction::Trunc:
  case Instruction::FNeg:
    return 0;
  default:
    return IsWide ? 2 * Plain : Plain;
  }
}

Cycles tandem::valuCycles(const Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::BitCast: {
    // Each byte of a vector has a register of its own.
    const Type *From = I.getOperand(0)->getType(), *To = I.getType();
    auto Moves = [](const Type *T) {
      return T->isVectorTy() && T->getScalarSizeInBits() == 8
                 ? elementCount(T) - elementCount(T) / 4
                 : 0;
    };
    return (Moves(From) + Moves(To)) * Plain;
  }
  case Instruction::ExtractElement:
  case Instruction::InsertElement:
    return isa<Constant>(I.getOperand(I.getNumOperands() - 1))
               ? 0
               : elementCount(I.getOperand(0)->getType()) * (Plain + Pairable);
  case Instruction::ShuffleVector:
  case Instruction::ExtractValue:
  case Instruction::Freeze:
  case Instruction::PHI:
    return 0;
  case Instruction::Load:
    // A load is no VALU work, but keeps LDS or the cache busy for about this
    // long.
    return LdsByteLoadInterval;
  case Instruction::GetElementPtr:
    return cast<GetElementPtrInst>(I).hasAllConstantIndices() ? 0 : 2 * Plain;
  default:
    break;
  }
  unsigned Issues = elementCount(I.getType());
  if (widthOf(&I) == 16 && !isa<CastInst>(I))
    Issues = divideCeil(Issues, 2);
  return Issues * scalarCycles(I);
}
