//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Two restores are copies if one instruction may have saved the mask of both.
/// A restore is late if its block writes a VGPR first. It may be the only copy
/// that is left, so its pins also apply at each write to EXEC since the save.
//===----------------------------------------------------------------------===//

#include "ExecRestores.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace tandem::validate;

using Vgprs = ExecRestores::mapped_type;

static bool defines(const MachineInstr &MI, unsigned Cell,
                    TargetFacts &Target) {
  return any_of(MI.all_defs(), [&](const MachineOperand &MO) {
    Span S = Target.span(MO.getReg());
    return S.Bank == Span::Scalar && Cell - S.First < S.Dwords;
  });
}

bool tandem::validate::writesExec(const MachineInstr &MI, TargetFacts &Target) {
  return !MI.isBundle() &&
         (defines(MI, ExecCell, Target) || defines(MI, ExecCell + 1, Target));
}

/// The SGPRs, VCC and M0 among the explicit sources.
static SmallVector<unsigned, 2> masksOf(const MachineInstr &MI,
                                        TargetFacts &Target) {
  SmallVector<unsigned, 2> Masks;
  for (const MachineOperand &MO : MI.explicit_uses())
    if (MO.isReg() && Target.span(MO.getReg()).First < ExecCell)
      Masks.push_back(Target.span(MO.getReg()).First);
  return Masks;
}

static bool readsAllOnes(const MachineInstr &MI) {
  return any_of(MI.explicit_uses(), [](const MachineOperand &MO) {
    return MO.isImm() && uint32_t(MO.getImm()) == ~0U;
  });
}

template <typename Range>
static Vgprs vgprsIn(Range &&Operands, TargetFacts &Target) {
  Vgprs Found;
  for (const MachineOperand &MO : Operands)
    if (MO.isReg() && MO.getReg())
      if (Span S = Target.span(MO.getReg()); S.Bank == Span::Vector)
        for (unsigned I = 0; I != S.Dwords; ++I)
          Found.set(S.vgpr() + I);
  return Found;
}

/// VGPRs that are used whatever EXEC is. Writing one makes no restore late.
static Vgprs findWholeWaveVgprs(const MachineFunction &MF,
                                TargetFacts &Target) {
  Vgprs Found;
  for (unsigned Vgpr = 0; Vgpr != Found.size(); ++Vgpr)
    Found[Vgpr] = Target.reserved()[2 * Vgpr];
  for (const MachineBasicBlock &MBB : MF) {
    bool AllOn = false;
    for (const MachineInstr &MI : MBB) {
      if (writesExec(MI, Target))
        AllOn = readsAllOnes(MI) || Target.is(MI, Trait::AnyNot);
      if ((AllOn && !MI.isDebugInstr()) || Target.is(MI, Trait::WriteLane))
        Found |= vgprsIn(MI.operands(), Target);
      else if (Target.is(MI, Trait::ReadLane))
        Found |= vgprsIn(MI.uses(), Target);
    }
  }
  return Found;
}

namespace {
struct RestoreSite {
  const MachineInstr *MI;
  bool IsLate;
  /// The instructions that may have made its mask, and the writes to EXEC
  /// since.
  SmallVector<const MachineInstr *> Saves = {}, ExecWrites = {};
};
} // namespace

/// Follows the mask backwards, through copies and through the `s_or` with which
/// a loop gathers the lanes that leave it.
static void traceMask(RestoreSite &R, TargetFacts &Target) {
  using Place = std::pair<const MachineInstr *, unsigned>;
  SetVector<Place> Reached;
  auto GoBefore = [&](const MachineInstr &MI, unsigned Mask) {
    if (const MachineInstr *Previous = MI.getPrevNode())
      return void(Reached.insert({Previous, Mask}));
    SmallSetVector<const MachineBasicBlock *, 4> Blocks;
    Blocks.insert_range(MI.getParent()->predecessors());
    for (unsigned I = 0; I != Blocks.size(); ++I)
      if (Blocks[I]->empty())
        Blocks.insert_range(Blocks[I]->predecessors());
      else
        Reached.insert({&Blocks[I]->instr_back(), Mask});
  };
  GoBefore(*R.MI, masksOf(*R.MI, Target).front());
  for (unsigned I = 0; I != Reached.size(); ++I) {
    const MachineInstr *MI = Reached[I].first;
    unsigned Mask = Reached[I].second;
    for (;; MI = MI->getPrevNode()) {
      if (writesExec(*MI, Target))
        R.ExecWrites.push_back(MI);
      if (defines(*MI, Mask, Target) || !MI->getPrevNode())
        break;
    }
    if (!defines(*MI, Mask, Target)) {
      GoBefore(*MI, Mask);
      continue;
    }
    SmallVector<unsigned, 2> Sources = masksOf(*MI, Target);
    if (Target.is(*MI, Trait::AnyMove) && !Sources.empty())
      if (Span To = Target.span(MI->getOperand(0).getReg());
          Mask - To.First < To.Dwords) {
        GoBefore(*MI, Sources[0] + Mask - To.First);
        continue;
      }
    R.Saves.push_back(MI);
    if (Target.is(*MI, Trait::AnyOr))
      for (unsigned Source : Sources)
        GoBefore(*MI, Source);
  }
}

static void stepBackward(const MachineInstr &MI, Vgprs &Live,
                         TargetFacts &Target) {
  if (MI.isBundle() || (MI.isMetaInstruction() && !MI.isImplicitDef()))
    return;
  // Other implicit operands are only notes on liveness.
  bool AllCount = MI.isCall() || MI.isReturn() || MI.isInlineAsm() ||
                  Target.is(MI, Trait::Indexed);
  Vgprs Read;
  for (const MachineOperand &MO : MI.operands()) {
    for (unsigned Vgpr = 0; MO.isRegMask() && Vgpr != Live.size(); ++Vgpr)
      if (MO.clobbersPhysReg(Target.registerOf(2 * Vgpr)))
        Live.reset(Vgpr);
    if (!MO.isReg() || !MO.getReg() || (MO.isImplicit() && !AllCount))
      continue;
    if (MO.isUse() && !MO.isUndef())
      Read |= vgprsIn(ArrayRef(MO), Target);
    else if (MO.isDef() && Target.span(MO.getReg()).Part == Span::Whole)
      Live &= ~vgprsIn(ArrayRef(MO), Target);
  }
  Live |= Read;
}

/// Fills in the VGPRs that are live at each key of \p At.
static void findLiveVgprs(const MachineFunction &MF, TargetFacts &Target,
                          DenseMap<const MachineInstr *, Vgprs> &At) {
  std::vector<Vgprs> LiveIn(MF.getNumBlockIDs());
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const MachineBasicBlock &MBB : reverse(MF)) {
      Vgprs Live;
      for (unsigned Vgpr = 0; MBB.isReturnBlock() && Vgpr != Live.size();
           ++Vgpr)
        Live[Vgpr] = Target.calleeSaved()[2 * Vgpr];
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

ExecRestores tandem::validate::findExecRestores(const MachineFunction &MF,
                                                TargetFacts &Target) {
  std::vector<RestoreSite> Sites;
  DenseMap<const MachineInstr *, ExecRestores::key_type> KeyOf;
  Vgprs Ordinary = ~findWholeWaveVgprs(MF, Target);
  for (const MachineBasicBlock &MBB : MF) {
    unsigned Count = 0;
    bool IsLate = false;
    for (const MachineInstr &MI : MBB.instrs()) {
      if (writesExec(MI, Target)) {
        KeyOf[&MI] = {MBB.getNumber(), Count++};
        if (Target.is(MI, Trait::Restores) && !MI.isBundled() &&
            !masksOf(MI, Target).empty())
          Sites.push_back({&MI, IsLate});
      }
      IsLate = IsLate || (!MI.isMetaInstruction() && !MI.isBundle() &&
                          (vgprsIn(MI.all_defs(), Target) & Ordinary).any());
    }
  }

  IntEqClasses Copies(Sites.size());
  std::map<std::pair<const MachineInstr *, int64_t>, unsigned> FirstReader;
  for (auto [Index, R] : enumerate(Sites)) {
    traceMask(R, Target);
    for (const MachineInstr *Save : R.Saves) {
      std::pair<const MachineInstr *, int64_t> Key = {Save, 0};
      // Each copy reloads a spilled mask for itself, from one lane of one VGPR.
      if (Target.is(*Save, Trait::ReadLane) && Save->getOperand(2).isImm())
        Key = {nullptr, Save->getOperand(1).getReg().id() * 64 +
                            Save->getOperand(2).getImm()};
      Copies.join(Index, FirstReader.try_emplace(Key, Index).first->second);
      // The end of whole-wave mode turns no lane on.
      R.IsLate &= !(Target.is(*Save, Trait::SavesExec) && readsAllOnes(*Save));
    }
  }

  std::vector<unsigned> NumCopies(Sites.size());
  for (unsigned Index = 0; Index != Sites.size(); ++Index)
    ++NumCopies[Copies.findLeader(Index)];
  DenseMap<const MachineInstr *, Vgprs> Live;
  for (auto [Index, R] : enumerate(Sites))
    if (R.IsLate || NumCopies[Copies.findLeader(Index)] > 1)
      Live.try_emplace(R.MI);
  if (Live.empty())
    return {};
  findLiveVgprs(MF, Target, Live);
  std::vector<Vgprs> Pins(Sites.size());
  for (auto [Index, R] : enumerate(Sites))
    Pins[Copies.findLeader(Index)] |= Live.lookup(R.MI);
  ExecRestores Result;
  for (auto [Index, R] : enumerate(Sites)) {
    unsigned Leader = Copies.findLeader(Index);
    Result[KeyOf.at(R.MI)] |= Pins[Leader];
    if (NumCopies[Leader] == 1)
      for (const MachineInstr *Write : R.ExecWrites)
        Result[KeyOf.at(Write)] |= Pins[Leader];
  }
  return Result;
}
