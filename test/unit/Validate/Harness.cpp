//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Expands the short form of MIR and parses it.
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "tandem/Validate/Validator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace tandem;

static std::unique_ptr<TargetMachine> createTarget(bool Wave64) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  Triple TT("amdgcn-amd-amdhsa");
  std::string Ignored;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(TT, Ignored)
          ->createTargetMachine(TT, "gfx1100", Wave64 ? "+wavefrontsize64" : "",
                                {}, std::nullopt));
}

static std::string expandRegisters(std::string Line) {
  static const Regex Tuple("(^| )([vs])\\[([0-9]+):([0-9]+)\\]");
  static const Regex Half("(^| )v([0-9]+)\\.([lh])");
  static const Regex Single("(^| )([vs])([0-9]+)");
  static const Regex Special("(^| )(vcc|exec)($|[ ,])");
  SmallVector<StringRef> Parts;
  while (Tuple.match(Line, &Parts)) {
    SmallVector<std::string> Names;
    for (int I = std::stoi(Parts[3].str()); I <= std::stoi(Parts[4].str()); ++I)
      Names.push_back((Parts[2] + "gpr" + Twine(I)).str());
    Line = Tuple.sub("\\1$" + join(Names, "_"), Line);
  }
  while (Half.match(Line, &Parts))
    Line = Half.sub(Parts[3] == "l" ? "\\1$vgpr\\2_lo16" : "\\1$vgpr\\2_hi16",
                    Line);
  while (Single.match(Line))
    Line = Single.sub("\\1$\\2gpr\\3", Line);
  while (Special.match(Line))
    Line = Special.sub("\\1$\\2_lo\\3", Line);
  return Line;
}

static std::string addImplicitOperands(StringRef Line,
                                       const TargetMachine &TM) {
  const MCInstrInfo &MII = *TM.getMCInstrInfo();
  static const StringMap<unsigned> Opcodes = [&] {
    StringMap<unsigned> ByName;
    for (unsigned Opcode = 0; Opcode != MII.getNumOpcodes(); ++Opcode)
      ByName[MII.getName(Opcode)] = Opcode;
    return ByName;
  }();
  auto [Code, Memory] = Line.split(" :: ");
  auto [Name, Operands] =
      (Code.contains(" = ") ? Code.split(" = ").second : Code).split(' ');
  auto Found = Opcodes.find(Name);
  if (Found == Opcodes.end())
    return Line.str();

  std::string Text = Code.str();
  ListSeparator Comma(",");
  if (!Operands.empty())
    (void)StringRef(Comma);
  auto Add = [&](StringRef Kind, ArrayRef<MCPhysReg> Regs) {
    for (MCPhysReg Reg : Regs)
      Text += (StringRef(Comma) + Kind +
               StringRef(TM.getMCRegisterInfo()->getName(Reg)).lower())
                  .str();
  };
  Add(" implicit-def $", MII.get(Found->second).implicit_defs());
  Add(" implicit $", MII.get(Found->second).implicit_uses());
  return Memory.empty() ? Text : Text + " :: " + Memory.str();
}

static std::string expandFunction(StringRef Name, StringRef Body,
                                  const test::Setup &With,
                                  const TargetMachine &TM) {
  std::string Text = "---\nname: " + Name.str() + "\n" + With.Yaml;
  if (With.TracksLiveness && Name == "before")
    Text += "tracksRegLiveness: true\n";
  Text += "body: |\n  bb.0:\n";
  auto Emit = [&](const Twine &Line) {
    Text += "  " + addImplicitOperands(expandRegisters(Line.str()), TM) + "\n";
  };
  for (StringRef Line : split(Body, ';')) {
    Line = Line.trim();
    if (Line.consume_front("use ")) {
      for (StringRef Reg : split(Line, ' '))
        Emit("SCRATCH_STORE_DWORD_ST " + Reg + ", 0, 0");
    } else {
      Emit(Line == "out" ? "S_ENDPGM 0" : Line);
    }
  }
  return Text + "...\n";
}

static void replaceOperand(MachineOperand &MO, StringRef Replacement,
                           const MCRegisterInfo &MRI) {
  if (MO.isImm())
    return MO.setImm(std::stoi(Replacement.str()));
  for (unsigned Reg = 1; Reg != MRI.getNumRegs(); ++Reg)
    if (Replacement == MRI.getName(Reg))
      MO.setReg(Reg);
}

std::string test::verdict(const std::string &Before, const std::string &After,
                          const Setup &With) {
  std::unique_ptr<TargetMachine> TM = createTarget(With.Wave64);
  std::string Text = expandFunction("before", Before, With, *TM) +
                     expandFunction("after", After, With, *TM);
  LLVMContext Context;
  std::unique_ptr<MIRParser> Parser =
      createMIRParser(MemoryBuffer::getMemBuffer(Text), Context);
  std::unique_ptr<Module> M = Parser->parseIRModule();
  M->setDataLayout(TM->createDataLayout());
  MachineModuleInfo MMI(TM.get());
  if (Parser->parseMachineFunctions(*M, MMI))
    return "not MIR";

  static constexpr const char *KindNames[] = {"control flow", "effect order",
                                              "dataflow",     "malformed",
                                              "illegal pair", "hazardous pair"};
  Validator Recorded(*MMI.getMachineFunction(*M->getFunction("before")));
  MachineFunction &New = *MMI.getMachineFunction(*M->getFunction("after"));
  if (!With.Replacement.empty())
    replaceOperand(New.front().front().getOperand(With.Operand),
                   With.Replacement, *TM->getMCRegisterInfo());
  std::string Result = "ok";
  handleAllErrors(Recorded.check(New), [&](const ValidationError &Fault) {
    Result = KindNames[Fault.kind()];
  });
  return Result;
}
