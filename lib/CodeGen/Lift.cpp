//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// From a machine function to the IR.
//===----------------------------------------------------------------------===//

#include "Hazards.h"
#include "Lifting.h"
#include "Pairs.h"
#include "SplitLoads.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBundle.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace tandem;

VgprSet tandem::preservedBy(const uint32_t *Mask,
                            const TargetBindings &Bindings) {
  VgprSet Preserved;
  for (unsigned Reg = 0; Reg != MaxVgprs; ++Reg)
    if (!MachineOperand::clobbersPhysReg(
            Mask, Bindings.registerFor(Operand::vgpr(Reg))))
      Preserved.set(Reg);
  return Preserved;
}

bool tandem::isAnnotation(const MachineInstr &MI) {
  return MI.isDebugOrPseudoInstr() || MI.isCFIInstruction();
}

static auto bundleMembers(MachineInstr &Header) {
  return make_range(std::next(Header.getIterator()),
                    getBundleEnd(Header.getIterator()));
}

static bool isMemoryClause(MachineInstr &MI) {
  return MI.isBundle() && all_of(bundleMembers(MI), [](MachineInstr &Member) {
           return Member.isMetaInstruction() ||
                  (Member.mayLoadOrStore(MachineInstr::IgnoreBundle) &&
                   !Member.hasUnmodeledSideEffects());
         });
}

/// A KILL of VGPRs only edits liveness, which lower() works out afresh.
static bool isVgprKill(const MachineInstr &MI, const TargetBindings &Bindings) {
  return MI.isKill() && all_of(MI.operands(), [&](const MachineOperand &MO) {
           Operand O = operandOf(MO, Bindings);
           return O.isVgpr() || (O.isExec() && MO.isUse());
         });
}

/// LLVM copies an SGPR tuple to VGPRs with moves that carry the whole tuple as
/// an implicit operand, so the machine verifier accepts a move of a part that
/// holds no value. A pair has no such operand. So this drops it, and marks
/// those parts undef.
static void markUndefinedScalars(MachineBasicBlock &MBB,
                                 const TargetBindings &Bindings) {
  auto ScalarTupleOf = [&](const MachineInstr &MI) {
    if (MI.isMoveImmediate() && operandOf(MI.getOperand(0), Bindings).isVgpr())
      for (const MachineOperand &MO : MI.implicit_operands())
        if (Operand O = operandOf(MO, Bindings);
            O.isSgpr() && O.Width > 1 && O.Value < sreg::ExecLo)
          return MO.getOperandNo();
    return 0U;
  };
  if (!MBB.getParent()->getProperties().hasTracksLiveness() ||
      none_of(MBB, ScalarTupleOf))
    return;
  const MachineRegisterInfo &MRI = MBB.getParent()->getRegInfo();
  LivePhysRegs Live(*MRI.getTargetRegisterInfo());
  Live.addLiveInsNoPristines(MBB);
  SmallVector<std::pair<MCPhysReg, const MachineOperand *>> Unused;
  for (MachineInstr &MI : MBB) {
    if (unsigned Tuple = ScalarTupleOf(MI)) {
      MachineOperand &Source = MI.getOperand(1);
      if (Source.isReg() && Live.available(MRI, Source.getReg()))
        Source.setIsUndef();
      MI.removeOperand(Tuple);
    }
    Unused.clear();
    if (!MI.isDebugInstr())
      Live.stepForward(MI, Unused);
  }
}

namespace {

/// Takes pairs and memory clauses apart, and remembers what they held.
struct Groupings {
  DenseSet<const MachineInstr *> StartsPair, ContinuesClause, HasTwoScalars;

  void dissolveClause(MachineInstr &Header) {
    SmallVector<MachineInstr *> Members(
        make_pointer_range(bundleMembers(Header)));
    bool Follows = false;
    for (MachineInstr *MI : Members) {
      MI->unbundleFromPred();
      for (MachineOperand &MO : MI->all_uses())
        MO.setIsInternalRead(false);
      if (!MI->isMetaInstruction() && std::exchange(Follows, true))
        ContinuesClause.insert(MI);
    }
    Header.eraseFromParent();
  }

  void dissolvePair(MachineInstr &Pair, const TargetBindings &Bindings) {
    std::array<PairHalf, 2> Halves = *readPair(Pair, Bindings);
    MachineInstr *First = splitPair(Pair);
    assert(First && "LLVM forms no pair whose halves swap two registers");
    StartsPair.insert(First);
    for (const MachineInstr *MI : {First, First->getNextNode()})
      for (const PairHalf &H : Halves)
        if (hasTwoScalars(H) &&
            operandOf(MI->getOperand(0), Bindings) == Operand::vgpr(H.Dst))
          HasTwoScalars.insert(MI);
  }

  void takeApart(MachineBasicBlock &MBB, const TargetBindings &Bindings) {
    for (MachineInstr &MI : make_early_inc_range(MBB))
      if (isMemoryClause(MI))
        dissolveClause(MI);
      else if (Bindings.halvesOf(MI.getOpcode()))
        dissolvePair(MI, Bindings);
  }
};

} // namespace

using LoopNumbers = DenseMap<const MachineLoop *, uint32_t>;

static LoopNumbers describeLoops(Program &P, const MachineLoopInfo &Loops,
                                 ArrayRef<uint32_t> IndexByNumber) {
  LoopNumbers Numbers = {{nullptr, NoIndex}};
  for (const MachineLoop *L : Loops.getLoopsInPreorder()) {
    const MachineBasicBlock *Before = L->getLoopPredecessor();
    Numbers[L] = P.Loops.size();
    P.Loops.push_back({Numbers.lookup(L->getParentLoop()),
                       IndexByNumber[L->getHeader()->getNumber()],
                       Before ? IndexByNumber[Before->getNumber()] : NoIndex});
  }
  return Numbers;
}

static Block describeBlock(const MachineBasicBlock &MBB,
                           ArrayRef<uint32_t> IndexByNumber) {
  const MachineFunction &MF = *MBB.getParent();
  const TargetBindings &Bindings = bindingsOf(MF);
  Block B;
  B.Returns = MBB.isReturnBlock();
  if (!MF.getProperties().hasTracksLiveness())
    B.ScalarLiveOut.set();
  for (const MachineBasicBlock *Succ : MBB.successors()) {
    B.Succs.push_back(IndexByNumber[Succ->getNumber()]);
    for (const auto &LiveIn : Succ->liveins_dbg())
      assignScalars(B.ScalarLiveOut, Bindings[LiveIn.PhysReg].Whole, true);
  }
  return B;
}

static const VgprSet *clobbersOf(const MachineInstr &MI, LiftedFunction &F,
                                 const TargetBindings &Bindings) {
  for (const MachineOperand &MO : MI.operands())
    if (MO.isRegMask()) {
      auto [It, IsNew] = F.ClobbersByMask.try_emplace(MO.getRegMask());
      if (IsNew)
        It->second = ~preservedBy(MO.getRegMask(), Bindings);
      return &It->second;
    }
  return nullptr;
}

/// A kernel starts at priority 0. Callees and inline assembly may change it.
static bool hasDefaultPriority(const MachineFunction &MF) {
  const TargetBindings &Bindings = bindingsOf(MF);
  return MF.getFunction().getCallingConv() == CallingConv::AMDGPU_KERNEL &&
         all_of(MF, [&](const MachineBasicBlock &MBB) {
           return none_of(MBB.instrs(), [&](const MachineInstr &MI) {
             return MI.isCall() || MI.isInlineAsm() ||
                    MI.getOpcode() == Bindings.llvmOpcode(OpId::SetPriority);
           });
         });
}

LiftedFunction tandem::lift(MachineFunction &MF, const Chip &Target,
                            const MachineLoopInfo &Loops, NodeReader &Reader) {
  const TargetBindings &Bindings = bindingsOf(MF);
  LiftedFunction F;
  F.P.Name = MF.getName();
  F.P.Target = &Target;
  F.P.WaveSize = waveSizeOf(MF);
  Groupings Was;
  std::vector<uint32_t> IndexByNumber(MF.getNumBlockIDs());
  for (MachineBasicBlock &MBB : MF) {
    IndexByNumber[MBB.getNumber()] = F.Blocks.size();
    F.Blocks.push_back(&MBB);
    Was.takeApart(MBB, Bindings);
    markUndefinedScalars(MBB, Bindings);
  }

  DenseSet<const MachineInstr *> DppReaders = findDppReaders(MF, Target);
  LoopNumbers Numbers = describeLoops(F.P, Loops, IndexByNumber);
  F.P.Nodes.reserve(MF.getInstructionCount());
  for (MachineBasicBlock &MBB : MF) {
    Block &B = F.P.Blocks.emplace_back(describeBlock(MBB, IndexByNumber));
    B.LoopDepth = Loops.getLoopDepth(&MBB);
    B.LoopIndex = Numbers.lookup(Loops.getLoopFor(&MBB));
    for (MachineInstr &MI : make_early_inc_range(MBB)) {
      if (isVgprKill(MI, Bindings)) {
        MI.eraseFromParent();
        continue;
      }
      if (isAnnotation(MI))
        continue;
      Node N = Reader.read(MI);
      N.Origin = F.Instrs.size();
      N.Clobbers = MI.isCall() ? clobbersOf(MI, F, Bindings) : nullptr;
      N.ContinuesClause = Was.ContinuesClause.contains(&MI);
      N.MustStayAlone = DppReaders.contains(&MI);
      N.MayPairWithTwoScalars = Was.HasTwoScalars.contains(&MI);
      B.Steps.push_back(
          {NodeId(F.P.Nodes.size()), Was.StartsPair.contains(&MI)});
      F.P.Nodes.push_back(std::move(N));
      F.Instrs.push_back(&MI);
    }
  }
  setRegisterLimits(F, MF);
  pinAtExecRestores(F.P);
  untieHalfWrites(F);
  findMovableLoads(F);
  findSplittableLoads(F);
  F.P.HasDefaultPriority = hasDefaultPriority(MF);
  return F;
}
