//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the validator knows of registers and opcodes.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_TARGETFACTS_H
#define TANDEM_LIB_VALIDATE_TARGETFACTS_H

#include "ValueGraph.h"
#include "llvm/ADT/STLForwardCompat.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include <bitset>
#include <unordered_map>

namespace tandem::validate {

/// A cell holds one symbolic value: a scalar register, or half of a VGPR. VGPR
/// n has cells 2n and 2n + 1.
enum RegCell : unsigned {
  FirstSgprCell = 512,
  VccCell = FirstSgprCell + 106,
  SccCell = VccCell + 2,
  M0Cell,
  ExecCell,
  ModeCell = ExecCell + 2,
  /// Stands for every other special register.
  OtherCell,
  NumCells
};
using CellSet = std::bitset<NumCells>;

/// The cells of a register.
struct Span {
  enum BankKind : uint8_t { Vector, Scalar, Null, Other };
  enum PartKind : uint8_t { Whole, LowHalf, HighHalf };

  BankKind Bank = Other;
  PartKind Part = Whole;
  uint8_t Dwords = 1;
  uint16_t First = OtherCell;

  unsigned cell(unsigned Dword) const {
    return First + (Bank == Vector ? 2 * Dword : Dword);
  }
  unsigned vgpr() const { return First / 2; }
  void addTo(CellSet &Set) const;
};

/// How an operation is brought to its normal form. See Identities.cpp.
enum class IdentityRule : uint8_t;

/// How the sources of an operation are read.
enum class SourceFormat : uint8_t { FromLlvm, Dword, Select, F16x2, Bf16x2 };

enum class OperandKind : uint8_t { Other, Modifiers, Float32, Int32 };

/// An operation, whatever its encoding.
struct ValuForm {
  /// The key of its normal form.
  uint32_t Key = 0;
  IdentityRule Identity = {};
  Symmetry Swaps = Symmetry::None;
  /// The explicit sources that it has as half of a pair.
  unsigned PairSources = 2;
  SourceFormat Format = SourceFormat::FromLlvm;

  bool isSelect() const { return Format == SourceFormat::Select; }
  bool isDot() const { return Format >= SourceFormat::F16x2; }
};

/// The table in TargetFacts.cpp says which opcodes have each trait.
// clang-format off
enum class Trait : uint8_t {
  Valu, Pair, Vop3, ScalarLoad, ReadsPc, WritesMode, EndsProgram,
  ReadLane, WriteLane, SetsPriority,
  // op_sel picks the halves of their sources: two for each, or one if f16.
  Packed, Mixed,
  // LDS loads of 64-bit words: one, two neighbours, or two at any offsets.
  LdsWord, LdsNeighbours, LdsTwoWords, LdsStride64,
  // v_movrel and s_movrel, whose real operand is an implicit tuple.
  Indexed, IndexedSource,
  // Scalar operations of exactly this name, on 32 bits or, if Wide, on 64.
  Move, And, AndNot, Xor, OrSaveExec, Or, Wide,
  // The same with their variants, such as those that end a block.
  AnyMove, AnyOr, AnyNot, SavesExec,
  // What a write to EXEC does: turn on a saved mask, or only turn lanes off.
  Restores, Narrows,
};
// clang-format on

struct OpcodeTraits {
  /// The operation, or X and Y of a pair.
  ValuForm Forms[2];
  std::bitset<32> Bits;

  bool is(Trait T) const { return Bits[llvm::to_underlying(T)]; }
};

/// Whether the immediate is an inline constant in a source of this form.
bool isInlineConstant(const ValuForm &F, uint32_t Bits);

/// Facts are worked out on first use and shared by both versions of a function.
class TargetFacts {
public:
  explicit TargetFacts(const llvm::MachineFunction &MF);

  const OpcodeTraits &facts(unsigned Opcode);
  bool is(const llvm::MachineInstr &MI, Trait T) {
    return facts(MI.getOpcode()).is(T);
  }
  Span span(llvm::MCRegister Reg);
  /// A small number for the name of an operation.
  uint32_t key(llvm::StringRef Name);
  llvm::StringRef opcodeName(unsigned Op) const { return TII.getName(Op); }
  /// The 32-bit register of a cell below ExecCell.
  llvm::MCRegister registerOf(unsigned Cell) const;
  llvm::StringRef cellName(unsigned Cell) const;
  OperandKind kindOf(const llvm::MCOperandInfo &Operand) const;

  bool isWave64() const { return Wave64; }
  /// Registers that the allocator may not touch. VGPRs among them carry values
  /// in lanes that are off.
  const CellSet &reserved() const { return Reserved; }
  /// Registers that a function must return unchanged.
  const CellSet &calleeSaved() const { return CalleeSaved; }
  /// Whether the old version is a kernel that runs at priority 0 throughout.
  /// The new one may then raise it for a while, which changes no result.
  bool hasDefaultPriority() const { return DefaultPriority; }

private:
  struct Numbers;

  const llvm::TargetInstrInfo &TII;
  const llvm::TargetRegisterInfo &TRI;
  const Numbers &Known;
  bool Wave64;
  bool DefaultPriority;
  CellSet Reserved;
  CellSet CalleeSaved;
  llvm::StringMap<uint32_t> Keys;
  llvm::DenseMap<unsigned, Span> Spans;
  std::unordered_map<unsigned, OpcodeTraits> Facts;
};

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_TARGETFACTS_H
