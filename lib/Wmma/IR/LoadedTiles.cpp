//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Traces the A and B of WMMAs back to loads from LDS, one byte at a time,
/// through the instructions that only move bytes.
//===----------------------------------------------------------------------===//

#include "LoadedTiles.h"
#include "ByteMoves.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace tandem;

static constexpr unsigned MaxPartBytes = 16;

namespace {
struct TracedTile {
  SmallVector<Use *, 4> Uses;
  /// Each is a byte of a load.
  SmallVector<ValueByte, 32> Origins;
  /// The loads, and all that lies between them and the WMMAs.
  SmallPtrSet<Value *, 32> Path;
};
} // namespace

static bool isLoaded(ValueByte At) {
  auto *Load = dyn_cast<LoadInst>(At.Whole);
  return Load && Load->isSimple() &&
         Load->getPointerAddressSpace() == AMDGPUAS::LOCAL_ADDRESS &&
         isPowerOf2_32(bytesOf(Load->getType())) &&
         At.Byte < bytesOf(Load->getType());
}

static bool trace(Value *Operand, TracedTile &Tile) {
  for (unsigned Byte = 0; Byte < bytesOf(Operand->getType()); ++Byte) {
    std::optional<ValueByte> At = ValueByte{Operand, Byte};
    for (unsigned Moves = 0; !isLoaded(*At); ++Moves) {
      Tile.Path.insert(At->Whole);
      At = sourceOf(*At);
      if (!At || Moves == MaxByteMoves)
        return false;
    }
    Tile.Path.insert(At->Whole);
    Tile.Origins.push_back(*At);
  }
  return !Tile.Origins.empty();
}

static bool feedOnlyTheirWmmas(ArrayRef<TracedTile *> Tiles) {
  SmallPtrSet<Value *, 32> Path;
  SmallPtrSet<Use *, 8> Ends;
  for (const TracedTile *Tile : Tiles) {
    Path.insert_range(Tile->Path);
    Ends.insert_range(Tile->Uses);
  }
  return all_of(Path, [&](Value *V) {
    return all_of(V->uses(), [&](Use &U) {
      return Ends.contains(&U) || Path.contains(U.getUser());
    });
  });
}

static std::optional<TileLoads> cutIntoParts(ArrayRef<TracedTile *> Tiles) {
  // A tile that is one load has two parts, so that there is a pair to share.
  ArrayRef<ValueByte> First = Tiles.front()->Origins;
  unsigned Bytes = std::min({bytesOf(First.front().Whole->getType()),
                             unsigned(First.size() / 2), MaxPartBytes});
  TileLoads Result;
  SmallDenseMap<std::pair<Value *, unsigned>, unsigned, 16> Indices;
  for (const TracedTile *Traced : Tiles) {
    LoadedTile &Tile = Result.Tiles.emplace_back();
    Tile.Uses = Traced->Uses;
    for (auto [Load, Byte] : Traced->Origins) {
      if (bytesOf(Load->getType()) < Bytes)
        return std::nullopt;
      unsigned Offset = alignDown(Byte, Bytes);
      auto [Entry, IsNew] =
          Indices.try_emplace({Load, Offset}, Result.Parts.size());
      if (IsNew)
        Result.Parts.push_back({cast<LoadInst>(Load), Offset, Bytes});
      Tile.Bytes.push_back({Entry->second, Byte - Offset});
    }
  }
  return Result;
}

Address tandem::addressOf(Value *Pointer, const DataLayout &Layout) {
  APInt Offset(Layout.getIndexTypeSizeInBits(Pointer->getType()), 0);
  Value *Base = Pointer->stripAndAccumulateConstantOffsets(
      Layout, Offset, /*AllowNonInbounds=*/true);
  if (Base->getType() != Pointer->getType())
    return {Pointer, 0};
  return {Base, Offset.getSExtValue()};
}

Address tandem::addressOf(const LoadPart &Part) {
  Address Result =
      addressOf(Part.Load->getPointerOperand(), Part.Load->getDataLayout());
  Result.Offset += Part.Offset;
  return Result;
}

std::vector<TileLoads> tandem::findLoadedTiles(ArrayRef<WmmaCall> Calls) {
  MapVector<Value *, TracedTile> Operands;
  for (const WmmaCall &W : Calls)
    for (Use *U : {&W.a(), &W.b()})
      Operands[U->get()].Uses.push_back(U);

  MapVector<Value *, SmallVector<TracedTile *, 2>> ByFirstLoad;
  for (auto &[Operand, Tile] : Operands)
    if (trace(Operand, Tile))
      ByFirstLoad[Tile.Origins.front().Whole].push_back(&Tile);

  std::vector<TileLoads> Result;
  for (ArrayRef<TracedTile *> Tiles : make_second_range(ByFirstLoad))
    if (feedOnlyTheirWmmas(Tiles))
      if (std::optional<TileLoads> Loads = cutIntoParts(Tiles))
        Result.push_back(std::move(*Loads));
  return Result;
}
