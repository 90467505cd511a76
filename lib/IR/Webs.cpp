//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Joins the writes and reads of each register into webs.
//===----------------------------------------------------------------------===//

#include "tandem/IR/Webs.h"
#include "tandem/IR/Liveness.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

VgprId Webs::addGroup(Program &P, unsigned Width, unsigned Original) {
  VgprId First = P.NumVgprs;
  P.NumVgprs += Width;
  GroupOf.resize(First, NoIndex);
  GroupOf.resize(P.NumVgprs, Groups.size());
  Groups.push_back({First, uint16_t(Width), uint16_t(Original)});
  return First;
}

namespace {

/// A piece is one write of one register, or its value at a block's entry.
/// Pieces that must be renamed together, because one read sees both or they are
/// parts of one tuple, are joined into a class. The old registers of its pieces
/// give their positions within the new group.
class WebBuilder {
public:
  WebBuilder(Program &P, std::vector<std::vector<VgprId>> &EntryVgprs)
      : P(P), EntryVgprs(EntryVgprs) {}

  Webs build(ArrayRef<VgprSet> LiveIn) {
    EntryVgprs.assign(P.Blocks.size(), {});
    for (auto [Pieces, Live] : zip(EntryVgprs, LiveIn))
      Live.forEach([&, &Pieces = Pieces](VgprId Reg) {
        Pieces.push_back(newPiece(Reg));
      });
    for (uint32_t Piece : EntryVgprs[0])
      if (P.Inputs.test(RegOf[Piece]))
        pin(Piece);
    for (auto [B, Pieces] : zip(P.Blocks, EntryVgprs))
      joinBlock(B, Pieces);
    return replacePiecesWithVgprs();
  }

private:
  uint32_t newPiece(VgprId Reg) {
    uint32_t Piece = RegOf.size();
    RegOf.push_back(Reg);
    Classes.grow(Piece + 1);
    if (!P.Usable.test(Reg))
      pin(Piece);
    return Piece;
  }
  void pin(uint32_t Piece) { Pinned.push_back(Piece); }

  /// Joins the pieces under an operand, and makes it name the first one.
  void joinOperand(Operand &O, bool IsPinned) {
    uint32_t First = Current[O.Value];
    for (unsigned I = 1; I != O.Width; ++I)
      Classes.join(First, Current[O.Value + I]);
    if (IsPinned)
      pin(First);
    O.Value = First;
  }

  void joinNode(Node &N) {
    for (Operand &O : N.Srcs)
      if (O.isVgpr())
        joinOperand(O, N.IsPinned);
    if (N.Clobbers)
      N.Clobbers->forEach(
          [&](VgprId Reg) { pin(Current[Reg] = newPiece(Reg)); });
    // Results may overlap each other, so all get their pieces before any joins.
    uint32_t FirstNew = RegOf.size();
    for (auto [Index, O] : enumerate(N.Defs))
      forEachVgpr(O, [&, Index = Index](VgprId Reg) {
        bool IsTied = Index < 32 && N.TiedDefs >> Index & 1;
        uint32_t Old = Current[Reg];
        if (Old == NoIndex || Old < FirstNew)
          Current[Reg] = newPiece(Reg);
        if (IsTied)
          Classes.join(Old, Current[Reg]);
      });
    for (Operand &O : N.Defs)
      if (O.isVgpr())
        joinOperand(O, N.IsPinned);
  }

  void joinBlock(Block &B, ArrayRef<uint32_t> EntryPieces) {
    Current.fill(NoIndex);
    for (uint32_t Piece : EntryPieces)
      Current[RegOf[Piece]] = Piece;
    for (Step S : B.Steps)
      joinNode(P.Nodes[S.Id]);
    for (uint32_t Succ : B.Succs)
      for (uint32_t Piece : EntryVgprs[Succ])
        Classes.join(Piece, Current[RegOf[Piece]]);
    for (VgprId &S : B.LiveOut) {
      if (B.Returns && P.Preserved.test(S))
        pin(Current[S]);
      S = Current[S];
    }
  }

  Webs replacePiecesWithVgprs() {
    struct Extent {
      VgprId Low = MaxVgprs, High = 0, First = NoIndex;
      bool IsPinned = false;
    };
    Classes.compress();
    std::vector<Extent> Extents(Classes.getNumClasses());
    for (auto [Piece, Reg] : enumerate(RegOf)) {
      Extent &E = Extents[Classes[Piece]];
      E.Low = std::min<VgprId>(E.Low, Reg);
      E.High = std::max<VgprId>(E.High, Reg);
    }
    for (uint32_t Piece : Pinned)
      Extents[Classes[Piece]].IsPinned = true;

    Webs Result;
    Result.GroupOf.assign(MaxVgprs, NoIndex);
    for (Extent &E : Extents) {
      unsigned Width = E.High - E.Low + 1;
      E.First = E.IsPinned || Width > MaxGroupWidth
                    ? E.Low
                    : Result.addGroup(P, Width, E.Low);
    }
    auto Replace = [&](uint32_t &Piece) {
      const Extent &E = Extents[Classes[Piece]];
      Piece = E.First + RegOf[Piece] - E.Low;
    };
    for (Node &N : P.Nodes)
      for (Operand &O : concat<Operand>(N.Defs, N.Srcs))
        if (O.isVgpr())
          Replace(O.Value);
    for (auto [B, Pieces] : zip(P.Blocks, EntryVgprs)) {
      for_each(B.LiveOut, Replace);
      for_each(Pieces, Replace);
    }
    return Result;
  }

  static constexpr unsigned MaxGroupWidth = 63;

  Program &P;
  std::vector<std::vector<VgprId>> &EntryVgprs;
  IntEqClasses Classes;
  std::vector<uint8_t> RegOf;
  std::vector<uint32_t> Pinned;
  std::array<uint32_t, MaxVgprs> Current;
};

} // namespace

/// Makes a call define the clobbered registers that are read after it, so that
/// every live VGPR has a definition.
static void defineLiveClobbers(Program &P) {
  for (const Block &B : P.Blocks) {
    VgprSet Live;
    for (VgprId S : B.LiveOut)
      Live.set(S);
    for (Step S : reverse(B.Steps)) {
      Node &N = P.Nodes[S.Id];
      if (N.Clobbers)
        (Live & *N.Clobbers).forEach([&](VgprId Reg) {
          N.Defs.push_back(Operand::vgpr(Reg));
        });
      stepBackward(N, Live);
    }
  }
}

Webs tandem::buildWebs(Program &P, ArrayRef<VgprSet> LiveIn,
                       std::vector<std::vector<VgprId>> &EntryVgprs) {
  defineLiveClobbers(P);
  return WebBuilder(P, EntryVgprs).build(LiveIn);
}
