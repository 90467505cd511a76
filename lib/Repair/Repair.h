//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What all repairs share: when they run, and how they say what they changed.
///
/// A repair runs on each gfx11 function whose options are not `off`. Unlike an
/// optimisation, it ignores optnone and -opt-bisect-limit.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REPAIR_REPAIR_H
#define TANDEM_LIB_REPAIR_REPAIR_H

#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/Pass.h"
#include <utility>

namespace llvm {
class Instruction;
class TargetMachine;
} // namespace llvm

namespace tandem {

#define REPAIR(Name, Factory, Side, StockPass) llvm::Pass *Factory(char &ID);
#include "Repairs.def"

/// A repair of LLVM IR. Override getAnalysisUsage() if it changes the CFG.
class IRRepair : public llvm::FunctionPass {
public:
  explicit IRRepair(char &ID) : FunctionPass(ID) {}
  void getAnalysisUsage(llvm::AnalysisUsage &Usage) const override;
  bool runOnFunction(llvm::Function &F) final;

protected:
  /// Must call report() for each change.
  virtual void repair(llvm::Function &F) = 0;
  /// Emits the remark and the trace. \p What completes "in 'kernel', ...".
  void report(const llvm::Instruction &At, const llvm::Twine &What);
  const llvm::TargetMachine &target() const;

private:
  bool Changed = false;
};

/// A repair of machine code. Override getAnalysisUsage() if it changes the CFG.
class MachineRepair : public llvm::MachineFunctionPass {
public:
  explicit MachineRepair(char &ID) : MachineFunctionPass(ID) {}
  void getAnalysisUsage(llvm::AnalysisUsage &Usage) const override;
  bool runOnMachineFunction(llvm::MachineFunction &MF) final;

protected:
  /// Must call report() for each change.
  virtual void repair(llvm::MachineFunction &MF) = 0;
  /// Emits the remark and the trace. \p What completes "in 'kernel', ...".
  void report(const llvm::MachineInstr &At, const llvm::Twine &What);

private:
  bool Changed = false;
};

/// Carries a \p T from a pass that runs before a faulty stock pass to the
/// repair that runs after it. Each pipeline has its own, so LTO's threads share
/// nothing. Register it with a static llvm::RegisterPass.
template <typename T> class Notes : public llvm::ImmutablePass {
public:
  static inline char ID = 0;
  Notes() : ImmutablePass(ID) {}
  /// Empty notes, for the first pass to fill.
  T &start() { return Value = T(); }
  /// The notes on this function; empty if the first pass did not run.
  T take() { return std::exchange(Value, T()); }

private:
  T Value;
};

/// LLVM does not install the AMDGPU headers, so opcodes go by their names.
llvm::StringRef opcodeName(const llvm::MachineInstr &MI);
/// Searches all opcodes, so keep the result.
unsigned opcodeNamed(const llvm::MachineFunction &MF, llvm::StringRef Name);

} // namespace tandem

#endif // TANDEM_LIB_REPAIR_REPAIR_H
