//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Follows additions, constant factors, extensions and phis.
///
/// An extension moves inside an operation only if that cannot wrap: by its nsw
/// or nuw flag, or by the ranges of its operands. Where a flag is broken the
/// address was poison, and the access undefined.
//===----------------------------------------------------------------------===//

#include "AddressParts.h"
#include "tandem/Target/Step.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;
using namespace tandem;

static constexpr unsigned MaxDepth = 64, MaxLaneTerms = 4, MaxJoinBlocks = 32;
/// A value that is shared over a longer way ties up its SGPRs for too long.
static constexpr unsigned MaxSharingLevels = 16;
static constexpr unsigned RangeBits = 128;

static bool isNarrow(const Value *V) {
  return V->getType()->isIntegerTy() && V->getType()->getIntegerBitWidth() < 64;
}

static Widened widened(Value *V, Extension How) {
  return {V, isNarrow(V) ? How : Extension::Zero};
}

AddressSplitter::AddressSplitter(Step &S)
    : Uniformity(S.get<UniformityInfoAnalysis>()),
      Evolution(S.get<ScalarEvolutionAnalysis>()), Loops(S.get<LoopAnalysis>()),
      Dominators(S.get<DominatorTreeAnalysis>()) {}

bool AddressSplitter::isUniform(const Value *V) const {
  return Uniformity.isUniform(V);
}

bool AddressSplitter::differsAfterLoop(const Use &U) const {
  const auto *Definition = dyn_cast<Instruction>(U.get());
  const Loop *L =
      Definition ? Loops.getLoopFor(Definition->getParent()) : nullptr;
  for (; L && !L->contains(cast<Instruction>(U.getUser()));
       L = L->getParentLoop()) {
    SmallVector<BasicBlock *> Exiting;
    L->getExitingBlocks(Exiting);
    // An exit that only some lanes reach is divergent, whatever it tests.
    if (Exiting.size() != 1 || Exiting.front() != L->getLoopLatch() ||
        Uniformity.hasDivergentTerminator(*Exiting.front()))
      return true;
  }
  return false;
}

/// Whether all lanes that are in \p Block came the same way.
bool AddressSplitter::isUniformJoin(const BasicBlock &Block) const {
  if (!Dominators.isReachableFromEntry(&Block))
    return false;
  if (Loops.isLoopHeader(&Block))
    return Block.hasNPredecessors(2) &&
           Loops.getLoopFor(&Block)->getLoopLatch();
  const BasicBlock *Top = Dominators[&Block]->getIDom()->getBlock();
  SmallSetVector<const BasicBlock *, 8> Between(from_range,
                                                predecessors(&Block));
  for (unsigned Next = 0; Next != Between.size(); ++Next) {
    const BasicBlock *Before = Between[Next];
    // The sides of a branch within a loop meet again at its latch.
    const Loop *L = Loops.getLoopFor(Before);
    bool MeetsAgain = L && !L->contains(&Block) && !L->isLoopExiting(Before) &&
                      L->getExitingBlock() == L->getLoopLatch();
    if (Next == MaxJoinBlocks ||
        (Uniformity.hasDivergentTerminator(*Before) && !MeetsAgain))
      return false;
    if (Before != Top)
      Between.insert_range(predecessors(Before));
  }
  return true;
}

ConstantRange AddressSplitter::rangeOf(Widened V) {
  const SCEV *Expression = Evolution.getSCEV(V.getPointer());
  if (V.getInt() == Extension::Sign || !isNarrow(V.getPointer()))
    return Evolution.getSignedRange(Expression).signExtend(RangeBits);
  ConstantRange Range = Evolution.getUnsignedRange(Expression);
  unsigned Bits = Range.getBitWidth();
  if (V.getInt() == Extension::NonNegative)
    Range = Range.intersectWith(
        {APInt::getZero(Bits), APInt::getSignedMinValue(Bits)});
  return Range.zeroExtend(RangeBits);
}

ConstantRange AddressSplitter::rangeOf(ArrayRef<LaneTerm> Terms) {
  ConstantRange Sum(APInt::getZero(RangeBits));
  for (const LaneTerm &Term : Terms) {
    if (!Term.Of.getPointer()->getType()->isIntegerTy())
      return ConstantRange::getFull(RangeBits);
    Sum = Sum.add(rangeOf(Term.Of).multiply(
        APInt(RangeBits, Term.Scale, /*isSigned=*/true)));
  }
  return Sum;
}

/// Whether \p Op may be done after the extension. Sets \p How for its operands.
bool AddressSplitter::distributes(BinaryOperator &Op, Extension &How) {
  if (Op.getOpcode() == Instruction::Or) {
    // Only one of two disjoint operands can have the sign bit.
    return cast<PossiblyDisjointInst>(Op).isDisjoint();
  }
  if (!isa<OverflowingBinaryOperator>(Op))
    return false;
  if (!isNarrow(&Op))
    return true;
  auto CannotWrap = [&](Extension Kind) {
    bool IsSigned = Kind == Extension::Sign;
    if (IsSigned ? Op.hasNoSignedWrap() : Op.hasNoUnsignedWrap())
      return true;
    auto RangeOf = [&](unsigned Index) {
      const SCEV *Operand = Evolution.getSCEV(Op.getOperand(Index));
      return IsSigned ? Evolution.getSignedRange(Operand)
                      : Evolution.getUnsignedRange(Operand);
    };
    return ConstantRange::makeGuaranteedNoWrapRegion(
               Op.getOpcode(), RangeOf(1),
               IsSigned ? OverflowingBinaryOperator::NoSignedWrap
                        : OverflowingBinaryOperator::NoUnsignedWrap)
        .contains(RangeOf(0));
  };
  if (How != Extension::NonNegative)
    return CannotWrap(How);
  How = CannotWrap(Extension::Zero) ? Extension::Zero : Extension::Sign;
  return CannotWrap(How);
}

/// Writes \p I as a sum of its operands, each with a constant factor.
bool AddressSplitter::findInputs(Instruction &I, Extension How,
                                 AddressParts &Parts) {
  auto Add = [&](Value *V, Extension Kind, uint64_t Scale) {
    Parts.Inputs.push_back({widened(V, Kind), Scale});
    return true;
  };
  if (auto *Gep = dyn_cast<GetElementPtrInst>(&I)) {
    const DataLayout &Layout = I.getDataLayout();
    Add(Gep->getPointerOperand(), How, 1);
    for (auto It = gep_type_begin(Gep); It != gep_type_end(Gep); ++It) {
      Value *Index = It.getOperand();
      if (Index->getType()->getIntegerBitWidth() > 64)
        return false;
      if (StructType *Record = It.getStructTypeOrNull())
        Parts.Constant += Layout.getStructLayout(Record)->getElementOffset(
            cast<ConstantInt>(Index)->getZExtValue());
      else
        Add(Index, Extension::Sign, It.getSequentialElementStride(Layout));
    }
    return true;
  }
  if (isa<BitCastInst>(I))
    return I.getType() == I.getOperand(0)->getType() &&
           Add(I.getOperand(0), How, 1);
  if (isa<ZExtInst>(I))
    return Add(I.getOperand(0),
               I.hasNonNeg() ? Extension::NonNegative : Extension::Zero, 1);
  if (isa<SExtInst>(I))
    return (!isNarrow(&I) || How != Extension::Zero) &&
           Add(I.getOperand(0), Extension::Sign, 1);

  auto *Op = dyn_cast<BinaryOperator>(&I);
  if (!Op || !distributes(*Op, How))
    return false;
  Value *Left = Op->getOperand(0), *Right = Op->getOperand(1);
  if (Op->getOpcode() != Instruction::Mul && !Op->isShift())
    return Add(Left, How, 1) &&
           Add(Right, How, Op->getOpcode() == Instruction::Sub ? -1 : 1);
  auto *Factor = dyn_cast<ConstantInt>(Right);
  if (!Factor)
    return false;
  if (Op->isShift())
    return Factor->getValue().ult(Factor->getBitWidth()) &&
           Add(Left, How, 1ULL << Factor->getZExtValue());
  return Add(Left, How,
             How == Extension::Sign ? Factor->getSExtValue()
                                    : Factor->getZExtValue());
}

std::optional<AddressParts>
AddressSplitter::splitSum(Instruction &I, Extension How, unsigned Depth) {
  AddressParts Sum;
  if (any_of(I.operands(), [&](Use &U) { return differsAfterLoop(U); }) ||
      !findInputs(I, How, Sum))
    return std::nullopt;
  for (auto [Input, Scale] : Sum.Inputs) {
    AddressParts Part = split(Input, Depth + 1);
    Sum.Constant += Scale * Part.Constant;
    Sum.HasUniform |= Part.HasUniform;
    for (const LaneTerm &Term : Part.Lanes) {
      auto *Same = find_if(Sum.Lanes,
                           [&](const LaneTerm &T) { return T.Of == Term.Of; });
      if (Same == Sum.Lanes.end())
        Sum.Lanes.push_back({Term.Of, Scale * Term.Scale});
      else
        Same->Scale += Scale * Term.Scale;
    }
  }
  // A term that cancels would keep its operands from sinking, floats included.
  erase_if(Sum.Lanes, [](const LaneTerm &Term) { return !Term.Scale; });
  // A narrow value with nothing to take out serves as it is.
  if (Sum.Lanes.size() > MaxLaneTerms ||
      (isNarrow(&I) && !Sum.HasUniform && !Sum.Constant))
    return std::nullopt;
  return Sum;
}

/// A phi splits if all its values have the same lane terms. For a loop, guess
/// that those of the first trip last, and then check the back edge.
std::optional<AddressParts>
AddressSplitter::splitPhi(PHINode &Phi, Extension How, unsigned Depth) {
  if (WholePhis.contains({&Phi, How}) || !isUniformJoin(*Phi.getParent()) ||
      any_of(Phi.operands(), [&](Use &U) { return differsAfterLoop(U); }))
    return std::nullopt;
  // That a phi is not negative says nothing about the values of other trips.
  if (How == Extension::NonNegative) {
    for (Extension Kind : {Extension::Sign, Extension::Zero})
      if (AddressParts Parts = split({&Phi, Kind}, Depth + 1);
          !Parts.Inputs.empty()) {
        Parts.Inputs = {{{&Phi, Kind}, 1}};
        return Parts;
      }
    return std::nullopt;
  }
  auto *Entry = find_if(Phi.operands(), [&](Use &U) {
    return !Dominators.dominates(Phi.getParent(), Phi.getIncomingBlock(U));
  });
  AddressParts Guess;
  Guess.Lanes = split(widened(*Entry, How), Depth + 1).Lanes;
  if (auto *It = Known.find({&Phi, How}); It != Known.end())
    return It->second;
  Guess.HasUniform = true;
  for (Value *V : Phi.incoming_values())
    Guess.Inputs.push_back({widened(V, How), 1});

  size_t Certain = Known.size();
  Known[{&Phi, How}] = Guess;
  if (all_of(Guess.Inputs, [&](const LaneTerm &Input) {
        return split(Input.Of, Depth + 1).hasLanesOf(Guess);
      }))
    return Guess;
  while (Known.size() > Certain)
    Known.pop_back();
  WholePhis.insert({&Phi, How});
  return std::nullopt;
}

AddressParts AddressSplitter::split(Widened V, unsigned Depth) {
  if (auto *It = Known.find(V); It != Known.end())
    return It->second;
  Value *Root = V.getPointer();
  Extension How = V.getInt();
  AddressParts Whole;
  if (auto *Number = dyn_cast<ConstantInt>(Root)) {
    Whole.Constant = How == Extension::Sign ? Number->getSExtValue()
                                            : Number->getZExtValue();
    return Whole;
  }
  if (isUniform(Root)) {
    Whole.HasUniform = true;
    return Whole;
  }

  std::optional<AddressParts> Parts;
  if (auto *I = dyn_cast<Instruction>(Root); I && Depth < MaxDepth)
    Parts = isa<PHINode>(I) ? splitPhi(*cast<PHINode>(I), How, Depth)
                            : splitSum(*I, How, Depth);
  if (!Parts) {
    // One name for each number, so that equal terms are found to be equal.
    if (isNarrow(Root) && Evolution.isKnownNonNegative(Evolution.getSCEV(Root)))
      How = Extension::Zero;
    Whole.Lanes.push_back({{Root, How}, 1});
    Parts = Whole;
  }
  // Around a loop, the search may have come back here. That answer stands.
  return Known.try_emplace(V, *Parts).first->second;
}

/// Guarded accesses each compute the same base in a block of their own. So an
/// equal operation nearby is reused, and moved up if need be.
Value *AddressSplitter::emitShared(IRBuilder<> &Builder, unsigned Opcode,
                                   Value *A, Value *B) {
  Instruction *Here = &*Builder.GetInsertPoint();
  Instruction *&Twin = Shared[{Opcode, A, B}];
  if (Twin) {
    BasicBlock *Block = Here->getParent();
    Instruction *Common = Dominators.findNearestCommonDominator(Twin, Here);
    const Loop *L = Loops.getLoopFor(Block);
    if (Loops.getLoopFor(Common->getParent()) == L &&
        Dominators[Block]->getLevel() <=
            Dominators[Common->getParent()]->getLevel() + MaxSharingLevels) {
      if (Common != Twin)
        Twin->moveBefore(Common->getIterator());
      return Twin;
    }
  }
  Value *New = nullptr;
  if (Instruction::isCast(Opcode))
    New = Builder.CreateCast(Instruction::CastOps(Opcode), A,
                             Builder.getInt64Ty());
  else if (A->getType()->isPointerTy())
    New = Builder.CreatePtrAdd(A, B);
  else
    New = Builder.CreateBinOp(Instruction::BinaryOps(Opcode), A, B);
  Twin = dyn_cast<Instruction>(New);
  return New;
}

Value *AddressSplitter::emitSum(IRBuilder<> &Builder, Value *A, Value *B) {
  if (!A || !B)
    return A ? A : B;
  return emitShared(Builder, Instruction::Add, A, B);
}

Value *AddressSplitter::emitPhi(PHINode &Phi, Extension How) {
  IRBuilder<> Builder(&Phi);
  PHINode *Base =
      Builder.CreatePHI(isNarrow(&Phi) ? Builder.getInt64Ty() : Phi.getType(),
                        Phi.getNumIncomingValues(), "base");
  Emitted[{&Phi, How}] = Base;
  for (auto [V, Block] : zip_equal(Phi.incoming_values(), Phi.blocks())) {
    if (int Index = Base->getBasicBlockIndex(Block); Index >= 0) {
      Base->addIncoming(Base->getIncomingValue(Index), Block);
      continue;
    }
    // Beside a sum, so that the phis before and after a loop's exit share it.
    auto *Sum = dyn_cast<Instruction>(V);
    Builder.SetInsertPoint(Sum && !isa<PHINode>(Sum) &&
                                   !split(widened(V, How)).Inputs.empty()
                               ? Sum
                               : Block->getTerminator());
    Widened Input = widened(V, How);
    Value *Part = emitUniform(Input, Builder);
    if (uint64_t Constant = split(Input).Constant; Constant || !Part)
      Part = emitSum(Builder, Part, Builder.getInt64(Constant));
    Base->addIncoming(Part, Block);
  }
  return Base;
}

Value *AddressSplitter::emitUniform(Widened V, IRBuilder<> &AtUser) {
  Value *Root = V.getPointer();
  AddressParts Parts = split(V);
  if (!Parts.HasUniform)
    return nullptr;
  if (Parts.Inputs.empty())
    return isNarrow(Root)
               ? emitShared(AtUser,
                            V.getInt() == Extension::Sign ? Instruction::SExt
                                                          : Instruction::ZExt,
                            Root, nullptr)
               : Root;
  if (Value *Done = Emitted.lookup(V))
    return Done;
  if (auto *Phi = dyn_cast<PHINode>(Root))
    return V.getInt() == Extension::NonNegative
               ? emitUniform(Parts.Inputs.front().Of, AtUser)
               : emitPhi(*Phi, V.getInt());

  IRBuilder<> Builder(cast<Instruction>(Root));
  SmallVector<Value *, 2> Inputs;
  for (const LaneTerm &Input : Parts.Inputs)
    Inputs.push_back(emitUniform(Input.Of, Builder));
  // Around a loop, an input has come back to this value.
  if (Value *Done = Emitted.lookup(V))
    return Done;
  Value *Sum = nullptr;
  for (auto [Part, Input] : zip_equal(Inputs, Parts.Inputs))
    if (Part)
      Sum =
          emitSum(Builder, Sum,
                  Input.Scale == 1 ? Part
                                   : emitShared(Builder, Instruction::Mul, Part,
                                                Builder.getInt64(Input.Scale)));
  return Emitted[V] = Sum;
}
