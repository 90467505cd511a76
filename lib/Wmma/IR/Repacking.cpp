//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Removes the moves of 16-bit values around WMMAs. They have two causes.
///
/// A 16-bit accumulator has one element in each register. If a softmax scales
/// these one by one, the SLP vectorizer packs them in pairs for the
/// multiplication, and unpacks them again: about three moves for each register.
/// Scaling the whole tile needs none.
///
/// A transposed operand takes its halves from two loaded words. With
/// real-true16, LLVM moves each half by itself, where one v_perm_b32 would do.
//===----------------------------------------------------------------------===//

#include "ByteMoves.h"
#include "LoadedTiles.h"
#include "Steps.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/Step.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Local.h"

#define DEBUG_TYPE "tandem-wmma-repack"

using namespace llvm;
using namespace tandem;

STATISTIC(NumScaled, "16-bit accumulators that are scaled as a whole");
STATISTIC(NumPermuted, "Operands whose halves are packed by v_perm_b32");

namespace {
/// Each element of a tile is that of Tile times Factor.
struct Scaling {
  Value *Tile = nullptr;
  ValueByte Factor{};
  SmallSetVector<Instruction *, 8> Products;
};
} // namespace

/// The origin of a 16-bit element, if both of its bytes have the same one.
static std::optional<ValueByte> originOfHalf(ValueByte At) {
  ValueByte Low = originOf(At), High = originOf({At.Whole, At.Byte + 1});
  if (Low.Byte % 2 != 0 || !(High == ValueByte{Low.Whole, Low.Byte + 1}) ||
      !Low.Whole->getType()->getScalarType()->isHalfTy())
    return std::nullopt;
  return Low;
}

static std::optional<Scaling> matchScaling(Value *Scaled, unsigned Half) {
  Scaling Result;
  for (unsigned Byte = 2 * Half; Byte < bytesOf(Scaled->getType()); Byte += 4) {
    std::optional<ValueByte> At = originOfHalf({Scaled, Byte});
    auto *Product = At ? dyn_cast<BinaryOperator>(At->Whole) : nullptr;
    if (!Product || Product->getOpcode() != Instruction::FMul)
      return std::nullopt;
    auto Element = originOfHalf({Product->getOperand(0), At->Byte});
    auto Factor = originOfHalf({Product->getOperand(1), At->Byte});
    if (!Element || !Factor)
      return std::nullopt;
    auto IsInPlace = [&](ValueByte From) {
      return From.Byte == Byte && From.Whole->getType() == Scaled->getType() &&
             (!Result.Tile || From.Whole == Result.Tile);
    };
    if (!IsInPlace(*Element))
      std::swap(Element, Factor);
    if (!IsInPlace(*Element) || (Result.Tile && !(*Factor == Result.Factor)))
      return std::nullopt;
    Result.Tile = Element->Whole;
    Result.Factor = *Factor;
    Result.Products.insert(Product);
  }
  return Result;
}

/// Whether instruction selection could fuse a product with other arithmetic,
/// which a change to its uses would then affect.
static bool scalingMayFuse(const Scaling &S, const BasicBlock &Block) {
  // LLVM can make an FMA of (x + 1) * y.
  for (const Value *Operand : {S.Tile, S.Factor.Whole})
    if (const auto *Sum = dyn_cast<BinaryOperator>(Operand);
        Sum && Sum->getOpcode() != Instruction::FMul &&
        Sum->getOpcode() != Instruction::FDiv && Sum->getParent() == &Block)
      return true;
  if (any_of(S.Products, [&](const Instruction *Product) {
        return Product->getParent() != &Block || Product->hasAllowReassoc();
      }))
    return true;
  SmallSetVector<Instruction *, 32> Reached(from_range, S.Products);
  for (unsigned I = 0; I < Reached.size(); ++I)
    for (User *U : Reached[I]->users()) {
      auto *Next = cast<Instruction>(U);
      if (Next->getParent() != &Block || isa<PHINode, StoreInst>(Next) ||
          WmmaCall::match(Next))
        continue;
      if (!isa<ShuffleVectorInst, InsertElementInst, ExtractElementInst,
               BitCastInst>(Next))
        return true;
      Reached.insert(Next);
    }
  return false;
}

/// Rewrites \p U, the C of \p W or an input of the phi that is.
static bool scaleWholeTile(Use &U, const WmmaCall &W) {
  std::optional<Scaling> S = matchScaling(U, W.half());
  auto IsRepacked = [&](const Instruction *Product) {
    return Product->getType()->isVectorTy() &&
           Product->getType() != U->getType();
  };
  if (!S || none_of(S->Products, IsRepacked))
    return false;
  auto *User = cast<Instruction>(U.getUser());
  auto *Scaled = cast<Instruction>(U.get());
  if (scalingMayFuse(*S, *Scaled->getParent()) || isa<PHINode>(Scaled) ||
      mayReadOtherHalves(User, W.half()))
    return false;

  IRBuilder<> Builder(Scaled);
  auto [Factor, Byte] = S->Factor;
  if (Factor->getType()->isVectorTy())
    Factor = Builder.CreateExtractElement(Factor, Byte / 2);
  // It has no fast-math flags, because the other halves may hold anything.
  Value *Whole = Builder.CreateFMul(
      S->Tile,
      Builder.CreateVectorSplat(numElements(Scaled->getType()), Factor));
  User->replaceUsesOfWith(Scaled, Whole);
  ++NumScaled;
  LLVM_DEBUG(dbgs() << "scaled as a whole: " << *Whole << '\n');
  OptimizationRemarkEmitter(User->getFunction())
      .emit(
          OptimizationRemark(LowerWmmaName, "Scaled", &W.call())
          << "a 16-bit accumulator is scaled as a whole, without unpacking it");
  RecursivelyDeleteTriviallyDeadInstructions(Scaled);
  return true;
}

bool tandem::scaleWholeTiles(Function &F) {
  bool Changed = false;
  for (const WmmaCall &W : wmmaCallsIn(F)) {
    if (!W.isNarrow() || W.input() != WmmaInput::F16 || W.c() == W.a() ||
        W.c() == W.b())
      continue;
    if (auto *Phi = dyn_cast<PHINode>(W.c()))
      for (Use &In : Phi->incoming_values())
        Changed |= scaleWholeTile(In, W);
    else
      Changed |= scaleWholeTile(W.c(), W);
  }
  return Changed;
}

/// Whether the words of \p Tile consist of halves that LLVM would move.
static bool isTransposed(const LoadedTile &Tile) {
  return all_of(seq(Tile.Bytes.size() / 2), [&](size_t I) {
    PartByte Low = Tile.Bytes[2 * I], High = Tile.Bytes[2 * I + 1];
    return Low.Byte % 2 == 0 && High.Part == Low.Part &&
           High.Byte == Low.Byte + 1 &&
           Low.Part != Tile.Bytes[2 * (I ^ 1)].Part;
  });
}

void tandem::permuteWmmaHalves(Step &S) {
  if (optionsOrOff(S.F).Wmma == WmmaMode::Keep ||
      S.F.hasFnAttribute(WmmaExpandedAttribute))
    return;
  std::vector<TileLoads> All = findLoadedTiles(wmmaCallsIn(S.F));
  if (All.empty() ||
      !S.Target.getSubtargetImpl(S.F)->checkFeatures("+real-true16"))
    return;
  SmallVector<WeakTrackingVH> Replaced;
  for (const TileLoads &Loads : All) {
    // LLVM narrows the loads of a lone tile, and then has nothing to move.
    if (Loads.Parts.front().Bytes < 4 || Loads.Tiles.size() < 2 ||
        !all_of(Loads.Tiles, isTransposed))
      continue;
    for (const LoadedTile &Tile : Loads.Tiles) {
      auto *Old = cast<Instruction>(Tile.Uses.front()->get());
      auto Bytes = map_to_vector<32>(Tile.Bytes, [&](PartByte At) {
        const LoadPart &Part = Loads.Parts[At.Part];
        return ValueByte{Part.Load, Part.Offset + At.Byte};
      });
      IRBuilder<> Builder(Old);
      Value *New = PoisonValue::get(
          FixedVectorType::get(Builder.getInt32Ty(), Bytes.size() / 4));
      for (size_t I = 0; I < Bytes.size(); I += 4)
        New = Builder.CreateInsertElement(
            New, gatherWord(Builder, ArrayRef(Bytes).slice(I, 4)), I / 4);
      S.report(*Old, "packed the halves of a WMMA operand with v_perm_b32");
      ++NumPermuted;
      Old->replaceAllUsesWith(Builder.CreateBitCast(New, Old->getType()));
      Replaced.emplace_back(Old);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
}
