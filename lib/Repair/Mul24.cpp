//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps a 24-bit multiply from becoming a 32-bit one on unmasked factors.
///
/// llvm.amdgcn.mul.u24 ignores the top byte of each factor, so the DAG combiner
/// drops whatever only clears that byte. Instruction selection then folds the
/// 64-bit form and an addition into v_mad_u64_u32, which reads all 32 bits. The
/// signed, 32-bit and high-half forms have no such pattern.
///
/// Plugins cannot see the DAG, so this works on IR. A product that may meet an
/// addition becomes an ordinary multiply, unless both factors have a form that
/// the combiner is known to leave alone.
//===----------------------------------------------------------------------===//

#include "Repair.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

static constexpr unsigned FactorBits = 24;

/// Whether \p Address adds `Index << Shift` to its pointer.
static bool addsShiftedBy(const GetElementPtrInst &Address, const Value *Index,
                          int Shift) {
  for (auto It = gep_type_begin(Address); It != gep_type_end(Address); ++It)
    if (It.getOperand() == Index && Shift >= 0 &&
        It.getSequentialElementStride(Address.getDataLayout()) == uint64_t(1)
                                                                      << Shift)
      return true;
  return false;
}

/// Whether the DAG of its block may add \p Product to something in 64 bits. Any
/// operation on the way might fold away, except shifts that do not cancel.
static bool mayBeAdded(const Instruction &Product) {
  // A value that may be the product, shifted right by so many bits.
  using Shifted = std::pair<const Value *, int>;
  SmallVector<Shifted> Worklist = {{&Product, 0}};
  DenseSet<Shifted> Seen;
  auto Follow = [&](const Value *V, int Shift) {
    if (std::abs(Shift) < 64 && Seen.insert({V, Shift}).second)
      Worklist.push_back({V, Shift});
  };
  while (!Worklist.empty()) {
    auto [V, Shift] = Worklist.pop_back_val();
    for (const User *U : V->users()) {
      const auto *I = dyn_cast<Instruction>(U);
      if (!I || I->getParent() != Product.getParent() ||
          isa<PHINode, CmpInst, UIToFPInst, SIToFPInst, AtomicRMWInst>(I))
        continue;
      if (const auto *Address = dyn_cast<GetElementPtrInst>(I)) {
        if (addsShiftedBy(*Address, V, Shift) ||
            (Address->getPointerOperand() == V && Shift == 0))
          return true;
        continue;
      }
      if (const auto *Store = dyn_cast<StoreInst>(I)) {
        // The combiner forwards a stored value to a load of the same address.
        const Value *Pointer = Store->getPointerOperand();
        if (Store->getValueOperand() == V && !isa<ConstantData>(Pointer))
          for (const User *Load : Pointer->users())
            if (const auto *Later = dyn_cast<LoadInst>(Load);
                Later && Later->getParent() == Store->getParent() &&
                Store->comesBefore(Later))
              Follow(Later, Shift);
        continue;
      }
      if (I->getOpcode() == Instruction::Sub && V == &Product &&
          I->getOperand(0) != V) {
        Follow(I, Shift);
        continue;
      }
      if (I->getOpcode() == Instruction::Add ||
          I->getOpcode() == Instruction::Sub || isa<IntrinsicInst>(I)) {
        if (Shift == 0 && V->getType()->getScalarSizeInBits() >= 64)
          return true;
        continue;
      }
      int Next = Shift;
      if (const APInt *Amount; match(I, m_Shift(m_Value(), m_APInt(Amount))))
        Next += (I->getOpcode() == Instruction::Shl ? -1 : 1) *
                int(Amount->getLimitedValue(64));
      if (!isa<CallBase>(I))
        Follow(I, Next);
    }
  }
  return false;
}

namespace {
/// Predicts SimplifyDemandedBits in the DAG of one block, erring towards "no".
class Survival {
public:
  explicit Survival(const BasicBlock &Block) : Block(Block) {}

  /// Whether \p V keeps its whole value when only its low \p Bits are demanded.
  bool survives(const Value *V, unsigned Bits, unsigned Depth = 0) const;

private:
  bool isOpaque(const Value *V) const;
  bool maskSurvives(const Value *Masked, unsigned MaskBits, unsigned Bits,
                    unsigned Depth) const;

  const BasicBlock &Block;
};
} // namespace

/// Whether the combiner cannot look into \p V.
bool Survival::isOpaque(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || I->getParent() != &Block ||
      isa<PHINode, LoadInst, AtomicRMWInst, FPToUIInst, FPToSIInst>(I))
    return true;
  const auto *Call = dyn_cast<CallBase>(I);
  if (!Call)
    return false;
  switch (Call->getIntrinsicID()) {
  case Intrinsic::amdgcn_ubfe:
  case Intrinsic::amdgcn_sbfe:
    return false;
  case Intrinsic::not_intrinsic:
  case Intrinsic::ctpop:
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
    return true;
  default:
    return Intrinsic::isTargetIntrinsic(Call->getIntrinsicID());
  }
}

/// Whether the DAG may know zero bits of \p V that the IR's analysis does not.
static bool hasHiddenZeros(const Value *V, unsigned Depth = 0) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(V);
      Call && Intrinsic::isTargetIntrinsic(Call->getIntrinsicID()))
    return !Call->getRange() && Call->doesNotAccessMemory();
  const auto *I = dyn_cast<Instruction>(V);
  return I && !isa<LoadInst, PHINode>(I) && Depth < MaxAnalysisRecursionDepth &&
         any_of(
             I->operands(),
             [&](const Value *Operand) {
               return hasHiddenZeros(Operand, Depth + 1);
             });
}

/// For a mask that keeps at most the low \p MaskBits of \p Masked.
bool Survival::maskSurvives(const Value *Masked, unsigned MaskBits,
                            unsigned Bits, unsigned Depth) const {
  if (MaskBits >= Bits || hasHiddenZeros(Masked))
    return false;
  // The mask stays if it has a demanded bit to clear. If not, it may go.
  KnownBits Known = computeKnownBits(Masked, Block.getDataLayout());
  return Known.getBitWidth() < Bits || !Known.Zero[Bits - 1] ||
         (Known.countMaxActiveBits() < Bits && survives(Masked, Bits, Depth));
}

/// The combiner may rewrite the undemanded bits of a constant operand: it turns
/// `x ^ 0xffff00` into a complement, and makes a constant -1 where it can.
static bool constantSurvives(const Value *V, unsigned Opcode, unsigned Bits) {
  const APInt *C;
  if (!match(V, m_APInt(C)))
    return false;
  if (C->getActiveBits() < Bits || C->isAllOnes())
    return true;
  return (Opcode == Instruction::Add || Opcode == Instruction::Mul) &&
         C->countr_one() < Bits && C->countr_zero() < Bits;
}

bool Survival::survives(const Value *V, unsigned Bits, unsigned Depth) const {
  unsigned Width = V->getType()->getScalarSizeInBits();
  if (Bits >= Width || isOpaque(V))
    return true;
  if (++Depth > MaxAnalysisRecursionDepth)
    return false;
  const auto *I = cast<Instruction>(V);
  auto OperandSurvives = [&](unsigned Index) {
    return survives(I->getOperand(Index), Bits, Depth);
  };

  const Value *Source;
  const APInt *Mask, *Amount;
  if (match(I, m_c_And(m_Value(Source), m_APInt(Mask))))
    return maskSurvives(Source, Mask->getActiveBits(), Bits, Depth);
  if (match(I, m_Shl(m_Value(Source), m_APInt(Amount))))
    return Amount->ult(Bits) &&
           survives(Source, Bits - Amount->getZExtValue(), Depth);
  if (match(I, m_LShr(m_Value(Source), m_APInt(Amount)))) {
    // A right shift can merge with a left one, unless its zeros are demanded.
    unsigned Reach = Bits + Amount->getLimitedValue(Width);
    return Reach > Width || isOpaque(Source) ||
           (Reach < Width && !match(Source, m_Shl(m_Value(), m_Value())) &&
            survives(Source, Reach, Depth));
  }
  if (match(I, m_ZExt(m_Value(Source)))) {
    unsigned SourceBits = Source->getType()->getScalarSizeInBits();
    if (SourceBits > Bits)
      return OperandSurvives(0);
    match(Source, m_Trunc(m_Value(Source)));
    return maskSurvives(Source, SourceBits, Bits, Depth);
  }
  if (isa<MinMaxIntrinsic>(I))
    return OperandSurvives(0) && OperandSurvives(1);

  switch (I->getOpcode()) {
  case Instruction::Trunc:
  case Instruction::Freeze:
  case Instruction::ExtractElement:
    return OperandSurvives(0);
  case Instruction::Select:
    return OperandSurvives(1) && OperandSurvives(2);
  case Instruction::UDiv:
  case Instruction::URem:
    return OperandSurvives(0);
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Or:
  case Instruction::Xor:
    return all_of(I->operands(), [&](const Value *Operand) {
      return isa<Constant>(Operand)
                 ? constantSurvives(Operand, I->getOpcode(), Bits)
                 : survives(Operand, Bits, Depth);
    });
  default:
    return false;
  }
}

/// The 64-bit products of llvm.amdgcn.mul.u24 that may be added to something.
static SmallVector<CallInst *> addedProducts(Function &F) {
  SmallVector<CallInst *> Products;
  for (Instruction &I : instructions(F))
    if (match(&I, m_Intrinsic<Intrinsic::amdgcn_mul_u24>()) &&
        I.getType()->isIntegerTy(64) && mayBeAdded(I))
      Products.push_back(cast<CallInst>(&I));
  return Products;
}

static bool fitsFactor(const Value *V, const DataLayout &Layout) {
  return computeKnownBits(V, Layout).countMaxActiveBits() <= FactorBits;
}

static void replaceByFullMultiply(CallInst &Product) {
  IRBuilder<> Builder(&Product);
  auto Widen = [&](Value *Factor) {
    if (!fitsFactor(Factor, Product.getDataLayout()))
      Factor = Builder.CreateAnd(Factor, maxUIntN(FactorBits));
    return Builder.CreateZExt(Factor, Product.getType());
  };
  Value *Left = Widen(Product.getArgOperand(0));
  Value *Right = Widen(Product.getArgOperand(1));
  Product.replaceAllUsesWith(Builder.CreateMul(Left, Right));
  Product.eraseFromParent();
}

/// For calls that the input itself makes, whose factors need not fit. It runs
/// before amdgpu-codegenprepare, which makes calls only of factors that do.
void tandem::repairMul24Calls(Function &F, Repair &R) {
  for (CallInst *Product : addedProducts(F))
    if (!all_of(Product->args(), [&](const Value *Factor) {
          return fitsFactor(Factor, F.getDataLayout());
        })) {
      R.report(*Product, "masked the factors of a 24-bit multiply that LLVM "
                         "could do in 32 bits");
      replaceByFullMultiply(*Product);
    }
}

/// For factors that fit until the combiner simplifies them.
void tandem::repairMul24(Function &F, Repair &R) {
  // GlobalISel drops no masks, but it may fall back to the DAG.
  const TargetOptions &Options = R.Target.Options;
  if (Options.EnableGlobalISel &&
      Options.GlobalISelAbort == GlobalISelAbortMode::Enable)
    return;
  for (CallInst *Product : addedProducts(F))
    if (!all_of(Product->args(), [&](const Value *Factor) {
          return Survival(*Product->getParent()).survives(Factor, FactorBits);
        })) {
      R.report(*Product,
               "kept the masks of a 24-bit multiply that LLVM could drop");
      replaceByFullMultiply(*Product);
    }
}
