//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Says how a byte is computed from other bytes, however wide the instructions
/// are that do it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REWRITE_BYTES_OPERATIONS_H
#define TANDEM_LIB_REWRITE_BYTES_OPERATIONS_H

#include "Origins.h"

namespace tandem::bytes {

struct ByteOp {
  enum KindTy {
    // These commute.
    Add,
    Mul,
    And,
    Or,
    Xor,
    UAddSat,
    SAddSat,
    UMin,
    UMax,
    SMin,
    SMax,
    Average,
    AverageUp,
    Distance,
    Equal,
    // These do not.
    Sub,
    USubSat,
    SSubSat,
    UGreater,
    SGreater,
    /// Of a signed byte.
    Absolute,
    /// A mask, the byte where it is set, and the byte where it is not.
    Select,
    /// The operand is an index into Table.
    LookUp,
  } Kind;
  llvm::SmallVector<Byte, 3> Operands;
  /// A comparison gives 0xff where it holds, or, with this, where it does not.
  bool IsInverted = false;
  /// A power of two of bytes.
  llvm::SmallVector<Bit, 0> Table = {};

  bool commutes() const { return Kind < Sub; }
};

/// Where the operands of \p Op keep it from saturating, Add or Sub.
ByteOp::KindTy simplestKind(Origins &O, const ByteOp &Op);

/// The look-up in a table that gives the byte at bit \p Position of \p E.
std::optional<ByteOp> lookUpAt(Origins &O, Element E, unsigned Position);

/// What computes the eight bits from \p Start on. A condition counts as a byte
/// with eight copies of it.
std::optional<ByteOp> operationAt(Origins &O, Bit Start);
/// What computes \p B, with no shift or mask in between.
std::optional<ByteOp> operationOf(Origins &O, const Byte &B);

/// Where the data of a byte lies before any operation, so that bytes of one
/// word can be told from others. It steers the grouping and proves nothing.
struct Place {
  /// A value, or the base address of a load. It is null for a constant.
  const void *Base = nullptr;
  /// In bits.
  int64_t Offset = 0;
  unsigned Width = 0;
};
Place placeOf(Origins &O, const Byte &B);

} // namespace tandem::bytes

#endif // TANDEM_LIB_REWRITE_BYTES_OPERATIONS_H
