//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The rules whose results are the packer's words: packed bytes, and bytes that
/// are looked up side by side.
//===----------------------------------------------------------------------===//

#include "Packer.h"
#include "tandem/Model/Parameters.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;
using namespace tandem::bytes;

/// The size of \p I, if that is a whole number of words and at most 16.
/// Otherwise 0.
static unsigned sizeInWords(const Instruction &I) {
  unsigned Size = I.getType()->getPrimitiveSizeInBits().getKnownMinValue();
  return Size % 32 == 0 && Size <= 512 ? Size / 32 : 0;
}

static bool permutesTwice(const Instruction &I) {
  auto Permute = m_Intrinsic<Intrinsic::amdgcn_perm>();
  return match(&I, m_Intrinsic<Intrinsic::amdgcn_perm>(Permute, Permute));
}

/// Whether \p I is the last step in putting words together.
static bool completesWords(const Instruction &I) {
  if (isNarrowVector(I.getType()))
    return !isa<LoadInst, BitCastInst>(I) &&
           any_of(I.users(), IsaPred<StoreInst, PHINode>);
  switch (I.getOpcode()) {
  case Instruction::Or:
  case Instruction::Add: {
    // An addition packs only what has been shifted.
    auto *Next =
        I.hasOneUse() ? dyn_cast<PossiblyDisjointInst>(I.user_back()) : nullptr;
    return !(Next && Next->isDisjoint()) &&
           (I.getOpcode() == Instruction::Or ||
            any_of(I.operands(), IsaPred<ShlOperator>));
  }
  case Instruction::Mul: {
    // A shorter multiplier takes one 24-bit instruction.
    const APInt *Multiplier = nullptr;
    return match(I.getOperand(1), m_APInt(Multiplier)) &&
           !Multiplier->isSignedIntN(24);
  }
  case Instruction::BitCast:
    return isNarrowVector(I.getOperand(0)->getType());
  case Instruction::ZExt:
    return I.getType()->isVectorTy() &&
           I.getOperand(0)->getType()->isIntOrIntVectorTy(16);
  case Instruction::Call:
    return match(&I, m_Intrinsic<Intrinsic::vector_reduce_or>()) ||
           permutesTwice(I);
  default:
    return false;
  }
}

Value *tandem::computeWholeWords(Instruction &I, Rewriter &R) {
  if (!sizeInWords(I) || !completesWords(I))
    return nullptr;
  Origins O(R.Pass);
  Bits Wanted = O.field(&I, 0, 32 * sizeInWords(I));
  if (!isNarrowVector(I.getType()) && !permutesTwice(I) &&
      any_of(Wanted, [&](Bit B) { return B.Source == &I; }))
    return nullptr;
  if (R.isUniform(&I))
    return nullptr;
  bool HasCostlyMove = O.sawCostlyMove();
  Packer P(I, R, O);
  // v_lshl_or_b32 packs a byte in one step.
  if (I.getOpcode() == Instruction::Or)
    P.Bonus -= 2 * sizeInWords(I) * param::ValuInterval;
  // Each half that is extended takes a move of its own.
  if (isa<ZExtInst>(I))
    P.Bonus += elementCount(I.getType()) * param::ValuInterval;
  Value *New = P.join(P.pack(Wanted));
  // LLVM finds v_perm_b32 for plain shifts and masks itself.
  return P.IsBeyondLlvm || HasCostlyMove ? P.acceptIfCheaper(New) : nullptr;
}

/// For the vectors that LLVM has just made of single stores.
Value *tandem::computeStoredWords(Instruction &I, Rewriter &R) {
  return isa<InsertElementInst>(I) ? computeWholeWords(I, R) : nullptr;
}

//===----------------------------------------------------------------------===//
// Look-ups whose results are used one by one
//===----------------------------------------------------------------------===//

namespace {
struct SingleLookUp {
  Instruction *Result;
  bool IsSigned;
  Byte Entry;
  ByteOp Op;

  Bit index() const { return Op.Operands[0][0]; }
};
} // namespace

/// The look-up that \p I is the entry of, extended or not.
static std::optional<SingleLookUp> singleLookUp(Origins &O, Instruction &I) {
  if (!I.getType()->isIntegerTy() || I.use_empty() ||
      !is_contained({8u, 16u, 32u}, I.getType()->getIntegerBitWidth()))
    return std::nullopt;
  // Tracing bits is slow, so first look for a variable index among the nearest
  // operands.
  Value *Source = &I;
  for (unsigned Steps = 0; Steps != 3; ++Steps)
    if (auto *Inner = dyn_cast<Instruction>(Source);
        Inner && (isa<TruncInst>(Inner) ||
                  (Inner->isBinaryOp() && isa<Constant>(Inner->getOperand(1)))))
      Source = Inner->getOperand(0);
  auto *Indexed = dyn_cast<Instruction>(Source);
  if (!Indexed ||
      !(isa<LoadInst>(Indexed)
            ? Indexed == &I && tableAddressOf(*cast<LoadInst>(Indexed))
            : isa<ExtractElementInst, LShrOperator, AShrOperator>(Indexed) &&
                  !isa<Constant>(Indexed->getOperand(1))))
    return std::nullopt;
  Byte Entry = O.lowByte({&I});
  auto Op = operationOf(O, Entry);
  if (!Op || Op->Kind != ByteOp::LookUp || !Op->Operands[0][0].Source)
    return std::nullopt;
  if (O.isUnsignedByte({&I}) || O.isSignedByte({&I}))
    return SingleLookUp{&I, !O.isUnsignedByte({&I}), Entry, *Op};
  return std::nullopt;
}

/// Whether all index bits of \p L come from the same value as the lowest one of
/// \p First. They are then available at \p First.
static bool sharesSource(const SingleLookUp &L, const SingleLookUp &First) {
  return all_of(L.Op.Operands[0], [&](Bit B) {
    return !B.Source || B.Source == First.index().Source;
  });
}

Value *tandem::lookUpTogether(Instruction &I, Rewriter &R) {
  constexpr unsigned LongestScan = 128, MostEntries = 16;
  Origins O(R.Pass);
  auto First = singleLookUp(O, I);
  if (!First || First->Op.Table.size() > 8 * MostEntries || R.isUniform(&I))
    return nullptr;
  // Those with indices at the same place in their bytes need no gathering.
  SmallVector<SingleLookUp, 4> Aligned;
  Instruction *Next = &I;
  for (unsigned N = 0; Next && N != LongestScan && Aligned.size() != 4;
       ++N, Next = Next->getNextNode()) {
    auto Found = singleLookUp(O, *Next);
    if (!Found || Found->Op.Table != First->Op.Table ||
        !sharesSource(*Found, *First) ||
        any_of(Aligned,
               [&](const SingleLookUp &L) { return L.Entry == Found->Entry; }))
      continue;

    if (Found->index().Position % 8 == First->index().Position % 8)
      Aligned.push_back(*Found);
  }
  if (Aligned.size() != 4 || Aligned.front().Result != &I)
    return nullptr;
  sort(Aligned, [](const SingleLookUp &A, const SingleLookUp &B) {
    return A.index().Position < B.index().Position;
  });

  Packer P(I, R, O);
  Value *Word = P.packWord(
      map_to_vector(Aligned, [](const SingleLookUp &L) { return L.Entry; }));
  auto Extract = [&](const SingleLookUp &L) {
    Value *Field = P.Builder.CreateLShr(Word, 8 * (&L - Aligned.data()));
    return P.Builder.CreateIntCast(
        P.Builder.CreateTrunc(Field, P.Builder.getInt8Ty()),
        L.Result->getType(), L.IsSigned);
  };
  Value *New = nullptr;
  for (const SingleLookUp &L : Aligned)
    if (L.Result == &I)
      New = Extract(L);
    else
      P.Bonus += R.gain(*L.Result, PoisonValue::get(L.Result->getType())) -
                 param::ValuInterval;
  if (!P.IsBeyondLlvm || !P.acceptIfCheaper(New))
    return nullptr;
  SmallVector<WeakTrackingVH, 4> Replaced;
  for (const SingleLookUp &L : Aligned)
    if (L.Result != &I) {
      L.Result->replaceAllUsesWith(Extract(L));
      Replaced.emplace_back(L.Result);
    }
  RecursivelyDeleteTriviallyDeadInstructions(Replaced);
  return New;
}
