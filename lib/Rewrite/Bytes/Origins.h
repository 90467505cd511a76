//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Says where each bit of a value comes from, whether shifts, masks, casts or
/// vector operations moved it there.
///
/// Byte 1 of a word is the same eight bits in `x >> 8 & 255`, in an element of
/// `as_uchar4(x)` and in a member of a union. So the rules for bytes look at
/// origins, and not at instructions.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REWRITE_BYTES_ORIGINS_H
#define TANDEM_LIB_REWRITE_BYTES_ORIGINS_H

#include "tandem/Target/Step.h"
#include "tandem/Target/Values.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Instructions.h"
#include <array>
#include <optional>

namespace tandem::bytes {

/// A constant, or a bit of a value. Positions count through all elements of a
/// vector. If the source is a pointer, they count through what it points to.
struct Bit {
  llvm::Value *Source = nullptr;
  unsigned Position = 0;

  bool operator==(const Bit &B) const {
    return Source == B.Source && Position == B.Position;
  }
  bool operator!=(const Bit &B) const { return !(*this == B); }
};
inline constexpr Bit Zero{nullptr, 0}, One{nullptr, 1};
/// A bit that nothing will read. The analysis never gives one.
inline constexpr Bit AnyBit{nullptr, 2};

/// The lowest bit comes first.
using Bits = llvm::SmallVector<Bit, 32>;
using Byte = std::array<Bit, 8>;

Byte byteAt(llvm::ArrayRef<Bit> From, unsigned Position);
inline bool isConstant(llvm::ArrayRef<Bit> All) {
  return llvm::none_of(All, [](Bit B) { return B.Source; });
}
Byte constantByte(uint8_t Value);
std::optional<uint8_t> valueOf(const Byte &B);
/// The width of the field that \p B is the sign extension of, up to 8.
unsigned signedWidth(const Byte &B);

/// A scalar, or one element of a vector.
struct Element {
  llvm::Value *Whole;
  unsigned Index = 0;

  unsigned width() const { return Whole->getType()->getScalarSizeInBits(); }
  /// The same element of an operand of an elementwise operation.
  Element operand(unsigned N) const {
    llvm::Value *V = llvm::cast<llvm::User>(Whole)->getOperand(N);
    return {V, V->getType()->isVectorTy() ? Index : 0};
  }
};

Element elementOf(Bit B);
/// Follows \p E back through the instructions that only move elements.
Element locate(Element E);

/// `Base + Offset + Index * Stride`, in bytes.
struct TableAddress {
  llvm::Value *Base, *Index;
  int64_t Offset, Stride;
  /// The bytes at Base, or nothing if they are not known.
  llvm::StringRef Contents;
};
/// The address of \p Load, if that has one variable index.
std::optional<TableAddress> tableAddressOf(llvm::LoadInst &Load);

/// It remembers its answers, so it must not outlive a change to the code.
class Origins {
public:
  explicit Origins(Step &Pass) : Pass(Pass) {}

  Bits bitsOf(Element E);
  Bits field(llvm::Value *V, unsigned Position, unsigned Width);
  Byte lowByte(Element E) { return byteAt(bitsOf(E), 0); }

  llvm::ConstantRange rangeOf(Element E);
  llvm::ConstantRange rangeOf(const Byte &B);
  /// Whether \p E is the zero or sign extension of its low byte.
  bool isUnsignedByte(Element E) { return rangeOf(E).getActiveBits() <= 8; }
  bool isSignedByte(Element E) { return rangeOf(E).getMinSignedBits() <= 8; }

  /// The first bit of \p B, if all of \p B is one field of its source.
  std::optional<Bit> startOf(const Byte &B);

  /// The address of \p Load as a constant offset from a base. Equal bases have
  /// one identity, however the source spells them.
  std::pair<const void *, int64_t> addressOf(llvm::LoadInst &Load);

  /// Whether a 32-bit multiplication or the extension of a vector has moved
  /// bits. LLVM does not find the short code for those, as it does for shifts.
  bool sawCostlyMove() const { return SawCostlyMove; }

private:
  std::optional<Bits> trace(llvm::Instruction &I, unsigned Index);
  std::optional<Bits> traceIntrinsic(Element E);
  llvm::ConstantRange rangeOfOperation(Element E);
  llvm::ConstantRange rangeOfEntries(llvm::LoadInst &Load, unsigned Position,
                                     unsigned Width);
  bool mayGoDeeper() const;

  Step &Pass;
  using Key = std::pair<llvm::Value *, unsigned>;
  llvm::SmallVector<Bits, 0> Traced;
  llvm::SmallDenseMap<Key, unsigned, 16> TracedAt;
  llvm::DenseMap<Key, llvm::ConstantRange> Ranges, ByteRanges;
  unsigned Depth = 0, RangeDepth = 0;
  bool SawCostlyMove = false;
};

} // namespace tandem::bytes

#endif // TANDEM_LIB_REWRITE_BYTES_ORIGINS_H
