//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The gate, the remark and the trace of all repairs.
//===----------------------------------------------------------------------===//

#include "Repair.h"
#include "tandem/Isa/Chip.h"
#include "tandem/Support/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace tandem;

namespace {
/// Accepts the names of Repairs.def, and `all`.
struct RepairNameParser : cl::parser<std::string> {
  using parser::parser;
  bool parse(cl::Option &Flag, StringRef, StringRef Text, std::string &Value) {
    static constexpr StringRef Names[] = {
        "all",
#define REPAIR(Name, Factory, Side, StockPass) Name,
#include "Repairs.def"
    };
    Value = Text.str();
    return !is_contained(Names, Text) &&
           Flag.error("unknown repair '" + Text + "'; the valid ones are " +
                      join(ArrayRef(Names), ", "));
  }
};
} // namespace

static cl::list<std::string, bool, RepairNameParser> Disabled(
    "tandem-disable-repair", cl::Hidden, cl::CommaSeparated,
    cl::value_desc("pass names"),
    cl::desc("Leave these miscompiles of LLVM in the code, or 'all' of them"));

// An LLVM without assertions has no -debug-only.
static cl::opt<bool>
    Trace("tandem-trace-repairs", cl::Hidden,
          cl::desc("Print each instruction that Tandem repairs"));

static bool shouldRun(const Pass &Repair, const Function &F,
                      const TargetSubtargetInfo &Subtarget) {
  return findChip(Subtarget.getCPU()) && !optionsOrOff(F).isOff() &&
         !is_contained(Disabled, "all") &&
         !is_contained(Disabled, Repair.getPassName());
}

template <typename InstrT>
static void announce(const Pass &Repair, const Function &F, const InstrT &At,
                     const Twine &What) {
  if (Trace) {
    std::string Text;
    raw_string_ostream(Text) << At;
    dbgs() << Repair.getPassName() << ": in '" << F.getName() << "', " << What
           << ": " << StringRef(Text).trim() << '\n';
  }
  DiagnosticLocation Where = At.getDebugLoc() && At.getDebugLoc().getLine()
                                 ? DiagnosticLocation(At.getDebugLoc())
                                 : DiagnosticLocation(F.getSubprogram());
  // The name is a literal of Repairs.def, so it ends in a zero.
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  OptimizationRemark Remark(Repair.getPassName().data(), "Repaired", Where,
                            &F.getEntryBlock());
  Remark << "in '" << OptimizationRemark::Argument("Kernel", F.getName())
         << "', " << What.str();
  F.getContext().diagnose(Remark);
}

void IRRepair::getAnalysisUsage(AnalysisUsage &Usage) const {
  Usage.addRequired<TargetPassConfig>();
  Usage.setPreservesCFG();
}

const TargetMachine &IRRepair::target() const {
  return getAnalysis<TargetPassConfig>().getTM<TargetMachine>();
}

bool IRRepair::runOnFunction(Function &F) {
  Changed = false;
  if (shouldRun(*this, F, *target().getSubtargetImpl(F)))
    repair(F);
  return Changed;
}

void IRRepair::report(const Instruction &At, const Twine &What) {
  Changed = true;
  announce(*this, *At.getFunction(), At, What);
}

void MachineRepair::getAnalysisUsage(AnalysisUsage &Usage) const {
  Usage.setPreservesCFG();
  MachineFunctionPass::getAnalysisUsage(Usage);
}

bool MachineRepair::runOnMachineFunction(MachineFunction &MF) {
  Changed = false;
  if (!MF.empty() && shouldRun(*this, MF.getFunction(), MF.getSubtarget()))
    repair(MF);
  return Changed;
}

void MachineRepair::report(const MachineInstr &At, const Twine &What) {
  Changed = true;
  announce(*this, At.getMF()->getFunction(), At, What);
}

StringRef tandem::opcodeName(const MachineInstr &MI) {
  return MI.getMF()->getSubtarget().getInstrInfo()->getName(MI.getOpcode());
}

unsigned tandem::opcodeNamed(const MachineFunction &MF, StringRef Name) {
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  for (unsigned Opcode = 0; Opcode != TII.getNumOpcodes(); ++Opcode)
    if (TII.getName(Opcode) == Name)
      return Opcode;
  reportFatalUsageError("tandem: this LLVM has no opcode " + Name +
                        "; Tandem needs an unpatched LLVM 22");
}
