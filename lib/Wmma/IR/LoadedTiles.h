//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Traces the A and B of WMMAs back to loads from LDS.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_WMMA_IR_LOADEDTILES_H
#define TANDEM_LIB_WMMA_IR_LOADEDTILES_H

#include "WmmaCall.h"
#include <vector>

namespace tandem {

/// The bytes of a load that one LDS instruction reads.
struct LoadPart {
  llvm::LoadInst *Load;
  unsigned Offset, Bytes;
};

struct Address {
  llvm::Value *Base;
  int64_t Offset;
};
Address addressOf(llvm::Value *Pointer, const llvm::DataLayout &Layout);
Address addressOf(const LoadPart &Part);

/// A byte of a part.
struct PartByte {
  unsigned Part, Byte;
  bool operator<(const PartByte &Other) const {
    return std::tie(Part, Byte) < std::tie(Other.Part, Other.Byte);
  }
};

struct LoadedTile {
  /// Each is the A or the B of a WMMA.
  llvm::SmallVector<llvm::Use *, 4> Uses;
  llvm::SmallVector<PartByte, 32> Bytes;
};

/// Loads, and the tiles that they fill. Nothing else reads these loads. There
/// are several tiles if, say, one takes the low halves and one the high halves.
struct TileLoads {
  /// In the order in which the tiles use them. All have the same size.
  llvm::SmallVector<LoadPart, 16> Parts;
  llvm::SmallVector<LoadedTile, 2> Tiles;

  int registers() const { return Parts.size() * Parts.front().Bytes / 4; }
};

/// Finds the operands that consist only of bytes from plain LDS loads.
std::vector<TileLoads> findLoadedTiles(llvm::ArrayRef<WmmaCall> Calls);

} // namespace tandem

#endif // TANDEM_LIB_WMMA_IR_LOADEDTILES_H
