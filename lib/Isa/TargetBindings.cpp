//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads LLVM's register and opcode names.
//===----------------------------------------------------------------------===//

#include "tandem/Isa/TargetBindings.h"
#include "tandem/Isa/Chip.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/Twine.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/Support/ErrorHandling.h"

using namespace llvm;
using namespace tandem;

/// Parses "VGPR4" or "VGPR4_VGPR5_VGPR6", given the prefix "VGPR".
static Operand parseRun(StringRef Name, StringRef Prefix, Operand::KindTy Kind,
                        unsigned Begin, unsigned End) {
  unsigned Number;
  StringRef Rest = Name;
  if (!Rest.consume_front(Prefix) || Rest.consumeInteger(10, Number))
    return {};
  Operand Run{Kind, uint8_t(Name.count('_') + 1), Begin + Number};
  return Run.Value + Run.Width <= End ? Run : Operand();
}

static RegisterInfo parseRegister(StringRef Name) {
  constexpr unsigned FirstTrapTemporary = 108;
  RegisterInfo::PartTy Part = Name.consume_back("_LO16") ? RegisterInfo::Low16
                              : Name.consume_back("_HI16")
                                  ? RegisterInfo::High16
                                  : RegisterInfo::Full;
  // Registers whose encoding has changed are named like "M0_gfx11plus".
  if (!Name.starts_with("VGPR"))
    Name = Name.take_front(Name.find("_gfx"));
  for (Operand Run : {parseRun(Name, "VGPR", Operand::Vgpr, 0, MaxVgprs),
                      parseRun(Name, "SGPR", Operand::Sgpr, 0, sreg::VccLo)})
    if (Run.isReg())
      return {Run, Part, Run};
  Operand Named = StringSwitch<Operand>(Name)
                      .Case("VCC", Operand::sgpr(sreg::VccLo, 2))
                      .Case("VCC_LO", Operand::sgpr(sreg::VccLo))
                      .Case("VCC_HI", Operand::sgpr(sreg::VccHi))
                      .Case("EXEC", Operand::sgpr(sreg::ExecLo, 2))
                      .Case("EXEC_LO", Operand::sgpr(sreg::ExecLo))
                      .Case("EXEC_HI", Operand::sgpr(sreg::ExecHi))
                      .Case("M0", Operand::sgpr(sreg::M0))
                      .Case("SCC", Operand::sgpr(sreg::Scc))
                      .StartsWith("SGPR_NULL", Operand::sgpr(sreg::Null))
                      .Default({});
  if (Named.isReg())
    return {Named, Part, Named};
  return {Operand(), Part,
          Name == "SRC_SCC" ? Operand::sgpr(sreg::Scc)
                            : parseRun(Name, "TTMP", Operand::Sgpr,
                                       FirstTrapTemporary, sreg::Null)};
}

static OpSuffix consumeSuffix(StringRef &Name) {
  return Name.consume_back("_e32")       ? OpSuffix::E32
         : Name.consume_back("_e64")     ? OpSuffix::E64
         : Name.consume_back("_e64_dpp") ? OpSuffix::E64Dpp
         : Name.consume_back("_dpp")     ? OpSuffix::Dpp
         : Name.consume_back("_soft")    ? OpSuffix::Soft
                                         : OpSuffix::None;
}

static uint32_t keyOf(Operand O, RegisterInfo::PartTy Part) {
  return O.Value | O.Width << 8 | Part << 16 | O.Kind << 20;
}

[[noreturn]] static void reportMissing(const Twine &Name) {
  reportFatalUsageError("tandem: this LLVM has no opcode " + Name +
                        "; Tandem needs an unpatched LLVM 22");
}

/// \p Name is like "FMAC_F32_e32_X_MUL_F32_e32_gfx11".
void TargetBindings::bindPair(unsigned LlvmOpcode, StringRef Name) {
  if (!Name.consume_back("_gfx11"))
    return;
  auto [XName, YName] = Name.split("_X_");
  std::optional<OpId> X = findPairOp(XName), Y = findPairOp(YName);
  if (!X || !Y)
    return;
  PairOpcodes[unsigned(*X)][unsigned(*Y)] = LlvmOpcode;
  Halves[LlvmOpcode] = {*X, *Y};
}

TargetBindings::TargetBindings(const MCInstrInfo &Instrs,
                               const MCRegisterInfo &RegisterNames)
    : Instrs(Instrs), Registers(RegisterNames.getNumRegs()),
      Opcodes(Instrs.getNumOpcodes()) {
  for (unsigned Reg = 1; Reg != Registers.size(); ++Reg) {
    RegisterInfo Info = Registers[Reg] =
        parseRegister(RegisterNames.getName(Reg));
    if (Info.Whole.isReg())
      ByOperand.try_emplace(keyOf(Info.Whole, Info.Part), Reg);
  }

  DenseMap<StringRef, unsigned> RowByName;
  for (unsigned Id = 0; Id != NumOpIds; ++Id)
    RowByName[rowOf(OpId(Id)).LlvmName] = Id;
  for (unsigned Number = 0; Number != Opcodes.size(); ++Number) {
    StringRef Name = Instrs.getName(Number);
    if (Name.consume_front("V_DUAL_"))
      bindPair(Number, Name);
    if (!Instrs.get(Number).isPseudo())
      continue;
    OpSuffix Suffix = consumeSuffix(Name);
    if (auto It = RowByName.find(Name); It != RowByName.end())
      Pseudos[It->second][unsigned(Suffix)] = Number;
  }

  for (unsigned Index = 0; Index != NumOpIds; ++Index) {
    auto Id = OpId(Index);
    if (!llvmOpcode(Id) || opcode(llvmOpcode(Id)).Id != Id)
      reportMissing(rowOf(Id).LlvmName);
    for (unsigned Y = 0; fitsSideX(Id) && Y != NumPairOps; ++Y)
      if (!pairOpcode(Id, OpId(Y)))
        reportMissing("that pairs " + rowOf(Id).LlvmName + " with " +
                      rowOf(OpId(Y)).LlvmName);
  }
}

const TargetBindings &TargetBindings::get(const MCInstrInfo &Instrs,
                                          const MCRegisterInfo &Registers) {
  static const TargetBindings Bindings(Instrs, Registers);
  return Bindings;
}

MCRegister TargetBindings::registerFor(Operand O,
                                       RegisterInfo::PartTy Part) const {
  return ByOperand.at(keyOf(O, Part));
}

const Opcode &TargetBindings::opcode(unsigned LlvmOpcode) const {
  std::atomic<const Opcode *> &Known = Opcodes[LlvmOpcode];
  if (!Known)
    Known = &lookupOpcode(Instrs.getName(LlvmOpcode));
  return *Known;
}

bool TargetBindings::isDpp(unsigned LlvmOpcode) const {
  return Instrs.getName(LlvmOpcode).contains("_dpp");
}

OpSuffix TargetBindings::suffixOf(unsigned LlvmOpcode) const {
  StringRef Name = Instrs.getName(LlvmOpcode);
  return consumeSuffix(Name);
}

unsigned TargetBindings::llvmOpcode(OpId Id) const {
  for (unsigned Number : Pseudos[unsigned(Id)])
    if (Number)
      return Number;
  return 0;
}

std::optional<std::array<OpId, 2>>
TargetBindings::halvesOf(unsigned LlvmOpcode) const {
  auto It = Halves.find(LlvmOpcode);
  if (It == Halves.end())
    return std::nullopt;
  return It->second;
}
