//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Every operand and modifier of a machine instruction, for running it. Inst
/// has only the registers, which is enough to check and to time it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_OBJECT_OPERANDS_H
#define TANDEM_OBJECT_OPERANDS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <array>
#include <optional>

namespace tandem {

struct DecodedOperand {
  /// Integer and Real are inline constants. `null` is the Integer 0, and `off`
  /// is Absent. An Aperture is the base or limit of LDS or scratch memory.
  enum KindTy : uint8_t {
    Absent,
    Vgpr,
    Sgpr,
    Integer,
    Literal,
    Real,
    Aperture
  };
  enum PartTy : uint8_t { Whole, Low, High };

  KindTy Kind = Absent;
  PartTy Part = Whole;
  uint8_t Width = 1;
  uint16_t Reg = 0;
  /// A Real holds a double. An Aperture has bit 1 set for scratch memory, and
  /// bit 0 for the limit.
  uint64_t Bits = 0;
  bool Neg = false, Abs = false;

  static DecodedOperand sgpr(unsigned Reg, unsigned Width) {
    return {Sgpr, Whole, uint8_t(Width), uint16_t(Reg)};
  }
  static DecodedOperand constant(KindTy Kind, uint64_t Bits) {
    return {Kind, Whole, 1, 0, Bits};
  }
  bool isVgpr() const { return Kind == Vgpr; }
  bool isSgpr() const { return Kind == Sgpr; }
  bool isReg() const { return isVgpr() || isSgpr(); }
  bool isConstant() const { return Kind >= Integer; }
};

/// Where each lane of a row of 16 reads its first source under DPP.
struct LaneShuffle {
  /// Negative for a lane outside the row.
  std::array<int8_t, 16> From;
  uint64_t Enabled = ~uint64_t(0);
  bool ZeroIfInvalid = false;
  bool ReadsInactive = false;
};

/// One instruction, or one half of a pair.
struct DecodedOperation {
  /// As in assembly, without encoding suffixes and without "dual_".
  llvm::StringRef Mnemonic;
  /// In assembly order, without a VCC that is read implicitly.
  llvm::SmallVector<DecodedOperand, 6> Args;
  unsigned WaveSize = 32;
  bool IsHalfOfPair = false;
  /// The 16-bit immediate of a scalar instruction, or the offset of an access.
  /// An LDS access at two addresses has one offset in each byte.
  int32_t Immediate = 0;

  /// Bit N is for source N. Bit 3 of OpSel is for the result.
  uint8_t OpSel = 0, OpSelHi = 7, NegLo = 0, NegHi = 0;
  bool Clamp = false;
  /// The output modifier, as a power of two.
  int8_t Scale = 0;
  std::optional<LaneShuffle> Dpp;

  bool Glc = false, OffEn = false, IdxEn = false, A16 = false, D16 = false;
  /// The channels of an image, and the coordinates of one texel.
  uint8_t DMask = 0, NumCoordinates = 0;

  DecodedOperand laneMask(unsigned Reg) const {
    return DecodedOperand::sgpr(Reg, WaveSize / 32);
  }
};

} // namespace tandem

#endif // TANDEM_OBJECT_OPERANDS_H
