//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Symbolic execution of machine instructions.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_EXECUTOR_H
#define TANDEM_LIB_VALIDATE_EXECUTOR_H

#include "ExecRestores.h"
#include "Identities.h"
#include "MemoryState.h"

namespace tandem::validate {

/// Runs the instructions of one block at a time, adding their values to a
/// graph.
class Executor {
public:
  Executor(TargetFacts &Target, const ExecRestores &Pinned, ValueGraph &G,
           Version Side, bool SplitHalves)
      : Target(Target), Pinned(Pinned), G(G), Side(Side),
        Regs(Target, G, Side, SplitHalves), Rules(Target, G, Regs),
        ResultKey(Target.key("result")) {}

  /// Returns the registers at the end of the block.
  const CellValues &run(const llvm::MachineBasicBlock &MBB, unsigned Block,
                        const CellValues &Entry);

private:
  using Spans = llvm::SmallVector<Span, 4>;

  void execute(const llvm::MachineInstr &MI);
  void executeMarker(const llvm::MachineInstr &MI);
  void executePair(const llvm::MachineInstr &MI, const OpcodeTraits &Facts);
  bool executeScalarMove(const llvm::MachineInstr &MI);
  bool executeLdsWords(const llvm::MachineInstr &MI, const OpcodeTraits &Facts);
  void executeSingle(const llvm::MachineInstr &MI, const OpcodeTraits &Facts);
  ValueRef addVectorLoad(Computation &C, const llvm::MachineInstr &MI);

  void addRegister(Computation &C, Span S, bool IsUndefined);
  void addSource(Computation &C, const llvm::MachineOperand &MO, bool Is32Bit,
                 LeafKind DotEncoding);
  void decodeExplicit(Computation &C, const llvm::MachineInstr &MI,
                      const OpcodeTraits &Facts);
  void decodeImplicit(Computation &C, Spans &Defs, const llvm::MachineInstr &MI,
                      const OpcodeTraits &Facts);
  void decodeBoundary(Computation &C, Spans &Defs,
                      const llvm::MachineInstr &MI);
  void decodeRestore(Computation &C, const llvm::MachineInstr &MI);
  Span implicitSpan(llvm::MCRegister Reg);
  bool believesUndefined(const llvm::MachineOperand &MO);

  ValueRef addNode(Computation &C, ValueKind Kind, bool Masked);
  void define(llvm::ArrayRef<Span> Defs, ValueRef First);
  void clobber(const uint32_t *Mask);
  bool isSubsetOf(ValueRef Mask, ValueRef Whole);

  TargetFacts &Target;
  const ExecRestores &Pinned;
  ValueGraph &G;
  Version Side;
  SymbolicRegs Regs;
  Identities Rules;
  uint32_t ResultKey;
  MemoryState Memory;
  unsigned ExecWrites = 0;
  /// How far into a bundle that starts with s_getpc this instruction is.
  unsigned PcDistance = 0;
};

/// Executes every block that can be reached.
ValueGraph buildGraph(const llvm::MachineFunction &MF, TargetFacts &Target,
                      const ExecRestores &Pinned,
                      llvm::ArrayRef<const llvm::MachineBasicBlock *> Order,
                      Version Side);

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_EXECUTOR_H
