//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Operands and modifiers of an instruction. LLVM does not install the tables
/// that name an MCInst's operands, so they are read from its printed form.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_EMULATOR_SYNTAX_H
#define TANDEM_LIB_EMULATOR_SYNTAX_H

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <optional>

namespace tandem::emu {

/// How an instruction reads an operand.
enum class Type : uint8_t { None, B16, F16, B32, F32, B64, I64, F64, Mask };

inline bool is16Bit(Type T) { return T == Type::B16 || T == Type::F16; }
inline bool is64Bit(Type T) { return T >= Type::B64 && T <= Type::F64; }
inline bool isFloat(Type T) {
  return T == Type::F16 || T == Type::F32 || T == Type::F64;
}

/// The flat addresses of LDS and scratch memory start here.
inline constexpr uint64_t SharedBase = uint64_t(1) << 48;
inline constexpr uint64_t PrivateBase = uint64_t(2) << 48;

struct Arg {
  /// `null` is the Integer 0, and `off` is Absent.
  enum KindTy : uint8_t { Absent, Vgpr, Sgpr, Integer, Literal, Real };
  enum PartTy : uint8_t { Whole, Low, High };

  KindTy Kind = Absent;
  PartTy Part = Whole;
  Type As = Type::None;
  uint8_t Width = 1;
  bool Neg = false;
  bool Abs = false;
  uint16_t Reg = 0;
  /// A Real holds a double until setType encodes it.
  uint64_t Bits = 0;

  static Arg sgpr(unsigned Reg, unsigned Width);
  bool isVgpr() const { return Kind == Vgpr; }
  bool isSgpr() const { return Kind == Sgpr; }
  bool isReg() const { return isVgpr() || isSgpr(); }
  bool isConstant() const { return Kind >= Integer; }
  /// Gives a constant the bits that it has as an operand of type \p T.
  void setType(Type T);
};

/// One instruction, or one half of a pair. It refers to the parsed text.
struct Statement {
  /// Without encoding suffixes, and without "dual_".
  llvm::SmallString<32> Mnemonic;
  llvm::SmallVector<Arg, 6> Args;
  llvm::SmallVector<std::pair<llvm::StringRef, llvm::StringRef>, 4> Modifiers;
  /// The first word of the encoding, for fields that print symbolically.
  uint32_t Word = 0;
  unsigned WaveSize = 32;
  bool IsHalfOfPair = false;

  /// Fails on a register or modifier that the emulator does not know.
  static std::optional<Statement> parse(llvm::StringRef Text);

  bool has(llvm::StringRef Modifier) const;
  llvm::StringRef text(llvm::StringRef Modifier) const;
  int64_t number(llvm::StringRef Modifier, int64_t Default = 0) const;
  llvm::SmallVector<unsigned, 8> list(llvm::StringRef Modifier) const;
  /// A list of zeros and ones, with its first entry in bit 0.
  unsigned bits(llvm::StringRef Modifier, unsigned Default = 0) const;
  Arg laneMask(unsigned Reg) const { return Arg::sgpr(Reg, WaveSize / 32); }
};

} // namespace tandem::emu

#endif // TANDEM_LIB_EMULATOR_SYNTAX_H
