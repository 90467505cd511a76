//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Follows a byte through masks, shifts and casts.
//===----------------------------------------------------------------------===//

#include "ByteOrigin.h"
#include "Hiding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

/// LLVM goes 12 nodes deep, and some instructions leave no node.
static constexpr unsigned MaxDepth = 14;
/// Bounds the work on trees of `or`, which fork at every level.
static constexpr unsigned MaxSteps = 128;

static unsigned bytesIn(const Value *V) {
  return V->getType()->getScalarSizeInBits() / 8;
}

/// The amount of a shift by whole bytes.
static std::optional<unsigned> byteShift(const Value *Amount) {
  const APInt *Bits;
  if (!match(Amount, m_APInt(Bits)) || Bits->urem(8) != 0 ||
      Bits->uge(8 * bytesIn(Amount)))
    return std::nullopt;
  return Bits->getZExtValue() / 8;
}

/// A byte of `or` is known if the other side is zero there.
static ByteOrigin merge(ByteOrigin A, ByteOrigin B) {
  if (A.Kind != ByteOrigin::Zero)
    std::swap(A, B);
  if (A.Kind != ByteOrigin::Zero)
    return {};
  return {B.Kind, B.Misread ? B.Misread : A.Misread};
}

namespace {
class Tracker {
public:
  explicit Tracker(const BasicBlock &Block) : Block(Block) {}
  ByteOrigin follow(Use &Operand, unsigned Index, unsigned Depth);

private:
  ByteOrigin followCall(IntrinsicInst &Call, unsigned Index, unsigned Depth);
  ByteOrigin sourceOf(Use &Operand, unsigned Index, unsigned Depth);

  const BasicBlock &Block;
  unsigned Steps = 0;
};
} // namespace

/// Whether the DAG turns \p Extension into an arithmetic shift.
static bool becomesShift(const Instruction &Extension) {
  return isa<SExtInst>(Extension) &&
         match(Extension.getOperand(0),
               m_TruncOrSelf(m_Shr(m_Value(), m_Value())));
}

/// For the operand of a mask or a right shift. There LLVM accepts any value as
/// the source of a byte, even one that follow() cannot look into.
ByteOrigin Tracker::sourceOf(Use &Operand, unsigned Index, unsigned Depth) {
  Instruction *I = computedIn(Block, Operand);
  if (!I || ++Depth > MaxDepth)
    return {ByteOrigin::Copied};
  if (isa<TruncInst, ZExtInst, SExtInst>(I)) {
    if (Index < bytesIn(I->getOperand(0)))
      return sourceOf(I->getOperandUse(0), Index, Depth);
    return becomesShift(*I) ? ByteOrigin{ByteOrigin::Copied, &Operand}
                            : ByteOrigin{};
  }
  if (match(I, m_Shr(m_Value(), m_Value()))) {
    std::optional<unsigned> Shift = byteShift(I->getOperand(1));
    if (!Shift)
      return {};
    if (Index + *Shift < bytesIn(I))
      return sourceOf(I->getOperandUse(0), Index + *Shift, Depth);
    return I->isArithmeticShift() ? ByteOrigin{ByteOrigin::Copied, &Operand}
                                  : ByteOrigin{ByteOrigin::Zero};
  }
  // These may fold away, so that LLVM sees their operands.
  if (ByteOrigin Inner = follow(Operand, Index, Depth); Inner.Misread)
    return {ByteOrigin::Copied, Inner.Misread};
  return {ByteOrigin::Copied};
}

ByteOrigin Tracker::followCall(IntrinsicInst &Call, unsigned Index,
                               unsigned Depth) {
  unsigned Bytes = bytesIn(&Call);
  switch (Call.getIntrinsicID()) {
  case Intrinsic::bswap:
    return follow(Call.getArgOperandUse(0), Bytes - 1 - Index, Depth);
  case Intrinsic::fshl:
  case Intrinsic::fshr: {
    std::optional<unsigned> Shift = byteShift(Call.getArgOperand(2));
    if (!Shift)
      return {};
    Index += Call.getIntrinsicID() == Intrinsic::fshr ? *Shift : Bytes - *Shift;
    return follow(Call.getArgOperandUse(Index < Bytes), Index % Bytes, Depth);
  }
  case Intrinsic::amdgcn_perm: {
    const APInt *Selectors;
    if (!match(Call.getArgOperand(2), m_APInt(Selectors)))
      return {};
    unsigned Selector = Selectors->extractBitsAsZExtValue(8, 8 * Index);
    if (Selector < 8)
      return sourceOf(Call.getArgOperandUse(Selector < 4), Selector % 4, Depth);
    return {Selector == 0xc ? ByteOrigin::Zero : ByteOrigin::Unknown};
  }
  case Intrinsic::amdgcn_workitem_id_x:
  case Intrinsic::amdgcn_workitem_id_y:
  case Intrinsic::amdgcn_workitem_id_z:
    return {ByteOrigin::Copied};
  default:
    return {};
  }
}

ByteOrigin Tracker::follow(Use &Operand, unsigned Index, unsigned Depth) {
  if (isa<Constant>(Operand) || Index >= bytesIn(Operand) ||
      ++Depth > MaxDepth || ++Steps > MaxSteps)
    return {};
  Instruction *I = computedIn(Block, Operand);
  if (!I)
    return {ByteOrigin::Copied};
  auto FollowOperand = [&](unsigned Number, unsigned Byte) {
    return follow(I->getOperandUse(Number), Byte, Depth);
  };

  switch (I->getOpcode()) {
  case Instruction::Load:
  case Instruction::BitCast:
    return {ByteOrigin::Copied};
  case Instruction::Trunc:
  case Instruction::Freeze:
    return FollowOperand(0, Index);
  case Instruction::ExtractElement:
  case Instruction::ShuffleVector:
  case Instruction::InsertElement: {
    ByteOrigin Lane = FollowOperand(isa<InsertElementInst>(I), Index);
    if (Lane.Kind == ByteOrigin::Unknown &&
        !computedIn(Block, I->getOperand(0)))
      Lane.Kind = ByteOrigin::Copied;
    return Lane;
  }
  case Instruction::ZExt:
  case Instruction::SExt:
    if (Index < bytesIn(I->getOperand(0))) {
      ByteOrigin Narrow = FollowOperand(0, Index);
      // A zero extension may become a mask.
      if (Narrow.Kind == ByteOrigin::Unknown && isa<ZExtInst>(I))
        Narrow.Kind = ByteOrigin::Copied;
      return Narrow;
    }
    if (isa<ZExtInst>(I))
      return {ByteOrigin::Zero};
    return becomesShift(*I) ? ByteOrigin{ByteOrigin::Zero, &Operand}
                            : ByteOrigin{};
  // The DAG turns these into `or` where no bits overlap.
  case Instruction::Add:
  case Instruction::Xor:
    if (!haveNoCommonBitsSet(I->getOperand(0), I->getOperand(1),
                             I->getDataLayout()))
      return {};
    [[fallthrough]];
  case Instruction::Or:
    return merge(FollowOperand(0, Index), FollowOperand(1, Index));
  case Instruction::And: {
    const APInt *Mask;
    if (!match(I->getOperand(1), m_APInt(Mask)))
      return {};
    uint64_t Kept = Mask->extractBitsAsZExtValue(8, 8 * Index);
    if (Kept == 0xff)
      return sourceOf(I->getOperandUse(0), Index, Depth);
    return {Kept ? ByteOrigin::Unknown : ByteOrigin::Zero};
  }
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr: {
    std::optional<unsigned> Shift = byteShift(I->getOperand(1));
    if (!Shift)
      return {};
    if (I->getOpcode() == Instruction::Shl)
      return Index < *Shift ? ByteOrigin{ByteOrigin::Zero}
                            : FollowOperand(0, Index - *Shift);
    if (Index + *Shift < bytesIn(I))
      return sourceOf(I->getOperandUse(0), Index + *Shift, Depth);
    return {ByteOrigin::Zero, I->isArithmeticShift() ? &Operand : nullptr};
  }
  default:
    auto *Call = dyn_cast<IntrinsicInst>(I);
    return Call ? followCall(*Call, Index, Depth) : ByteOrigin{};
  }
}

ByteOrigin tandem::originOf(const BasicBlock &Block, Use &Operand,
                            unsigned Index) {
  return Tracker(Block).follow(Operand, Index, /*Depth=*/0);
}
