//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Builds the words that hold given bits. Where operations on single bytes
/// compute those, it does four of them at a time.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REWRITE_BYTES_PACKER_H
#define TANDEM_LIB_REWRITE_BYTES_PACKER_H

#include "../Rule.h"
#include "Operations.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/InstSimplifyFolder.h"

namespace tandem::bytes {

/// Drafts a replacement for one instruction. The draft is erased unless it is
/// accepted.
class Packer {
public:
  Packer(llvm::Instruction &Root, Rewriter &R, Origins &O);
  ~Packer();

  /// An i32 for each 32 of \p Wanted.
  llvm::SmallVector<llvm::Value *, 4> pack(Bits Wanted);
  llvm::Value *packWord(llvm::ArrayRef<Byte> Wanted);

  /// The first half of pack(). It changes the source of each bit to an i32.
  void moveToWords(Bits &Wanted);
  /// The second half, for 32 bits.
  llvm::Value *gather(llvm::ArrayRef<Bit> Wanted);

  /// Makes one value of the root's type.
  llvm::Value *join(llvm::ArrayRef<llvm::Value *> Words);

  /// \p New if it gains, and otherwise null.
  llvm::Value *acceptIfCheaper(llvm::Value *New);

  llvm::IRBuilder<llvm::InstSimplifyFolder, llvm::IRBuilderCallbackInserter>
      Builder;
  /// The cycles that the draft gains beyond what Rewriter::gain() sees.
  Cycles Bonus = 0;
  /// Whether the draft has operations on four bytes, or spreads bits with a
  /// multiplication. LLVM can do neither.
  bool IsBeyondLlvm = false;

private:
  /// An operation for each byte of a word.
  using Group = llvm::SmallVector<ByteOp, 4>;
  /// Bits of a word that all move the same distance.
  struct Move {
    llvm::Value *Word;
    int Distance;
    /// Where they end.
    uint32_t Mask;
  };

  // Packer.cpp
  void computeTogether(Bits &Wanted);
  void mergeLoads(Bits &Wanted);
  void mergeRun(llvm::ArrayRef<llvm::LoadInst *> Run, unsigned Size);
  llvm::Value *wordOf(llvm::Value *Source, unsigned Number);
  llvm::Value *frozen(llvm::Value *V);
  void eraseUnused(const llvm::Value *Kept);

  // Gathering.cpp
  llvm::Value *extendSigns(llvm::ArrayRef<Bit> Wanted);
  llvm::Value *spread(llvm::ArrayRef<Move> Moves);
  llvm::Value *permuteMoves(llvm::ArrayRef<Move> Moves, uint32_t Ones,
                            uint32_t Free);
  llvm::Value *shift(llvm::Value *Word, int Distance);
  llvm::Value *permute(llvm::Value *High, llvm::Value *Low,
                       llvm::Value *Selectors);
  llvm::Value *permute(llvm::Value *High, llvm::Value *Low,
                       uint32_t Selectors) {
    return permute(High, Low, Builder.getInt32(Selectors));
  }
  llvm::Value *maskOfNonZero(llvm::Value *Word);

  // WholeWords.cpp
  llvm::Value *compute(const Group &Ops);
  llvm::Value *operand(const Group &Ops, unsigned N);
  llvm::Value *addOrSubtract(const Group &Ops, bool IsSum);
  llvm::Value *negateWhereSet(const Group &Ops);
  llvm::Value *inHalves(llvm::Intrinsic::ID ID, llvm::Value *A, llvm::Value *B);

  llvm::Value *compare(const Group &Ops);
  llvm::Value *lookUpSixteen(llvm::ArrayRef<Bit> Table, llvm::Value *Indices);
  llvm::Value *lookUp(const Group &Ops);

  llvm::Instruction &Root;
  Rewriter &R;
  Origins &O;
  /// In the order of their creation.
  llvm::SmallVector<llvm::Instruction *, 32> Draft;
  llvm::SmallVector<std::pair<Bits, llvm::Value *>, 0> PackedWords;
  llvm::DenseMap<std::pair<llvm::Value *, unsigned>, llvm::Value *> SourceWords;
  llvm::DenseMap<llvm::Value *, llvm::Value *> WholeSources;
  /// Where narrow loads lie in the wider ones that replace them.
  llvm::SmallMapVector<llvm::Value *, Bit, 8> MergedLoads;
  unsigned GroupsLeft = 96;
  /// Set if some bits have no short code. The draft is then wrong.
  bool HasFailed = false;
};

/// Whether several elements of \p T share a word.
inline bool isNarrowVector(const llvm::Type *T) {
  return T->isVectorTy() && T->getScalarSizeInBits() < 32;
}

/// This selector of v_perm_b32 gives 0, and all above it give 0xff.
inline constexpr uint8_t SelectZero = 0x0c;

/// \p Value in each byte of a word.
constexpr uint32_t inEachByte(uint8_t Value) { return Value * 0x01010101u; }

} // namespace tandem::bytes

#endif // TANDEM_LIB_REWRITE_BYTES_PACKER_H
