//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Moves bits of words to their places in another, with shifts, masks,
/// v_perm_b32 and 24-bit multiplications.
//===----------------------------------------------------------------------===//

#include "Packer.h"
#include "tandem/Model/Parameters.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::bytes;

Value *Packer::permute(Value *High, Value *Low, Value *Selectors) {
  return Builder.CreateIntrinsic(Intrinsic::amdgcn_perm,
                                 {High, Low, Selectors});
}

/// Toward the top if \p Distance is positive.
Value *Packer::shift(Value *Word, int Distance) {
  return Distance >= 0 ? Builder.CreateShl(Word, Distance)
                       : Builder.CreateLShr(Word, -Distance);
}

/// 0xff for each byte that is not 0. Adding SelectZero must overflow none.
Value *Packer::maskOfNonZero(Value *Word) {
  Bits Known = O.bitsOf({Word});
  bool MayCarry = any_of(enumerate(Known), [](auto Each) {
    return inEachByte(SelectZero) >> Each.index() & 1 && Each.value() != Zero;
  });
  Value *Offset = Builder.getInt32(inEachByte(SelectZero));
  // An `or` joins the mask before it in one v_and_or_b32.
  return permute(Builder.getInt32(0), Builder.getInt32(0),
                 MayCarry ? Builder.CreateAdd(Word, Offset)
                          : Builder.CreateOr(Word, Offset));
}

/// If each byte is the sign extension of a narrower field, the word.
Value *Packer::extendSigns(ArrayRef<Bit> Wanted) {
  unsigned Width = 0;
  for (unsigned Position = 0; Position != 32; Position += 8) {
    Byte B = byteAt(Wanted, Position);
    if (any_of(B, [](Bit Each) { return Each != Zero && Each != AnyBit; }))
      Width = std::max(Width, signedWidth(B));
  }
  if (Width == 0 || Width == 8)
    return nullptr;
  Bits Fields(Wanted);
  for (auto [N, B] : enumerate(Fields))
    if (N % 8 >= Width || B == AnyBit)
      B = Zero;
  Value *Word = gather(Fields);
  IsBeyondLlvm = true;
  if (Width == 1)
    return maskOfNonZero(Word);
  // The value plus 128 is never negative, so no borrow reaches a neighbour.
  unsigned Sign = 1 << (Width - 1);
  Word = Builder.CreateXor(Word, inEachByte(Sign));
  Word = Builder.CreateAdd(Word, Builder.getInt32(inEachByte(0x80 - Sign)));
  return Builder.CreateXor(Word, inEachByte(0x80));
}

static uint32_t shifted(uint32_t Mask, int Distance) {
  return Distance >= 0 ? Mask << Distance : Mask >> -Distance;
}

/// Makes all \p Moves of one word with a multiplication, if that is shorter:
/// `(x & 15) * 0x204081` has bit k of x in bit 0 of byte k.
Value *Packer::spread(ArrayRef<Move> Moves) {
  constexpr unsigned FactorBits = 24;
  uint32_t Used = 0;
  int Nearest = INT_MAX, Farthest = INT_MIN;
  for (const Move &M : Moves) {
    Used |= shifted(M.Mask, -M.Distance);
    Nearest = std::min(Nearest, M.Distance);
    Farthest = std::max(Farthest, M.Distance);
  }
  bool AreWholeBytes = all_of(
      Moves, [&](const Move &M) { return (M.Distance - Nearest) % 8 == 0; });
  // Bits that stay in the low half are mostly an address, whose shifts LLVM
  // folds into others.
  if (AreWholeBytes ||
      none_of(Moves, [](const Move &M) { return M.Mask >> 16; }))
    return nullptr;
  // One shift and a v_perm_b32 do for nibbles.
  if (all_of(Moves, [](const Move &M) {
        return M.Distance % 4 == 0 && !(M.Mask & ~inEachByte(15));
      }))
    return nullptr;
  // The field may stay where it is, start at bit 0, or make its shortest move.
  for (int First : {0, -countr_zero(Used), Nearest}) {
    uint64_t Field = shifted(Used, First), Copies = 0;
    if (First > Nearest || Farthest - First >= int(FactorBits) ||
        !isUIntN(FactorBits, Field) || popcount(Field) != popcount(Used))
      continue;
    // Two moves take two shifts and two masks, and this takes as many.
    if (Moves.size() == 2 && First != 0 && !isMask_64(Field))
      continue;
    uint32_t Multiplier = 0;
    for (const Move &M : Moves) {
      if (uint32_t(Copies & Field << (M.Distance - First)))
        return nullptr;
      Copies |= Field << (M.Distance - First);
      Multiplier |= 1u << (M.Distance - First);
    }
    IsBeyondLlvm = true;
    Bonus += param::IntMulInterval - param::ValuInterval;
    return Builder.CreateMul(
        Builder.CreateAnd(shift(Moves[0].Word, First), Field),
        Builder.getInt32(Multiplier));
  }
  return nullptr;
}

static uint32_t bytesTouchedBy(uint32_t Mask) {
  uint32_t Result = 0;
  for (uint32_t Each = 0xff; Each; Each <<= 8)
    Result |= Mask & Each ? Each : 0;
  return Result;
}

/// The shift by less than a byte that leaves a move by whole bytes, if one does
/// so without losing a bit. \p Mask is where the bits end.
static std::optional<int> lineUp(int Distance, uint32_t Mask) {
  uint32_t Used = shifted(Mask, -Distance);
  int Down = -((-Distance % 8 + 8) % 8);
  for (int Shift : {Down, Down + 8})
    if (popcount(shifted(Used, Shift)) == popcount(Used))
      return Shift;
  return std::nullopt;
}

/// Makes \p Moves that end in different bytes. The other bytes are 0, or those
/// of \p Ones if that costs nothing. Nothing reads the bits of \p Free.
Value *Packer::permuteMoves(ArrayRef<Move> Moves, uint32_t Ones,
                            uint32_t Free) {
  // A word, the shift that lines its fields up with bytes, and the byte of it
  // that each byte of the result takes.
  using Input = std::pair<Value *, int>;
  SmallMapVector<Input, uint32_t, 4> Selectors;
  uint32_t Masks = 0;
  for (const Move &M : Moves) {
    Masks |= M.Mask;
    int Lowest = countr_zero(M.Mask) / 8;
    int Shift = *lineUp(M.Distance, M.Mask);
    uint32_t &Each =
        Selectors.try_emplace({M.Word, Shift}, inEachByte(SelectZero))
            .first->second;
    for (int N = Lowest; N != 4; ++N)
      if (M.Mask >> 8 * N & 0xff)
        Each ^= (SelectZero ^ (N - (M.Distance - Shift) / 8)) << 8 * N;
  }
  auto Taken = [](uint32_t Each) {
    return bytesTouchedBy(Each ^ inEachByte(SelectZero));
  };
  auto [First, Low] = Selectors.front();
  Value *Result = shift(First.first, First.second);
  if (Selectors.size() == 1) {
    // A mask of the whole source can serve other results too.
    uint8_t InByte = Masks >> alignDown(countr_zero(Masks), 8);
    if (Masks == (inEachByte(InByte) & Taken(Low)) &&
        Taken(Low) & ~(Masks | Free))
      Result = Builder.CreateAnd(Result, inEachByte(InByte));
    uint32_t Constants = bytesTouchedBy(Ones) & ~Taken(Low);
    return permute(Builder.getInt32(Ones), Result,
                   (Low & ~Constants) | (0x07060504 & Constants));
  }
  for (auto [Next, High] : drop_begin(Selectors)) {
    uint32_t Both =
        (Low & ~Taken(High)) | ((High | inEachByte(4)) & Taken(High));
    Result = permute(shift(Next.first, Next.second), Result, Both);
    Low = (0x03020100 & Taken(Both)) | (inEachByte(SelectZero) & ~Taken(Both));
  }
  return Result;
}

Value *Packer::gather(ArrayRef<Bit> Wanted) {
  constexpr unsigned MostMoves = 12;
  assert(Wanted.size() == 32 && "not a word");
  if (Value *Extended = extendSigns(Wanted))
    return Extended;

  SmallVector<Move, 8> Moves;
  uint32_t Ones = 0, Free = 0;
  for (auto [N, B] : enumerate(Wanted)) {
    Ones |= uint32_t(B == One) << N;
    Free |= uint32_t(B == AnyBit) << N;
    if (!B.Source)
      continue;
    Move New{B.Source, int(N) - int(B.Position), 0};
    auto *Found = find_if(Moves, [&](const Move &M) {
      return M.Word == New.Word && M.Distance == New.Distance;
    });
    (Found == Moves.end() ? Moves.emplace_back(New) : *Found).Mask |= 1u << N;
  }
  HasFailed |= Moves.size() > MostMoves;
  if (HasFailed)
    return Builder.getInt32(0);

  Value *Result = Builder.getInt32(0);
  auto Include = [&](Value *Part, ArrayRef<Move> Made) {
    uint32_t Mask = 0, Set = 0;
    for (const Move &M : Made)
      Mask |= M.Mask;
    for (auto [N, B] : enumerate(O.bitsOf({Part})))
      Set |= uint32_t(B != Zero) << N;
    if (Set & ~(Mask | Ones | Free))
      Part = Builder.CreateAnd(Part, Mask);
    Result = Builder.CreateOr(Part, Result);
  };

  SmallVector<SmallVector<Move, 4>, 4> Layers;
  while (!Moves.empty()) {
    Value *Word = Moves.front().Word;
    auto IsOfWord = [&](const Move &M) { return M.Word == Word; };
    SmallVector<Move, 8> OfWord(make_filter_range(Moves, IsOfWord));
    erase_if(Moves, IsOfWord);
    if (Value *Product = spread(OfWord)) {
      Include(Product, OfWord);
    } else {
      for (const Move &M : OfWord) {
        auto *Layer = find_if(Layers, [&](ArrayRef<Move> Placed) {
          return none_of(Placed, [&](const Move &Other) {
            return bytesTouchedBy(M.Mask) & Other.Mask ||
                   !lineUp(M.Distance, M.Mask) ||
                   !lineUp(Other.Distance, Other.Mask);
          });
        });
        (Layer == Layers.end() ? Layers.emplace_back() : *Layer).push_back(M);
      }
    }
  }
  for (ArrayRef<Move> Layer : Layers)
    Include(Layer.size() == 1 ? shift(Layer[0].Word, Layer[0].Distance)
                              : permuteMoves(Layer, Ones, Free),
            Layer);

  for (auto [N, B] : enumerate(O.bitsOf({Result})))
    Ones &= ~(uint32_t(B == One) << N);
  return Builder.CreateOr(Result, Ones);
}
