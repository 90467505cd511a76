//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the validator knows of registers and opcodes, all read from their
/// names.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_MACHINE_H
#define TANDEM_LIB_VALIDATE_MACHINE_H

#include "Graph.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCRegister.h"
#include <bitset>
#include <deque>

namespace llvm {
class MachineFunction;
class MCOperandInfo;
class TargetInstrInfo;
class TargetRegisterInfo;
} // namespace llvm

namespace tandem::validate {

/// A slot holds one value. VGPR n has slots 2n and 2n + 1, one per half.
enum Slot : unsigned {
  FirstSgprSlot = 512,
  VccSlot = FirstSgprSlot + 106,
  SccSlot = VccSlot + 2,
  M0Slot,
  ExecSlot,
  ModeSlot = ExecSlot + 2,
  /// Stands for every other special register.
  OtherSlot,
  NumSlots
};
using SlotSet = std::bitset<NumSlots>;

/// The slots of a register.
struct Span {
  enum BankKind : uint8_t { Vector, Scalar, Null, Other };
  enum PartKind : uint8_t { Whole, LowHalf, HighHalf };

  BankKind Bank = Other;
  PartKind Part = Whole;
  uint8_t Dwords = 1;
  uint16_t First = OtherSlot;

  unsigned slot(unsigned Dword) const {
    return First + (Bank == Vector ? 2 * Dword : Dword);
  }
  unsigned vgpr() const { return First / 2; }
  void addTo(SlotSet &Set) const;
};

/// The identity that brings a VALU operation to its normal form.
enum class Rule : uint8_t {
  None,
  /// The sources are taken in the order of the normal form, as they stand.
  Plain,
  Reversed,
  Move,
  FloatSub,
  FloatSubrev,
  Dot,
  Select,
  Add,
  Sub,
  Subrev,
  ShiftLeft,
  Extract,
  And,
  Xor,
  BitReverse,
  Not,
};

/// An operation, whatever its encoding.
struct Form {
  /// The name without "V_" and the encoding.
  llvm::StringRef Name;
  /// The key of its normal form.
  uint32_t Key = 0;
  Rule Identity = Rule::None;
  Symmetry Swaps = Symmetry::None;
  /// The explicit sources that it has as half of a pair.
  unsigned PairSources = 2;
};

struct OpcodeFacts {
  /// The operation, or X and Y of a pair.
  Form Forms[2];
  bool IsValu = false;
  bool IsPair = false;
  bool IsVop3 = false;
  bool IsScalarMove = false;
  bool IsScalarLoad = false;
  /// v_movrel and s_movrel, whose real operand is an implicit tuple.
  bool IsIndexed = false;
  bool ReadsPc = false;
  bool WritesMode = false;
  /// Whether it can only turn lanes off.
  bool Narrows = false;
};

/// Whether the immediate is an inline constant in a source of this form.
bool isInlineConstant(const Form &F, uint32_t Bits);

/// Facts are worked out on first use and shared by both versions of a function.
class Machine {
public:
  explicit Machine(const llvm::MachineFunction &MF);

  const OpcodeFacts &facts(unsigned Opcode);
  Span span(llvm::MCRegister Reg);
  /// A small number for the name of an operation.
  uint32_t key(llvm::StringRef Name);
  llvm::StringRef opcodeName(unsigned Opcode) const;
  /// The 32-bit register of a slot below ExecSlot.
  llvm::MCRegister registerOf(unsigned Slot) const;
  llvm::StringRef slotName(unsigned Slot) const;

  bool isModifiers(const llvm::MCOperandInfo &Operand) const;
  bool isFloat32(const llvm::MCOperandInfo &Operand) const;
  bool is32Bit(const llvm::MCOperandInfo &Operand) const;

  bool isWave64() const { return Wave64; }
  /// Registers that the allocator may not touch. VGPRs among them carry values
  /// in lanes that are off.
  const SlotSet &reserved() const { return Reserved; }
  /// What a caller expects to find again.
  const SlotSet &calleeSaved() const { return CalleeSaved; }

private:
  struct Numbers;
  Form form(llvm::StringRef Name);

  const llvm::TargetInstrInfo &TII;
  const llvm::TargetRegisterInfo &TRI;
  const Numbers &Known;
  bool Wave64;
  SlotSet Reserved;
  SlotSet CalleeSaved;
  llvm::StringMap<uint32_t> Keys;
  llvm::DenseMap<unsigned, Span> Spans;
  llvm::DenseMap<unsigned, const OpcodeFacts *> FactsByOpcode;
  std::deque<OpcodeFacts> Facts;
};

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_MACHINE_H
