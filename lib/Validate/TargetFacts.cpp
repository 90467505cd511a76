//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registers and opcodes by name, since the AMDGPU headers are not installed.
//===----------------------------------------------------------------------===//

#include "TargetFacts.h"
#include "Identities.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace tandem::validate;

namespace {

using T = Trait;

/// A name that ends in `*` stands for all that start so. Each name must match
/// an opcode of LLVM.
// clang-format off
constexpr struct { Trait Has; StringRef Names[4]; } TraitRows[] = {
    {T::Valu, {"V_*"}},
    {T::Pair, {"V_DUAL_*"}},
    {T::ScalarLoad, {"S_LOAD_*", "S_BUFFER_LOAD_*"}},
    {T::ReadsPc, {"S_GETPC*"}},
    {T::WritesMode, {"S_SETREG*"}},
    {T::EndsProgram, {"S_ENDPGM*"}},
    {T::ReadLane, {"V_READLANE*"}},
    {T::WriteLane, {"V_WRITELANE*"}},
    {T::Packed, {"V_PK_ADD_F16", "V_PK_MUL_F16", "V_PK_FMA_F16"}},
    {T::Mixed, {"V_FMA_MIX_F32", "V_FMA_MIX_F16_t16",
                "V_FMA_MIXLO_F16", "V_FMA_MIXHI_F16"}},
    {T::SetsPriority, {"S_SETPRIO"}},
    {T::LdsWord, {"DS_READ_B64_gfx9"}},
    {T::LdsNeighbours, {"DS_READ_B128_gfx9"}},
    {T::LdsTwoWords, {"DS_READ2_B64_gfx9", "DS_READ2ST64_B64_gfx9"}},
    {T::LdsStride64, {"DS_READ2ST64_B64_gfx9"}},
    {T::Indexed, {"V_MOVREL*", "V_INDIRECT_REG_WRITE_MOVREL*",
                  "S_MOVREL*", "S_INDIRECT_REG_WRITE_MOVREL*"}},
    {T::IndexedSource, {"V_MOVRELS*", "S_MOVRELS*"}},
    {T::Move, {"S_MOV_B32", "S_MOV_B64"}},
    {T::And, {"S_AND_B32", "S_AND_B64"}},
    {T::AndNot, {"S_ANDN2_B32", "S_ANDN2_B64"}},
    {T::Xor, {"S_XOR_B32", "S_XOR_B64"}},
    {T::OrSaveExec, {"S_OR_SAVEEXEC_B32", "S_OR_SAVEEXEC_B64"}},
    {T::Or, {"S_OR_B32", "S_OR_B64"}},
    {T::AnyMove, {"S_MOV_B*"}},
    {T::AnyOr, {"S_OR_B*"}},
    {T::AnyNot, {"S_NOT_*"}},
    {T::SavesExec, {"S_AND_SAVEEXEC*", "S_ANDN2_SAVEEXEC*",
                    "S_OR_SAVEEXEC*", "S_XOR_SAVEEXEC*"}},
    {T::Restores, {"S_MOV_B*", "S_OR_*", "S_ANDN2_SAVEEXEC*"}},
    {T::Narrows, {"V_CMPX*", "S_AND_SAVEEXEC*"}},
};
// clang-format on

bool matches(StringRef Pattern, StringRef Name) {
  return Pattern.consume_back("*") ? Name.starts_with(Pattern)
                                   : Name == Pattern;
}

/// The first opcode that matches one of \p Patterns. There must be one: a name
/// that LLVM has changed would otherwise weaken the proof in silence.
unsigned bindOpcode(const TargetInstrInfo &TII, ArrayRef<StringRef> Patterns) {
  // TableGen numbers the pseudo opcodes and then the real ones, each by name.
  auto All =
      seq<unsigned>(TargetOpcode::GENERIC_OP_END + 1, TII.getNumOpcodes());
  for (StringRef Pattern : Patterns)
    for (bool IsReal : {false, true}) {
      auto Found = partition_point(All, [&](unsigned Opcode) {
        return std::pair(!TII.get(Opcode).isPseudo(), TII.getName(Opcode)) <
               std::pair(IsReal, Pattern.rtrim('*'));
      });
      if (Found != All.end() && matches(Pattern, TII.getName(*Found)))
        return *Found;
    }
  reportFatalUsageError("Tandem's validator needs the opcode " + Patterns[0] +
                        ", which this LLVM does not have");
}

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
                             Index + S.Dwords <= FirstSgprCell / 2)
    return {Span::Vector, S.Part, S.Dwords, uint16_t(2 * Index)};
  if (StringRef Rest = Name;
      Rest.consume_front("SGPR") && !Rest.consumeInteger(10, Index))
    return {Span::Scalar, Span::Whole, S.Dwords,
            uint16_t(FirstSgprCell + Index)};

  uint16_t First = StringSwitch<unsigned>(Name)
                       .Cases({"VCC", "VCC_LO"}, VccCell)
                       .Case("VCC_HI", VccCell + 1)
                       .Cases({"EXEC", "EXEC_LO"}, ExecCell)
                       .Case("EXEC_HI", ExecCell + 1)
                       .Case("SCC", SccCell)
                       .Case("M0", M0Cell)
                       .Case("MODE", ModeCell)
                       .Default(OtherCell);
  return {First == OtherCell ? Span::Other : Span::Scalar, Span::Whole,
          uint8_t(Name == "VCC" || Name == "EXEC" ? 2 : 1), First};
}

} // namespace

void Span::addTo(CellSet &Set) const {
  if (Bank == Null)
    return;
  for (unsigned Dword = 0; Dword != Dwords; ++Dword) {
    if (Part != HighHalf)
      Set.set(cell(Dword));
    if (Bank == Vector && Part != LowHalf)
      Set.set(cell(Dword) + 1);
  }
}

/// RDNA 3 ISA guide, section 6.2: small integers, then 0.5, 1, 2 and 4 with
/// either sign, and 1/(2 pi), in the operand's own format.
bool tandem::validate::isInlineConstant(const ValuForm &F, uint32_t Bits) {
  if (int32_t(Bits) >= -16 && int32_t(Bits) <= 64)
    return true;
  if (!F.isDot())
    return Bits == 0x3e22f983 ||
           is_contained({0x3f000000u, 0x3f800000u, 0x40000000u, 0x40800000u},
                        Bits & ~SignBit);
  if (F.Format == SourceFormat::Bf16x2)
    return Bits == 0x3e22 ||
           is_contained({0x3f00u, 0x3f80u, 0x4000u, 0x4080u}, Bits & ~0x8000u);
  return Bits == 0x3118 ||
         is_contained({0x3800u, 0x3c00u, 0x4000u, 0x4400u}, Bits & ~0x8000u);
}

/// Numbers that are fixed when LLVM is built, so they are looked up once.
struct TargetFacts::Numbers {
  Numbers(const TargetInstrInfo &TII, const TargetRegisterInfo &TRI) {
    for (const auto &Row : TraitRows)
      for (StringRef Name : Row.Names)
        if (!Name.empty())
          bindOpcode(TII, Name);
    forEachFormName([&](StringRef Name) {
      std::string Bare = ("V_" + Name).str();
      bindOpcode(TII, {Bare + "_e64", Bare + "_e32", Bare});
    });
    // Of the form V_DUAL_<X>_X_<Y>_gfx11, which facts() takes apart.
    bindOpcode(TII, {"V_DUAL_FMAAK_F32_X_MOV_B32_e32_gfx11"});
    const MCInstrDesc &Add = TII.get(bindOpcode(TII, {"V_ADD_F32_e64"}));
    const MCInstrDesc &And = TII.get(bindOpcode(TII, {"V_AND_B32_e32"}));
    Kinds[Add.operands()[1].OperandType] = OperandKind::Modifiers;
    Kinds[Add.operands()[2].OperandType] = OperandKind::Float32;
    Kinds[And.operands()[1].OperandType] = OperandKind::Int32;
    for (unsigned Reg = 1; Reg != TRI.getNumRegs(); ++Reg) {
      StringRef Name = TRI.getName(Reg);
      if (Name.size() > 7)
        continue;
      Span S = parseRegister(Name);
      if (S.Dwords == 1 && S.Part == Span::Whole && S.First != OtherCell)
        Registers[S.First] = Registers[S.First + (S.Bank == Span::Vector)] =
            Reg;
    }
  }

  static const Numbers &get(const TargetInstrInfo &TII,
                            const TargetRegisterInfo &TRI) {
    static const Numbers Instance(TII, TRI);
    return Instance;
  }

  OperandKind Kinds[256] = {};
  MCRegister Registers[NumCells];
};

TargetFacts::TargetFacts(const MachineFunction &MF)
    : TII(*MF.getSubtarget().getInstrInfo()),
      TRI(*MF.getSubtarget().getRegisterInfo()), Known(Numbers::get(TII, TRI)),
      Wave64(MF.getSubtarget().checkFeatures("+wavefrontsize64")) {
  // Frame lowering reserves VGPRs after the set in MRI was frozen.
  BitVector ReservedRegs = TRI.getReservedRegs(MF);
  bool WholeWave =
      MF.getFunction().getCallingConv() == CallingConv::AMDGPU_Gfx_WholeWave;
  for (unsigned Cell = 0; Cell != NumCells; ++Cell)
    Reserved[Cell] = Cell >= M0Cell || (WholeWave && Cell < FirstSgprCell) ||
                     ReservedRegs.test(registerOf(Cell).id());
  for (const MCPhysReg *Reg = TRI.getCalleeSavedRegs(&MF); Reg && *Reg; ++Reg)
    span(*Reg).addTo(CalleeSaved);

  DefaultPriority =
      MF.getFunction().getCallingConv() == CallingConv::AMDGPU_KERNEL;
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineInstr &MI : MBB.instrs())
      if (MI.getDesc().isCall() || MI.isInlineAsm() || is(MI, T::SetsPriority))
        DefaultPriority = false;
}

Span TargetFacts::span(MCRegister Reg) {
  auto [Found, IsNew] = Spans.try_emplace(Reg.id());
  if (IsNew)
    Found->second = parseRegister(TRI.getName(Reg));
  return Found->second;
}

uint32_t TargetFacts::key(StringRef Name) {
  return Keys.try_emplace(Name, Keys.size()).first->second;
}

MCRegister TargetFacts::registerOf(unsigned Cell) const {
  assert(Cell < OtherCell && "the cell stands for no single register");
  return Known.Registers[Cell];
}

StringRef TargetFacts::cellName(unsigned Cell) const {
  return Cell == OtherCell ? "a special register"
                           : TRI.getName(registerOf(Cell));
}

OperandKind TargetFacts::kindOf(const MCOperandInfo &Operand) const {
  return Known.Kinds[Operand.OperandType];
}

const OpcodeTraits &TargetFacts::facts(unsigned Opcode) {
  auto [Found, IsNew] = Facts.try_emplace(Opcode);
  OpcodeTraits &F = Found->second;
  if (!IsNew)
    return F;
  StringRef Name = TII.getName(Opcode);
  for (const auto &Row : TraitRows)
    F.Bits[to_underlying(Row.Has)] =
        any_of(Row.Names, [&](StringRef Each) { return matches(Each, Name); });
  F.Bits[to_underlying(T::Vop3)] = Name.ends_with("_e64");
  F.Bits[to_underlying(T::Wide)] = Name.ends_with("_B64");
  if (Name.consume_front("V_DUAL_")) {
    auto [X, Y] = Name.rsplit("_gfx").first.split("_X_");
    F.Forms[0] = formOf(X, *this);
    F.Forms[1] = formOf(Y, *this);
  } else {
    F.Forms[0] = formOf(Name.drop_front(F.is(T::Valu) ? 2 : 0), *this);
  }
  return F;
}
