//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the pairs that the hardware can get wrong.
//===----------------------------------------------------------------------===//

#include "Hazards.h"
#include "Pairs.h"
#include "tandem/IR/PairForms.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

/// Carries the DPP results in \p Tainted over \p MI, and returns whether it
/// reads one.
static bool stepOver(const MachineInstr &MI, VgprSet &Tainted) {
  if (MI.isMetaInstruction() || MI.isBundle())
    return false;
  const MachineFunction &MF = *MI.getMF();
  const TargetBindings &Bindings = bindingsOf(MF);
  bool Reads = false;
  for (const MachineOperand &MO : MI.explicit_uses())
    forEachVgpr(operandOf(MO, Bindings),
                [&](VgprId S) { Reads |= Tainted.test(S); });
  bool Taints =
      MI.isCall() || MI.isInlineAsm() || Bindings.isDpp(MI.getOpcode());
  for (const MachineOperand &MO : MI.all_defs()) {
    const RegisterInfo &Reg = Bindings[MO.getReg().asMCReg()];
    forEachVgpr(Reg.Whole, [&](VgprId S) {
      if (Taints)
        Tainted.set(S);
      else if (Reg.Part == RegisterInfo::Full && !MO.isImplicit())
        Tainted.reset(S);
    });
  }
  return Reads;
}

DenseSet<const MachineInstr *> tandem::findDppReaders(const MachineFunction &MF,
                                                      const Chip &Target) {
  DenseSet<const MachineInstr *> Readers;
  if (!Target.HasPairAfterDppHazard)
    return Readers;
  std::vector<VgprSet> AtEntry(MF.getNumBlockIDs());
  if (!isEntryFunction(MF))
    AtEntry[MF.front().getNumber()] = VgprSet::below(MaxVgprs);
  for (bool Changed = true; Changed;) {
    Changed = false;
    for (const MachineBasicBlock &MBB : MF) {
      VgprSet Tainted = AtEntry[MBB.getNumber()];
      for (const MachineInstr &MI : MBB.instrs())
        if (stepOver(MI, Tainted))
          Readers.insert(&MI);
      for (const MachineBasicBlock *Succ : MBB.successors()) {
        VgprSet &Known = AtEntry[Succ->getNumber()];
        Changed |= !((Known | Tainted) == Known);
        Known |= Tainted;
      }
    }
  }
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
