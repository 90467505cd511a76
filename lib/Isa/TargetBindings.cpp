//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads LLVM's register and opcode names.
//===----------------------------------------------------------------------===//

#include "tandem/Isa/TargetBindings.h"
#include "tandem/Isa/Chip.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

/// Parses "VGPR4", "VGPR4_LO16" or "VGPR4_VGPR5_VGPR6".
static RegisterInfo parseNumbered(StringRef Name, Operand::KindTy Kind,
                                  unsigned FileSize) {
  RegisterInfo Info;
  if (Name.consume_back("_LO16"))
    Info.Part = RegisterInfo::Low16;
  else if (Name.consume_back("_HI16"))
    Info.Part = RegisterInfo::High16;
  StringRef Rest = Name.drop_front(4);
  unsigned First, Last;
  if (Rest.consumeInteger(10, First) || First >= FileSize ||
      Name.substr(Name.rfind('R') + 1).getAsInteger(10, Last) ||
      Last >= FileSize)
    return {};
  Info.Whole = {Kind, uint8_t(Last - First + 1), First};
  return Info;
}

static RegisterInfo parseRegister(StringRef Name) {
  if (Name.starts_with("VGPR"))
    return parseNumbered(Name, Operand::Vgpr, MaxVgprs);
  if (Name.starts_with("SGPR") && !Name.starts_with("SGPR_"))
    return parseNumbered(Name, Operand::Sgpr, sreg::VccLo);
  return {StringSwitch<Operand>(Name)
              .Case("VCC", Operand::sgpr(sreg::VccLo, 2))
              .Case("VCC_LO", Operand::sgpr(sreg::VccLo))
              .Case("VCC_HI", Operand::sgpr(sreg::VccHi))
              .Case("EXEC", Operand::sgpr(sreg::ExecLo, 2))
              .Case("EXEC_LO", Operand::sgpr(sreg::ExecLo))
              .Case("EXEC_HI", Operand::sgpr(sreg::ExecHi))
              .Case("M0", Operand::sgpr(sreg::M0))
              .Case("SCC", Operand::sgpr(sreg::Scc))
              .Cases({"SGPR_NULL", "SGPR_NULL64"}, Operand::sgpr(sreg::Null))
              .Default({})};
}

static uint32_t keyOf(Operand O, RegisterInfo::PartTy Part) {
  return O.Value | O.Width << 8 | Part << 16 | O.Kind << 20;
}

void TargetBindings::addPairOpcode(unsigned Opcode, StringRef Name) {
  if (!Name.consume_back("_gfx11"))
    return;
  auto [XName, YName] = Name.split("_X_");
  std::optional<OpId> X = findPairOp(XName), Y = findPairOp(YName);
  if (!X || !Y)
    return;
  PairOpcodes[unsigned(*X)][unsigned(*Y)] = Opcode;
  Halves[Opcode] = {*X, *Y};
}

TargetBindings::TargetBindings(const MachineFunction &MF) {
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  Registers.resize(TRI.getNumRegs());
  for (unsigned Reg = 1; Reg != TRI.getNumRegs(); ++Reg) {
    RegisterInfo Info = Registers[Reg] = parseRegister(TRI.getName(Reg));
    if (Info.Whole.isReg())
      ByOperand.try_emplace(keyOf(Info.Whole, Info.Part), Reg);
  }

  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  for (unsigned Opcode = 0; Opcode != TII.getNumOpcodes(); ++Opcode) {
    StringRef Name = TII.getName(Opcode);
    if (Name.consume_front("V_DUAL_"))
      addPairOpcode(Opcode, Name);
    else if (TII.get(Opcode).isPseudo() && Name.starts_with("V_"))
      ValuPseudos[Name] = Opcode;
  }
}

const TargetBindings &TargetBindings::get(const MachineFunction &MF) {
  static const TargetBindings Bindings(MF);
  return Bindings;
}

MCRegister TargetBindings::registerFor(Operand O,
                                       RegisterInfo::PartTy Part) const {
  return ByOperand.at(keyOf(O, Part));
}

std::optional<std::array<OpId, 2>>
TargetBindings::halvesOf(unsigned Opcode) const {
  auto It = Halves.find(Opcode);
  if (It == Halves.end())
    return std::nullopt;
  return It->second;
}

unsigned TargetBindings::opcode(StringRef Name) const {
  unsigned Opcode = ValuPseudos.lookup(Name);
  if (!Opcode)
    reportFatalUsageError("tandem: this LLVM has no opcode " + Name +
                          "; Tandem needs an unpatched LLVM 22");
  return Opcode;
}
