//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Follows the operands of a value, and asks LLVM where that ends.
//===----------------------------------------------------------------------===//

#include "Ranges.h"
#include "tandem/Target/WorkgroupSizes.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

/// Enough for a sum of 32 dot products.
static constexpr unsigned MostValues = 96;

BinaryOperator *tandem::divisionOfRemainder(Instruction &I) {
  Value *X, *Divisor;
  BinaryOperator *Division;
  const APInt *C, *Factor;
  if (match(&I,
            m_Sub(m_Value(X),
                  m_c_Mul(m_CombineAnd(m_BinOp(Division),
                                       m_IDiv(m_Deferred(X), m_Value(Divisor))),
                          m_Deferred(Divisor)))))
    return Division;
  if (match(&I, m_c_Add(m_Value(X),
                        m_Mul(m_CombineAnd(m_BinOp(Division),
                                           m_IDiv(m_Deferred(X), m_APInt(C))),
                              m_APInt(Factor)))) &&
      *Factor == -*C)
    return Division;
  return nullptr;
}

/// From 0 to \p Most.
static ConstantRange upTo(uint64_t Most) {
  return ConstantRange::getNonEmpty(APInt(32, 0), APInt(32, Most) + 1);
}

static ConstantRange extended(const ConstantRange &Range, unsigned Width,
                              bool Signed) {
  return Signed ? Range.sextOrTrunc(Width) : Range.zextOrTrunc(Width);
}

static ConstantRange product(const ConstantRange &A, const ConstantRange &B) {
  // LLVM's multiply() is loose where a factor has both signs.
  return A.multiply(B).intersectWith(A.smul_fast(B));
}

static ConstantRange workItemId(const Function &F, unsigned Axis) {
  if (uint64_t Size = requiredSizeAlong(F, Axis))
    return upTo(Size - 1);
  return upTo(workgroupSizesOf(F).Max - 1);
}

namespace {
class RangeFinder {
public:
  explicit RangeFinder(Step &Pass) : Pass(Pass) {}

  ConstantRange find(Value *V, Instruction &At);

private:
  std::optional<ConstantRange> ofInstruction(Instruction &I, Instruction &At);
  std::optional<ConstantRange> ofIntrinsic(IntrinsicInst &Call,
                                           Instruction &At);
  ConstantRange ofDot(IntrinsicInst &Call, unsigned FieldBits, Instruction &At);
  ConstantRange ofPhi(PHINode &Phi);
  KnownBits bitsOf(const Value *V) const {
    return computeKnownBits(V, Pass.F.getDataLayout());
  }

  Step &Pass;
  SmallDenseMap<std::pair<Value *, Instruction *>, ConstantRange, 16> Found;
};
} // namespace

ConstantRange RangeFinder::ofDot(IntrinsicInst &Call, unsigned FieldBits,
                                 Instruction &At) {
  // Each factor follows its sign, if the intrinsic takes signs.
  bool HasSigns = Call.arg_size() == 6;
  bool IsUnsigned =
      is_contained({Intrinsic::amdgcn_udot4, Intrinsic::amdgcn_udot8},
                   Call.getIntrinsicID());
  // A WMMA sums 16 products from other lanes, even from those that are off.
  bool IsWmma = Call.getType()->isVectorTy();
  auto Bits = [&](unsigned N) {
    return IsWmma ? KnownBits(16 * FieldBits) : bitsOf(Call.getArgOperand(N));
  };
  KnownBits Factors[] = {Bits(HasSigns ? 1 : 0), Bits(HasSigns ? 3 : 1)};
  auto Field = [&](unsigned Side, unsigned Offset) {
    bool Signed =
        HasSigns ? match(Call.getArgOperand(2 * Side), m_One()) : !IsUnsigned;
    return extended(ConstantRange::fromKnownBits(
                        Factors[Side].extractBits(FieldBits, Offset), Signed),
                    32, Signed);
  };
  ConstantRange Sum = find(Call.getArgOperand(Call.arg_size() - 2), At);
  for (unsigned Offset = 0; Offset != Factors[0].getBitWidth();
       Offset += FieldBits)
    Sum = Sum.add(product(Field(0, Offset), Field(1, Offset)));
  bool MaySaturate =
      !match(Call.getArgOperand(Call.arg_size() - 1), m_Zero()) &&
      !(fits(Sum, 30, !IsUnsigned) &&
        fits(find(Call.getArgOperand(Call.arg_size() - 2), At), 30,
             !IsUnsigned));
  return MaySaturate ? ConstantRange::getFull(32) : Sum;
}

std::optional<ConstantRange> RangeFinder::ofIntrinsic(IntrinsicInst &Call,
                                                      Instruction &At) {
  auto Operand = [&](unsigned N) { return find(Call.getArgOperand(N), At); };
  unsigned Width = Call.getType()->getScalarSizeInBits();
  switch (Intrinsic::ID Id = Call.getIntrinsicID()) {
  case Intrinsic::amdgcn_workitem_id_x:
    return workItemId(Pass.F, 0);
  case Intrinsic::amdgcn_workitem_id_y:
    return workItemId(Pass.F, 1);
  case Intrinsic::amdgcn_workitem_id_z:
    return workItemId(Pass.F, 2);
  case Intrinsic::amdgcn_mbcnt_lo:
  case Intrinsic::amdgcn_mbcnt_hi:
    return Operand(1).add(upTo(32));
  case Intrinsic::amdgcn_sdot4:
  case Intrinsic::amdgcn_udot4:
  case Intrinsic::amdgcn_sudot4:
  case Intrinsic::amdgcn_wmma_i32_16x16x16_iu8:
    return ofDot(Call, 8, At);
  case Intrinsic::amdgcn_sdot8:
  case Intrinsic::amdgcn_udot8:
  case Intrinsic::amdgcn_sudot8:
  case Intrinsic::amdgcn_wmma_i32_16x16x16_iu4:
    return ofDot(Call, 4, At);
  case Intrinsic::amdgcn_mul_u24:
  case Intrinsic::amdgcn_mul_i24: {
    auto Factor = [&](unsigned N) {
      return extended(Operand(N).truncate(24), Width,
                      Id == Intrinsic::amdgcn_mul_i24);
    };
    return product(Factor(0), Factor(1));
  }
  case Intrinsic::amdgcn_ubfe:
  case Intrinsic::amdgcn_sbfe:
    if (const APInt *Bits; match(Call.getArgOperand(2), m_APInt(Bits)) &&
                           !Bits->isZero() && Bits->ult(32))
      return extended(ConstantRange::getFull(Bits->getZExtValue()), Width,
                      Id == Intrinsic::amdgcn_sbfe);
    return std::nullopt;
  default:
    if (!ConstantRange::isIntrinsicSupported(Id))
      return std::nullopt;
    return ConstantRange::intrinsic(
        Id, map_to_vector(seq(Call.arg_size()), Operand));
  }
}

ConstantRange RangeFinder::ofPhi(PHINode &Phi) {
  unsigned Width = Phi.getType()->getScalarSizeInBits();
  if (Pass.get<LoopAnalysis>().isLoopHeader(Phi.getParent())) {
    if (Phi.getType()->isVectorTy())
      return ConstantRange::getFull(Width);
    ScalarEvolution &Evolution = Pass.get<ScalarEvolutionAnalysis>();
    const SCEV *Steps = Evolution.getSCEV(&Phi);
    return Evolution.getUnsignedRange(Steps).intersectWith(
        Evolution.getSignedRange(Steps));
  }
  ConstantRange Range = ConstantRange::getEmpty(Width);
  for (auto [Incoming, Block] : zip(Phi.incoming_values(), Phi.blocks()))
    if (!Range.isFullSet())
      Range = Range.unionWith(find(Incoming, *Block->getTerminator()));
  return Range;
}

/// nsw and nuw are ignored: real kernels overflow, and expect to wrap.
std::optional<ConstantRange> RangeFinder::ofInstruction(Instruction &I,
                                                        Instruction &At) {
  auto Operand = [&](unsigned N) { return find(I.getOperand(N), At); };
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return ofIntrinsic(*Call, At);
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return ofPhi(*Phi);
  if (BinaryOperator *Division = divisionOfRemainder(I)) {
    ConstantRange X = find(Division->getOperand(0), At);
    ConstantRange Divisor = find(Division->getOperand(1), At);
    return Division->getOpcode() == Instruction::SDiv ? X.srem(Divisor)
                                                      : X.urem(Divisor);
  }
  switch (I.getOpcode()) {
  case Instruction::Mul:
    return product(Operand(0), Operand(1));
  case Instruction::Shl:
    if (const APInt *Amount; match(I.getOperand(1), m_APInt(Amount)) &&
                             Amount->ult(Amount->getBitWidth()))
      return product(Operand(0), APInt::getOneBitSet(Amount->getBitWidth(),
                                                     Amount->getZExtValue()))
          .intersectWith(Operand(0).shl(*Amount));
    return Operand(0).shl(Operand(1));
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
    return extended(Operand(0), I.getType()->getScalarSizeInBits(),
                    isa<SExtInst>(I));
  case Instruction::Select:
    return Operand(1).unionWith(Operand(2));
  case Instruction::ExtractElement:
    return Operand(0);
  case Instruction::InsertElement:
  case Instruction::ShuffleVector:
    return Operand(0).unionWith(Operand(1));
  default:
    if (auto *Binary = dyn_cast<BinaryOperator>(&I))
      return Operand(0).binaryOp(Binary->getOpcode(), Operand(1));
    return std::nullopt;
  }
}

ConstantRange RangeFinder::find(Value *V, Instruction &At) {
  unsigned Width = V->getType()->getScalarSizeInBits();
  if (auto *C = dyn_cast<Constant>(V))
    return isa<PoisonValue>(C) ? ConstantRange::getEmpty(Width)
                               : C->toConstantRange();
  // The full range stands in while a cycle is followed.
  auto [Entry, IsNew] =
      Found.try_emplace({V, &At}, ConstantRange::getFull(Width));
  if (!IsNew)
    return Entry->second;

  std::optional<ConstantRange> Range;
  if (auto *I = dyn_cast<Instruction>(V); I && Found.size() < MostValues)
    Range = ofInstruction(*I, At);
  if (!Range)
    Range = computeConstantRange(V, /*ForSigned=*/true)
                .intersectWith(ConstantRange::fromKnownBits(
                    bitsOf(V), /*IsSigned=*/false));
  // Branches and assumptions. Asking is slow, so only for what is compared with
  // a constant.
  if (V->hasNUsesOrMore(MostValues) || any_of(V->users(), [](User *U) {
        return match(U, m_ICmp(m_Value(), m_Constant()));
      }))
    Range = Range->intersectWith(Pass.get<LazyValueAnalysis>().getConstantRange(
        V, &At, /*UndefAllowed=*/false));
  return Found.find({V, &At})->second = *Range;
}

ConstantRange tandem::rangeAt(Value *V, Instruction &At, Rewriter &R) {
  return RangeFinder(R.Pass).find(V, At);
}
