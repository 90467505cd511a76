//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// From the IR back to the machine function.
//===----------------------------------------------------------------------===//

#include "DebugInfo.h"
#include "Lifting.h"
#include "Pairs.h"
#include "SplitLoads.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

/// Gives the VGPR operands of \p MI the registers that \p N has.
static void rename(MachineInstr &MI, const Node &N,
                   const TargetBindings &Bindings) {
  const Operand *Def = N.Defs.begin(), *Src = N.Srcs.begin();
  for (MachineOperand &MO : MI.operands()) {
    if (!operandOf(MO, Bindings).isVgpr())
      continue;
    Register New = MO.getReg();
    if (MO.readsReg() || MO.isDef()) {
      const Operand *&Next = MO.isDef() ? Def : Src;
      while (!Next->isVgpr())
        ++Next;
      New = Bindings.registerFor(*Next++, Bindings[MO.getReg()].Part);
    } else if (MO.isTied()) {
      New = MI.getOperand(MI.findTiedOperandIdx(MO.getOperandNo())).getReg();
    }
    if (New != MO.getReg())
      MO.setReg(New);
  }
}

static MachineInstr *buildRewritten(MachineFunction &MF, const Node &N) {
  PairForms Forms = pairFormsOf(N);
  return Forms.Halves.empty() ? buildVop3(MF, *asHalf(N), N.Neg, N.Abs)
                              : buildAlone(MF, Forms.Halves[0]);
}

/// VGPRs lose their kill and dead flags, which nothing later needs, and a read
/// of registers that hold nothing becomes undef.
static void resetVgprFlags(MachineInstr &MI, const VgprSet &Defined,
                           const TargetBindings &Bindings) {
  for (MachineOperand &MO : mi_bundle_ops(MI)) {
    Operand O = operandOf(MO, Bindings);
    if (!O.isVgpr())
      continue;
    if (MO.isDef()) {
      MO.setIsDead(false);
      continue;
    }
    MO.setIsKill(false);
    bool HoldsValue = MO.isInternalRead();
    forEachVgpr(O, [&](VgprId S) { HoldsValue |= Defined.test(S); });
    if (!HoldsValue)
      MO.setIsUndef();
  }
}

/// Clears the kill flag of an SGPR that is now read again later. The other
/// flags stay, because LLVM's late peepholes rely on them.
static void dropStaleScalarKills(MachineBasicBlock &MBB,
                                 const TargetBindings &Bindings) {
  ScalarSet ReadLater;
  for (MachineInstr &MI : reverse(MBB)) {
    if (MI.isDebugInstr())
      continue;
    for (const MachineOperand &MO : MI.all_defs())
      if (!MO.isImplicit())
        assignScalars(ReadLater, operandOf(MO, Bindings), false);
    ScalarSet ReadHere;
    for (MachineOperand &MO : MI.all_uses()) {
      ScalarSet Read;
      assignScalars(Read, operandOf(MO, Bindings), true);
      if ((Read & ReadLater).any() && !MI.isBundle())
        MO.setIsKill(false);
      ReadHere |= Read;
    }
    ReadLater |= ReadHere;
  }
}

static void setVgprLiveIns(MachineBasicBlock &MBB, const VgprSet &LiveIn,
                           const TargetBindings &Bindings) {
  std::vector<MachineBasicBlock::RegisterMaskPair> Old;
  MBB.clearLiveIns(Old);
  for (const auto &Entry : Old)
    if (!Bindings[Entry.PhysReg].Whole.isVgpr())
      MBB.addLiveIn(Entry);
  LiveIn.forEach(
      [&](VgprId S) { MBB.addLiveIn(Bindings.registerFor(Operand::vgpr(S))); });
}

namespace {

class BlockWriter {
public:
  BlockWriter(LiftedFunction &F, MachineBasicBlock &MBB, const VgprSet &LiveIn,
              ArrayRef<std::pair<uint8_t, uint8_t>> EntryMoves)
      : F(F), MBB(MBB), Bindings(bindingsOf(*MBB.getParent())),
        Debug(MBB, EntryMoves), Defined(LiveIn) {}

  /// Builds the new code at the block's end, moving the instructions that can
  /// be reused, and then erases what is left of the old.
  void write(ArrayRef<Step> Steps) {
    MachineFunction &MF = *MBB.getParent();
    MachineInstr *Divider = MF.CreateMachineInstr(
        MF.getSubtarget().getInstrInfo()->get(TargetOpcode::KILL), DebugLoc());
    MBB.push_back(Divider);
    Debug.placeBehind(nullptr);
    while (!Steps.empty()) {
      size_t Count = 1 + Steps[0].StartsPair;
      append(Steps.take_front(Count));
      Steps = Steps.drop_front(Count);
    }
    MBB.erase(MBB.begin(), std::next(MachineBasicBlock::iterator(Divider)));
    Debug.placeTheRest();
    dropStaleScalarKills(MBB, Bindings);
  }

private:
  MachineInstr *originOf(Step S) const {
    uint32_t Origin = F.P.Nodes[S.Id].Origin;
    return Origin == NoIndex ? nullptr : F.Instrs[Origin];
  }
  PairHalf halfOf(Step S) const {
    return pairFormsOf(F.P.Nodes[S.Id]).Halves[S.Form];
  }

  MachineInstr *appendPair(Step First, Step Second) {
    MachineInstr *Origins[] = {originOf(First), originOf(Second)};
    MachineInstr *Pair =
        buildPair(*MBB.getParent(), halfOf(First), halfOf(Second), DebugLoc());
    bool MayRaise = false;
    for (const MachineInstr *Origin : Origins) {
      if (Origin && !Pair->getDebugLoc())
        Pair->setDebugLoc(Origin->getDebugLoc());
      MayRaise |= Origin && Origin->mayRaiseFPException();
    }
    if (!MayRaise)
      Pair->setFlag(MachineInstr::NoFPExcept);
    MBB.push_back(Pair);
    return Pair;
  }

  MachineInstr *appendAlone(Step S) {
    const Node &N = F.P.Nodes[S.Id];
    MachineInstr *MI = originOf(S);
    if (N.PartOfLoad) {
      MBB.push_back(buildPartOfLoad(*MI, N));
      return &MBB.back();
    }
    if (!MI && N.Op->is(OpId::SetPriority)) {
      const TargetInstrInfo &TII =
          *MBB.getParent()->getSubtarget().getInstrInfo();
      return BuildMI(&MBB, DebugLoc(),
                     TII.get(Bindings.llvmOpcode(OpId::SetPriority)))
          .addImm(N.Srcs[0].Value);
    }
    if (N.IsPlain && N.IsRewritten) {
      MachineInstr *New = buildRewritten(*MBB.getParent(), N);
      if (MI) {
        New->setDebugLoc(MI->getDebugLoc());
        New->setFlags(MI->getFlags());
      }
      MBB.push_back(New);
      return New;
    }
    if (N.IsRewritten)
      MI->getOperand(0).setReg(Bindings.registerFor(N.Defs[0]));
    if (!N.IsPinned)
      rename(*MI, N, Bindings);
    MBB.splice(MBB.end(), &MBB, MI);
    return MI;
  }

  void append(ArrayRef<Step> Steps) {
    MachineInstr *MI = Steps.size() == 2 ? appendPair(Steps[0], Steps[1])
                                         : appendAlone(Steps[0]);
    resetVgprFlags(*MI, Defined, Bindings);
    for (Step S : Steps) {
      const Node &N = F.P.Nodes[S.Id];
      if (N.Clobbers)
        Defined = Defined & ~*N.Clobbers;
      Debug.noteWrites(originOf(S), N);
    }
    for (const MachineOperand &MO : MI->all_defs())
      forEachVgpr(operandOf(MO, Bindings), [&](VgprId S) { Defined.set(S); });
    for (Step S : Steps)
      if (MachineInstr *Origin = originOf(S))
        Debug.placeBehind(Origin);
  }

  LiftedFunction &F;
  MachineBasicBlock &MBB;
  const TargetBindings &Bindings;
  DebugInfoMover Debug;
  VgprSet Defined;
};

} // namespace

void tandem::lower(LiftedFunction &F, const PipelineResult &Result) {
  std::vector<VgprSet> LiveIn = computeLiveness(F.P);
  for (auto [MBB, B, Live, Moves] :
       zip_equal(F.Blocks, F.P.Blocks, LiveIn, Result.EntryMoves)) {
    BlockWriter(F, *MBB, Live, Moves).write(B.Steps);
    setVgprLiveIns(*MBB, Live, bindingsOf(*MBB->getParent()));
  }
}
