//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Numbers the values of a loop, and ignores which trip they belong to.
//===----------------------------------------------------------------------===//

#include "Repeats.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

/// The top bit stays clear, as DenseMap reserves the largest keys.
template <typename... Parts> static size_t hashOf(const Parts &...Each) {
  return size_t(hash_combine(Each...)) >> 1;
}

Repeats::Repeats(const Loop &L) : L(L) {
  for (const PHINode &Phi : L.getHeader()->phis())
    shapeOf(&Phi);
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (isa<BinaryOperator, CallInst>(I) && I.getType()->isFPOrFPVectorTy())
        ++Counts[shapeOf(&I).Hash];
}

bool Repeats::mayRepeat(const Instruction &I) const {
  auto It = Shapes.find(&I);
  return isa<BinaryOperator, CallInst>(I) && It != Shapes.end() &&
         (!It->second.Varies || Counts.lookup(It->second.Hash) > 1);
}

/// A phi of the header is its next value, one trip late.
Repeats::Shape Repeats::ofCarried(const PHINode &Phi) {
  const Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  Shape Own = Shapes[&Phi] = {hashOf(&Phi), /*Varies=*/true};
  Shape OfNext = shapeOf(Next);
  if (!Recurrences.contains(&Phi))
    return OfNext;
  return Shapes[Next] = Own;
}

Repeats::Shape Repeats::ofOperation(const Instruction &I) {
  if (I.getOpcode() == Instruction::FNeg)
    return shapeOf(I.getOperand(0));
  bool IsAddress = isa<GetElementPtrInst>(I);
  bool IsSum = match(&I, m_AddLike(m_Value(), m_Value())) ||
               I.getOpcode() == Instruction::Sub;
  SmallVector<Shape, 4> Operands;
  for (const Value *Operand : I.operand_values())
    Operands.push_back(shapeOf(Operand));
  bool Varies = any_of(Operands, [](Shape S) { return S.Varies; });
  if (Varies && (IsAddress || IsSum)) {
    // An offset goes, but not the array that an address points into.
    Operands.erase(remove_if(drop_begin(Operands, IsAddress),
                             [](Shape S) { return !S.Varies; }),
                   Operands.end());
    if (Operands.size() == 1)
      return Operands.front();
  }
  // A sum of hashes is the same in any order of the operands.
  size_t Sum = 0;
  for (Shape Operand : Operands)
    Sum += Operand.Hash;
  return {hashOf(I.getOpcode(), I.getType(), Sum), Varies};
}

Repeats::Shape Repeats::shapeOf(const Value *V) {
  if (auto It = Shapes.find(V); It != Shapes.end()) {
    if (isa<PHINode>(V))
      Recurrences.insert(V);
    return It->second;
  }
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I))
    return {hashOf(V), /*Varies=*/false};
  const auto *Phi = dyn_cast<PHINode>(I);
  Shape Found = !Phi ? ofOperation(*I)
                : Phi->getParent() == L.getHeader()
                    ? ofCarried(*Phi)
                    : Shape{hashOf(Phi), /*Varies=*/true};
  return Shapes[V] = Found;
}
