//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Two restores are copies if one instruction may have saved the mask of both.
//===----------------------------------------------------------------------===//

#include "Restores.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;
using namespace tandem::validate;

using Vgprs = CopiedRestores::mapped_type;

static bool defines(const MachineInstr &MI, unsigned Slot, Machine &Target) {
  return any_of(MI.all_defs(), [&](const MachineOperand &MO) {
    Span S = Target.span(MO.getReg());
    return S.Bank == Span::Scalar && Slot - S.First < S.Dwords;
  });
}

bool tandem::validate::writesExec(const MachineInstr &MI, Machine &Target) {
  return !MI.isBundle() && defines(MI, ExecSlot, Target);
}

/// The slot of the mask that \p MI turns on, or 0.
static unsigned restoredMask(const MachineInstr &MI, Machine &Target) {
  StringRef Name = Target.opcodeName(MI.getOpcode());
  if (Name.starts_with("S_OR_") || Name.starts_with("S_ANDN2_SAVEEXEC"))
    for (const MachineOperand &MO : MI.explicit_uses())
      if (MO.isReg() && Target.span(MO.getReg()).First < SccSlot)
        return Target.span(MO.getReg()).First;
  return 0;
}

static SmallVector<const MachineInstr *>
reachingWrites(const MachineInstr &Reader, unsigned Slot, Machine &Target) {
  SmallVector<const MachineInstr *> Found;
  SmallVector<const MachineBasicBlock *> Pending;
  DenseSet<const MachineBasicBlock *> Seen;
  auto Search = [&](const MachineBasicBlock &MBB, auto From) {
    for (const MachineInstr &MI : make_range(From, MBB.rend())) {
      if (!defines(MI, Slot, Target))
        continue;
      Found.push_back(&MI);
      // A loop adds the lanes that leave it to those that left before.
      if (!Target.opcodeName(MI.getOpcode()).starts_with("S_OR_B") ||
          !MI.readsRegister(MI.getOperand(0).getReg(), /*TRI=*/nullptr))
        return;
    }
    for (const MachineBasicBlock *Before : MBB.predecessors())
      if (Seen.insert(Before).second)
        Pending.push_back(Before);
  };
  Search(*Reader.getParent(),
         std::next(MachineBasicBlock::const_reverse_iterator(Reader)));
  while (!Pending.empty()) {
    const MachineBasicBlock *MBB = Pending.pop_back_val();
    Search(*MBB, MBB->rbegin());
  }
  return Found;
}

static void stepBackward(const MachineInstr &MI, Vgprs &Live, Machine &Target) {
  if (MI.isBundle() || (MI.isMetaInstruction() && !MI.isImplicitDef()))
    return;
  for (bool IsUse : {false, true})
    for (const MachineOperand &MO : MI.operands()) {
      if (MO.isRegMask() && !IsUse)
        for (unsigned Vgpr = 0; Vgpr != Live.size(); ++Vgpr)
          Live[Vgpr] =
              Live[Vgpr] && !MO.clobbersPhysReg(Target.registerOf(2 * Vgpr));
      if (!MO.isReg() || !MO.getReg() || MO.isUse() != IsUse)
        continue;
      Span S = Target.span(MO.getReg());
      bool Counts = IsUse ? !MO.isUndef() && (!MO.isImplicit() || MI.isCall() ||
                                              MI.isReturn())
                          : S.Part == Span::Whole;
      for (unsigned I = 0; S.Bank == Span::Vector && Counts && I != S.Dwords;
           ++I)
        Live[S.vgpr() + I] = IsUse;
    }
}

/// Fills in the VGPRs that are live at each key of \p At.
static void findLiveVgprs(const MachineFunction &MF, Machine &Target,
                          DenseMap<const MachineInstr *, Vgprs> &At) {
  std::vector<Vgprs> LiveIn(MF.getNumBlockIDs());
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const MachineBasicBlock &MBB : reverse(MF)) {
      Vgprs Live;
      for (const MachineBasicBlock *Next : MBB.successors())
        Live |= LiveIn[Next->getNumber()];
      for (const MachineInstr &MI : reverse(MBB.instrs())) {
        if (auto It = At.find(&MI); It != At.end())
          It->second = Live;
        stepBackward(MI, Live, Target);
      }
      Changed |= std::exchange(LiveIn[MBB.getNumber()], Live) != Live;
    }
}

CopiedRestores tandem::validate::findCopiedRestores(const MachineFunction &MF,
                                                    Machine &Target) {
  std::vector<std::pair<const MachineInstr *, unsigned>> Restores;
  IntEqClasses Copies;
  std::map<std::pair<const MachineInstr *, int64_t>, unsigned> FirstReader;
  for (const MachineBasicBlock &MBB : MF) {
    unsigned Count = 0;
    for (const MachineInstr &MI : MBB.instrs()) {
      if (!writesExec(MI, Target))
        continue;
      ++Count;
      unsigned Mask = restoredMask(MI, Target), Index = Restores.size();
      if (!Mask || MI.isBundled())
        continue;
      Restores.emplace_back(&MI, Count - 1);
      Copies.grow(Restores.size());
      for (const MachineInstr *Write : reachingWrites(MI, Mask, Target)) {
        std::pair<const MachineInstr *, int64_t> Origin = {Write, 0};
        // Each copy reloads a spilled mask for itself.
        if (Target.opcodeName(Write->getOpcode()).starts_with("V_READLANE") &&
            Write->getOperand(2).isImm())
          Origin = {nullptr, Write->getOperand(1).getReg().id() * 64 +
                                 Write->getOperand(2).getImm()};
        Copies.join(Index,
                    FirstReader.try_emplace(Origin, Index).first->second);
      }
    }
  }

  DenseMap<const MachineInstr *, Vgprs> Live;
  for (auto [Index, Restore] : enumerate(Restores))
    if (unsigned Leader = Copies.findLeader(Index); Leader != Index) {
      Live.try_emplace(Restore.first);
      Live.try_emplace(Restores[Leader].first);
    }
  if (Live.empty())
    return {};
  findLiveVgprs(MF, Target, Live);
  DenseMap<unsigned, Vgprs> ByLeader;
  for (auto [Index, Restore] : enumerate(Restores))
    ByLeader[Copies.findLeader(Index)] |= Live.lookup(Restore.first);
  CopiedRestores Result;
  for (auto [Index, Restore] : enumerate(Restores))
    if (Live.contains(Restore.first))
      Result[{Restore.first->getParent()->getNumber(), Restore.second}] =
          ByLeader[Copies.findLeader(Index)];
  return Result;
}
