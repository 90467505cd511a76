//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Each statement gets the registers that the allocator gave its operands, and
/// is then read and checked as `tandem check` would do it.
//===----------------------------------------------------------------------===//

#include "InlineAsmPairs.h"
#include "tandem/Object/PairCheck.h"
#include "tandem/Object/Reader.h"
#include "tandem/Support/Diagnostics.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tandem;

/// The operands that the text calls $0, $1 and so on.
static SmallVector<const MachineOperand *>
numberedOperands(const MachineInstr &Asm) {
  SmallVector<const MachineOperand *> Operands;
  for (unsigned Index = InlineAsm::MIOp_FirstOperand;
       Index + 1 < Asm.getNumOperands() && Asm.getOperand(Index).isImm();) {
    Operands.push_back(&Asm.getOperand(Index + 1));
    InlineAsm::Flag VgprGroup(Asm.getOperand(Index).getImm());
    Index += 1 + VgprGroup.getNumOperandRegisters();
  }
  return Operands;
}

/// A symbol is written as 0, since no rule on pairs depends on its value.
static std::string assemblyText(const MachineOperand &MO,
                                const MachineFunction &MF) {
  if (!MO.isReg())
    return std::to_string(MO.isImm() ? MO.getImm() : 0);
  const RegisterInfo &Reg = bindingsOf(MF)[MO.getReg().asMCReg()];
  Operand O = Reg.Whole;
  if (!O.isVgpr() && !(O.isSgpr() && O.Value < sreg::VccLo))
    return StringRef(MF.getSubtarget().getRegisterInfo()->getName(MO.getReg()))
        .lower();
  if (Reg.Part != RegisterInfo::Full)
    return formatv("v{0}.{1}", O.Value,
                   Reg.Part == RegisterInfo::Low16 ? 'l' : 'h');
  return formatv("{0}[{1}:{2}]", O.isVgpr() ? 'v' : 's', O.Value,
                 O.Value + O.Width - 1);
}

/// The text of \p Asm as the assembler gets it.
static std::string fillInOperands(const MachineInstr &Asm) {
  SmallVector<const MachineOperand *> Operands = numberedOperands(Asm);

  std::string Text;
  raw_string_ostream OS(Text);
  StringRef Rest = Asm.getOperand(InlineAsm::MIOp_AsmString).getSymbolName();
  while (Rest.contains('$')) {
    OS << Rest.split('$').first;
    Rest = Rest.split('$').second;
    if (Rest.consume_front("$")) {
      OS << '$';
      continue;
    }
    bool IsBraced = Rest.consume_front("{");
    unsigned Number;
    const MachineOperand *MO = nullptr;
    if (!Rest.consumeInteger(10, Number) && Number < Operands.size())
      MO = Operands[Number];
    if (IsBraced)
      Rest = Rest.split('}').second;
    OS << (MO ? assemblyText(*MO, *Asm.getMF()) : "0");
  }
  OS << Rest << '\n';
  return Text;
}

/// A message for each hazardous pair of \p Assembly.
static Expected<std::vector<std::string>>
findHazards(StringRef Assembly, const ReadOptions &Options) {
  std::vector<std::string> Messages;
  auto Check = [&](CodeObject Object) {
    for (const DecodedFunction &F : Object.Functions)
      for (const PairFinding &Finding : checkPairs(Object, F))
        if (Finding.IsHazard)
          Messages.push_back(
              ("hazardous pair in inline assembly: " + Finding.Reason + ": " +
               Object.text(F, F.Insts[Finding.Index]))
                  .str());
    return Error::success();
  };
  if (Error E = forEachCodeObject(MemoryBufferRef(Assembly, "inline assembly"),
                                  Options, Check))
    return E;
  return Messages;
}

void tandem::warnOfInlineAsmPairs(const MachineFunction &MF,
                                  const Chip &Target) {
  if (!MF.hasInlineAsm())
    return;
  const Function &F = MF.getFunction();
  // It may define the macros that a statement uses.
  const std::string &Prelude = F.getParent()->getModuleInlineAsm();
  ReadOptions Options;
  Options.Target = &Target;
  Options.WaveSize = waveSizeOf(MF);
  Options.AllowNoCode = true;

  // An unrolled loop repeats its statements.
  StringSet<> Read, Said;
  auto Say = [&](const std::string &Message) {
    if (Said.insert(Message).second)
      warn(F, Message);
  };
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineInstr &MI : MBB.instrs()) {
      if (!MI.isInlineAsm())
        continue;
      std::string Text = Prelude + fillInOperands(MI);
      if (!StringRef(Text).contains_insensitive("v_dual_") ||
          !Read.insert(Text).second)
        continue;
      std::vector<std::string> Messages;
      if (errorToBool(findHazards(Text, Options).moveInto(Messages)))
        Say("inline assembly with pairs cannot be checked apart from the code "
            "around it; run `tandem check` on the output");
      for_each(Messages, Say);
    }
}
