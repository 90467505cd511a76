//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Follows and writes the instructions that only move bytes.
//===----------------------------------------------------------------------===//

#include "ByteMoves.h"
#include "WmmaCall.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace tandem;

std::optional<ValueByte> tandem::sourceOf(ValueByte At) {
  auto [V, Byte] = At;
  unsigned Element = bytesOf(V->getType()->getScalarType());
  Value *X = nullptr, *Y = nullptr;
  uint64_t Constant = 0;
  if (!Element || Byte >= bytesOf(V->getType()))
    return std::nullopt;
  if (match(V, m_BitCast(m_Value(X))))
    return ValueByte{X, Byte};
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(V)) {
    int Index = Shuffle->getMaskValue(Byte / Element);
    if (Index < 0)
      return std::nullopt;
    unsigned From = Index * Element + Byte % Element;
    unsigned Width = bytesOf(Shuffle->getOperand(0)->getType());
    return ValueByte{Shuffle->getOperand(From / Width), From % Width};
  }
  if (match(V, m_InsertElt(m_Value(X), m_Value(Y), m_ConstantInt(Constant))) &&
      Constant < numElements(V->getType()))
    return Byte / Element == Constant ? ValueByte{Y, Byte % Element}
                                      : ValueByte{X, Byte};
  if (match(V, m_ExtractElt(m_Value(X), m_ConstantInt(Constant))) &&
      Constant < numElements(X->getType()))
    return ValueByte{X, unsigned(Constant) * Element + Byte};
  if (V->getType()->isVectorTy())
    return std::nullopt;

  if (match(V, m_Trunc(m_Value(X))) || match(V, m_ZExt(m_Value(X))))
    return ValueByte{X, Byte};
  if (match(V, m_LShr(m_Value(X), m_ConstantInt(Constant))) &&
      Constant % 8 == 0 && Constant / 8 < Element)
    return ValueByte{X, Byte + unsigned(Constant / 8)};
  if (match(V, m_Intrinsic<Intrinsic::amdgcn_perm>(m_Value(X), m_Value(Y),
                                                   m_ConstantInt(Constant))))
    if (unsigned Selector = (Constant >> 8 * Byte) & 0xff; Selector < 8)
      return ValueByte{Selector < 4 ? Y : X, Selector % 4};
  return std::nullopt;
}

ValueByte tandem::originOf(ValueByte At) {
  for (unsigned Moves = 0; Moves < MaxByteMoves; ++Moves) {
    std::optional<ValueByte> Source = sourceOf(At);
    if (!Source)
      break;
    At = *Source;
  }
  return At;
}

Value *tandem::gatherWord(IRBuilder<> &Builder, ArrayRef<ValueByte> Bytes) {
  assert(Bytes.size() == 4 && "a word has four bytes");
  auto HasPiecesOf = [&](unsigned Size) {
    return all_of(seq(4U), [&](unsigned I) {
      auto [Whole, Start] = Bytes[alignDown(I, Size)];
      return Start % Size == 0 &&
             Bytes[I] == ValueByte{Whole, Start + I % Size};
    });
  };
  auto PieceAt = [&](ValueByte At, unsigned Size) {
    Type *Piece = Builder.getIntNTy(8 * Size);
    unsigned Count = bytesOf(At.Whole->getType()) / Size;
    if (Count == 1)
      return Builder.CreateBitCast(At.Whole, Piece);
    return Builder.CreateExtractElement(
        Builder.CreateBitCast(At.Whole, FixedVectorType::get(Piece, Count)),
        At.Byte / Size);
  };
  if (HasPiecesOf(4))
    return PieceAt(Bytes[0], 4);
  unsigned Size = HasPiecesOf(2) ? 2 : 1;
  if (Size == 2 && bytesOf(Bytes[0].Whole->getType()) >= 4 &&
      bytesOf(Bytes[2].Whole->getType()) >= 4) {
    uint32_t Selector = 0;
    for (auto [I, At] : enumerate(Bytes))
      Selector |= (I / 2 * 4 + At.Byte % 4) << 8 * I;
    Value *Low = PieceAt(Bytes[0], 4), *High = PieceAt(Bytes[2], 4);
    return Builder.CreateIntrinsic(Intrinsic::amdgcn_perm,
                                   {High, Low, Builder.getInt32(Selector)});
  }
  // Narrow loads go straight into their part of the register.
  Value *Result = PoisonValue::get(
      FixedVectorType::get(Builder.getIntNTy(8 * Size), 4 / Size));
  for (unsigned I = 0; I < 4; I += Size)
    Result =
        Builder.CreateInsertElement(Result, PieceAt(Bytes[I], Size), I / Size);
  return Builder.CreateBitCast(Result, Builder.getInt32Ty());
}
