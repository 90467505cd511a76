//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the pairs that the hardware can get wrong.
//===----------------------------------------------------------------------===//

#include "Hazards.h"
#include "Pairs.h"
#include "tandem/IR/PairForms.h"
#include "tandem/Object/Dataflow.h"
#include "tandem/Object/DppFlow.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

/// Carries \p Results over \p MI, and returns whether it reads one of them.
static bool stepOver(const MachineInstr &MI, DppResults &Results) {
  if (MI.isMetaInstruction() || MI.isBundle())
    return false;
  const TargetBindings &Bindings = bindingsOf(*MI.getMF());
  bool Reads = any_of(MI.explicit_uses(), [&](const MachineOperand &MO) {
    return Results.overlaps(operandOf(MO, Bindings));
  });
  bool MayBeDpp =
      MI.isCall() || MI.isInlineAsm() || Bindings.isDpp(MI.getOpcode());
  // An implicit result may only say that a register is live, so it can add a
  // DPP result but cannot replace one.
  for (const MachineOperand &MO : MI.all_defs())
    if (MayBeDpp || !MO.isImplicit())
      Results.write(Bindings[MO.getReg().asMCReg()].Whole,
                    partWritten(Bindings, MI.getOpcode(), MO.getReg()),
                    MayBeDpp);
  return Reads;
}

DenseSet<const MachineInstr *> tandem::findDppReaders(const MachineFunction &MF,
                                                      const Chip &Target) {
  DenseSet<const MachineInstr *> Readers;
  if (!Target.HasPairAfterDppHazard)
    return Readers;
  // The numbers of blocks that were removed stay unused.
  std::vector<const MachineBasicBlock *> Blocks(MF.getNumBlockIDs());
  std::vector<SmallVector<uint32_t, 2>> Successors(Blocks.size());
  for (const MachineBasicBlock &MBB : MF) {
    Blocks[MBB.getNumber()] = &MBB;
    for (const MachineBasicBlock *Next : MBB.successors())
      Successors[MBB.getNumber()].push_back(Next->getNumber());
  }
  auto Step = [&](unsigned Number, DppResults &Results) {
    const MachineBasicBlock *MBB = Blocks[Number];
    if (!MBB)
      return;
    if (MBB->isEntryBlock() && !isEntryFunction(MF))
      Results.Low = Results.High = VgprSet::below(MaxVgprs);
    for (const MachineInstr &MI : MBB->instrs())
      if (stepOver(MI, Results))
        Readers.insert(&MI);
  };
  solveForward<DppResults>(
      Successors.size(),
      [&](unsigned Number) { return ArrayRef(Successors[Number]); }, Step,
      DppResults::merge);
  return Readers;
}

SmallVector<BadPair> tandem::findBadPairs(MachineFunction &MF,
                                          const Chip &Target) {
  SmallVector<BadPair> Bad;
  const TargetBindings &Bindings = bindingsOf(MF);
  DenseSet<const MachineInstr *> DppReaders = findDppReaders(MF, Target);
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB) {
      std::optional<std::array<PairHalf, 2>> Halves = readPair(MI, Bindings);
      if (!Halves)
        continue;
      PairFault Fault = checkPair((*Halves)[0], (*Halves)[1]);
      if (Fault != PairFault::None)
        Bad.push_back({&MI, describe(Fault)});
      else if (DppReaders.contains(&MI))
        Bad.push_back({&MI, describe(MissReason::AfterDpp)});
    }
  return Bad;
}
