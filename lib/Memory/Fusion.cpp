//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the pairs of float operations that LLVM may round as one.
//===----------------------------------------------------------------------===//

#include "tandem/Memory/Fusion.h"
#include "tandem/Target/Values.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace tandem;

/// A longer search through copies of a value answers yes.
static constexpr unsigned MaxCopies = 48;

static bool isFloat(const Value *V) { return V->getType()->isFPOrFPVectorTy(); }

/// Whether \p I hands on a value unrounded, so that a fold may look through it.
static bool copiesValue(const Instruction &I) {
  if (isa<BitCastInst, FPExtInst>(I))
    return true;
  if (isa<FreezeInst, SelectInst, ExtractElementInst, InsertElementInst,
          ShuffleVectorInst, UnaryOperator>(I))
    return isFloat(&I);
  return is_contained(
      {Intrinsic::fabs, Intrinsic::copysign, Intrinsic::canonicalize},
      intrinsicOf(&I));
}

static bool isFma(const Instruction &I) {
  return is_contained({Intrinsic::fma, Intrinsic::fmuladd}, intrinsicOf(&I));
}
static bool isProduct(const Instruction &I) {
  // A division ends in a product, and x + x may become one.
  return is_contained({Instruction::FMul, Instruction::FDiv}, I.getOpcode()) ||
         (I.getOpcode() == Instruction::FAdd &&
          I.getOperand(0) == I.getOperand(1));
}
static bool isSum(const Instruction &I) {
  return is_contained({Instruction::FAdd, Instruction::FSub}, I.getOpcode());
}

/// Whether \p I computes a new float, or compares two.
static bool isArithmetic(const Instruction &I) {
  if (isa<FCmpInst>(I))
    return true;
  if (isa<IntrinsicInst>(I))
    return isFloat(&I) && !I.mayReadOrWriteMemory() &&
           intrinsicOf(&I) != Intrinsic::arithmetic_fence;
  return isFloat(&I) && isa<BinaryOperator, CastInst>(I);
}

static bool isRelaxed(const Instruction &I) {
  return isa<FPMathOperator>(I) &&
         (I.hasAllowReassoc() || I.hasAllowReciprocal() || I.hasApproxFunc() ||
          I.hasNoSignedZeros());
}

namespace {
/// The arithmetic on one side of a value, beyond the instructions that copy it.
struct Neighbours {
  SmallVector<const Instruction *> Arithmetic;
  bool HasExtension = false, IsIncomplete = false;

  enum Side { Producers, Consumers };
  Neighbours(const Value &Start, Side Towards) {
    SmallSetVector<const Value *, 8> Seen;
    Seen.insert(&Start);
    for (unsigned Next = 0; Next != Seen.size() && !IsIncomplete; ++Next) {
      const auto *I = dyn_cast<Instruction>(Seen[Next]);
      if (!I)
        continue;
      HasExtension |= isa<FPExtInst>(I);
      if (!copiesValue(*I)) {
        if (isArithmetic(*I))
          Arithmetic.push_back(I);
      } else if (Towards == Producers) {
        Seen.insert_range(drop_begin(I->operand_values(), isa<SelectInst>(I)));
      } else {
        Seen.insert_range(I->users());
      }
      IsIncomplete = Seen.size() > MaxCopies;
    }
  }
  bool isEmpty() const { return Arithmetic.empty() && !IsIncomplete; }
};
} // namespace

static bool isNarrowed(const Instruction &I) {
  return any_of(I.users(), [](const User *U) {
    Neighbours After(*U, Neighbours::Consumers);
    return After.IsIncomplete || any_of(After.Arithmetic, IsaPred<FPTruncInst>);
  });
}

static bool mayRoundAsOne(const Instruction &Producer,
                          const Instruction &Consumer) {
  if (isRelaxed(Producer) || isRelaxed(Consumer))
    return true;
  if (isa<FCmpInst>(Consumer))
    return false;
  if (isa<FPTruncInst>(Consumer))
    return true;
  if (isSum(Consumer))
    return isProduct(Producer);
  // A product takes in a sum with 1, and a reciprocal takes in a root.
  if (isProduct(Consumer))
    return isSum(Producer) ? any_of(Producer.operands(), IsaPred<Constant>)
                           : isa<IntrinsicInst>(Producer) && !isFma(Producer);
  return !isFma(Consumer) && isa<IntrinsicInst>(Producer);
}

bool tandem::mayFuse(const Use &Operand) {
  const auto *Definition = dyn_cast<Instruction>(Operand.get());
  const auto &User = *cast<Instruction>(Operand.getUser());
  if (!Definition)
    return false;
  // The two may become a minimum, which treats zeros differently.
  if (isa<FCmpInst>(Definition))
    return isa<SelectInst>(User) && isFloat(&User);

  Neighbours Before(*Definition, Neighbours::Producers);
  if (Before.isEmpty() && !Before.HasExtension)
    return false;
  Neighbours After(User, Neighbours::Consumers);
  // Fast-math flags let an extension undo a narrowing.
  if (After.HasExtension && any_of(Before.Arithmetic, IsaPred<FPTruncInst>))
    return true;
  if (After.isEmpty())
    return false;
  if (Before.IsIncomplete || After.IsIncomplete)
    return true;
  return any_of(After.Arithmetic, [&](const Instruction *Consumer) {
    // An f16 source selects v_fma_mix, which takes in the narrowing too.
    return (Before.HasExtension && isNarrowed(*Consumer)) ||
           any_of(Before.Arithmetic, [&](const Instruction *Producer) {
             return mayRoundAsOne(*Producer, *Consumer);
           });
  });
}

bool tandem::mayShareReciprocal(const Instruction &I) {
  return I.getOpcode() == Instruction::FDiv && I.hasAllowReciprocal();
}

bool tandem::mayRegroup(const Instruction &I) {
  auto Adds = [](const Instruction *Op) { return isSum(*Op) || isFma(*Op); };
  return Adds(&I) && I.hasAllowReassoc() &&
         any_of(I.operand_values(), [&](const Value *Operand) {
           return any_of(Neighbours(*Operand, Neighbours::Producers).Arithmetic,
                         [&](const Instruction *Inner) {
                           return Inner->getParent() == I.getParent() &&
                                  Adds(Inner);
                         });
         });
}

bool tandem::takesPartInFusion(const Instruction &I) {
  auto Fuses = [](const Value *V) {
    return isa<Instruction>(V) &&
           (isFloat(V) || isa<BitCastInst, FCmpInst>(V)) &&
           any_of(V->uses(), mayFuse);
  };
  return mayShareReciprocal(I) || Fuses(&I) ||
         any_of(I.operand_values(), Fuses);
}

bool tandem::mergingMayChangeFusion(const BasicBlock &First,
                                    const BasicBlock &Second) {
  if (any_of(First, mayShareReciprocal) && any_of(Second, mayShareReciprocal))
    return true;
  for (const Instruction &I : Second)
    for (const Value *V : I.operand_values())
      if (const auto *Definition = dyn_cast<Instruction>(V);
          Definition && Definition->getParent() == &First &&
          any_of(Definition->uses(), mayFuse))
        return true;
  return false;
}

bool tandem::splittingMayChangeFusion(const Instruction &At) {
  const BasicBlock &Block = *At.getParent();
  auto IsAfterSplit = [&](const User *U) {
    const auto *I = cast<Instruction>(U);
    return I->getParent() == &Block && !I->comesBefore(&At);
  };
  auto Before = make_range(Block.begin(), At.getIterator()),
       After = make_range(At.getIterator(), Block.end());
  if (any_of(Before, mayShareReciprocal) && any_of(After, mayShareReciprocal))
    return true;
  return any_of(Before, [&](const Instruction &I) {
    return any_of(I.users(), IsAfterSplit) && any_of(I.uses(), mayFuse);
  });
}
