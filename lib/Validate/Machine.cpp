//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registers and opcodes by name, since the AMDGPU headers are not installed.
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace tandem::validate;

namespace {

struct FormRow {
  StringLiteral Name;
  StringLiteral NormalForm;
  Rule Identity;
  Symmetry Swaps = Symmetry::None;
  unsigned PairSources = 2;
};

constexpr Symmetry Commutes = Symmetry::Commutes;
constexpr Symmetry Product = Symmetry::Product;

/// From the instruction definitions of the RDNA 3 ISA guide, chapter 16.
constexpr FormRow FormRows[] = {
    {"ADD_F32", "ADD_F32", Rule::Plain, Commutes},
    {"SUB_F32", "ADD_F32", Rule::FloatSub, Commutes},
    {"SUBREV_F32", "ADD_F32", Rule::FloatSubrev, Commutes},
    {"MUL_F32", "MUL_F32", Rule::Plain, Product},
    {"MUL_LEGACY_F32", "MUL_LEGACY_F32", Rule::Plain, Product},
    {"MIN_F32", "MIN_F32", Rule::Plain, Commutes},
    {"MAX_F32", "MAX_F32", Rule::Plain, Commutes},
    {"FMA_F32", "FMA_F32", Rule::Plain, Product},
    {"FMAC_F32", "FMA_F32", Rule::Plain, Product, 3},
    {"FMAAK_F32", "FMA_F32", Rule::Plain, Product, 3},
    {"FMAMK_F32", "FMA_F32", Rule::Plain, Product, 3},
    {"DOT2_F32_F16", "DOT2_F32_F16", Rule::Dot, Commutes},
    {"DOT2C_F32_F16", "DOT2_F32_F16", Rule::Dot, Commutes, 3},
    {"DOT2_F32_BF16", "DOT2_F32_BF16", Rule::Dot, Commutes},
    {"DOT2C_F32_BF16", "DOT2_F32_BF16", Rule::Dot, Commutes, 3},
    {"MOV_B32", "MOV_B32", Rule::Move, Symmetry::None, 1},
    {"CNDMASK_B32", "CNDMASK_B32", Rule::Select},
    {"ADD_U32", "ADD_U32", Rule::Add, Commutes},
    {"SUB_U32", "SUB_U32", Rule::Sub},
    {"SUBREV_U32", "SUB_U32", Rule::Subrev},
    {"ADD_CO_U32", "ADD_CO_U32", Rule::Plain, Commutes},
    {"ADDC_U32", "ADDC_U32", Rule::Plain, Commutes},
    {"LSHLREV_B32", "LSHLREV_B32", Rule::ShiftLeft},
    {"BFE_U32", "BFE_U32", Rule::Extract},
    {"AND_B32", "AND_B32", Rule::And, Commutes},
    {"OR_B32", "OR_B32", Rule::Plain, Commutes},
    {"XOR_B32", "XOR_B32", Rule::Xor, Commutes},
    {"BFREV_B32", "BFREV_B32", Rule::BitReverse},
    {"NOT_B32", "NOT_B32", Rule::Not},
};

Span parseRegister(StringRef Name) {
  Span S;
  if (Name.consume_back("_LO16"))
    S.Part = Span::LowHalf;
  else if (Name.consume_back("_HI16"))
    S.Part = Span::HighHalf;
  if (Name.starts_with("SGPR_NULL"))
    return {Span::Null, Span::Whole, uint8_t(Name.ends_with("64") ? 2 : 1)};

  S.Dwords = Name.count("GPR");
  unsigned Index = 0;
  if (StringRef Rest = Name; Rest.consume_front("VGPR") &&
                             !Rest.consumeInteger(10, Index) &&
                             Index + S.Dwords <= FirstSgprSlot / 2)
    return {Span::Vector, S.Part, S.Dwords, uint16_t(2 * Index)};
  if (StringRef Rest = Name;
      Rest.consume_front("SGPR") && !Rest.consumeInteger(10, Index))
    return {Span::Scalar, Span::Whole, S.Dwords,
            uint16_t(FirstSgprSlot + Index)};

  uint16_t First = StringSwitch<unsigned>(Name)
                       .Cases({"VCC", "VCC_LO"}, VccSlot)
                       .Case("VCC_HI", VccSlot + 1)
                       .Cases({"EXEC", "EXEC_LO"}, ExecSlot)
                       .Case("EXEC_HI", ExecSlot + 1)
                       .Case("SCC", SccSlot)
                       .Case("M0", M0Slot)
                       .Case("MODE", ModeSlot)
                       .Default(OtherSlot);
  return {First == OtherSlot ? Span::Other : Span::Scalar, Span::Whole,
          uint8_t(Name == "VCC" || Name == "EXEC" ? 2 : 1), First};
}

} // namespace

void Span::addTo(SlotSet &Set) const {
  if (Bank == Null)
    return;
  for (unsigned Dword = 0; Dword != Dwords; ++Dword) {
    if (Part != HighHalf)
      Set.set(slot(Dword));
    if (Bank == Vector && Part != LowHalf)
      Set.set(slot(Dword) + 1);
  }
}

/// RDNA 3 ISA guide, section 6.2: small integers, then 0.5, 1, 2 and 4 with
/// either sign, and 1/(2 pi), in the operand's own format.
bool tandem::validate::isInlineConstant(const Form &F, uint32_t Bits) {
  if (int32_t(Bits) >= -16 && int32_t(Bits) <= 64)
    return true;
  if (F.Identity != Rule::Dot)
    return Bits == 0x3e22f983 ||
           is_contained({0x3f000000u, 0x3f800000u, 0x40000000u, 0x40800000u},
                        Bits & ~SignBit);
  if (F.Name.ends_with("BF16"))
    return Bits == 0x3e22 ||
           is_contained({0x3f00u, 0x3f80u, 0x4000u, 0x4080u}, Bits & ~0x8000u);
  return Bits == 0x3118 ||
         is_contained({0x3800u, 0x3c00u, 0x4000u, 0x4400u}, Bits & ~0x8000u);
}

/// Numbers that are fixed when LLVM is built, so they are looked up once.
struct Machine::Numbers {
  Numbers(const TargetInstrInfo &TII, const TargetRegisterInfo &TRI) {
    for (unsigned Opcode = 0; Opcode != TII.getNumOpcodes(); ++Opcode) {
      StringRef Name = TII.getName(Opcode);
      if (Name == "V_ADD_F32_e64") {
        ModifiersType = TII.get(Opcode).operands()[1].OperandType;
        Float32Type = TII.get(Opcode).operands()[2].OperandType;
      } else if (Name == "V_AND_B32_e32") {
        Int32Type = TII.get(Opcode).operands()[1].OperandType;
      }
      if (Int32Type && Float32Type)
        break;
    }
    for (unsigned Reg = 1; Reg != TRI.getNumRegs(); ++Reg) {
      StringRef Name = TRI.getName(Reg);
      if (Name.size() > 7)
        continue;
      Span S = parseRegister(Name);
      if (S.Dwords == 1 && S.Part == Span::Whole && S.First != OtherSlot)
        Registers[S.First] = Registers[S.First + (S.Bank == Span::Vector)] =
            Reg;
    }
  }

  static const Numbers &get(const TargetInstrInfo &TII,
                            const TargetRegisterInfo &TRI) {
    static const Numbers Instance(TII, TRI);
    return Instance;
  }

  uint8_t ModifiersType = 0;
  uint8_t Float32Type = 0;
  uint8_t Int32Type = 0;
  MCRegister Registers[NumSlots];
};

Machine::Machine(const MachineFunction &MF)
    : TII(*MF.getSubtarget().getInstrInfo()),
      TRI(*MF.getSubtarget().getRegisterInfo()), Known(Numbers::get(TII, TRI)),
      Wave64(MF.getSubtarget().checkFeatures("+wavefrontsize64")) {
  // Frame lowering reserves VGPRs after the set in MRI was frozen.
  BitVector ReservedRegs = TRI.getReservedRegs(MF);
  bool WholeWave =
      MF.getFunction().getCallingConv() == CallingConv::AMDGPU_Gfx_WholeWave;
  for (unsigned Slot = 0; Slot != NumSlots; ++Slot)
    Reserved[Slot] = Slot >= M0Slot || (WholeWave && Slot < FirstSgprSlot) ||
                     ReservedRegs.test(registerOf(Slot).id());
  for (const MCPhysReg *Reg = TRI.getCalleeSavedRegs(&MF); Reg && *Reg; ++Reg)
    span(*Reg).addTo(CalleeSaved);
}

Span Machine::span(MCRegister Reg) {
  auto [Found, IsNew] = Spans.try_emplace(Reg.id());
  if (IsNew)
    Found->second = parseRegister(TRI.getName(Reg));
  return Found->second;
}

uint32_t Machine::key(StringRef Name) {
  return Keys.try_emplace(Name, Keys.size()).first->second;
}

StringRef Machine::opcodeName(unsigned Opcode) const {
  return TII.getName(Opcode);
}

MCRegister Machine::registerOf(unsigned Slot) const {
  return Known.Registers[Slot];
}

StringRef Machine::slotName(unsigned Slot) const {
  return Slot == OtherSlot ? "a special register"
                           : TRI.getName(registerOf(Slot));
}

bool Machine::isModifiers(const MCOperandInfo &Operand) const {
  return Operand.OperandType == Known.ModifiersType;
}

bool Machine::isFloat32(const MCOperandInfo &Operand) const {
  return Operand.OperandType == Known.Float32Type;
}

bool Machine::is32Bit(const MCOperandInfo &Operand) const {
  return isFloat32(Operand) || Operand.OperandType == Known.Int32Type;
}

Form Machine::form(StringRef Name) {
  if (!Name.consume_back("_e32"))
    Name.consume_back("_e64");
  for (const FormRow &Row : FormRows)
    if (Row.Name == Name)
      return {Name, key(Row.NormalForm), Row.Identity, Row.Swaps,
              Row.PairSources};

  // A compare with its sources swapped is the mirrored compare.
  if (StringRef Rest = Name; Rest.consume_front("CMP_")) {
    auto [Test, Type] = Rest.split('_');
    if (Type == "F32" || Type == "I32" || Type == "U32") {
      StringRef Mirror = StringSwitch<StringRef>(Test)
                             .Case("GT", "LT")
                             .Case("GE", "LE")
                             .Case("NGT", "NLT")
                             .Case("NGE", "NLE")
                             .Default("");
      if (!Mirror.empty())
        return {Name, key(("CMP_" + Mirror + "_" + Type).str()),
                Rule::Reversed};
      if (is_contained({"EQ", "NE", "NEQ", "LG", "NLG", "O", "U"}, Test))
        return {Name, key(Name), Rule::Plain, Commutes};
    }
  }
  return {Name, key(Name)};
}

const OpcodeFacts &Machine::facts(unsigned Opcode) {
  const OpcodeFacts *&Cached = FactsByOpcode[Opcode];
  if (Cached)
    return *Cached;
  OpcodeFacts &F = Facts.emplace_back();
  Cached = &F;

  StringRef Name = TII.getName(Opcode);
  F.IsVop3 = Name.ends_with("_e64");
  F.IsScalarMove = Name == "S_MOV_B32" || Name == "S_MOV_B64";
  F.IsScalarLoad =
      Name.starts_with("S_LOAD_") || Name.starts_with("S_BUFFER_LOAD_");
  F.IsIndexed = Name.contains("_MOVREL");
  F.ReadsPc = Name.starts_with("S_GETPC");
  F.WritesMode = Name.starts_with("S_SETREG");
  F.Narrows = Name.starts_with("V_CMPX") || Name.starts_with("S_AND_SAVEEXEC");
  F.IsValu = Name.consume_front("V_");
  F.IsPair = F.IsValu && Name.consume_front("DUAL_");
  if (F.IsPair) {
    auto [X, Y] = Name.rsplit("_gfx").first.split("_X_");
    F.Forms[0] = form(X);
    F.Forms[1] = form(Y);
  } else {
    F.Forms[0] = form(Name);
  }
  return F;
}
