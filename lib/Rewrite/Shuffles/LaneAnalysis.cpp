//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Evaluates integer expressions once for each lane, with the lane number as a
/// constant. That gives the lane which a shuffle reads however its index is
/// written, and the lanes for which a test such as `lane == 0` holds.
//===----------------------------------------------------------------------===//

#include "LaneAnalysis.h"
#include "tandem/Target/FunctionTarget.h"
#include "tandem/Target/Values.h"
#include "tandem/Target/WorkgroupSizes.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

/// What one analysis looks at, so that compile time stays linear.
static constexpr unsigned MostValues = 128, MostUses = 128, MostDominators = 8;
/// The crossbar of the LDS serves each half of a wave64 wave by itself.
static constexpr unsigned CrossbarLanes = 32;

LaneAnalysis::LaneAnalysis(Step &Pass)
    : Pass(Pass), WaveSize(waveSizeOf(Pass.F, &Pass.Target)) {}

static bool dependsOnLane(const Instruction &I) {
  return is_contained({Intrinsic::amdgcn_mbcnt_lo, Intrinsic::amdgcn_mbcnt_hi,
                       Intrinsic::amdgcn_inverse_ballot},
                      intrinsicOf(&I));
}

/// Whether evaluate() knows \p I.
static bool isEvaluated(const Instruction &I) {
  if (!I.getType()->isIntegerTy())
    return false;
  if (isa<ICmpInst>(I))
    return I.getOperand(0)->getType()->isIntegerTy();
  return isa<BinaryOperator, ZExtInst, SExtInst, TruncInst, SelectInst,
             FreezeInst, PHINode, MinMaxIntrinsic>(I) ||
         dependsOnLane(I);
}

static KnownBits knownCondition(std::optional<bool> Outcome) {
  return Outcome ? KnownBits::makeConstant(APInt(1, *Outcome)) : KnownBits(1);
}

static KnownBits evaluateCall(const Instruction &I, ArrayRef<KnownBits> In,
                              unsigned Lane) {
  switch (Intrinsic::ID Id = intrinsicOf(&I)) {
  case Intrinsic::umin:
    return KnownBits::umin(In[0], In[1]);
  case Intrinsic::umax:
    return KnownBits::umax(In[0], In[1]);
  case Intrinsic::smin:
    return KnownBits::smin(In[0], In[1]);
  case Intrinsic::smax:
    return KnownBits::smax(In[0], In[1]);
  case Intrinsic::amdgcn_inverse_ballot:
    return Lane < In[0].getBitWidth() ? In[0].extractBits(1, Lane)
                                      : KnownBits(1);
  default: {
    assert(dependsOnLane(I) && "only mbcnt is left");
    LaneSet Below = maskTrailingOnes<LaneSet>(Lane);
    APInt Counted(32, Id == Intrinsic::amdgcn_mbcnt_lo ? Lo_32(Below)
                                                       : Hi_32(Below));
    KnownBits Mask = In[0] & KnownBits::makeConstant(Counted);
    if (!Mask.isConstant())
      return KnownBits(32);
    APInt Count(32, Mask.getConstant().popcount());
    return KnownBits::add(In[1], KnownBits::makeConstant(Count));
  }
  }
}

/// Flags such as nsw are ignored, as they are by the hardware.
static KnownBits evaluate(const Instruction &I, ArrayRef<KnownBits> In,
                          unsigned Lane) {
  unsigned Width = I.getType()->getIntegerBitWidth();
  if ((I.isShift() && In[1].getMaxValue().uge(Width)) ||
      (I.isIntDivRem() && !In[1].isStrictlyPositive()))
    return KnownBits(Width);
  switch (I.getOpcode()) {
  case Instruction::Add:
    return KnownBits::add(In[0], In[1]);
  case Instruction::Sub:
    return KnownBits::sub(In[0], In[1]);
  case Instruction::Mul:
    return KnownBits::mul(In[0], In[1]);
  case Instruction::And:
    return In[0] & In[1];
  case Instruction::Or:
    return In[0] | In[1];
  case Instruction::Xor:
    return In[0] ^ In[1];
  case Instruction::Shl:
    return KnownBits::shl(In[0], In[1]);
  case Instruction::LShr:
    return KnownBits::lshr(In[0], In[1]);
  case Instruction::AShr:
    return KnownBits::ashr(In[0], In[1]);
  case Instruction::UDiv:
  case Instruction::SDiv:
  case Instruction::URem:
  case Instruction::SRem: {
    // KnownBits does not work out a division even of constants.
    bool IsRemainder = I.getOpcode() == Instruction::URem ||
                       I.getOpcode() == Instruction::SRem;
    if (!In[0].isNonNegative())
      return KnownBits(Width);
    if (!In[0].isConstant() || !In[1].isConstant())
      return IsRemainder ? KnownBits::urem(In[0], In[1]) : KnownBits(Width);
    const APInt &A = In[0].getConstant(), &B = In[1].getConstant();
    return KnownBits::makeConstant(IsRemainder ? A.urem(B) : A.udiv(B));
  }
  case Instruction::ZExt:
  case Instruction::Trunc:
  case Instruction::Freeze:
    return In[0].zextOrTrunc(Width);
  case Instruction::SExt:
    return In[0].sext(Width);
  case Instruction::ICmp:
    return knownCondition(
        ICmpInst::compare(In[0], In[1], cast<ICmpInst>(I).getPredicate()));
  case Instruction::Select:
    return In[0].isConstant() ? In[In[0].isZero() ? 2 : 1]
                              : In[1].intersectWith(In[2]);
  case Instruction::PHI: {
    KnownBits Common = In.empty() ? KnownBits(Width) : In[0];
    for (const KnownBits &Incoming : In)
      Common = Common.intersectWith(Incoming);
    return Common;
  }
  default:
    return evaluateCall(I, In, Lane);
  }
}

static const KnownBits &inLane(ArrayRef<KnownBits> Bits, unsigned Lane) {
  return Bits[Lane % Bits.size()];
}

std::vector<KnownBits> LaneAnalysis::computeBits(const Value *V) {
  std::vector<KnownBits> Result;
  const auto *I = dyn_cast<Instruction>(V);
  if (I && isEvaluated(*I) && Bits.size() + I->getNumOperands() < MostValues) {
    SmallVector<ArrayRef<KnownBits>, 3> Operands;
    size_t Lanes = dependsOnLane(*I) ? WaveSize : 1;
    for (const Value *Operand : I->operand_values())
      if (!isa<Function>(Operand))
        Lanes = std::max(Lanes, Operands.emplace_back(bitsOf(Operand)).size());
    for (unsigned Lane : seq(Lanes)) {
      SmallVector<KnownBits, 3> In;
      for (ArrayRef<KnownBits> Operand : Operands)
        In.push_back(inLane(Operand, Lane));
      Result.push_back(evaluate(*I, In, Lane));
    }
    return Result;
  }
  if (intrinsicOf(V) == Intrinsic::amdgcn_wavefrontsize)
    return {KnownBits::makeConstant(APInt(32, WaveSize))};

  KnownBits Known = computeKnownBits(V, Pass.F.getDataLayout());
  if (Known.hasConflict())
    Known.resetAll();
  unsigned LaneBits = intrinsicOf(V) == Intrinsic::amdgcn_workitem_id_x
                          ? laneBitsOfItemId(Pass.F, WaveSize)
                          : 0;
  if (!LaneBits)
    return {Known};
  for (unsigned Lane : seq(WaveSize)) {
    Known.insertBits(KnownBits::makeConstant(APInt(32, Lane).trunc(LaneBits)),
                     0);
    Result.push_back(Known);
  }
  return Result;
}

ArrayRef<KnownBits> LaneAnalysis::bitsOf(const Value *V) {
  // A cycle of phis finds this entry, which says nothing.
  KnownBits Unknown(V->getType()->getIntegerBitWidth());
  if (Bits.try_emplace(V, 1, Unknown).second) {
    std::vector<KnownBits> Result = computeBits(V);
    Bits[V] = std::move(Result);
  }
  return Bits[V];
}

const Use *LaneAnalysis::shuffledOperand(const Instruction &I) {
  switch (intrinsicOf(&I)) {
  case Intrinsic::amdgcn_ds_swizzle:
  case Intrinsic::amdgcn_mov_dpp8:
  case Intrinsic::amdgcn_readlane:
    return &I.getOperandUse(0);
  case Intrinsic::amdgcn_ds_bpermute:
  case Intrinsic::amdgcn_update_dpp:
  case Intrinsic::amdgcn_permlane16:
  case Intrinsic::amdgcn_permlanex16:
    return &I.getOperandUse(1);
  default:
    return nullptr;
  }
}

/// Within 32 lanes. Source: RDNA 3 ISA guide, "DS_SWIZZLE_B32". Its examples
/// and its pseudocode disagree on a rotation with a mask, so that is left out,
/// as is the mode for FFTs.
static std::optional<unsigned> swizzleSource(unsigned Pattern, unsigned Lane) {
  unsigned Low = Pattern & 31, Middle = Pattern >> 5 & 31;
  if (Pattern < 0x8000)
    return ((Lane & Low) | Middle) ^ Pattern >> 10;
  if (Pattern < 0xc000)
    return LaneMove{LaneMove::Dpp, Pattern & 0xff}.sourceOf(Lane);
  if (Pattern < 0xe000 && !Low)
    return Pattern & 0x400 ? Lane - Middle : Lane + Middle;
  return std::nullopt;
}

std::optional<LaneMap> LaneAnalysis::mapOf(const Instruction &Shuffle) {
  auto Field = [&](unsigned Operand, unsigned Lane, unsigned Offset,
                   unsigned Width) -> std::optional<unsigned> {
    KnownBits Known = inLane(bitsOf(Shuffle.getOperand(Operand)), Lane)
                          .extractBits(Width, Offset);
    if (!Known.isConstant())
      return std::nullopt;
    return Known.getConstant().getZExtValue();
  };
  auto Immediate = [&](unsigned Operand) {
    return cast<ConstantInt>(Shuffle.getOperand(Operand))->getZExtValue();
  };
  auto SourceOf = [&](unsigned Lane) -> std::optional<unsigned> {
    switch (Intrinsic::ID Id = intrinsicOf(&Shuffle)) {
    case Intrinsic::amdgcn_ds_bpermute:
      return Field(0, Lane, 2, Log2_32(CrossbarLanes));
    case Intrinsic::amdgcn_ds_swizzle:
      return swizzleSource(Immediate(1), Lane);
    case Intrinsic::amdgcn_update_dpp:
      return LaneMove{LaneMove::Dpp, Immediate(2)}.sourceOf(Lane);
    case Intrinsic::amdgcn_mov_dpp8:
      return LaneMove{LaneMove::Dpp8, Immediate(1)}.sourceOf(Lane);
    case Intrinsic::amdgcn_readlane:
      return WaveSize == CrossbarLanes &&
                     isa<ConstantInt>(Shuffle.getOperand(1))
                 ? std::optional<unsigned>(Immediate(1))
                 : std::nullopt;
    default:
      if (!isa<ConstantInt>(Shuffle.getOperand(2)) ||
          !isa<ConstantInt>(Shuffle.getOperand(3)))
        return std::nullopt;
      return LaneMove{Id == Intrinsic::amdgcn_permlane16 ? LaneMove::Permlane
                                                         : LaneMove::PermlaneX,
                      Make_64(Immediate(3), Immediate(2))}
          .sourceOf(Lane);
    }
  };

  assert(shuffledOperand(Shuffle) && "not a shuffle");
  LaneMap Map;
  for (unsigned Lane : seq(WaveSize)) {
    std::optional<unsigned> From = SourceOf(Lane);
    if (!From)
      return std::nullopt;
    Map.push_back((Lane & CrossbarLanes) | *From % CrossbarLanes);
  }
  return Map;
}

LaneSet LaneAnalysis::lanesWith(const Value *Condition, bool Outcome) {
  if (!Condition->getType()->isIntegerTy())
    return allLanes();
  ArrayRef<KnownBits> Known = bitsOf(Condition);
  return lanesWhere(WaveSize, [&](unsigned Lane) {
    return Outcome ? !inLane(Known, Lane).isZero()
                   : !inLane(Known, Lane).isAllOnes();
  });
}

LaneSet LaneAnalysis::lanesIn(const BasicBlock *Block) {
  LaneSet Lanes = allLanes();
  const DomTreeNode *Node = Pass.get<DominatorTreeAnalysis>().getNode(Block);
  for (unsigned Steps = 0; Node && Steps != MostDominators;
       ++Steps, Node = Node->getIDom()) {
    const BasicBlock *Before = Node->getBlock()->getSinglePredecessor();
    const auto *Branch =
        Before ? dyn_cast<BranchInst>(Before->getTerminator()) : nullptr;
    if (Branch && Branch->isConditional())
      Lanes &= lanesWith(Branch->getCondition(),
                         Branch->getSuccessor(0) == Node->getBlock());
  }
  return Lanes;
}

LaneSet LaneAnalysis::neededBy(const Use &U) {
  const auto &User = *cast<Instruction>(U.getUser());
  if (const auto *Phi = dyn_cast<PHINode>(&User))
    return neededLanes(User) & lanesIn(Phi->getIncomingBlock(U));
  if (isa<SelectInst>(User) && U.getOperandNo())
    return neededLanes(User) &
           lanesWith(User.getOperand(0), U.getOperandNo() == 1);
  if (shuffledOperand(User) == &U) {
    std::optional<LaneMap> Map = mapOf(User);
    if (!Map)
      return allLanes();
    LaneSet Readers = neededLanes(User), Read = 0;
    for (unsigned Lane : seq(WaveSize))
      Read |= LaneSet(hasLane(Readers, Lane)) << (*Map)[Lane];
    return Read;
  }
  if (const auto *Call = dyn_cast<CallBase>(&User);
      Call && (Call->isConvergent() || Call->isInlineAsm()))
    return allLanes();
  if (!User.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&User))
    return neededLanes(User);
  return lanesIn(User.getParent());
}

LaneSet LaneAnalysis::neededLanes(const Instruction &I) {
  // A cycle of phis finds this entry, which needs every lane.
  if (auto [Entry, IsNew] = Needed.try_emplace(&I, allLanes()); !IsNew)
    return Entry->second;
  LaneSet Lanes = 0;
  for (const Use &U : I.uses()) {
    Lanes |= ++UsesSeen > MostUses ? allLanes() : neededBy(U);
    if (Lanes == allLanes())
      break;
  }
  return Needed[&I] = Lanes;
}
