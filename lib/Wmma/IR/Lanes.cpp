//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the lanes of a wave have in common.
//===----------------------------------------------------------------------===//

#include "Lanes.h"
#include "tandem/Target/Values.h"
#include "tandem/Target/WorkgroupSizes.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

static constexpr uint64_t AllBits = ~uint64_t(0);
static constexpr unsigned MaxSampleDepth = 32;

FullWaveBlocks::FullWaveBlocks(Function &F, FunctionAnalysisManager &Analyses)
    : IsKernel(F.getCallingConv() == CallingConv::AMDGPU_KERNEL) {
  auto &Uniformity = Analyses.getResult<UniformityInfoAnalysis>(F);
  auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
  auto &PostDominators = Analyses.getResult<PostDominatorTreeAnalysis>(F);
  for (const BasicBlock &Block : F) {
    if (!Uniformity.hasDivergentTerminator(Block))
      continue;
    // Paths that meet at a loop header need not arrive there together.
    const DomTreeNode *Join = PostDominators[&Block]->getIDom();
    while (Join->getBlock() && Dominators.dominates(Join->getBlock(), &Block))
      Join = Join->getIDom();
    df_iterator_default_set<const BasicBlock *> Seen;
    Seen.insert(Join->getBlock());
    for (const BasicBlock *Side : successors(&Block))
      for (const BasicBlock *Inside : depth_first_ext(Side, Seen))
        Divergent.insert(Inside);
  }
}

static bool isLaneId(const Value *V) {
  auto Low = m_Intrinsic<Intrinsic::amdgcn_mbcnt_lo>(m_AllOnes(), m_Zero());
  return match(V, Low) ||
         match(V, m_Intrinsic<Intrinsic::amdgcn_mbcnt_hi>(m_AllOnes(), Low));
}

static bool isMul24(const Value *V) {
  return is_contained({Intrinsic::amdgcn_mul_i24, Intrinsic::amdgcn_mul_u24},
                      intrinsicOf(V));
}

static bool dependsOnOperandsAlone(const Instruction &I) {
  return isa<BinaryOperator, CastInst, ICmpInst, SelectInst, FreezeInst,
             GetElementPtrInst, MinMaxIntrinsic>(I) ||
         isMul24(&I);
}

static bool isScalarWord(const Type *Ty) {
  return Ty->isPointerTy() ||
         (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64);
}

RowCopies::RowCopies(Function &F, const FullWaveBlocks &Full,
                     UniformityInfo &Uniformity)
    : Full(Full), Uniformity(Uniformity),
      RowsShareLine(laneBitsOfItemId(F, 2 * WmmaSide) > Log2_32(WmmaSide)) {
  // Values start as copies, and only gain bits. A phi gains all at once.
  ReversePostOrderTraversal<Function *> Order(&F);
  for (BasicBlock *Block : Order)
    for (Instruction &I : *Block)
      if (Full.contains(Block) && isScalarWord(I.getType()) &&
          Uniformity.isDivergent(&I))
        Bits[&I] = 0;
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BasicBlock *Block : Order)
      for (Instruction &I : *Block)
        if (auto Known = Bits.find(&I); Known != Bits.end()) {
          uint64_t New = differingBitsOf(I);
          Changed |= std::exchange(Known->second, New) != New;
        }
}

uint64_t RowCopies::differingBits(const Use &U) const {
  return Uniformity.isDivergentUse(U) ? Bits.lookup_or(U.get(), AllBits) : 0;
}

uint64_t RowCopies::differingBitsOf(const Instruction &I) const {
  if (isLaneId(&I))
    return WmmaSide;
  switch (intrinsicOf(&I)) {
  case Intrinsic::amdgcn_workitem_id_x:
    return RowsShareLine ? WmmaSide : AllBits;
  case Intrinsic::amdgcn_workitem_id_y:
  case Intrinsic::amdgcn_workitem_id_z:
    return RowsShareLine ? 0 : AllBits;
  default:
    break;
  }
  uint64_t Any = 0;
  for (const Use &Operand : I.operands())
    Any |= differingBits(Operand);
  if (const auto *Phi = dyn_cast<PHINode>(&I)) {
    bool ArriveTogether = all_of(Phi->blocks(), [&](const BasicBlock *From) {
      return Full.contains(From) && !Uniformity.hasDivergentTerminator(*From);
    });
    return ArriveTogether && !Any ? 0 : AllBits;
  }
  if (!dependsOnOperandsAlone(I))
    return AllBits;
  if (!Any || !I.getType()->isIntegerTy())
    return Any ? AllBits : 0;

  unsigned Width = I.getType()->getIntegerBitWidth();
  uint64_t Mask = maskTrailingOnes<uint64_t>(Width), Constant = 0;
  if (match(&I, m_And(m_Value(), m_ConstantInt(Constant))))
    return Any & Constant;
  if (match(&I, m_Shl(m_Value(), m_ConstantInt(Constant))) && Constant < Width)
    return (Any << Constant) & Mask;
  if (match(&I, m_LShr(m_Value(), m_ConstantInt(Constant))) && Constant < Width)
    return (Any & Mask) >> Constant;
  if (I.isBitwiseLogicOp() || isa<TruncInst, ZExtInst, FreezeInst>(I))
    return Any & Mask;
  // A carry or a sign only reaches the bits above.
  if (isa<SExtInst>(I) ||
      is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                   I.getOpcode()))
    return (Any | -Any) & Mask;
  return AllBits;
}

uint64_t LaneSampler::sample(Value *V, unsigned Lane, unsigned Depth) {
  if (auto *Literal = dyn_cast<ConstantInt>(V))
    return Literal->getLimitedValue();
  if (auto Found = Known.find({V, Lane}); Found != Known.end())
    return Found->second;
  if (Depth == MaxSampleDepth || !isScalarWord(V->getType()))
    return 0;
  uint64_t Result = evaluate(V, Lane, Depth + 1);
  Known[{V, Lane}] = Result;
  return Result;
}

uint64_t LaneSampler::evaluate(Value *V, unsigned Lane, unsigned Depth) {
  auto Sample = [&](Value *Operand) { return sample(Operand, Lane, Depth); };
  if (isLaneId(V) || intrinsicOf(V) == Intrinsic::amdgcn_workitem_id_x)
    return Lane;
  const DataLayout &Layout = Dominators.getRoot()->getDataLayout();
  if (auto *Address = dyn_cast<GEPOperator>(V)) {
    APInt Offset(Layout.getIndexTypeSizeInBits(V->getType()), 0);
    SmallMapVector<Value *, APInt, 4> Indices;
    if (!Address->collectOffset(Layout, Offset.getBitWidth(), Indices, Offset))
      return 0;
    for (auto &[Index, Scale] : Indices)
      Offset += Scale * Sample(Index);
    return (Offset + Sample(Address->getPointerOperand())).getLimitedValue();
  }
  if (auto *Phi = dyn_cast<PHINode>(V))
    for (auto [In, From] : zip(Phi->incoming_values(), Phi->blocks()))
      if (!Dominators.dominates(Phi->getParent(), From))
        return Sample(In);

  auto *I = dyn_cast<Instruction>(V);
  if (!I || !dependsOnOperandsAlone(*I))
    return 0;
  if (isa<SelectInst>(I))
    return Sample(I->getOperand(Sample(I->getOperand(0)) ? 1 : 2));
  if (isMul24(I))
    return Sample(I->getOperand(0)) * Sample(I->getOperand(1));
  SmallVector<Constant *, 3> Operands;
  for (Value *Operand : I->operands()) {
    if (auto *Fixed = dyn_cast<Constant>(Operand))
      Operands.push_back(Fixed);
    else if (Operand->getType()->isIntegerTy())
      Operands.push_back(ConstantInt::get(Operand->getType(), Sample(Operand),
                                          /*IsSigned=*/false,
                                          /*ImplicitTrunc=*/true));
    else
      return 0;
  }
  auto *Folded = dyn_cast_or_null<ConstantInt>(
      ConstantFoldInstOperands(I, Operands, Layout));
  return Folded ? Folded->getLimitedValue() : 0;
}
