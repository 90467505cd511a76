//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Makes a pass of each row of Repairs.def.
//===----------------------------------------------------------------------===//

#include "Hiding.h"
#include "tandem/Isa/Chip.h"
#include "tandem/Repair/Repairs.h"
#include "tandem/Support/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"
#include "llvm/Target/TargetMachine.h"

#define DEBUG_TYPE "tandem-repair"

using namespace llvm;
using namespace tandem;

namespace {
/// Accepts the names of Repairs.def, and `all`.
struct RepairNameParser : cl::parser<std::string> {
  using parser::parser;
  bool parse(cl::Option &Flag, StringRef, StringRef Text, std::string &Value) {
    static constexpr StringRef Names[] = {
        "all",
#define REPAIR(Name, ...) Name,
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

template <typename InstrT>
static void announce(Repair &R, const Function &F, const InstrT &At,
                     const Twine &What) {
  R.Changed = true;
  ++R.Count;
  LLVM_DEBUG(dbgs() << R.Name << ": in '" << F.getName() << "', " << What
                    << ": " << At << '\n');
  DiagnosticLocation Where = At.getDebugLoc() && At.getDebugLoc().getLine()
                                 ? DiagnosticLocation(At.getDebugLoc())
                                 : DiagnosticLocation(F.getSubprogram());
  OptimizationRemark Remark(R.Name, "Repaired", Where, &F.getEntryBlock());
  Remark << "in '" << OptimizationRemark::Argument("Kernel", F.getName())
         << "', " << What.str();
  F.getContext().diagnose(Remark);
}

void Repair::report(const Instruction &At, const Twine &What) {
  announce(*this, *At.getFunction(), At, What);
}

void Repair::report(const MachineInstr &At, const Twine &What) {
  announce(*this, At.getMF()->getFunction(), At, What);
}

static bool isEnabled(const Repair &R, const Function &F) {
  return findChip(R.Target.getSubtargetImpl(F)->getCPU()) &&
         !optionsOrOff(F).isOff() && !is_contained(Disabled, "all") &&
         !is_contained(Disabled, R.Name);
}

namespace {
enum class RepairEffect {
  Edits,
  AddsBlocks,
  OnlyNotes,
  CleansUp, ///< Finishes the work of other repairs, so it cannot be disabled.
};

template <typename Unit> struct RepairRow {
  const char *Name;
  void (*Run)(Unit &, Repair &);
  RepairEffect Effect;
  Statistic Count{DEBUG_TYPE, Name, Name};
  char ID = 0;
};

struct RepairNotes : ImmutablePass {
  static inline char ID = 0;
  RepairNotes() : ImmutablePass(ID) {}
  std::any Value;
};

template <typename Unit> struct IRRepairPass : FunctionPass {
  explicit IRRepairPass(RepairRow<Unit> &Row)
      : FunctionPass(Row.ID), Row(Row) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    assert(Row.Effect == RepairEffect::Edits && "only for machine passes");
    Usage.addRequired<TargetPassConfig>().setPreservesCFG();
  }

  bool runOnFunction(Function &F) override {
    const TargetPassConfig &Config = getAnalysis<TargetPassConfig>();
    Repair R{Row.Name, Row.Count, Config.getTM<TargetMachine>()};
    if (!isEnabled(R, F))
      return false;
    if constexpr (std::is_same_v<Unit, Function>)
      Row.Run(F, R);
    else if (usesSelectionDag(R.Target) && !F.hasOptNone() &&
             R.Target.getOptLevel() != CodeGenOptLevel::None)
      for (BasicBlock &Block : F)
        Row.Run(Block, R);
    return R.Changed;
  }

  RepairRow<Unit> &Row;
};

template <typename Unit> struct MachineRepairPass : MachineFunctionPass {
  explicit MachineRepairPass(RepairRow<Unit> &Row)
      : MachineFunctionPass(Row.ID), Row(Row) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<RepairNotes>();
    if (Row.Effect == RepairEffect::OnlyNotes)
      Usage.setPreservesAll();
    if (Row.Effect != RepairEffect::AddsBlocks)
      Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    Repair R{Row.Name, Row.Count, MF.getTarget(),
             &getAnalysis<RepairNotes>().Value};
    if (Row.Effect != RepairEffect::CleansUp &&
        (MF.empty() || !isEnabled(R, MF.getFunction())))
      return false;
    if constexpr (std::is_same_v<Unit, MachineFunction>)
      Row.Run(MF, R);
    else
      for (MachineBasicBlock &Block : MF)
        for (MachineInstr &MI : Block)
          Row.Run(MI, R);
    return R.Changed;
  }

  RepairRow<Unit> &Row;
};
} // namespace

static RegisterPass<RepairNotes>
    NotesPass("tandem-repair-notes", "Tandem: notes between repair passes",
              /*CFGOnly=*/false, /*is_analysis=*/true);

/// \p Line gives each row its own instance, and so its own pass ID.
template <int Line, typename Unit>
static const void *registerRepair(const char *Name,
                                  void (*Run)(Unit &, Repair &),
                                  RepairEffect Effect) {
  using PassT = std::conditional_t<std::is_base_of_v<Value, Unit>,
                                   IRRepairPass<Unit>, MachineRepairPass<Unit>>;
  static RepairRow<Unit> Row{Name, Run, Effect};
  static const PassInfo Info(
      Name, Name, &Row.ID, []() -> Pass * { return new PassT(Row); },
      /*isCFGOnly=*/false, /*is_analysis=*/false);
  PassRegistry::getPassRegistry()->registerPass(Info);
  return &Row.ID;
}

ArrayRef<RepairPlace> tandem::repairPlaces() {
  static const RepairPlace Places[] = {
#define REPAIR(Name, Run, Unit, Effect, Side, StockPass)                       \
  {registerRepair<__LINE__>(Name, Run, RepairEffect::Effect),                  \
   RepairPlace::Side, StockPass},
#include "Repairs.def"
  };
  return Places;
}
